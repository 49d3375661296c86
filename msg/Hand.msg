# Lasts while the hand is followed, and through half a second out of sight.
uint32 id
# "left" or "right"
string side
float32 confidence
# Metres, in the order of the array's joint_names.
geometry_msgs/Point[] joints
float32[] joint_confidence
# x points to the fingers, z out of the back of the hand.
geometry_msgs/Pose palm
# From 0 to 1.
float32 pinch
float32 grab
