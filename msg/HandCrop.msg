# Lasts until the first frame without this hand. It is not the id on `hands`.
uint32 id
# Crops of this hand before this one.
uint32 age
# The log odds of there being a hand.
float64 presence
# This frame's log odds of a right hand.
float64 right
# The cube: its centre and edge in metres, and its axes as the columns of a row-major matrix.
float64[3] centre
float64[9] rotation
float64 edge
# A square of depths, row by row, of the model's size: 128 a side for the shipped ones.
# From -1 at the cube's front to 1 at its rear and where there is none.
float32[] pixels
