"""Scenes and messages that several test modules use."""

import struct
from functools import cache

import cv2
import numpy as np

from hand_pose_tracking.recordings.messages import bag_messages
from hand_pose_tracking.synthetic.staged import filmed, staged_scene

SEED = 5


@cache
def staged(frames=12, hands=1):
    return list(filmed(staged_scene(SEED, frames, hands)))


def follow(tracker, frames):
    return [tracker.update(f.depth.pixels, f.depth.camera, f.stamp) for f in frames]


def error_mm(joints, truth):
    return 1000 * np.linalg.norm(joints - truth, axis=-1).mean()


def encode_rvl(pixels):
    values, nibbles, previous, flat = [], [], 0, pixels.ravel().astype(int)
    runs = np.split(flat, np.flatnonzero(np.diff(flat > 0)) + 1)
    values += [0] if flat[0] else []
    for run in runs:
        values.append(len(run))
        if run[0]:
            steps = np.diff(run, prepend=previous)
            values += ((steps << 1) ^ (steps >> 63)).tolist()
            previous = run[-1]
    for value in values + ([] if flat[-1] else [0]):
        while value > 7:
            nibbles.append(value & 7 | 8)
            value >>= 3
        nibbles.append(value)
    words = np.reshape(nibbles + [0] * (-len(nibbles) % 8), (-1, 8)) << np.arange(28, -4, -4)
    return words.sum(1).astype("<u4").tobytes()


DEPTH_FORMS = [
    "16UC1",
    "mono16",
    "32FC1",
    "padded",
    "big-endian",
    "compressed",
    "png",
    "rvl",
    "32FC1 png",
]


def depth_message(form, millimetres, messages=None, header=None):
    """One depth image in each of the forms in which drivers and transports send it."""
    messages = messages or bag_messages()
    header = header or messages.header(0, "camera")
    height, width = millimetres.shape

    def compressed(text, payload):
        data = messages.numbers(np.frombuffer(payload, np.uint8))
        return messages.kind("sensor_msgs/msg/CompressedImage")(
            header=header, format=text, data=data
        )

    def png(pixels):
        return cv2.imencode(".png", pixels)[1].tobytes()

    garbage = struct.pack("<iff", 0, np.nan, 1e30)
    metres = np.where(millimetres > 0, millimetres / 1000, np.nan).astype(np.float32)
    if form in ("16UC1", "mono16"):
        return messages.image(header, millimetres, form)
    if form == "32FC1":
        return messages.image(header, metres, form)
    if form == "padded":
        message = messages.image(
            header, np.pad(millimetres, ((0, 0), (0, 3)), constant_values=7), "16UC1"
        )
        message.width = width
        return message
    if form == "big-endian":
        message = messages.image(header, millimetres.byteswap(), "16UC1")
        message.is_bigendian = 1
        return message
    if form == "compressed":
        return compressed("16UC1; png compressed ", png(millimetres))
    if form == "png":
        return compressed("16UC1; compressedDepth", garbage + png(millimetres))
    if form == "rvl":
        size = struct.pack("<II", width, height)
        return compressed("16UC1; compressedDepth rvl", garbage + size + encode_rvl(millimetres))
    a, b = 10100.0, -1009.0
    inverse = np.nan_to_num(np.rint(a / metres + b)).clip(0, 65535).astype(np.uint16)
    return compressed("32FC1; compressedDepth png", struct.pack("<iff", 0, a, b) + png(inverse))
