# Accepts or rejects the detector's places, and follows hands.
network: hand_locator
options: {width: 24, size: 64, joints: 21}
data: {name: rendered_scenes}
validation: {name: rendered_scenes, frames: 256, seed: 1000}
task:
  detector: hand_detector
  warp: 1
  close_ups: {name: rendered_surroundings}
  negatives: {name: rendered_negatives}
steps: 24000
batch: 512
reuse: 10
learning_rate: 0.003
checkpoint_steps: 2000
