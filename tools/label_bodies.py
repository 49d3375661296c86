"""Labels videos and pictures of one person with MediaPipe Pose, for the body data set `taught`.

    MEDIAPIPE_PYTHON tools/label_bodies.py FOLDER

Beside each NAME.mp4 or NAME.jpg it writes NAME.mp4.npy or NAME.jpg.npy:
(frames, 9, 2) pixels, NaN where MediaPipe sees no joint.
"""

import sys
from pathlib import Path

import cv2
import mediapipe
import numpy as np

LANDMARKS = [0, 11, 12, 13, 14, 15, 16, 23, 24]
LABELS_A_SECOND = 10


def labels_of(path: Path) -> np.ndarray:
    video, rows = cv2.VideoCapture(str(path)), []
    every = max(round(video.get(cv2.CAP_PROP_FPS) / LABELS_A_SECOND), 1)
    with mediapipe.solutions.pose.Pose(smooth_landmarks=False) as pose:
        while video.grab():
            rows.append(np.full((len(LANDMARKS), 2), np.nan))
            if len(rows) % every and path.suffix == ".mp4":
                continue
            rgb = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
            if found := pose.process(rgb).pose_landmarks:
                for row, number in zip(rows[-1], LANDMARKS, strict=True):
                    if (point := found.landmark[number]).visibility > 0.5:
                        row[:] = point.x * rgb.shape[1] - 0.5, point.y * rgb.shape[0] - 0.5
    return np.array(rows)


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).rglob("*")):
        if path.suffix in (".mp4", ".jpg"):
            np.save(f"{path}.npy", labels_of(path))
