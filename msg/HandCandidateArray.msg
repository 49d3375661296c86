# The depth image's stamp and frame.
std_msgs/Header header
HandCandidate[] candidates
