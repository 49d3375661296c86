# Proposes hands in a whole colour image. docs/training.md says where its start and data come from.
network: hand_color_detector
init: data/palm_detection_lite.tflite
data: {name: hand_photos, path: data/hand_photos}
validation: {name: hand_photos, path: data/hand_photos, split: test}
steps: 5000
batch: 96
reuse: 12
optimizer: adamw
learning_rate: 0.002
weight_decay: 0.01
checkpoint_steps: 1000
