"""What each setting and each of its values is called, and how a form offers it.

The kind of a setting, its choices and its default are read from the request that has it.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel

from fnnlab_shared import wording
from fnnlab_shared.datasets.generators import ANY_NUMBER_OF_CLASSES, FORMULA
from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.i18n import language, marked, translated
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.specs.choices import CHOICES
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.kernels import KNOWN, OF_ONE, Kernel
from fnnlab_shared.specs.kinds import KINDS, kinds_taking
from fnnlab_shared.specs.lessons import AssignmentChanges
from fnnlab_shared.specs.projections import ProjectionRequest
from fnnlab_shared.specs.run import Generator, RunRequest
from fnnlab_shared.specs.study import StudyRequest, setting_paths


@dataclass(frozen=True)
class Setting:
    label: str
    empty: str = ""  # what no value means
    series: list[Any] = field(default_factory=list)  # for a study that varies it
    pair: list[Any] = field(default_factory=list)  # the first that differs is compared with it
    resets: tuple[str, ...] = ()  # what was chosen for its old value
    when: dict[str, list[Any]] = field(default_factory=dict)  # it applies only with these values
    is_main: bool = False  # a result names it even at its default


ALL, WEIGHTS = marked("all"), ("initial_weights",)
TRAINABLE = [name for name in CHOICES["activation"] if name != "heaviside"]
PENALTIES = [0.0001, 0.001, 0.01, 0.1, 1]
OF_TASK = ("loss", "architecture.output", *WEIGHTS)
OF_TARGET = ("missing", "task", "heatmaps.axes", "letter_case", *OF_TASK)
DESCENT = {"training.optimizer": list(OPTIMISERS)}
AUGMENTED = {"augment.enabled": [True]}
OF_KIND = tuple(path for path in setting_paths() if kinds_taking(path) != [*KINDS])
DRAWING = tuple(f"generator.{key}" for key in Generator.model_fields)

SETTINGS = {
    "dataset": Setting(
        marked("Dataset"),
        resets=("target", "features", "gamma", "components", *OF_TARGET, *DRAWING),
    ),
    "model.kind": Setting(marked("Model"), "", [*KINDS], ["network", "tree"], OF_KIND),
    "model.k": Setting(marked("Neighbours k"), "", [1, 3, 5, 9, 15, 25], [1, 15], is_main=True),
    "model.depth": Setting(marked("Greatest depth"), "", [1, 2, 3, 5, 8], [2, 8], is_main=True),
    "model.criterion": Setting(marked("Criterion"), pair=["entropy", "gini"], is_main=True),
    "model.shuffle": Setting(marked("Shuffle the rows")),
    "target": Setting(marked("Target"), resets=OF_TARGET),
    "features": Setting(marked("Features"), resets=("heatmaps.axes", *WEIGHTS)),
    "task": Setting(marked("Task"), resets=OF_TASK),
    "loss": Setting(marked("Loss"), "", ["cce", "mse"], ["cce", "mse"], ("architecture.output",)),
    "architecture.hidden": Setting(
        marked("Hidden units"),
        marked("none"),
        [[1], [2], [4], [8], [16], [64]],
        [[], [16]],
        WEIGHTS,
        is_main=True,
    ),
    "architecture.activation": Setting(
        marked("Activation"), "", TRAINABLE, ["relu", "tanh"], when=DESCENT, is_main=True
    ),
    "architecture.output": Setting(marked("Output")),
    "training.optimizer": Setting(marked("Optimiser"), pair=["adam", "sgd"], is_main=True),
    "training.learning_rate": Setting(
        marked("Learning rate"),
        "",
        [0.001, 0.01, 0.1, 1],
        [0.01, 0.001],
        when=DESCENT,
        is_main=True,
    ),
    "training.epochs": Setting(marked("Epochs"), when=DESCENT),
    "training.batch_size": Setting(
        marked("Batch size"), ALL, [8, 32, 128], [None, 16], when=DESCENT
    ),
    "training.decay": Setting(marked("Falling rate"), pair=[False, True], when=DESCENT),
    "augment.enabled": Setting(
        marked("Vary the pictures"), pair=[True, False], when={"normalize": ["common"]}
    ),
    "augment.shift": Setting(marked("Shift"), when=AUGMENTED),
    "augment.turn": Setting(marked("Turn, in degrees"), when=AUGMENTED),
    "augment.slant": Setting(marked("Slant"), when=AUGMENTED),
    "augment.scale": Setting(marked("Change of size"), when=AUGMENTED),
    "augment.bend": Setting(marked("Bend"), when=AUGMENTED),
    "training.patience": Setting(marked("Early stop after"), marked("never"), when=DESCENT),
    "training.l1": Setting(marked("L1 penalty"), "", PENALTIES, [0, 0.01]),
    "training.l2": Setting(marked("L2 penalty"), "", PENALTIES, [0, 0.01]),
    "training.penalize_bias": Setting(marked("Penalise biases too")),
    "split.validation": Setting(marked("Validation rows")),
    "split.by": Setting(marked("Held out by")),
    "split.test": Setting(marked("Test rows")),
    "split.train": Setting(marked("Training rows"), ALL, [10, 20, 40, 80], [None, 12]),
    "normalize": Setting(marked("Scaling"), pair=["none", "minmax"]),
    "missing": Setting(marked("Gaps")),
    "derived.degree": Setting(marked("Degree"), "", [1, 2, 3, 5, 7, 9], [1, 3], WEIGHTS),
    "derived.sine": Setting(marked("Add sines"), resets=WEIGHTS),
    "letter_case": Setting(marked("Letter case")),
    "generator.formula": Setting(
        marked("Formula"),
        resets=("features", *OF_TARGET),
        when={"dataset": [FORMULA]},
        is_main=True,
    ),
    "generator.size": Setting(marked("Points")),
    "generator.noise": Setting(marked("Noise")),
    "generator.classes": Setting(marked("Classes"), when={"dataset": [*ANY_NUMBER_OF_CLASSES]}),
    "generator.seed": Setting(marked("Seed of the data")),
    "heatmaps.resolution": Setting(marked("Resolution")),
    "heatmaps.axes": Setting(marked("Map")),
    "seed": Setting(marked("Seed"), pair=[42, 43], is_main=True),
    "vary": Setting(marked("What to vary")),
    "seeds": Setting("Seeds"),
    "folds": Setting(marked("Folds")),
    "samples": Setting(marked("Samples")),
    "components": Setting(marked("Components")),
    "kernel": Setting("Kernel"),
    "gamma": Setting("γ"),
    "degree": Setting(marked("Degree")),
    "gram": Setting(marked("Gram matrix")),
}

VALUES = {name: title for titles in CHOICES.values() for name, title in titles.items()} | {
    "softmax": "Softmax",
    "classification": marked("Classification"),
    "regression": "Regression",
    "autoencoder": "Autoencoder",
    "minmax": marked("From −1 to 1"),
    "standard": marked("Mean 0, spread 1"),
    "tempered": marked("Mean 0, rare values damped"),
    "common": marked("One scale for all"),
    "none": marked("None"),
    "fill": marked("Fill with a typical value"),
    "drop": marked("Drop the row"),
    "distinct": marked("AA and aa differ"),
    "ignore": marked("AA and aa are the same"),
    "polynomial": marked("Polynomial"),
    "rbf": "RBF",
    "unused": marked("Unused"),
    "queued": marked("Waiting"),
    "running": marked("Training…"),
    "finished": marked("Finished"),
    "diverged": marked("Diverged"),
    "failed": marked("Failed"),
    "cancelled": marked("Stopped"),
}

# How a file is read, in the order of the form.
READING = {
    "sheet": marked("Sheet"),
    "header_row": marked("Header row (0: none)"),
    "header_rows": marked("Number of header rows"),
    "decimal": marked("Decimal mark"),
    "separator": marked("Separator"),
    "encoding": marked("Encoding"),
    "missing_values": marked("Missing, such as -1; 99"),
    "real_values": marked("Not missing, such as NA"),
    "pictures": marked("The pictures are"),
}
MARKS = {
    "comma": marked("Comma"),
    "point": marked("Point"),
    "semicolon": marked("Semicolon"),
    "tab": "Tab",
    "space": marked("Space"),
    "bar": "|",
    "drawings": marked("Drawings"),
    "photos": marked("Photos"),
    "none": marked("None"),
}
COLUMNS = {
    "kind": {"number": marked("Number"), "category": marked("Category")},
    "role": {
        "target": marked("Target"),
        "feature": marked("Feature"),
        "unused": marked("Left out"),
    },
    "reason": {
        "identifier": marked("seems to identify rows"),
        "date": marked("seems to be a date"),
        "constant": marked("never varies"),
        "gaps": marked("is too often missing"),
        "copy": marked("is the target in other words"),
        "too_many": marked("has too many categories"),
    },
}

# Each kind of kernel, with its label and the fields that bear on it.
KERNELS = {
    "linear": ["x·x′"],
    "polynomial": ["(γ x·x′ + c)^d", "gamma", "coef0", "degree"],
    "rbf": ["RBF", "gamma"],
    "sigmoid": ["tanh(γ x·x′ + c)", "gamma", "coef0"],
    "constant": [marked("Constant"), "factor"],
    "sum": [marked("Sum")],
    "product": [marked("Product")],
    "difference": [marked("Difference")],
    "scale": [marked("Multiple"), "factor"],
    "power": [marked("Power"), "degree"],
    "exp": ["exp(k)"],
    "compose": ["k(f(x), f(x′))", "function"],
}
SYMBOLS = {"gamma": "γ", "coef0": "c", "degree": "d", "function": "f", "factor": marked("Number")}
FUNCTIONS = {"square": "x²", "abs": "|x|", "sin": "sin", "tanh": "tanh", "norm": "‖x‖"}


def setting_name(path: str) -> str:
    """As it stands inside a sentence."""
    label = translated(SETTINGS[path].label) if path in SETTINGS else path
    return label.lower() if language.get() == "en" and label[1:2].islower() else label


def description() -> dict[str, Any]:
    """All that a form needs, in the reader's language."""
    names = _translated(VALUES) | part_names()
    shapes = _shapes(StudyRequest) | _shapes(ProjectionRequest) | _shapes(RunRequest)
    shapes["architecture.activation"] = {"kind": "choice", "choices": TRAINABLE}
    settings = {}
    for path in SETTINGS | shapes:
        setting = SETTINGS.get(path, Setting(path))
        texts = {"label": translated(setting.label), "empty": translated(setting.empty)}
        settings[path] = _titled(shapes.get(path, {}), names) | vars(setting) | texts
        settings[path]["when"] = setting.when | {"model.kind": kinds_taking(path)}
    kernels = {
        kind: {
            "label": translated(label),
            "parts": 0 if kind in KNOWN else 1 if kind in OF_ONE else 2,
            "fields": {
                key: _titled(_shapes(Kernel)[key], FUNCTIONS) | {"label": translated(SYMBOLS[key])}
                for key in keys
            },
        }
        for kind, (label, *keys) in KERNELS.items()
    }
    reading = [
        _titled(_shapes(ReadingOptions)[name], _translated(MARKS)) | {"name": name, "label": label}
        for name, label in _translated(READING).items()
    ]
    return {
        "settings": settings,
        "names": names,
        "kinds": {
            name: {
                "epoch": translated(kind.epoch_title),
                "first": kind.first_epoch,
                "compared": kind.compared_by,
            }
            for name, kind in KINDS.items()
        },
        "short": {loss: wording.short_name(loss) for loss in CHOICES["loss"]},
        "parts": list(wording.PART_NAMES),
        "attempts": AssignmentChanges.model_fields["attempts"].default,
        "kernels": kernels,
        "reading": reading,
        "columns": {fact: list(_translated(each).items()) for fact, each in COLUMNS.items()},
    }


def _translated(titles: dict[str, str]) -> dict[str, str]:
    return {name: translated(title) for name, title in titles.items()}


def _titled(shape: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return shape | {"choices": [(each, names.get(each, each)) for each in shape.get("choices", ())]}


@cache
def _shapes(request: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """By dotted path: the kind of control, the choices and the default."""
    schema, shapes = request.model_json_schema(), {}

    def plain(part: dict[str, Any]) -> dict[str, Any]:
        options = [each for each in part.get("anyOf", [part]) if each.get("type") != "null"]
        only: dict[str, Any] = options[0] if len(options) == 1 else {}
        return schema["$defs"][only["$ref"].rpartition("/")[2]] if "$ref" in only else only

    for name, part in plain(schema)["properties"].items():
        inner = plain(part).get("properties", {}) if name != "base" else {}
        for path, each in ({f"{name}.{k}": v for k, v in inner.items()} or {name: part}).items():
            found = plain(each)
            kind = "choice" if "enum" in found else found.get("type")
            shapes[path] = {
                "kind": "sizes" if found.get("items", {}).get("type") == "integer" else kind,
                "choices": found.get("enum", []),
                "signed": found.get("minimum", 0) < 0,
                "default": each.get("default"),
            }
    return shapes
