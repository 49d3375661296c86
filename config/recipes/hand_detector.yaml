# Proposes places for hands in a whole frame.
network: hand_detector
data: {name: rendered_scenes, frames: 48000, seed: 1}
validation: {name: rendered_scenes, frames: 1024, seed: 1000}
steps: 7000
batch: 48
learning_rate: 0.003
