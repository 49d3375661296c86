# The depth image's stamp and frame.
std_msgs/Header header
# In the order of `hands`.
Gesture[] gestures
