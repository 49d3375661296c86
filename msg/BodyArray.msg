# The colour image's stamp and frame.
std_msgs/Header header
string[] joint_names
# The most confident first.
Body[] bodies
