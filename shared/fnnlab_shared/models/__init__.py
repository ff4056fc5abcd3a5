"""The kinds of model, a file each. `model.py` says what they have in common."""

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.models.least_squares import LeastSquares
from fnnlab_shared.models.model import Model
from fnnlab_shared.models.network import Network

MODELS: dict[str, type[Model]] = {"network": Network, "least squares": LeastSquares}


def new_model(examples: Examples) -> Model:
    """Of the kind that the examples' spec asks for. `start` or `load` it next."""
    exact = examples.spec.training.optimizer == "exact"
    return MODELS["least squares" if exact else "network"](examples)
