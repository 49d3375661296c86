# The cascade and its gate, on the frozen paper CNN.
network: cascade_rnn
init: paper_cnn
data: {name: rendered_clips, frames: 64000, seed: 1}
validation: {name: rendered_clips, frames: 4096, seed: 1000}
reuse: 20
steps: 1200
batch: 64
learning_rate: 0.003
weight_decay: 0.01
