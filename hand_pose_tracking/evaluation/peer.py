"""Times MediaPipe 0.10.14 on videos. It is run as a script, by a Python that has MediaPipe."""

import json
import sys
import time

import cv2
import mediapipe


def milliseconds(make: object, videos: list[str]) -> list[float]:
    times = []
    for path in videos:
        video = cv2.VideoCapture(path)
        with make() as solution:  # type: ignore[operator]
            while (read := video.read())[0]:
                rgb = cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
                began = time.perf_counter()
                solution.process(rgb)
                times.append(1000 * (time.perf_counter() - began))
    return times


if __name__ == "__main__":
    solutions = {
        "MediaPipe Hands lite, max_num_hands=1": lambda: mediapipe.solutions.hands.Hands(
            max_num_hands=1, model_complexity=0
        ),
        "MediaPipe Hands lite": lambda: mediapipe.solutions.hands.Hands(model_complexity=0),
        "MediaPipe Pose full": lambda: mediapipe.solutions.pose.Pose(model_complexity=1),
    }
    print(json.dumps({name: milliseconds(make, sys.argv[1:]) for name, make in solutions.items()}))
