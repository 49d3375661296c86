"""Makes the `hand_photos` data set: pictures whose hands MediaPipe Hands has labelled.

    MEDIAPIPE_PYTHON tools/label_hands.py OUTPUT FOLDER...

Every hand gets a close-up, and every few pictures are also kept whole. Panoramas (.hdr) become
backgrounds. All are small, so that the set is about 40 MB.
"""

import json
import sys
from pathlib import Path

import cv2
import mediapipe
import numpy as np

CLOSE_UP_METRES, CLOSE_UP_PIXELS, WHOLE_PIXELS = 0.36, 216, 320
WHOLE_EVERY = 3
SURE_OF_SIDE = 0.85


def hands_in(bgr: np.ndarray, model: object) -> list[tuple[np.ndarray, bool | None, float]]:
    """Each hand's joints in pixels, depth included; whether it is right; and pixels to a metre."""
    found, hands = model.process(bgr[..., ::-1].copy()), []
    for flat, solid, side in zip(
        found.multi_hand_landmarks or [],
        found.multi_hand_world_landmarks or [],
        found.multi_handedness or [],
        strict=True,
    ):
        pixels = np.array([(p.x, p.y) for p in flat.landmark]) * bgr.shape[1::-1]
        metres = np.array([(p.x, p.y, p.z) for p in solid.landmark])
        metres -= metres.mean(0)
        scale = np.linalg.norm(pixels - pixels.mean(0)) / np.linalg.norm(metres[:, :2])
        # MediaPipe names sides as in a mirror.
        verdict = side.classification[0]
        right = verdict.label == "Left" if verdict.score > SURE_OF_SIDE else None
        hands.append((np.column_stack([pixels, metres[:, 2] * scale]), right, scale))
    return hands


def main(output: Path, folders: list[Path]) -> None:
    model = mediapipe.solutions.hands.Hands(static_image_mode=True, min_detection_confidence=0.4)
    output.mkdir(parents=True)
    rows: list[dict[str, object]] = []

    def keep(kind: str, bgr: np.ndarray, most: int, hands: list, corner: np.ndarray) -> None:
        factor, name = min(most / max(bgr.shape), 1), f"{len(rows)}.webp"
        small = cv2.resize(bgr, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(output / name), small, [cv2.IMWRITE_WEBP_QUALITY, 78])
        joints = [((hand[0] - corner) * factor - (0.5, 0.5, 0)).round(1).tolist() for hand in hands]
        rows.append({"file": name, "kind": kind, "joints": joints, "right": [h[1] for h in hands]})

    paths = [path for folder in folders for path in sorted(folder.rglob("*.*"))]
    for number, path in enumerate(paths):
        if path.suffix == ".hdr":
            light = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            shown = 255 * (light / (light + np.median(light))) ** 0.8
            keep("background", shown.astype(np.uint8), 1024, [], np.zeros(3))
        elif path.suffix.lower() in (".jpg", ".png"):
            bgr = cv2.imread(str(path))
            hands = hands_in(bgr, model)
            if hands and number % WHOLE_EVERY == 0:
                keep("whole", bgr, WHOLE_PIXELS, hands, np.zeros(3))
            for hand in hands:
                middle, half = hand[0].mean(0) * (1, 1, 0), CLOSE_UP_METRES * hand[2] / 2
                corner = np.maximum(middle - half, 0).astype(int)
                right, bottom = (middle[:2] + half).astype(int)
                if (part := bgr[corner[1] : bottom, corner[0] : right]).size:
                    keep("close_up", part, CLOSE_UP_PIXELS, [hand], corner)
    (output / "labels.json").write_text(json.dumps(rows, separators=(",", ":")))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
