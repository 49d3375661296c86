# The second of two runs, which also unlearns what the first saw in empty rooms.
network: modeep_fast
init: runs/modeep_fast_start/modeep_fast.safetensors
data: {name: flic, path: data/FLIC}
validation: {name: jhmdb, path: data/jhmdb, split: test, frames: 1200}
task:
  motion: {feature: magnitude, offset: -3}
  also:
    - {name: lsp, path: data/lspet, share: 0.33}
    - {name: jhmdb, path: data/jhmdb, share: 0.15}
  still: 0.25
  variety: 1.0
  nobody: {name: nobody, path: data/rooms}
steps: 4200
seed: 1
batch: 48
learning_rate: 0.0013
