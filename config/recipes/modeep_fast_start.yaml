# The first of two runs, from ImageNet weights. modeep_fast.yaml goes on from it.
network: modeep_fast
data: {name: flic, path: data/FLIC}
validation: {name: jhmdb, path: data/jhmdb, split: test, frames: 1200}
task:
  motion: {feature: magnitude, offset: -3}
  also:
    - {name: lsp, path: data/lspet, share: 0.33}
    - {name: jhmdb, path: data/jhmdb, share: 0.15}
  still: 0.25
  variety: 1.0
  imagenet: true
steps: 3500
batch: 48
learning_rate: 0.0015
