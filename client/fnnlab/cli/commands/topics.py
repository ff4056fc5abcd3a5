"""Projections, the kernel check, and ready-made examples."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Reading, Showing, Waiting, decimal, flattened, group
from fnnlab.cli.text import read_text
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

app = group()


@app.command()
@flattened
def project(
    reading: Reading,
    waiting: Waiting,
    showing: Showing,
    dataset: Annotated[str, Argument(help="A file, or one of `fnnlab dataset list`.")] = "iris",
    features: Annotated[str | None, Option(help="Columns, such as x1,x2.")] = None,
    target: Annotated[str | None, Option(help="The column that colours the picture.")] = None,
    components: Annotated[int | None, Option(help="How many to keep. [default: 2]")] = None,
    normalize: Annotated[str | None, Option(help="standard, minmax or none.")] = None,
    kernel: Annotated[str | None, Option(help="For kernel PCA: linear, polynomial or rbf.")] = None,
    gamma: Annotated[float | None, decimal(help="Of the kernel.")] = None,
    degree: Annotated[int | None, Option(help="Of the polynomial kernel.")] = None,
    coef0: Annotated[float | None, decimal(help="Of the polynomial kernel.")] = None,
    rows: Annotated[int | None, Option(help="Use a random sample.")] = None,
) -> None:
    """Find the principal components, with or without a kernel."""
    from fnnlab.cli import files, presenting

    presenting.check(showing)
    given = {
        "dataset": dataset,
        "method": kernel and "kernel_pca",
        "features": features and [name.strip() for name in features.split(",")],
        **{"target": target, "components": components, "normalize": normalize, "rows": rows},
        **{"kernel": kernel, "gamma": gamma, "degree": degree, "coef0": coef0},
    }
    client, request = (
        fnnlab.Client(),
        {name: each for name, each in given.items() if each is not None},
    )
    with files.uploaded(client, request, reading) as request:
        projection = client.submit_projection(request)
    presenting.see_through(projection, waiting, showing)


@app.command(context_settings={"ignore_unknown_options": True})  # a matrix can start with a minus
@flattened
def kernel(
    what: Annotated[
        str,
        Argument(
            metavar="KERNEL",
            help='A matrix like "1 2; 2 1", JSON like {"kind": "rbf"}, or a file with either.',
        ),
    ],
    showing: Showing,
) -> None:
    """Check whether something is a kernel."""
    from fnnlab.cli import presenting

    presenting.check(showing)
    is_file = len(what) < 200 and Path(what).is_file()
    text, client = (read_text(Path(what)) if is_file else what).strip(), fnnlab.Client()
    try:
        asked = {"kernel": json.loads(text)} if text.startswith("{") else {"gram": text}
    except (ValueError, RecursionError) as error:
        raise Invalid(_("This is not valid JSON: {error}.", error=error)) from None
    presenting.present(client.check_kernel(**asked), showing)


@app.command()
@flattened
def topic(
    waiting: Waiting,
    showing: Showing,
    name: Annotated[str | None, Argument(help="Without one, they are listed.")] = None,
) -> None:
    """Run a ready-made example, such as double-descent."""
    from fnnlab.cli import output, presenting

    presenting.check(showing)
    client = fnnlab.Client()
    if name is None:
        topics = client.topics()
        rows = ([each.id, each.title] for each in topics)
        return output.show(topics, showing.as_json, output.table([_("Topic"), ""], rows))
    return presenting.see_through(client.submit_topic(name), waiting, showing)
