"""A run's spec from flags and from a file."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fnnlab.cli.options import decimal
from fnnlab.cli.text import read_text
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

DEFAULT_DATASET = "ce-vs-mse"
SECTIONS = {
    "model": ("k", "depth", "criterion", "shuffle"),
    "architecture": ("hidden", "activation", "output"),
    "training": (
        "epochs",
        "optimizer",
        "learning_rate",
        "decay",
        "batch_size",
        "l1",
        "l2",
        "penalize_bias",
        "patience",
    ),
    "derived": ("degree", "sine"),
    "augment": ("shift", "turn", "slant", "scale", "bend"),
    "split": ("validation", "test", "train"),
    "heatmaps": ("resolution", "frames", "axes"),
    "generator": ("size", "noise", "classes", "formula"),
}
PATHS = {key: f"{section}.{key}" for section, keys in SECTIONS.items() for key in keys}
PATHS |= {"data_seed": "generator.seed", "rate": "training.learning_rate", "model": "model.kind"}

PATHS |= {"augment": "augment.enabled", "split_by": "split.by"}


@dataclass
class SpecOptions:
    dataset: Annotated[
        str | None, Argument(help="A file, or one of `fnnlab dataset list`. [default: ce-vs-mse]")
    ] = None
    spec: Annotated[Path | None, Option(help="A TOML or JSON file. Flags go before it.")] = None
    features: Annotated[str | None, Option(help="Input columns, such as x1,x2.")] = None
    leave_out: Annotated[str | None, Option(help="Columns not to use, such as id,name.")] = None
    target: Annotated[str | None, Option(help="The column to predict.")] = None
    task: Annotated[str | None, Option(help="classification, regression or autoencoder.")] = None
    letter_case: Annotated[str | None, Option(help="Are AA and aa `distinct`, or `ignore` it?")] = (
        None
    )
    missing: Annotated[str | None, Option(help="`fill` a feature's gaps, or `drop` rows.")] = None
    degree: Annotated[int | None, Option(help="Add powers and products up to this degree.")] = None
    sine: Annotated[bool | None, Option("--sine", help="Add the sine of each feature.")] = None
    model: Annotated[str | None, Option(help="network, perceptron, neighbours or tree.")] = None
    k: Annotated[int | None, Option("--k", help="How many neighbours vote.")] = None
    depth: Annotated[int | None, Option(help="A tree's greatest depth.")] = None
    criterion: Annotated[str | None, Option(help="A tree's: entropy, gini or error.")] = None
    shuffle: Annotated[bool | None, Option(help="A perceptron's order of rows.")] = None
    hidden: Annotated[str | None, Option(help="Units in each layer: 64, 8,8 or none.")] = None
    activation: Annotated[str | None, Option(help="Such as relu, tanh or sigmoid.")] = None
    output: Annotated[str | None, Option(help="softmax, or sigmoid for two classes.")] = None
    loss: Annotated[str | None, Option(help="Such as cce or mse.")] = None
    seed: Annotated[int | None, Option(help="Decides initial weights, split and batches.")] = None
    epochs: Annotated[int | None, Option(help="Passes over the training rows.")] = None
    optimizer: Annotated[str | None, Option(help="Such as sgd or adam; exact for a line.")] = None
    learning_rate: Annotated[
        float | None, decimal("--learning-rate", "--rate", help="Step size.")
    ] = None
    decay: Annotated[bool | None, Option(help="Let the rate fall evenly to 0.")] = None
    augment: Annotated[bool | None, Option(help="Vary the training pictures by chance.")] = None
    shift: Annotated[float | None, decimal(help="Of pictures, as a share of the side.")] = None
    turn: Annotated[float | None, decimal(help="Of pictures, in degrees.")] = None
    slant: Annotated[float | None, decimal(help="Of pictures, from 0 to 1.")] = None
    scale: Annotated[float | None, decimal(help="Of pictures, as a share of their size.")] = None
    bend: Annotated[float | None, decimal(help="Of pictures, as a share of the side.")] = None
    batch_size: Annotated[str | None, Option(help="Rows in a step, or `full`.")] = None
    l1: Annotated[float | None, decimal(help="Penalty on Σ|w|.")] = None
    l2: Annotated[float | None, decimal(help="Penalty on Σw²/2.")] = None
    penalize_bias: Annotated[bool | None, Option("--penalize-bias", help="Biases too.")] = None
    normalize: Annotated[str | None, Option(help="minmax, standard, tempered, common, none.")] = (
        None
    )
    validation: Annotated[float | None, decimal(help="Rows held out: a share or a count.")] = None
    test: Annotated[float | None, decimal(help="Rows held out: a share or a count.")] = None
    train: Annotated[float | None, decimal(help="Use only so many training rows.")] = None
    split_by: Annotated[str | None, Option(help="A column whose groups stay together.")] = None
    patience: Annotated[int | None, Option(help="Stop after so many epochs with no gain.")] = None
    axes: Annotated[str | None, Option(help="The two features that the heatmap shows.")] = None
    resolution: Annotated[int | None, Option(help="Cells along a side of a heatmap.")] = None
    frames: Annotated[str | None, Option(help="How many epochs get a heatmap, or `all`.")] = None
    formula: Annotated[
        str | None, Option(help="Draw the dataset from it: 'x1^2 + x2^2 < 0.5' or 'sin(3*x1)'.")
    ] = None
    size: Annotated[int | None, Option(help="Rows of a generated dataset.")] = None
    noise: Annotated[float | None, decimal(help="Noise of a generated dataset.")] = None
    classes: Annotated[int | None, Option(help="Classes of blobs or spiral.")] = None
    data_seed: Annotated[int | None, Option(help="Seed of a generated dataset.")] = None

    def request(self, usual: dict[str, Any] | None = None) -> dict[str, Any]:
        from fnnlab_shared.specs.run import merged, nested

        request = merged(
            {"dataset": DEFAULT_DATASET} | (usual or {}), _read(self.spec) if self.spec else {}
        )
        request |= {"dataset": "formula"} if self.formula else {}
        for name, value in vars(self).items():
            if value is not None and name != "spec":
                request = merged(request, nested(PATHS.get(name, name), _value(name, value)))
        return request


def parse_vary(texts: list[str]) -> dict[str, list[Any]]:
    """["rate=0.1,0.5", "hidden=8,8x8"] → {"training.learning_rate": [0.1, 0.5], …}"""
    vary = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not equals:
            raise Invalid(_("{text!r} is not of the form rate=0.1,0.5.", text=text), field="--vary")
        path = PATHS.get(name.replace("-", "_"), name)
        key = path.rpartition(".")[2]
        values = re.sub(r"\b(\d{1,3})\.\.(\d{1,3})\b", _counted_out, values)
        vary[path] = [_value(key, value.strip(), guess=True) for value in values.split(",")]
    return vary


def _counted_out(ends: re.Match[str]) -> str:
    return ",".join(map(str, range(int(ends[1]), int(ends[2]) + 1)))


def _value(name: str, text: Any, guess: bool = False) -> Any:
    if not isinstance(text, str) or name in ("dataset", "target", "formula", "split_by", "by"):
        return text
    if name == "axes" and text.count(",") > 1:
        return [text]  # the service knows which of the commas belong to a name
    if name in ("features", "leave_out", "axes"):
        return [part.strip() for part in text.split(",")]
    text = text.lower()
    if name == "hidden":
        units = [] if text in ("none", "0") else re.findall(r"[^\s,x\[\]]+", text)
        return [_literal(each) for each in units]
    if name == "batch_size" and text == "full":
        return None
    return _literal(text) if guess or name in ("batch_size", "frames") else text


def _literal(text: str) -> Any:
    """A number or a truth value, if the text is one. The service judges the rest."""
    try:
        return json.loads("0" + text if text.startswith(".") else text)
    except ValueError:
        return text


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path)
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    try:
        spec = json.loads(text) if is_json else tomllib.loads(text)
    except ValueError as error:
        raise Invalid(
            _(
                "{path} is not valid {kind}: {error}.",
                path=path,
                kind="JSON" if is_json else "TOML",
                error=error,
            )
        ) from None
    if not (spec and isinstance(spec, dict)):
        raise Invalid(_('{path} holds no settings, such as dataset = "spiral".', path=path))
    return spec
