"""Studies: comparing, choosing, cross-validating, paths, and bias and variance."""

from typing import Annotated, Any

from typer import Option

import fnnlab
from fnnlab.cli.options import Reading, Showing, Waiting, flattened, group
from fnnlab.cli.spec_options import SpecOptions, parse_vary

app = group()
Vary = Annotated[
    list[str] | None,
    Option(help="Such as rate=0.1,0.5, model=tree,neighbours or k=1..9. Repeatable."),
]
Seeds = Annotated[int | None, Option(help="Repeat with so many seeds.")]
Metric = Annotated[str | None, Option(help="accuracy, cce, mse, rmse, mae or r2.")]
SWEEPS = {"perceptron": "degree=1..3", "neighbours": "k=1,3,5,9,15", "tree": "depth=1..8"}
PENALTIES = "0.0001,0.0003,0.001,0.003,0.01,0.02,0.05,0.1,0.2,0.5,1"


@app.command()
@flattened
def compare(
    spec: SpecOptions,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    vary: Vary = None,
    seeds: Seeds = None,
    metric: Metric = None,
) -> None:
    """Train CCE and MSE from one start, or another --model and a network. Or what --vary names."""
    from fnnlab_shared.specs.kinds import kind_of

    design = {"seeds": seeds, "metric": metric, "choose": False}
    request, usual = spec.request(), "degree=1,3" if spec.optimizer == "exact" else "loss=cce,mse"
    if (kind := kind_of(request)) != "network":
        usual = f"model={kind},network"
    _study(request, vary or [usual], design, reading, waiting, showing)


@app.command()
@flattened
def sweep(
    spec: SpecOptions,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    vary: Vary = None,
    seeds: Seeds = None,
    metric: Metric = None,
) -> None:
    """Choose a setting on validation rows. The test rows are then scored once."""
    from fnnlab_shared.specs.kinds import kind_of
    from fnnlab_shared.specs.study import SWEEP_SPLIT

    request = spec.request(SWEEP_SPLIT)
    design = {"seeds": seeds, "metric": metric, "choose": True}
    usual = SWEEPS.get(kind_of(request), "l2=0,0.0001,0.001,0.01,0.1")
    _study(request, vary or [usual], design, reading, waiting, showing)


@app.command()
@flattened
def cv(
    spec: SpecOptions,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    vary: Vary = None,
    folds: int = 5,
    seeds: Seeds = None,
    metric: Metric = None,
) -> None:
    """Cross-validate one setting, or choose among several."""
    design = {"folds": folds, "seeds": seeds, "metric": metric}
    _study(spec.request(), vary or [], design, reading, waiting, showing)


@app.command()
@flattened
def path(
    spec: SpecOptions,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    ridge: Annotated[bool, Option("--ridge/--lasso", help="The L2 or the L1 penalty.")] = False,
    vary: Vary = None,
    folds: int = 5,
) -> None:
    """Show a linear model's weights shrink as the penalty grows."""
    usual = {
        "dataset": "penguins-mass",
        "normalize": "standard",
        "training": {"optimizer": "exact"},
    }
    penalties = [f"l2={PENALTIES},3,10,30,100" if ridge else f"l1={PENALTIES}"]
    _study(spec.request(usual), vary or penalties, {"folds": folds}, reading, waiting, showing)


@app.command()
@flattened
def bias_variance(
    spec: SpecOptions,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    vary: Vary = None,
    samples: Annotated[int, Option(help="How many fresh samples each setting is fitted to.")] = 30,
) -> None:
    """Take an error apart into bias², variance and noise. For wave, plane, hills or a formula."""
    usual: dict[str, Any] = {"dataset": "wave", "generator": {"size": 30, "noise": 0.3}}
    if not (spec.hidden or "architecture.hidden" in parse_vary(vary or [])):
        usual["training"] = {"optimizer": "exact"}
    _study(
        spec.request(usual),
        vary or ["degree=1..9"],
        {"samples": samples},
        reading,
        waiting,
        showing,
    )


def _study(
    request: dict[str, Any],
    vary: list[str],
    design: dict[str, Any],
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
) -> None:
    from fnnlab.cli import files, presenting

    presenting.check(showing)
    varied, client = parse_vary(vary), fnnlab.Client()
    with files.uploaded(client, request, reading) as request:
        study = client.submit_study(request, vary=varied, **design)
    presenting.see_through(study, waiting, showing)
