"""Writes small data sets in their published layouts."""

import json

import cv2
import numpy as np
from scipy.io import savemat
from support import SEED

from hand_pose_tracking import Camera
from hand_pose_tracking.core.skeleton import MEDIAPIPE, SKELETONS
from hand_pose_tracking.evaluation.hand_scores import conversion
from hand_pose_tracking.synthetic.staged import staged_scene

CAMERAS = {
    "nyu": Camera(588.03, 587.07, 320, 240),
    "icvl": Camera(240.99, 240.96, 160, 120),
    "msra": Camera(241.42, 241.42, 160, 120),
}


def saved(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_set(name, root, count=8):
    """The same rendered frames as both splits. Gives their millimetres and joints."""
    scene, camera = staged_scene(SEED, count, 1), CAMERAS[name]
    size = int(2 * camera.cx), int(2 * camera.cy)
    metres = np.array([scene.render(n, camera, *size) for n in range(count)])
    depths = np.rint(metres * 1000 * (metres < 1.3)).astype(np.uint16)
    joints = conversion(MEDIAPIPE, SKELETONS[name]) @ scene.joints[:, 0]
    uvd = np.dstack([camera.project(joints), joints[..., 2] * 1000])
    if name == "nyu":
        labels = np.zeros((3, count, 36, 3))
        labels[0][:, [0, 3, 6, 9, 12, 15, 18, 21, 24, 25, 27, 30, 31, 32]] = uvd
        for split in ("train", "test"):
            savemat(saved(root / split / "joint_data.mat"), {"joint_uvd": labels})
            for n, depth in enumerate(depths, 1):
                cv2.imwrite(
                    str(root / split / f"depth_1_{n:07d}.png"),
                    np.dstack([depth & 255, depth >> 8, 0 * depth]).astype(np.uint8),
                )
    elif name == "icvl":
        for listing, numbers in {
            "Training/labels": range(count),
            "Testing/test_seq_1": range(3),
            "Testing/test_seq_2": range(3, count),
        }.items():
            path, lines = saved(root / f"{listing}.txt"), []
            for n in numbers:
                file = f"{path.stem}/image_{n:04d}.png"
                cv2.imwrite(
                    str(saved(path.parent / "Depth" / file)),
                    np.where(depths[n], depths[n], np.uint16(32001)),
                )
                lines.append(f"{file} {' '.join(map(str, uvd[n].ravel()))} \n")
            path.write_text("".join(lines))
    else:
        for subject in ("P0", "P1"):
            points = (joints * (1000, -1000, -1000)).reshape(count, -1)
            np.savetxt(
                saved(root / subject / "1/joint.txt"), points, header=str(count), comments=""
            )
            for n, depth in enumerate(depths):
                left, top, width, height = cv2.boundingRect((depth > 0).astype(np.uint8))
                header = np.array([320, 240, left, top, left + width, top + height], "<u4")
                box = depth[top : top + height, left : left + width].astype("<f4")
                (root / subject / f"1/{n:06d}_depth.bin").write_bytes(
                    header.tobytes() + box.tobytes()
                )
    return depths, joints


# Nose, then left and right shoulder, elbow, wrist and hip.
POSE = np.array(
    [(80, 25), (98, 45), (62, 45), (108, 70), (52, 70), (112, 92), (48, 92), (92, 95), (68, 95)],
    float,
)


def write_body_set(name, root):
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.integers(256, size=(12, 16, 3), dtype=np.uint8), (160, 120))
    if name == "flic":
        coords = np.full((2, 29), np.nan)
        coords[:, [16, 0, 3, 1, 4, 2, 5, 6, 9]] = POSE.T + 1
        rows = [
            (coords, f"film-{n:08d}.jpg", np.array([63.0, 46, 99, 96]), n < 40, n >= 40)
            for n in (10, 20, 40, 90)
        ]
        savemat(
            saved(root / "examples.mat"),
            {
                "examples": np.array(
                    rows,
                    [(k, "O") for k in ("coords", "filepath", "torsobox", "istrain", "istest")],
                )
            },
        )
        for row in rows:
            cv2.imwrite(str(saved(root / "images" / row[1])), picture)
    elif name == "jhmdb":
        saved(root / "splits/wave_test_split1.txt").write_text("a.avi 1\nb.avi 2\n")
        joints = np.ones((2, 15, 10))
        joints[:, [4, 3, 8, 7, 12, 11, 6, 5]] = POSE[1:].T[..., None] + 1
        for clip in "ab":
            savemat(
                saved(root / f"joint_positions/wave/{clip}/joint_positions.mat"),
                {"pos_img": joints},
            )
            video = cv2.VideoWriter(
                str(saved(root / f"videos/wave/{clip}.avi")),
                cv2.VideoWriter.fourcc(*"MJPG"),
                30,
                (160, 120),
            )
            for n in range(10):
                video.write(np.roll(picture, n, 1))
            video.release()
    elif name == "lsp":
        joints = np.zeros((14, 3, 2))
        joints[[9, 8, 10, 7, 11, 6, 3, 2]] = np.column_stack([POSE[1:] + 1, np.ones(8)])[..., None]
        savemat(saved(root / "joints.mat"), {"joints": joints})
        for n in (1, 2):
            cv2.imwrite(str(saved(root / f"images/im{n:05d}.jpg")), picture)
    else:
        names = [
            "nose",
            *(
                f"{s}_{j}"
                for j in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
                for s in ("left", "right")
            ),
        ]
        points = np.zeros((17, 3))
        points[[0, *range(5, 13)]] = np.column_stack([POSE, np.full(9, 2)])
        people = [
            {"image_id": n, "iscrowd": n == 2, "keypoints": points.ravel().tolist()}
            for n in range(3)
        ]
        content = {
            "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(3)],
            "annotations": people,
            "categories": [{"keypoints": names}],
        }
        saved(root / "annotations/person_keypoints_train2017.json").write_text(json.dumps(content))
        for n in range(3):
            cv2.imwrite(str(saved(root / f"train2017/{n}.jpg")), picture)
