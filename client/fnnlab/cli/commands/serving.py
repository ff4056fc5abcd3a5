"""Running the service. These commands start its programs, and import none of them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Json, Showing, Waiting, flattened, group
from fnnlab.cli.server_programs import become, throwaway_server

app = group()
Host = Annotated[str | None, Option(help="0.0.0.0 for the whole network. [default: 127.0.0.1]")]
Port = Annotated[int | None, Option(min=0, max=65535, help="0 for any free one. [default: 8642]")]
DataDir = Annotated[Path | None, Option(help="Where everything is kept.")]
Install = Annotated[bool, Option("--yes", "-y", help="Fetch Valkey without asking, if needed.")]


@app.command()
@flattened
def demo(showing: Showing, yes: Install = False) -> None:
    """See the first lesson, on a server started just for it."""
    from fnnlab.cli import presenting

    showing.out = showing.out or [Path("fnnlab-report.html")]
    presenting.check(showing)
    with throwaway_server(install_redis=yes) as (url, token):
        client = fnnlab.Client(url, token)
        study = client.submit_study("ce-vs-mse", vary={"loss": ["cce", "mse"]}, seed=42)
        presenting.see_through(study, Waiting(), showing)


@app.command()
def serve(
    host: Host = None,
    port: Port = None,
    workers: Annotated[
        int | None, Option(min=1, help="[default: one for each core, as memory allows]")
    ] = None,
    data_dir: DataDir = None,
    yes: Install = False,
    as_json: Json = False,
) -> None:
    """Run Redis, the API and the workers until Ctrl-C."""
    words = ["serve", *["--json"] * as_json]
    become(
        "fnnlab_service",
        words,
        host=host,
        port=port,
        workers=workers,
        data_dir=data_dir,
        install_redis=yes,
    )


@app.command()
def api(host: Host = None, port: Port = None, data_dir: DataDir = None) -> None:
    """Run only the API, on the Redis in FNNLAB_REDIS_URL."""
    become("fnnlab_service", ["api"], host=host, port=port, data_dir=data_dir)


@app.command()
def worker(
    data_dir: DataDir = None,
    pulse_file: Annotated[
        Path | None, Option(help="Touch this file every second while healthy.")
    ] = None,
) -> None:
    """Run only a worker, on the Redis in FNNLAB_REDIS_URL."""
    become("fnnlab_worker", [], data_dir=data_dir, pulse_file=pulse_file)


@app.command()
def status(as_json: Json = False) -> None:
    """Show the workers, the queue and the store."""
    from fnnlab.cli import listings, output

    client = fnnlab.Client()
    state = client.status()
    output.show(state, as_json, listings.status(client.url, state))


@app.command()
def backup(file: Path, data_dir: DataDir = None, as_json: Json = False) -> None:
    """Save the whole store to a file, or into a folder. The server may be running."""
    become(
        "fnnlab_service", ["backup", str(file.absolute()), *["--json"] * as_json], data_dir=data_dir
    )


@app.command()
def restore(
    file: Annotated[Path, Argument(exists=True, help="Of a folder of backups, the latest.")],
    data_dir: DataDir = None,
    replace: Annotated[bool, Option("--replace", help="Delete what the store holds.")] = False,
    as_json: Json = False,
) -> None:
    """Fill the store from a backup. Stop the server first."""
    words = ["restore", str(file.absolute()), *["--replace"] * replace, *["--json"] * as_json]
    become("fnnlab_service", words, data_dir=data_dir)
