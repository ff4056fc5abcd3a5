"""The kinds of model: what each is called, which settings it takes, and what its epochs are.

An *epoch* is whatever the slider runs over. In epoch 0, every kind has learnt nothing yet.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.perceptron import LEAPS, SINGLE_STEPS

if TYPE_CHECKING:
    from fnnlab_shared.specs.run import RunSpec

FEW_ROWS = 30  # can be followed by hand


@dataclass(frozen=True)
class Kind:
    title: str
    epoch_title: str
    last_epoch: Callable[["RunSpec"], int]  # a fit may be complete sooner
    settings: tuple[str, ...]  # its own, besides those that no kind lists
    compared_by: str  # the setting that a comparison varies, unless it is told another
    if_too_simple: str
    if_overfitted: str
    usual: Callable[[int], dict[str, Any]] = field(default=lambda rows: {})  # by path
    first_epoch: int = 0  # that is worth showing


KINDS = {
    "network": Kind(
        marked("Neural network"),
        marked("Epoch"),
        lambda spec: spec.training.epochs,
        ("architecture", "training", "loss", "initial_weights", "normalize", "derived", "augment"),
        compared_by="loss",
        if_too_simple=marked("Try more epochs or another learning rate."),
        if_overfitted=marked("Try a stronger L2 penalty or more rows."),
    ),
    "perceptron": Kind(
        marked("Perceptron"),
        marked("Learning step"),
        lambda spec: SINGLE_STEPS + LEAPS,
        (
            *("training.epochs", "training.learning_rate", "model.shuffle"),
            *("initial_weights", "normalize", "derived"),
        ),
        compared_by="model.kind",
        if_too_simple=marked("Try a higher degree, or another kind of model."),
        if_overfitted=marked("Try fewer features or more rows."),
        usual=lambda rows: {
            "training.epochs": min(max(2_000_000 // rows, 20), 1000),
            "training.learning_rate": 1.0,
            "model.shuffle": rows > FEW_ROWS,  # such tables are often sorted by class
        },
    ),
    "neighbours": Kind(
        marked("Nearest neighbours"),
        "k",
        lambda spec: spec.model.k or 1,
        ("model.k", "normalize", "derived"),
        compared_by="model.kind",
        if_too_simple=marked("Try a smaller k, and scale the features."),
        if_overfitted=marked("Try a larger k or more rows."),
        usual=lambda rows: {"model.k": 5 if rows > FEW_ROWS else 3 if rows > 8 else 1},
        first_epoch=1,
    ),
    "tree": Kind(
        marked("Decision tree"),
        marked("Depth"),
        lambda spec: spec.model.depth or 1,
        ("model.depth", "model.criterion"),
        compared_by="model.kind",
        if_too_simple=marked("Try a greater depth."),
        if_overfitted=marked("Try a smaller depth or more rows."),
        usual=lambda rows: {"model.depth": 5, "model.criterion": "entropy"},
    ),
}
# What stands in for a setting that a kind does not take: no layers, and the values as they are.
STAND_INS = {
    "architecture": {"hidden": [], "output": "softmax"},
    "loss": "cce",
    "normalize": "none",
}


@lru_cache(maxsize=1024)
def takes(kind: str, path: str) -> bool:
    """Whether the setting at this dotted path, or any within it, applies."""

    def lists(each: Kind) -> bool:
        return any(
            f"{own}.".startswith(f"{path}.") or path.startswith(f"{own}.") for own in each.settings
        )

    return path == "model" or lists(KINDS[kind]) or not any(map(lists, KINDS.values()))


def kinds_taking(path: str) -> list[str]:
    return [kind for kind in KINDS if takes(kind, path)]


def kind_of(settings: Mapping[str, Any]) -> str:
    """Of a request that has not been checked yet."""
    model = settings.get("model")
    kind = model.get("kind") if isinstance(model, dict) else None
    return kind if isinstance(kind, str) and kind in KINDS else "network"


def paths_in(settings: Mapping[str, Any]) -> list[str]:
    """Of the settings that have a value."""
    found = []
    for name, value in settings.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        found += [f"{name}.{key}".rstrip(".") for key, each in inner if each is not None]
    return found


def without(settings: Mapping[str, Any], unwanted: Callable[[str], bool]) -> dict[str, Any]:
    return {
        name: {key: each for key, each in value.items() if not unwanted(f"{name}.{key}")}
        if isinstance(value, dict)
        else value
        for name, value in settings.items()
        if not unwanted(name)
    }


def shared_out(settings: Mapping[str, Any], among: Iterable[str]) -> dict[str, Any]:
    """Where kinds are compared, each gets its own settings. One that none takes stays."""
    kind, kinds = kind_of(settings), set(among)
    return without(settings, lambda p: not takes(kind, p) and any(takes(k, p) for k in kinds))


def handed_to(kind: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A preset for another kind than its own, less what only its own takes."""
    return without(settings, lambda p: takes(kind_of(settings), p) and not takes(kind, p))
