# The hand's id and side, as on `hands`.
uint32 id
string side
# fist, open_palm, pointing, thumb_up, thumb_down, victory, love, ok or none
string gesture
# While pointing: the index fingertip in metres, and a unit vector. Otherwise both are zero.
geometry_msgs/Point ray_origin
geometry_msgs/Vector3 ray_direction
# The id on `bodies` of the person whose hand it is, or -1.
int64 body_id
