# The hand paper's own recipe (III-A3), for its CNN. For its trackers, on the CNN's features, add
#   network=detection_rnn init=runs/paper_sgd/paper_cnn.safetensors task.true_previous=1 -o DIR
# or the same with network=cascade_rnn.
network: paper_cnn
data: {name: nyu, path: data/nyu}
epochs: 1000
batch: 128
optimizer: sgd
learning_rate: 0.01
schedule: exponential
decay: 0.95
weight_decay: 0
precision: full
