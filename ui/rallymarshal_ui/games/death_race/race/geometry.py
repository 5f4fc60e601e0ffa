"""Road geometry: each section is an `Arc`, and a sequence of them is fitted to a rectangle."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from rallymarshal.games.death_race.rules.result import Section

ROAD_WIDTH = 0.72
"""In units of the length of a straight section."""

_CURVE_LENGTH = 1.15
_CURVE_STEP_COUNT = 10
_ROTATION_DEGREES = sorted(range(-90, 91, 10), key=abs)


@dataclass(frozen=True)
class Arc:
    start: complex
    heading: float
    turn: float
    scale: float = 1

    def compute_bearing(self, fraction: float) -> float:
        return self.heading + self.turn * fraction

    def compute_position(self, fraction: float, lateral_offset: float = 0) -> complex:
        """Return the point at `fraction` (0 to 1) of the arc, `lateral_offset` right of centre."""
        forward_offset = complex(fraction)
        if self.turn:
            forward_offset = (
                _CURVE_LENGTH * (cmath.exp(1j * self.turn * fraction) - 1) / (1j * self.turn)
            )
        side = 1j * lateral_offset * cmath.exp(1j * self.turn * fraction)
        return self.start + (forward_offset + side) * cmath.exp(1j * self.heading) * self.scale

    def compute_point(self, fraction: float, lateral_offset: float = 0) -> QPointF:
        position = self.compute_position(fraction, lateral_offset)
        return QPointF(position.real, position.imag)

    def build_polyline(self, lateral_offset: float = 0) -> list[QPointF]:
        steps = _CURVE_STEP_COUNT if self.turn else 1
        return [self.compute_point(step / steps, lateral_offset) for step in range(steps + 1)]

    def build_outline(self) -> QPolygonF:
        return QPolygonF(
            self.build_polyline(-ROAD_WIDTH / 2) + self.build_polyline(ROAD_WIDTH / 2)[::-1]
        )


def fit_sections(
    sections: Sequence[Section], area: QRectF, margin: float, max_scale: float
) -> list[Arc]:
    """Return arcs that run left to right, rotated and scaled to fill `area`.

    `margin` is the clearance on each side of the centre line, in units of a straight's length.
    """
    turns = tuple(section.turn for section in sections)
    corner = complex(area.left(), area.top())
    arcs = _fit_turns(turns, area.width(), area.height(), margin, max_scale)
    return [Arc(arc.start + corner, arc.heading, arc.turn, arc.scale) for arc in arcs]


@lru_cache(maxsize=16)
def _fit_turns(
    turns: tuple[int, ...], width: float, height: float, margin: float, max_scale: float
) -> list[Arc]:
    arcs, position, heading = [], 0j, 0.0
    for turn in turns:
        arcs.append(arc := Arc(position, heading, math.radians(turn)))
        position, heading = arc.compute_position(1), arc.compute_bearing(1)
    edges = [
        arc.compute_position(t, side)
        for arc in arcs
        for t in ((0, 0.5, 1) if arc.turn else (0, 1))
        for side in (-margin, margin)
    ]

    def compute_rotated_fit(degrees: int) -> tuple[float, float, complex]:
        angle = math.radians(degrees) - cmath.phase(position)
        rotation = cmath.exp(1j * angle)
        rotated_points = [point * rotation for point in edges]
        xs, ys = [point.real for point in rotated_points], [point.imag for point in rotated_points]
        low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
        scale = min(width / (high - low).real, height / (high - low).imag, max_scale)
        return scale, angle, (low + high) / 2

    # Rotation is penalized, because a horizontal road is the easiest to read.
    scale, angle, midpoint = compute_rotated_fit(
        max(_ROTATION_DEGREES, key=lambda d: compute_rotated_fit(d)[0] * (1 - abs(d) / 400))
    )
    rotation, centre = cmath.exp(1j * angle), complex(width, height) / 2
    return [
        Arc(
            centre + (arc.start * rotation - midpoint) * scale, arc.heading + angle, arc.turn, scale
        )
        for arc in arcs
    ]
