"""What the numbers that a lesson can ask about are called, and how the page shows them."""

import math

from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.i18n import _, marked, translated

OF_A_PART = {
    "accuracy": marked("accuracy"),
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "loss": marked("loss"),
    "cce": "CCE",
    "mse": "MSE",
    "majority_accuracy": marked("accuracy of always guessing the commonest class"),
    "baseline_accuracy": marked("accuracy of the nearest class mean"),
    "linear_accuracy": marked("accuracy of a linear model"),
    "linear_r2": marked("R² of a linear model"),
    "rows": marked("number of rows"),
}
OF_A_RUN = {
    "first_perfect_epoch": marked("first epoch at 100%"),
    "best_accuracy": marked("best accuracy"),
    "best_validation_epoch": marked("epoch of the lowest validation loss"),
    "epoch": marked("last epoch"),
    "nonzero_weights": marked("weights that are not 0"),
    "units": marked("hidden units"),
    "layers": marked("hidden layers"),
}
# A number in a path is the position of a class, a unit or a layer.
OTHER_WORDS = {
    "confusion": marked("rows by true and predicted class"),
    "precision": marked("precision of class"),
    "recall": marked("recall of class"),
    "probabilities": marked("probabilities"),
    "outputs": marked("outputs"),
    "logits": marked("logits"),
    "votes": marked("votes"),
    "gains": marked("gain"),
    "gradient": marked("gradient"),
    "gradient_norm": marked("length of the gradient"),
    "signal": marked("error signal"),
    "after": marked("weights after the step"),
    "regret": marked("regret"),
    "final_regret": marked("regret"),
    "loss_after": marked("loss after the step"),
}


OF_A_MODEL = {
    "model.corrections": marked("corrections of the perceptron"),
    "model.depth": marked("depth of the tree"),
    "model.leaves": marked("leaves of the tree"),
}


def measure_name(path: str) -> str:
    if path in OF_A_MODEL:
        return translated(OF_A_MODEL[path])
    first, _dot, rest = path.partition(".")
    if rest and first in part_names():
        return f"{measure_name(rest)} ({part_names()[first]})"
    words = OF_A_PART | OF_A_RUN | OTHER_WORDS | ({"layers": marked("layer")} if rest else {})
    keys = path.split(".")
    return " ".join(str(int(k) + 1) if k.isdecimal() else translated(words.get(k, k)) for k in keys)


def is_share(path: str) -> bool:
    """The page shows it in percent."""
    return any(key.endswith(("accuracy", "precision", "recall")) for key in path.split("."))


def share_text(share: float) -> str:
    return _("{share:.1%}", share=share)


def rounding_of(path: str, value: float) -> float:
    """How far off it may be as the page shows it: to 0.1%, or to three digits."""
    if is_share(path):
        return 0.0005
    return 0.5 * 10 ** min(math.floor(math.log10(abs(value))) - 2, 0) if value % 1 else 0
