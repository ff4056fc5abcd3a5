"""Tables whose rows are pictures, and the settings that suit them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fnnlab_shared.datasets.strokes import MNIST, Pixels
from fnnlab_shared.datasets.table import Column, Table

SIDE = MNIST.side
PIXELS = [f"p{y}_{x}" for y in range(SIDE) for x in range(SIDE)]
PICTURES_SEEN = 240_000  # pictures times epochs
MOST_EPOCHS, FEW = 250, 2000


def picture_table(pixels: Pixels, target: str, labels: Sequence[str], **more: Any) -> Table:
    """`pixels` is (pictures, SIDE × SIDE), and `more` are further columns of numbers."""
    lines: Any = np.ascontiguousarray(pixels.T)
    named = Column.of_labels(target, labels, {label: label for label in labels})
    others = (Column.compact(name, np.asarray(values, float)) for name, values in more.items())
    return Table((*map(Column, PIXELS, lines), named, *others))


def pixels_of(table: Table) -> Pixels:
    return np.stack([table.column(name).values for name in PIXELS], axis=1).astype(np.uint8)


def labels_of(table: Table, target: str) -> list[str]:
    column = table.column(target)
    return list(map(column.text, column.values.tolist()))


def picture_settings(rows: int, target: str, split: dict[str, Any]) -> dict[str, Any]:
    """For so many training pictures. The fewer there are, the more epochs vary them."""
    middle = SIDE // 2 * (SIDE + 1)
    return {
        "features": PIXELS,
        "target": target,
        "letter_case": "distinct",
        "split": split,
        "normalize": "common",
        "augment": {"enabled": True},
        "architecture": {"hidden": [192, 96]},
        "training": {
            "epochs": min(math.ceil(PICTURES_SEEN / rows), MOST_EPOCHS),
            "learning_rate": 0.004 if rows > FEW else 0.002,
            "decay": True,
            "batch_size": 64 if rows > FEW else 32,
        },
        "heatmaps": {"resolution": 2, "frames": 6, "axes": PIXELS[middle : middle + 2]},
    }
