# The paper's CNN on single frames: the baseline, and the start of both paper trackers.
network: paper_cnn
data: {name: rendered_hands, frames: 200000, seed: 1}
validation: {name: rendered_hands, frames: 2048, seed: 1000}
steps: 4000
batch: 256
learning_rate: 0.002
