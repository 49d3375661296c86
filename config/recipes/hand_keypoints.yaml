# A hand's joints in a colour crop. docs/training.md says where its start and data come from.
network: hand_keypoints
init: data/hand_landmark_lite.tflite
data: {name: hand_photos, path: data/hand_photos}
validation: {name: hand_photos, path: data/hand_photos, split: test}
steps: 12000
batch: 192
reuse: 12
optimizer: adamw
learning_rate: 0.002
weight_decay: 0.01
checkpoint_steps: 1000
