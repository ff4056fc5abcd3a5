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
    _study("compare", spec.request(), vary, reading, waiting, showing, seeds=seeds, metric=metric)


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
    _study("sweep", spec.request(), vary, reading, waiting, showing, seeds=seeds, metric=metric)


@app.command()
@app.command("cv", hidden=True)
@flattened
def cross_validate(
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
    _study("cross_validate", spec.request(), vary, reading, waiting, showing, **design)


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
    request = spec.request({"dataset": "penguins-mass"})
    _study("path", request, vary, reading, waiting, showing, folds=folds, ridge=ridge)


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
    request = spec.request({"dataset": "wave"})
    _study("bias_variance", request, vary, reading, waiting, showing, samples=samples)


def _study(
    name: str,
    request: dict[str, Any],
    vary: list[str] | None,
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    **design: Any,
) -> None:
    from fnnlab import designs
    from fnnlab.cli import files, presenting

    presenting.check(showing)
    varied, client = parse_vary(vary) if vary else None, fnnlab.Client()
    with files.uploaded(client, request, reading) as request:
        body = getattr(designs, name)(request, vary=varied, **design)
        study = client.submit_study(body.pop("base"), **body)
    presenting.see_through(study, waiting, showing)
