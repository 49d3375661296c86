HandCrop crop
# What colour shows of the hand, or empty. Four numbers for each of 21 joints: its column, row and
# depth in the crop's cube, each from -1 to 1, and its expected error.
float32[] keypoints
# Whether the image's edge runs through the hand.
bool truncated
