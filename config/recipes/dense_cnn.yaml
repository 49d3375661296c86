# The CNN of dense_rnn, on single frames.
network: dense_cnn
options: {presence: true, keypoints: true}
data: {name: rendered_hands}
validation: {name: rendered_hands, frames: 1024, seed: 1000}
task:
  wrong_side: 0.14
  warp: 1
  negatives: {name: rendered_negatives}
steps: 30000
batch: 512
reuse: 10
learning_rate: 0.003
checkpoint_steps: 2000
