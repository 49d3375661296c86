# Tracking by detection, on the frozen paper CNN and fed its own previous poses.
network: detection_rnn
init: paper_cnn
data: {name: rendered_clips, frames: 64000, seed: 1}
validation: {name: rendered_clips, frames: 4096, seed: 1000}
reuse: 20
steps: 3000
batch: 64
learning_rate: 0.005
weight_decay: 0.01
