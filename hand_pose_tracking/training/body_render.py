"""Draws scenes of `body_scenes` on the training device, where all pictures are kept."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate

from hand_pose_tracking.body.crop import COLOUR_SPREAD, MEAN_COLOUR, spot
from hand_pose_tracking.training.body_pictures import HALF_MOTION, Picture
from hand_pose_tracking.training.body_scenes import CROP_PIXELS, Scenes

# A cut-out's strokes between joints (9 and 10: below the hips), and their radii in torso heights.
STROKES = ((0, 0), (1, 2), (1, 7), (2, 8), (1, 8), (1, 3), (2, 4), (3, 5), (4, 6), (7, 9), (8, 10))
RADII = (0.3, 0.17, 0.2, 0.2, 0.22, 0.15, 0.15, 0.15, 0.15, 0.22, 0.22)
TONES = ("mix", "gamma", "light", "haze", "blur", "noise", "stray_motion", "scale")
NOISE_IMAGES, PATCHES = 64, 2


def looks(rng: np.random.Generator, count: int, variety: float, still: float) -> Scenes:
    """How each scene is coloured, lit, blurred and patched."""

    def sometimes(share: float, *shape: int) -> np.ndarray:
        return rng.random((count, *shape)) < share * variety

    saturation = np.exp(variety * rng.normal(-0.05, 0.3, count)) * ~sometimes(0.08)
    mix = saturation[:, None, None] * (np.eye(3) - 1 / 3) + 1 / 3
    mix += rng.normal(size=(count, 3, 3)) * (0.025 * variety + 0.07 * sometimes(0.2, 1, 1))
    sides = rng.uniform(8, 45, (count, PATCHES, 2)) * sometimes(0.3, PATCHES, 1)
    centres = rng.uniform(25, CROP_PIXELS - 25, (count, PATCHES, 2))
    return {
        "mix": np.where(sometimes(0.08, 1, 1), mix[:, rng.permutation(3)], mix),
        "gamma": np.exp(variety * rng.normal(-0.05, 0.3, count)),
        "light": np.exp(
            variety * (rng.normal(0, 0.15, (count, 1, 4, 4)) + rng.normal(0, 0.2, (count, 1, 1, 1)))
        ),
        "haze": rng.uniform(-0.3, 0.25, count) * sometimes(0.4),
        "blur": rng.uniform(-1.2, 1, count) * sometimes(0.6),
        "noise": rng.uniform(0, 0.035, count) * sometimes(0.5),
        "noise_image": rng.integers(NOISE_IMAGES, size=count),
        "patches": np.stack([centres - sides / 2, centres + sides / 2], 2),
        "moving": rng.random(count) >= still,
        # Things and cameras move too: motion must not pass for a person.
        "stray_motion": rng.normal(-3, 5, (count, 1, 5, 5)) * sometimes(0.15, 1, 1, 1),
    }


class Renderer:
    def __init__(self, pictures: list[Picture], device: torch.device) -> None:
        sizes = np.array([picture.rgb.shape[1::-1] for picture in pictures])
        starts = np.concatenate([[0], np.cumsum(sizes.prod(1))])
        pixels = np.zeros((starts[-1], 4), np.uint8)
        for picture, start, end in zip(pictures, starts, starts[1:], strict=False):
            pixels[start:end, :3] = picture.rgb.reshape(-1, 3)
            if picture.motion is not None:
                pixels[start:end, 3] = cv2.resize(picture.motion, picture.rgb.shape[1::-1]).ravel()
        # Colour and motion in one word, so that one look-up fetches both.
        self._pixels = torch.from_numpy(pixels.view(np.int32)[:, 0]).to(device)
        self._sizes, self._starts = (torch.tensor(each, device=device) for each in (sizes, starts))
        line = torch.arange(CROP_PIXELS, dtype=torch.float32, device=device)
        self._grid = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)
        self._spot = torch.tensor(spot(CROP_PIXELS), device=device)
        self._grey = torch.tensor(MEAN_COLOUR, device=device)[:, None, None] / 255
        noise = np.random.default_rng(0).normal(size=(NOISE_IMAGES, 3, CROP_PIXELS, CROP_PIXELS))
        self._kind = torch.half if device.type == "cuda" else torch.float32
        """Of pixels. Places always have full precision."""
        self._noise = torch.tensor(noise, dtype=self._kind, device=device)
        self._strokes = torch.tensor(STROKES, device=device)
        self._radii = torch.tensor(RADII, device=device)

    def draw(self, scenes: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The network's five planes, and how much each layer shows in each pixel (B, 2, H, W)."""
        front, in_front = self._sampled(scenes["picture"][:, 0], scenes["to_picture"][:, 0])
        back, in_back = self._sampled(scenes["picture"][:, 1], scenes["to_picture"][:, 1])
        cover = in_front * self._outline(scenes).to(self._kind)
        scenes = scenes | {key: scenes[key].to(self._kind) for key in TONES}
        image = torch.lerp(back, front, cover)
        patched = self._within(scenes["patches"].flatten(0, 1)).unflatten(0, (-1, PATCHES)).any(1)
        image = torch.where(patched, image.roll(1, 0).flip(2), image)
        shown = torch.cat([cover, (1 - cover) * in_back], 1) * self._within(scenes["window"])
        filled = shown.sum(1, keepdim=True)
        colour = self._coloured(image[:, :3].contiguous(), scenes) - self._grey.to(self._kind)
        colour *= 255 / COLOUR_SPREAD
        scale = torch.lerp(_each(scenes["scale"][:, 1]), _each(scenes["scale"][:, 0]), cover)
        motion = scale * HALF_MOTION * image[:, 3:] / (1.004 - image[:, 3:])
        motion = motion * _each(scenes["moving"]) + _spread(scenes["stray_motion"]).relu()
        focus = self._spot * _each(~scenes["searching"])
        return torch.cat([colour * filled, motion * filled, focus], 1), shown

    def _sampled(self, picture: Tensor, to_picture: Tensor) -> tuple[Tensor, Tensor]:
        """Colour and motion from 0 to 1 (B, 4, H, W), and where the picture is (B, 1, H, W)."""
        first, second, shift = to_picture[:, None, None].unbind(-1)
        points = self._grid[..., :1] * first + self._grid[..., 1:] * second + shift
        sizes = self._sizes[picture][:, None, None]
        inside = ((points > -0.5) & (points < sizes - 0.5)).all(-1)
        points = torch.minimum(points.clamp(min=0), sizes - 1.001).clamp(min=0)
        (x, y), (right, down) = points.long().unbind(-1), points.frac().to(self._kind).split(1, -1)
        at = self._starts[picture][:, None, None] + y * sizes[..., 0] + x

        def row(at: Tensor) -> Tensor:
            words = (self._pixels[(at + n).clamp(max=len(self._pixels) - 1)] for n in (0, 1))
            before, after = (word[..., None].view(torch.uint8).to(self._kind) for word in words)
            return torch.lerp(before, after, right)

        values = torch.lerp(row(at), row(at + sizes[..., 0]), down) / 255
        return values.permute(0, 3, 1, 2), inside[:, None]

    def _outline(self, scenes: dict[str, Tensor]) -> Tensor:
        """What is kept of the front picture: 0 all, 1 its person, 2 an upright strip around."""
        joints, size = scenes["joints"][:, 0].clone(), scenes["size"][:, :1, None]
        neck = joints[:, 1:3].mean(1, keepdim=True)
        down = joints[:, 7:].mean(1, keepdim=True) - neck
        down = torch.where(down.isnan(), size * self._grid[1, 0], down)
        joints[:, :1] = neck - 0.4 * size * down / down.norm(dim=2, keepdim=True).clamp(min=1)
        joints[:, 7:] = torch.where(joints[:, 7:].isnan(), joints[:, 1:3] + down, joints[:, 7:])
        start, end = torch.cat([joints, joints[:, 7:] + 1.3 * down], 1)[:, self._strokes].unbind(2)
        points = self._grid[::4, ::4].flatten(0, 1) + 1.5
        stroke, away = (end - start)[:, :, None], points - start[:, :, None]
        along = ((away * stroke).sum(3) / (stroke.square().sum(3) + 1e-3)).clamp(0, 1)
        depth = size * self._radii[:, None] - (away - along[..., None] * stroke).norm(dim=3)
        person = depth.nan_to_num(-99).amax(1, keepdim=True)
        strip = 0.6 * size - (points[:, 0] - neck[..., :1].nan_to_num()).abs()
        kind = scenes["outline"][:, None, None]
        depth = torch.where(kind == 0, 9.0, torch.where(kind == 1, person, strip))
        return (_spread(depth.unflatten(2, (CROP_PIXELS // 4, -1))) / 2 + 0.5).clamp(0, 1)

    def _within(self, corners: Tensor) -> Tensor:
        least, most = corners[:, None, None].unbind(3)
        return ((self._grid > least) & (self._grid < most)).all(-1)[:, None]

    def _coloured(self, colour: Tensor, scenes: dict[str, Tensor]) -> Tensor:
        colour = torch.einsum("boi,bihw->bohw", scenes["mix"], colour).clamp(1e-4, 1)
        colour = colour ** _each(scenes["gamma"]) * _spread(scenes["light"])
        colour = colour + _each(scenes["haze"]) * (0.7 - colour)
        blurred = avg_pool2d(colour, 3, 1, 1, count_include_pad=False)
        colour = torch.lerp(colour, blurred, _each(scenes["blur"]))
        return (colour + _each(scenes["noise"]) * self._noise[scenes["noise_image"]]).clamp(0, 1)


def _each(values: Tensor) -> Tensor:
    return values[:, None, None, None]


def _spread(coarse: Tensor) -> Tensor:
    return interpolate(coarse, CROP_PIXELS, mode="bilinear")
