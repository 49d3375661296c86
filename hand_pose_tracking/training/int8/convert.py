"""From a float graph to one with an 8-bit trunk."""

import logging
import tempfile
from pathlib import Path

import onnx
from onnxruntime import quantization
from onnxscript.optimizer import optimize

from hand_pose_tracking.training.int8.balance import balance
from hand_pose_tracking.training.int8.centre import centre_channels
from hand_pose_tracking.training.int8.drift import remove_drift
from hand_pose_tracking.training.int8.faint import amplify_faint_channels
from hand_pose_tracking.training.int8.rounding import round_weights
from hand_pose_tracking.training.int8.trunk import OPERATIONS, Arrays, Trunk


def quantized(model: onnx.ModelProto, float_from: str, samples: list[Arrays]) -> onnx.ModelProto:
    """`samples` are batches of typical inputs. They set each tensor's range."""
    trunk = Trunk(optimize(model), float_from, samples)
    amplify_faint_channels(trunk)
    centre_channels(trunk)
    balance(trunk)
    round_weights(trunk)
    logging.getLogger().addFilter(_is_not_advice)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(trunk.model, source)
        quantization.quantize_static(
            source,
            target,
            _Reader(samples),
            nodes_to_quantize=[node.name for node in trunk.nodes],
            op_types_to_quantize=list(OPERATIONS),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # to the levels of rounding.py
        )
        result = onnx.load(target)
    remove_drift(result, trunk)
    return result


def _is_not_advice(record: logging.LogRecord) -> bool:
    """The quantiser cannot tell that its input has been optimised."""
    return "pre-processing" not in record.getMessage()


class _Reader(quantization.CalibrationDataReader):
    def __init__(self, samples: list[Arrays]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> Arrays | None:
        return next(self._samples, None)
