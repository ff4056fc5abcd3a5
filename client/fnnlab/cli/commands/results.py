"""What can be got out of a run: predictions, files and a link."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Dialect, Json, Reading, Showing, decimal, flattened, group
from fnnlab.cli.text import printable
from fnnlab_shared.i18n import _, number

app = group()
RunId = Annotated[str, Argument(metavar="RUN", help="Its id, or `last`.")]
Epoch = Annotated[str, Option(help="A number, `last` or `best`.")]


@app.command()
def predictions(
    run: RunId,
    sort: Literal["row", "-row", "loss", "-loss"] = "-loss",
    part: Literal["train", "validation", "test", "unused"] | None = None,
    row: Annotated[int | None, Option(help="Only this source row.")] = None,
    wrong: Annotated[bool, Option("--wrong", help="Only the misclassified rows.")] = False,
    limit: int = 20,
    epoch: Epoch = "last",
    as_json: Json = False,
) -> None:
    """Show each row's outputs and loss, worst first."""
    from fnnlab.cli import listings, output, presenting

    found = presenting.find_run(fnnlab.Client(), run)
    page = found.rows(
        presenting.as_epoch(epoch), sort=sort, part=part, row=row, wrong=wrong, limit=limit
    )
    output.show(page, as_json, listings.predictions(found.state, page))


@app.command()
def confusion(
    run: RunId,
    part: Annotated[
        Literal["train", "validation", "test"] | None, Option(help="[default: the held-out rows]")
    ] = None,
    epoch: Epoch = "last",
    as_json: Json = False,
) -> None:
    """Show which classes are mixed up, with precision and recall."""
    from fnnlab.cli import judging, output, presenting

    found = presenting.find_run(fnnlab.Client(), run)
    matrix = found.confusion(presenting.as_epoch(epoch), part)
    output.show(matrix, as_json, *judging.confusion(found.state, matrix.part, matrix))


@app.command()
def importance(run: RunId, limit: int = 20, epoch: Epoch = "last", as_json: Json = False) -> None:
    """Show which columns matter: the score lost when each is shuffled."""
    from fnnlab.cli import judging, output, presenting

    found = presenting.find_run(fnnlab.Client(), run)
    measured = found.importance(presenting.as_epoch(epoch))
    output.show(measured, as_json, *judging.importance(found.state, measured, limit))


@app.command()
@flattened
def explain(
    run: RunId,
    showing: Showing,
    row: Annotated[int | None, Option(help="A source row.")] = None,
    x: Annotated[float | None, decimal("--x", help="With --y, a place on the map.")] = None,
    y: Annotated[float | None, decimal("--y", help="In original units.")] = None,
    node: Annotated[int | None, Option(help="A tree's node, by the number after #.")] = None,
) -> None:
    """Show a perceptron's learning step, a point's neighbours, or a tree and its gains."""
    from fnnlab.cli import findings, output, presenting

    epoch, found = presenting.check(showing), presenting.find_run(fnnlab.Client(), run)
    told = found.explain("last" if epoch is None else epoch, row=row, x=x, y=y, node=node)
    if showing.as_json:
        output.print_json(told)
    else:
        for line in told.tree_lines():
            output.say(line)
        findings.describe(told)
    findings.save(told, showing)


@app.command(context_settings={"ignore_unknown_options": True})  # -5 is a value, not an option
@flattened
def predict(
    run: RunId,
    values: Annotated[
        list[str], Argument(help="A file, or a value for each feature; NA for a gap.")
    ],
    reading: Reading,
    dialect: Dialect = "standard",
    epoch: Epoch = "last",
    as_json: Json = False,
) -> None:
    """Run a trained model on a new row or a file. A file is printed as CSV."""
    from fnnlab.cli import output, presenting

    client = fnnlab.Client()
    found, at = presenting.find_run(client, run), presenting.as_epoch(epoch)
    if len(values) == 1 and Path(values[0]).is_file():
        with ThreadPoolExecutor() as pool:  # both read the whole file
            read = pool.submit(
                fnnlab.Client().run(found.id).preview_file, values[0], **vars(reading)
            )
            sheet = found.predict_file(
                values[0], at, "standard" if as_json else dialect, **vars(reading)
            )
        for note in read.result().notes:
            output.errors.print(printable(note), soft_wrap=True)
        output.print_csv(sheet, as_json)
        return
    answer = found.predict([[_cell(value) for value in values]], at)
    outputs, predicted = answer.outputs[0].tolist(), answer.predicted.tolist()[0]
    shares = [
        f"  {name}: {number(p, '.4f')}" for name, p in zip(answer.classes, outputs, strict=False)
    ]
    facts = {"classes": answer.classes, "outputs": outputs, "predicted": predicted}
    facts |= {"target": found.spec.target, "advice": answer.advice}
    for warning in answer.advice:
        output.errors.print(printable(warning), soft_wrap=True, style="yellow")
    said = predicted if shares else " ".join(number(value, ".6g") for value in outputs)
    output.show(facts, as_json, said, *shares)


@app.command()
def export(
    run: RunId,
    what: Literal["metrics.csv", "predictions.csv", "model.json", "model.onnx"],
    out: Annotated[
        Path | None, Option("--out", "-o", help="[default: named after the run]")
    ] = None,
    dialect: Dialect = "standard",
    epoch: Epoch = "last",
    as_json: Json = False,
) -> None:
    """Save a run's metrics, predictions or model."""
    from fnnlab.cli import output, presenting

    found = presenting.find_run(fnnlab.Client(), run)
    path = out or Path(f"{found.id}-{what}")
    path.write_bytes(found.export(what, presenting.as_epoch(epoch), dialect))
    output.show({"file": path}, as_json, _("Saved {path}", path=path))


@app.command()
def embed_link(
    run: RunId,
    kind: Literal["probability", "argmax", "report"] = "probability",
    seconds: Annotated[int, Option(help="How long it works.")] = 3600,
    as_json: Json = False,
) -> None:
    """Print a URL for a run's picture or report. It needs no token."""
    from fnnlab.cli import output, presenting

    output.show_link(presenting.find_run(fnnlab.Client(), run).embed_link(kind, seconds), as_json)


def _cell(text: str) -> float | str:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text
