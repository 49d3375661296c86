"""`modeep_fast`: colour and motion on a mobile network, which finds people and their joints."""

import torch
from torch import Tensor, nn

from hand_pose_tracking.core.errors import unknown
from hand_pose_tracking.networks.blazepose import BlazePose
from hand_pose_tracking.networks.layers import Network, Residual, conv, doubled
from hand_pose_tracking.networks.mobilenet import MobileNet

JOINTS = 9
TRUNKS: dict[str, type[BlazePose | MobileNet]] = {"blazepose": BlazePose, "mobilenet": MobileNet}


class MoDeepFast(Network):
    """Gives maps (B, 10, 4, H/8, W/8).

    The first nine are the joints of the person in focus: a logit over the cells, the offset from
    the cell in cells, and the logit of being in view. The last is everybody's neck: its logit, its
    offset, and the log of the torso's size over the usual one.
    """

    free_size, float_from = True, "maps"

    def __init__(self, motion_channels: int = 1, trunk: str = "mobilenet") -> None:
        super().__init__()
        if trunk not in TRUNKS:
            raise unknown("trunk", trunk, TRUNKS)
        self.cue_channels = motion_channels + 1
        self.trunk = TRUNKS[trunk]()
        self.slow_learners = {"trunk": 0.25} if trunk == "blazepose" else {}
        at_8, at_16, at_32 = self.trunk.widths
        self.cues = nn.Sequential(conv(self.cue_channels, 16, 3, 2), nn.Conv2d(16, at_8, 1))
        nn.init.zeros_(self.cues[1].weight)  # type: ignore[arg-type]
        self.from_32 = nn.Sequential(conv(at_32, 128), Residual(128), conv(128, 96, 1))
        self.from_16 = nn.Sequential(conv(at_16 + 96, 96, 1), Residual(96), conv(96, 48, 1))
        self.from_8 = nn.Sequential(conv(at_8 + 48, 64, 1), conv(64, 64))
        self.maps = nn.Conv2d(64, 4 * (JOINTS + 1), 1)
        assert self.maps.bias is not None
        self.maps.bias.data[4 * JOINTS] = -4  # necks are rare

    def example(self) -> dict[str, Tensor]:
        return {"planes": torch.rand(2, 3 + self.cue_channels, 192, 224)}

    def forward(self, planes: Tensor) -> tuple[Tensor]:
        cues = nn.functional.avg_pool2d(planes[:, 3:], 4)
        cues = 3 * cues / (cues.abs() + 3)
        colour = (
            planes[:, :3].contiguous(memory_format=torch.channels_last)
            if self.training
            else planes[:, :3]
        )
        at_8 = self.trunk.early(colour) + self.cues(cues)
        at_16 = self.trunk.blocks[2](at_8)
        up = self.from_32(self.trunk.blocks[3](at_16))
        up = self.from_16(torch.cat([at_16, doubled(up)], 1))
        up = self.from_8(torch.cat([at_8, doubled(up)], 1))
        return (self.maps(up).float().unflatten(1, (JOINTS + 1, 4)),)
