# The recurrent part, on the frozen CNN that `hand-pose train dense_cnn` leaves.
network: dense_rnn
init: runs/dense_cnn/dense_cnn.safetensors
options: {correction: false}
data: {name: rendered_clips}
validation: {name: rendered_clips, frames: 2048, seed: 1000}
task: {steadiness: 0.3, covered: 0.08}
steps: 1200
batch: 128
reuse: 12
learning_rate: 0.003
weight_decay: 0.1
