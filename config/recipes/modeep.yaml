# MoDeep with 16 features. modeep_128.yaml has the paper's size and optimiser.
network: modeep
options: {features: 16}
data: {name: flic, path: data/FLIC}
validation: {name: jhmdb, path: data/jhmdb, split: test, frames: 300}
task:
  motion: {feature: magnitude, offset: -3}
  still: 0.2
  variety: 0.5
steps: 2300
batch: 48
learning_rate: 0.001
