"""Looking at a calculation without training."""

from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, flattened, group, number
from fnnlab.cli.spec_options import SpecOptions
from fnnlab_shared.i18n import _

app = group()


@app.command(context_settings={"ignore_unknown_options": True})  # -5 is a logit, not an option
def softmax(
    logits: Annotated[list[float], Argument(parser=number, metavar="LOGIT...")],
    target: Annotated[
        int | None, Option(help="The true class, from 0. [default: that of the largest logit]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Work out softmax, both losses and both gradients."""
    from fnnlab.cli import output, workings

    reply = fnnlab.Client().softmax(logits, target)
    output.show(reply, as_json, workings.softmax(reply))


@app.command()
@flattened
def trace(
    spec: SpecOptions,
    row: Annotated[int, Option(help="Counted from 1.")] = 1,
    as_json: Json = False,
) -> None:
    """Show every number of one training step on one row."""
    from fnnlab.cli import output, workings

    step = fnnlab.Client().trace(spec.request(), row=row)
    output.show(step, as_json, *workings.trace(step))


@app.command()
@flattened
def evaluate(spec: SpecOptions, as_json: Json = False) -> None:
    """Score an untrained network. Its initial_weights can be in --spec."""
    from fnnlab.cli import output

    found = fnnlab.Client().evaluate(spec.request())
    accuracy = (
        "" if found.accuracy is None else _(", accuracy {accuracy:.1%}", accuracy=found.accuracy)
    )
    output.show(
        found,
        as_json,
        _("On the training rows: loss {loss:.6g}{accuracy}", loss=found.loss, accuracy=accuracy),
    )
