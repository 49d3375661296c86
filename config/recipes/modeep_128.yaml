# MoDeep at the size of the paper's final results, trained as it was: by SGD with Nesterov momentum,
# on flips and scaling alone. It wants a GPU.
network: modeep
options: {features: 128}
data: {name: flic, path: data/FLIC}
task:
  motion: {feature: magnitude, offset: -1}
epochs: 200
batch: 16
optimizer: sgd
nesterov: true
learning_rate: 0.005
weight_decay: 0.0001
