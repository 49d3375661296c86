# Proposes places for hands in a whole depth image.
network: hand_detector
options: {width: 24}
data: {name: rendered_scenes}
validation: {name: rendered_scenes, frames: 256, seed: 1000}
steps: 12000
batch: 192
reuse: 16
learning_rate: 0.003
checkpoint_steps: 2000
