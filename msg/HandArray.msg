# The depth image's stamp and frame.
std_msgs/Header header
# mediapipe, nyu, icvl or msra
string skeleton
string[] joint_names
# The most confident first.
Hand[] hands
