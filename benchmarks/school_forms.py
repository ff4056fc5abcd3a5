"""Digits as German and American schools teach them, to test with. Nothing is trained on these.

They are model-drawn, as SVG paths in a box 100 high, and share no code with the strokes that
`handwriting` is trained on. Change none of them to suit a result.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

GERMAN = [
    ("0", "M32 0 C8 0 0 28 0 52 C0 80 10 100 29 100 C50 100 60 74 60 48 C60 20 52 0 32 0"),
    ("0", "M42 1 C18 -2 2 34 1 62 C0 86 8 100 22 100 C44 100 57 62 58 36 C58 14 52 4 36 5"),
    ("1", "M0 42 L36 0 L36 100"),
    ("1", "M0 52 Q28 30 48 0 L34 100"),
    ("1", "M8 26 L32 0 L32 100 M6 100 L58 100"),
    ("2", "M3 22 C10 -6 56 -8 55 26 C54 48 24 72 0 100 L60 100"),
    ("2", "M6 24 C14 -8 62 -6 54 32 C48 58 22 82 0 100 C14 86 26 92 36 97 Q52 104 62 92"),
    ("3", "M4 14 C22 -8 56 0 53 24 C51 40 36 46 22 47 C66 46 68 98 28 100 Q10 100 0 86"),
    ("3", "M4 0 L54 0 L22 42 C70 36 68 100 26 100 Q8 100 0 88"),
    ("4", "M22 0 L0 66 L64 66 M44 36 L44 100"),
    ("4", "M14 0 L2 56 L62 56 M48 8 L44 100"),
    ("5", "M12 0 L7 45 C34 26 60 44 58 70 C56 104 14 108 0 86 M12 0 L56 0"),
    ("5", "M20 2 L8 44 C40 30 58 50 52 74 C44 104 12 104 0 90 M22 3 L68 0"),
    ("6", "M50 4 C20 -8 0 34 1 66 C2 110 58 110 58 70 C58 36 10 36 2 68"),
    ("6", "M46 0 C20 16 2 46 2 74 C4 110 54 106 54 74 C52 46 14 48 4 78"),
    ("7", "M0 0 L58 0 L16 100 M14 52 L58 52"),
    ("7", "M0 10 Q8 -4 22 3 Q40 10 60 0 L22 100 M16 54 L62 50"),
    ("8", "M50 16 C44 -8 4 -4 6 24 C8 46 58 50 57 76 C56 108 0 108 1 76 C2 52 54 44 50 16"),
    ("8", "M36 0 C6 0 8 34 28 46 C66 68 50 100 24 100 C-8 100 -6 62 30 46 C64 32 62 0 36 0"),
    ("9", "M54 16 C42 -10 0 -2 1 28 C2 60 50 58 55 20 L55 66 C55 106 14 108 2 86"),
    ("9", "M58 8 C34 -10 2 8 6 32 C12 58 50 46 58 8 C58 50 54 100 22 100 Q6 100 0 88"),
]
AMERICAN = [
    ("0", "M34 0 C-10 0 -10 100 34 100 C78 100 78 0 34 0"),
    ("0", "M30 0 C-8 10 -6 100 24 100 C58 100 60 4 24 4"),
    ("1", "M0 0 L0 100"),
    ("1", "M20 0 L0 100"),
    ("2", "M2 24 C6 -8 60 -8 58 26 C56 46 30 68 0 100 L62 100"),
    ("2", "M6 20 C24 -10 62 0 54 42 C46 84 20 104 6 96 C-8 84 14 62 36 82 Q52 98 68 98"),
    ("3", "M2 12 C20 -8 58 0 56 25 C54 44 34 48 24 48 C70 48 68 100 28 100 Q10 100 0 88"),
    ("3", "M10 8 C40 -10 76 18 24 44 C76 44 56 112 0 94"),
    ("4", "M2 0 L2 52 L64 52 M50 0 L50 100"),
    ("4", "M48 0 L0 68 L68 68 M48 0 L48 100"),
    ("5", "M6 0 L5 46 C30 28 62 40 61 68 C60 104 16 108 0 86 M6 0 L56 0"),
    ("5", "M62 0 L16 2 L10 40 C70 28 70 112 0 94"),
    ("6", "M46 0 C12 8 0 44 1 68 C2 110 58 108 57 74 C56 42 8 48 8 88"),
    ("6", "M38 0 C14 22 0 54 4 80 C12 112 62 98 58 70 C52 46 18 60 20 98"),
    ("7", "M0 0 L62 0 L18 100"),
    ("7", "M0 18 L2 1 L58 0 Q38 46 32 100"),
    ("8", "M52 12 C38 -8 2 0 5 24 C8 46 58 52 56 78 C54 108 2 106 3 78 C4 56 36 40 52 12"),
    (
        "8",
        "M30 0C-2 0 -2 45 30 45C62 45 62 0 30 0 M30 45C-10 45 -10 100 30 100C70 100 70 45 30 45",
    ),
    ("9", "M54 14 C42 -8 0 -4 0 26 C0 58 48 56 54 22 M54 2 L54 100"),
    ("9", "M58 10 C40 -10 0 6 4 30 C10 54 48 44 58 10 L38 100"),
]
SIZES = (24, 60, 140, 280)  # heights in pixels, on a pad of 300


def strokes_of(path: str) -> list[np.ndarray]:
    strokes: list[list[np.ndarray]] = []
    t = np.linspace(0, 1, 13)[1:, None]
    for command, numbers in re.findall(r"([MLQC])([^MLQC]+)", path):
        points = list(np.array(numbers.split(), float).reshape(-1, 2))
        if command == "M":
            strokes.append(points)
            continue
        points = [strokes[-1][-1], *points]
        while len(points) > 1:  # de Casteljau
            points = [(1 - t) * a + t * b for a, b in pairwise(points)]
        strokes[-1] += list(points[0])
    return [np.array(each) for each in strokes]


def written(path: str, height: float, hand: np.random.Generator) -> list[list[list[float]]]:
    """By a simulated hand: narrower or wider, leaning, unsteady, anywhere on the pad."""
    width, lean, turn = hand.uniform(0.8, 1.25), hand.uniform(-0.1, 0.3), hand.normal(0, 0.05)
    waves, phases = hand.normal(0, 0.04, (2, 2)), hand.uniform(0, 2 * np.pi, 2)
    place, drawn = hand.uniform(0, 300 - height, 2), []
    for stroke in strokes_of(path):
        x, y = (stroke + 3 * np.sin(stroke @ waves + phases) + hand.normal(0, 1, 2)).T
        leaning = np.column_stack([width * x - (lean + turn) * y, y + turn * x])
        drawn.append(np.rint(leaning * height / 100 + place).tolist())
    return drawn


def drawings(forms: list[tuple[str, str]], each: int = 5) -> Iterator[tuple[str, list]]:
    hand = np.random.default_rng(1)
    for digit, path in forms:
        for height in SIZES * each:
            yield digit, written(path, height, hand)
