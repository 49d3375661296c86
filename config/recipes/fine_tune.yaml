# Any shipped hand model, trained further on your own data, CNN and all:
#   hand-pose train fine_tune data.name=icvl data.path=DIR network=cascade_rnn init=cascade_rnn
network: dense_rnn
init: dense_rnn
data: {name: nyu, path: data/nyu}
task: {frozen: false, length: 4, covered: 0.05}
steps: 10000
batch: 32
learning_rate: 0.0002
