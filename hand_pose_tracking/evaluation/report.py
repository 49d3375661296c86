"""Results as JSON, and as one HTML page with its plots inside it."""

import base64
import json
from collections.abc import Mapping, Sequence
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure

from hand_pose_tracking.core.files import atomic
from hand_pose_tracking.core.skeleton import Skeleton
from hand_pose_tracking.evaluation.hand_scores import Example, HandScores
from hand_pose_tracking.hands.crop import UP, Cube
from hand_pose_tracking.recordings.drawing import draw_skeleton, label

STYLE = """body { font: 15px sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 } img { max-width: 100% }
td, th { padding: 0.2em 0.8em; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left }"""
TILE = 240


class Report:
    def __init__(self, title: str, figures: dict[str, Any]) -> None:
        self.title, self.figures = title, figures
        self._html: list[str] = []
        self._pictures: dict[str, bytes] = {}
        self.text: list[str] = []
        """The main tables, for a terminal."""

    def table(
        self, heading: str, rows: Mapping[str, Mapping[str, object]], *, main: bool = False
    ) -> None:
        columns = list(dict.fromkeys(key for row in rows.values() for key in row))
        cells = [
            ["", *columns],
            *([name, *(_shown(row.get(c)) for c in columns)] for name, row in rows.items()),
        ]
        tags = ["th"] + ["td"] * len(rows)
        lines = (
            "".join(f"<{t}>{escape(cell)}</{t}>" for cell in row)
            for t, row in zip(tags, cells, strict=True)
        )
        self._html.append(
            f"<h2>{escape(heading)}</h2><table><tr>{'</tr><tr>'.join(lines)}</tr></table>"
        )
        if main:
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            aligned = (
                [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells
            )
            self.text += [heading, *map("  ".join, aligned), ""]

    def curves(
        self,
        name: str,
        x: Sequence[float],
        lines: Mapping[str, Sequence[float]],
        labels: tuple[str, str],
    ) -> None:
        figure = Figure((6, 3.6), layout="constrained")
        axes = figure.subplots()
        for legend, y in lines.items():
            axes.plot(x, y, label=legend)
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
        self._figure(name, figure)

    def bars(self, name: str, values: Mapping[str, float | None], unit: str) -> None:
        figure = Figure((6, 0.8 + 0.2 * len(values)), layout="constrained")
        axes = figure.subplots()
        axes.barh(list(values)[::-1], [value or 0 for value in values.values()][::-1])
        axes.set(xlabel=unit)
        self._figure(name, figure)

    def _figure(self, name: str, figure: Figure) -> None:
        figure.savefig(buffer := BytesIO(), format="png", dpi=90)
        self.picture(name, buffer.getvalue())

    def picture(self, name: str, png: bytes, heading: str = "") -> None:
        self._pictures[name] = png
        self._html += [f"<h2>{escape(heading)}</h2>"] if heading else []
        self._html.append(
            f'<img alt="{name}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        )

    def write(self, folder: Path) -> None:
        title = escape(self.title)
        page = f'<!doctype html><meta charset="utf-8"><title>{title}</title>'
        page += f"<style>{STYLE}</style><h1>{title}</h1>"
        files = {
            "report.json": json.dumps({"title": self.title, **self.figures}, indent=1).encode(),
            "report.html": "\n".join([page, *self._html]).encode(),
        }
        for name, content in (
            files | {f"{name}.png": png for name, png in self._pictures.items()}
        ).items():
            with atomic(folder / name) as draft:
                draft.write_bytes(content)


def _shown(value: object) -> str:
    return (
        "-" if value is None else f"{round(value, 3):g}" if isinstance(value, float) else str(value)
    )


def hand_report(title: str, scores: HandScores) -> Report:
    figures = scores.summary()
    report, success = Report(title, figures), figures["success"]
    keys = ("frames", "hands", "missed", "extra", "mean_mm", "max_mm", "worst_mm")
    report.table("Joint error", {title: {key: figures[key] for key in keys}}, main=True)
    lines = {"mean over joints": success["mean"], "worst joint": success["max"]}
    report.curves("success", success["thresholds_mm"], lines, ("error within (mm)", "hands (%)"))
    for kind in ("fingers", "joints"):
        report.table(kind.title(), figures[kind])
        report.bars(
            kind, {name: row["mean_mm"] for name, row in figures[kind].items()}, "mean error (mm)"
        )
    if tiles := [_tile(example, scores.skeleton) for example in sorted(scores.worst, reverse=True)]:
        tiles += [0 * tiles[0]] * (-len(tiles) % 4)
        sheet = np.vstack(
            [np.hstack(tiles[first : first + 4]) for first in range(0, len(tiles), 4)]
        )
        report.picture(
            "worst",
            cv2.imencode(".png", sheet)[1].tobytes(),
            "The worst frames, with the truth in grey",
        )
    return report


def _tile(example: Example, skeleton: Skeleton) -> np.ndarray:
    cube = Cube.around(example.truth.mean(0), UP, 0.3)
    crop = cube.crop(example.depth, TILE) if example.depth else np.ones((TILE, TILE))
    picture = cv2.cvtColor((60 - 60 * crop).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    truth, prediction = (
        (cube.to_cube(joints)[:, :2] + 1) * TILE / 2
        for joints in (example.truth, example.prediction)
    )
    cv2.polylines(
        picture, list(truth[np.array(skeleton.bones)].astype(np.int32)), False, (150, 150, 150), 2
    )
    draw_skeleton(picture, prediction, skeleton)
    label(picture, f"frame {example.frame}: {example.error_mm:.0f} mm", (4, 16))
    return picture


def body_report(title: str, figures: dict[str, Any]) -> Report:
    report, curves = Report(title, figures), dict(figures["curves"])
    rows = {key: figures[key] for key in ("within_0.1", "within_0.2")}
    report.table(
        f"Correct keypoints (%) of {figures['people']} people, {figures['missed']} missed",
        rows,
        main=True,
    )
    report.curves(
        "pck", curves.pop("thresholds"), curves, ("distance over torso diagonal", "correct (%)")
    )
    return report


def checks_report(title: str, figures: dict[str, Any]) -> Report:
    report = Report(title, figures)
    for name, values in figures.items():
        plain = {key: value for key, value in values.items() if key != "letters"}
        report.table(name, {"": plain}, main=True)
        if "letters" in values:
            report.table(
                "letters (%)", {"": {k: round(v) for k, v in values["letters"].items()}}, main=True
            )
            report.bars("letters", values["letters"], "frames right (%)")
    return report
