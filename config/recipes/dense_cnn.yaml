# The CNN of dense_rnn, on single frames.
network: dense_cnn
data: {name: rendered_hands, frames: 200000, seed: 1}
validation: {name: rendered_hands, frames: 2048, seed: 1000}
task:
  wrong_side: 0.14
  decoys: {name: rendered_decoys, frames: 16000, seed: 1}
steps: 23500
batch: 128
learning_rate: 0.0025
