# Accepts or rejects the detector's places, and follows hands.
network: hand_locator
data: {name: rendered_scenes, frames: 48000, seed: 1}
validation: {name: rendered_scenes, frames: 1024, seed: 1000}
task: {detector: hand_detector}
steps: 18000
batch: 192
learning_rate: 0.003
