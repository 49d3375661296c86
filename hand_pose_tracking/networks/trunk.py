"""What `modeep_fast` asks of a pretrained encoder."""

from torch import Tensor, nn


class Trunk(nn.Module):
    widths: tuple[int, int, int]
    """The channels at the strides 8, 16 and 32."""
    blocks: nn.Sequential
    """Its third and fourth go on from `early`, to the strides 16 and 32."""

    def early(self, image: Tensor) -> Tensor:
        raise NotImplementedError

    def fix(self, *first: nn.Module) -> None:
        """The first layers' edges and colours need no training, and they are half of its cost."""
        self._fixed = [module.requires_grad_(False) for module in first]

    def train(self, mode: bool = True) -> "Trunk":
        super().train(mode)
        for module in self._fixed:
            module.eval()
        return self
