# Label data/videos and data/webcams with tools/label_bodies.py first.
network: modeep_fast
options: {trunk: blazepose}
data: {name: coco, path: data/coco}
validation: {name: jhmdb, path: data/jhmdb, split: test, frames: 100}
task:
  motion: {feature: magnitude, offset: -3, patch_stride: 6}
  blazepose: data/pose_landmark_full.tflite
  also:
    - {name: flic, path: data/FLIC, share: 0.13}
    - {name: lsp, path: data/lspet, share: 0.24}
    - {name: jhmdb, path: data/jhmdb, share: 0.04, every: 4}
    - {name: taught, path: data/videos, share: 0.04, every: 4}
    - {name: taught, path: data/webcams, share: 0.02, every: 2}
    - {name: nobody, path: data/rooms, share: 0.07, every: 3}
    - {name: nobody, path: data/digits, share: 0.015}
    - {name: nobody, path: data/objects, share: 0.1}
    - {name: shapes, path: data/rooms, share: 0.035, frames: 400}
  still: 0.3
  variety: 1.0
steps: 2000
batch: 256
learning_rate: 0.002
weight_decay: 0.03
checkpoint_steps: 500
