"""What the page's editor offers for a step, and how each begins."""

from typing import Any

from fnnlab_shared.i18n import marked, translated

VIEWS = {
    "lab": marked("The lab: training a model"),
    "topics": marked("A topic"),
    "hand": marked("Weights set by hand"),
    "softmax": marked("The softmax explorer"),
    "steps": marked("One step of training"),
    "collection": marked("Drawing for the class's collection"),
    "game": marked("Slot machines, played by hand"),
    "bandits": marked("Slot machines, played by algorithms"),
}
BY_HAND = {"hidden": [3], "activation": "heaviside"}
BLANK: dict[str, Any] = {
    "lab": {"experiment": {"spec": {"dataset": "moons"}, "free": ["architecture.hidden"]}},
    "hand": {
        "experiment": {
            "spec": {"dataset": "circle", "split": {"test": 0}, "architecture": BY_HAND},
            "free": ["initial_weights", "architecture.hidden"],
        }
    },
    "softmax": {"start": {"logits": [0, 0, 1], "target": 2}},
    "topics": {"start": {"topic": "pca"}},
}


def description() -> dict[str, Any]:
    return {"views": {view: translated(title) for view, title in VIEWS.items()}, "blank": BLANK}
