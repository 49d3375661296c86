import numpy as np
import torch
from onnxruntime import InferenceSession
from torch import nn

from hand_pose_tracking.networks.layers import Network
from hand_pose_tracking.training.export import _graph
from hand_pose_tracking.training.int8.convert import quantized


class FaintlyClipped(Network):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(3, 8, 3, 1, 1), nn.Conv2d(8, 8, 3, 1, 1, groups=8)
        self.head = nn.Conv2d(8, 2, 1)
        with torch.no_grad():
            self.first.weight[0] *= 20
            self.first.weight[1:] *= 0.03
            self.first.bias[1:] = 0.02
            self.second.weight[0] *= 0.05
            self.second.weight[1:] *= 50

    def example(self):
        return {"image": torch.randn(2, 3, 16, 16)}

    def forward(self, image):
        return (self.head(self.second(nn.functional.relu6(self.first(image))).relu()),)


def test_faint_channels_behind_a_relu6_survive_8_bits():
    torch.manual_seed(0)
    network, images = FaintlyClipped().eval(), torch.randn(16, 3, 16, 16)
    graph = quantized(_graph(network), "head", [{"image": images.numpy()}])
    assert sum(node.op_type == "QuantizeLinear" for node in graph.graph.node) >= 3
    (given,) = InferenceSession(graph.SerializeToString()).run(None, {"image": images.numpy()})
    wanted = network(images)[0].detach().numpy()
    assert np.abs(given - wanted).mean() < 0.03 * wanted.std((0, 2, 3)).mean()
