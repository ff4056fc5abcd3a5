"""The usual studies, which the library and the CLI both start by name.

Each takes what the user gave, and gives the body of `POST /studies`. What they gave comes first.
"""

from typing import Any

from fnnlab_shared.specs.kinds import kind_of, paths_in
from fnnlab_shared.specs.run import merged
from fnnlab_shared.specs.study import SWEEP_SPLIT

Body = dict[str, Any]

SWEEPS: dict[str, Body] = {
    "network": {"training.l2": [0, 0.0001, 0.001, 0.01, 0.1]},
    "perceptron": {"derived.degree": [1, 2, 3]},
    "neighbours": {"model.k": [1, 3, 5, 9, 15]},
    "tree": {"model.depth": list(range(1, 9))},
}
PENALTIES = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]
EXACT = {"training": {"optimizer": "exact"}}


def compare(base: Body, **design: Any) -> Body:
    vary: Body = {"loss": ["cce", "mse"]}
    if (kind := kind_of(base)) != "network":
        vary = {"model.kind": [kind, "network"]}
    elif (
        isinstance(training := base.get("training"), dict) and training.get("optimizer") == "exact"
    ):
        vary = {"derived.degree": [1, 3]}
    return _body(base, design, vary=vary, choose=False)


def sweep(base: Body, **design: Any) -> Body:
    return _body(merged(SWEEP_SPLIT, base), design, vary=SWEEPS[kind_of(base)], choose=True)


def cross_validate(base: Body, **design: Any) -> Body:
    return _body(base, design, vary={}, folds=5)


def path(base: Body, ridge: bool = False, **design: Any) -> Body:
    usual = {"dataset": "penguins-mass", "normalize": "standard", **EXACT}
    vary = {"training.l2": [*PENALTIES, 3, 10, 30, 100]} if ridge else {"training.l1": PENALTIES}
    return _body(merged(usual, base), design, vary=vary, folds=5)


def bias_variance(base: Body, **design: Any) -> Body:
    usual: Body = {"dataset": "wave", "generator": {"size": 30, "noise": 0.3}}
    usual |= (
        {} if "architecture.hidden" in (*paths_in(base), *(design.get("vary") or ())) else EXACT
    )
    return _body(merged(usual, base), design, vary={"derived.degree": [*range(1, 10)]}, samples=30)


def _body(base: Body, design: Body, **usual: Any) -> Body:
    given = {name: value for name, value in design.items() if value is not None}
    return {"base": base} | usual | given
