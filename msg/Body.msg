# Lasts as long as the person is followed.
uint32 id
float32 confidence
# Column and row as x and y, in the order of the array's joint_names.
geometry_msgs/Point[] pixels
float32[] joint_confidence
# Metres. Empty where there is no depth for the body.
geometry_msgs/Point[] joints
