# One short run of `hand-pose experiment motion`.
network: modeep
options: {features: 16}
data: {name: jhmdb, path: data/jhmdb}
task:
  motion: {feature: magnitude, offset: -3}
steps: 400
batch: 24
learning_rate: 0.002
