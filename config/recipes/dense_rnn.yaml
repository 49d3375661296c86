# The recurrent part, on the frozen CNN that `hand-pose train dense_cnn` leaves.
network: dense_rnn
init: runs/dense_cnn/dense_cnn.safetensors
data: {name: rendered_clips, frames: 64000, seed: 1}
validation: {name: rendered_clips, frames: 4096, seed: 1000}
task: {passes: 2, steadiness: 0.45}
steps: 1200
batch: 64
learning_rate: 0.003
weight_decay: 0.1
