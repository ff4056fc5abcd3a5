"""The kinds of model, a file each. `model.py` says what they have in common."""

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.models.least_squares import LeastSquares
from fnnlab_shared.models.model import Model
from fnnlab_shared.models.neighbours import Neighbours
from fnnlab_shared.models.network import Network
from fnnlab_shared.models.perceptron import Perceptron
from fnnlab_shared.models.tree import Tree
from fnnlab_shared.specs.run import RunSpec

MODELS: dict[str, type[Model]] = {
    "network": Network,
    "least squares": LeastSquares,
    "perceptron": Perceptron,
    "neighbours": Neighbours,
    "tree": Tree,
}


def model_class(spec: RunSpec) -> type[Model]:
    return MODELS["least squares" if spec.training.optimizer == "exact" else spec.model.kind]


def new_model(examples: Examples) -> Model:
    """Of the kind that the examples' spec asks for. `start` or `load` it next."""
    return model_class(examples.spec)(examples)
