"""A float TFLite graph as a torch module: MediaPipe's networks, as teachers and as starts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tflite
import torch
from torch import Tensor, nn
from torch.nn import functional

from hand_pose_tracking.core.errors import InputError, reading

ACTIVATIONS: dict[int, Callable[[Tensor], Tensor]] = {
    0: lambda x: x,
    1: functional.relu,
    3: functional.relu6,
}
KINDS = {0: np.float32, 1: np.float16, 2: np.int32}
SAME = 0


class TfliteGraph(nn.Module):
    """Takes (B, C, H, W), and gives the graph's outputs, with their channels first too."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        """Those that have weights, in the graph's order."""
        self._steps: list[tuple[Callable[..., Tensor], int, list[int], int]] = []
        with reading(path, "a float TFLite network"):
            model = tflite.Model.GetRootAs(path.read_bytes())
            graph = model.Subgraphs(0)
            constants = dict(_constants(model, graph))
            for operator in map(graph.Operators, range(graph.OperatorsLength())):
                name = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
                inputs, output = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
                if name == "DEQUANTIZE":
                    constants[output] = constants[inputs[0]].float()
                    continue
                options = _options(operator)
                given = [constants[n] for n in inputs if n in constants]
                shape = graph.Tensors(output).ShapeAsNumpy().tolist()
                step = self._step(name, options, given, shape)
                activation = getattr(options, "FusedActivationFunction", int)()
                flowing = [n for n in inputs if n >= 0 and n not in constants]
                self._steps.append((step, activation, flowing, output))
            self._input, self._outputs = graph.Inputs(0), graph.OutputsAsNumpy().tolist()

    def forward(self, image: Tensor) -> list[Tensor]:
        values = {self._input: image}
        for step, activation, inputs, output in self._steps:
            values[output] = ACTIVATIONS[activation](step(*(values[n] for n in inputs)))
        return [values[n] for n in self._outputs]

    def _step(
        self, name: str, options: Any, given: list[Tensor], shape: list[int]
    ) -> Callable[..., Tensor]:
        match name:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                weight = given[0].permute((0, 3, 1, 2) if name == "CONV_2D" else (3, 0, 1, 2))
                count, inputs, kernel, _ = weight.shape
                groups, stride = 1 if name == "CONV_2D" else count, options.StrideH()
                layer = nn.Conv2d(inputs * groups, count, kernel, stride, groups=groups)
                self._keep(layer, weight, given[1])
                # TensorFlow puts the odd pixel of padding at the end.
                spare = max(kernel - stride, 0) if options.Padding() == SAME else 0
                if spare % 2 == 0:
                    layer.padding = (spare // 2,) * 2
                    return layer
                return lambda x: layer(functional.pad(x, (spare // 2, spare - spare // 2) * 2))
            case "FULLY_CONNECTED":
                return self._keep(nn.Linear(*given[0].shape[::-1]), *given)
            case "PRELU":
                return self._keep(nn.PReLU(given[0].numel()), given[0].flatten())
            case "MAX_POOL_2D":
                return nn.MaxPool2d(options.FilterHeight(), options.StrideH())
            case "PAD":
                sides = given[0][[2, 1, 3]].flatten().tolist()
                return lambda x: functional.pad(x, sides)
            case "RESIZE_BILINEAR":
                return nn.Upsample(scale_factor=2.0, mode="bilinear")
            case "RESHAPE":
                return lambda x: x.movedim(1, -1).reshape(len(x), -1, *shape[2:])
            case "CONCATENATION":
                return lambda *parts: torch.cat(parts, 1)
            case "MEAN":
                return lambda x: x.mean((2, 3))
            case "ADD":
                return torch.add
            case "LOGISTIC":
                return torch.sigmoid
        raise ValueError(f"the operator {name} is not supported")

    def _keep(self, layer: nn.Module, *tensors: Tensor) -> nn.Module:
        layer.load_state_dict(dict(zip(("weight", "bias"), tensors, strict=False)))
        self.layers.append(layer)
        return layer


def start_from(trunk: nn.Module, path: Path) -> None:
    """Gives the trunk's layers, in order, the graph's weights, but for those of its heads."""
    given = iter(TfliteGraph(path).layers)
    for layer in trunk.modules():
        if isinstance(layer, nn.Conv2d | nn.PReLU):
            twin = next((each for each in given if each.weight.shape == layer.weight.shape), None)
            if twin is None:
                raise InputError(f"{path} is not the start of this network. Check `init`.")
            layer.load_state_dict(twin.state_dict())


def _constants(model: Any, graph: Any) -> Iterator[tuple[int, Tensor]]:
    for number in range(graph.TensorsLength()):
        tensor = graph.Tensors(number)
        if (buffer := model.Buffers(tensor.Buffer())).DataLength():
            values = buffer.DataAsNumpy().view(KINDS[tensor.Type()])
            yield number, torch.tensor(values.reshape(tensor.ShapeAsNumpy()))


def _options(operator: Any) -> Any:
    if not (table := operator.BuiltinOptions()):
        return None
    names = {number: name for name, number in vars(tflite.BuiltinOptions).items()}
    options = getattr(tflite, names[operator.BuiltinOptionsType()])()
    options.Init(table.Bytes, table.Pos)
    return options
