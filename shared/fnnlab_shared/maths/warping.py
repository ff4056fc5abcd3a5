"""Augmentation: a picture is shifted, turned, slanted, scaled and bent, and keeps its label.

Pictures are square. All is in float32 and in a fixed order, so NumPy and compiled code agree.
"""

from typing import Any

import numpy as np

from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.portable import sin_pi

MOVE = 10  # numbers: see `origin`
CHANCES = 10  # from −1 to 1: two shifts, the turn, the slant, the width, the height and four bends


def moves(chance: Floats, side: int, most: dict[str, float]) -> Floats:
    """(pictures, CHANCES) → (pictures, MOVE)"""
    right, down = chance.T[:2] * most["shift"] * side
    half_turns, lean = chance[:, 2] * most["turn"] / 180, chance[:, 3] * most["slant"]
    wider, taller = 1 + chance.T[4:6] * most["scale"]
    sin, cos = sin_pi(half_turns), sin_pi(half_turns + 0.5)
    a, b = cos / wider, (sin + lean * cos) / wider
    d, e = -sin / taller, (cos - lean * sin) / taller
    middle = (side - 1) / 2
    c, f = middle - a * right - b * down, middle - d * right - e * down
    bends = chance.T[6:] * most["bend"] * side / middle**2
    return np.stack([a, b, c, d, e, f, *bends], axis=1).astype(np.float32)


def origin(move: Floats, side: int, x: Any, y: Any) -> tuple[Any, Any, Any]:
    """Where the new pixel at (x, y), counted from the middle, comes from in the old picture.

    That is a pixel's number, and how far it is on towards the next across and the next down.
    """
    old_x = move[0] * x + move[1] * y + move[2] + (move[6] * y + move[7] * x) * y
    old_y = move[3] * x + move[4] * y + move[5] + (move[8] * y + move[9] * x) * y
    (left, across), (top, down) = _between(old_x, side), _between(old_y, side)
    return np.uint32(top * side + left), across, down


def blend(picture: Floats, side: int, at: Any, across: Any, down: Any) -> Any:
    """Of the four pixels around an origin."""
    line, one = np.uint32(side), np.uint32(1)
    upper = picture[at] + across * (picture[at + one] - picture[at])
    lower = picture[at + line] + across * (picture[at + line + one] - picture[at + line])
    return upper + down * (lower - upper)


def places(side: int) -> Floats:
    """(2, pixels): the x and the y of each, from the middle."""
    from_corner = np.indices((side, side))[::-1].reshape(2, side * side)
    return np.ascontiguousarray(from_corner - (side - 1) / 2, np.float32)


def _between(place: Any, side: int) -> tuple[Any, Any]:
    """The pixel before a place, and how far it is on to the next. The edge goes on for ever."""
    place = np.minimum(np.maximum(place, np.float32(0)), np.float32(side - 1))
    before = np.minimum(np.int32(place), np.int32(side - 2))
    return before, place - np.float32(before)
