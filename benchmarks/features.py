"""Every feature through every interface, in milliseconds: the first time, and the best of three.

The cases are the usual lesson, one ten times its size, and shapes that nothing was tuned to.
Name some cases to run only those.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import requests
from playwright.sync_api import sync_playwright

from benchmarks.workloads import timed
from tests.harness import ADMIN, QUICK, Stack
from tests.pupils import Pupil
from tests.web.browser import Visitor, launch

# Rows, features, classes, hidden layers, activation, batch, epochs
CASES = {
    "usual": (600, 2, 3, [64], "relu", None, 1000),
    "tenfold": (6000, 2, 3, [64], "relu", None, 10_000),
    "deep": (600, 2, 2, [4] * 8, "tanh", 1, 30),
    "classes": (5000, 4, 50, [32], "sigmoid", 64, 100),
    "rows": (100_000, 10, 4, [16], "tanh", 256, 20),
    "epochs": (100, 2, 2, [4], "sigmoid", None, 100_000),
}
INTERFACES = ("HTTP", "library", "CLI", "page")


def table(rows, features, classes):
    random, labels = np.random.default_rng(rows), np.arange(rows) % classes
    cloud = 3 * random.normal(size=(classes, features))[labels] + random.normal(
        size=(rows, features)
    )
    return pd.DataFrame(cloud.round(4)).add_prefix("x").assign(kind=[f"k{n}" for n in labels])


def report(feature, *actions, rounds=3):
    cells = []
    for action in actions:
        ms = [timed(action)[0] * 1e3 for _ in range(rounds)] if action else []
        cells.append(f"{ms[0]:8.0f} {min(ms):7.0f}" if ms else " " * 16)
    print(f"  {feature:26}{''.join(cells)}")


class Interfaces:
    """Each method gives an action that fails if its request does."""

    def __init__(self, stack, browser):
        self.stack, self.browser, self.client, self.session = (
            stack,
            browser,
            stack.client(),
            stack.http(),
        )

    def http(self, path, method="GET", **options):
        return lambda: self.session.request(method, path, **options).raise_for_status()

    def cli(self, *words):
        return lambda: self.stack.cli(*words).check_returncode()

    def page(self, view, until, **state):
        """From a reload, with the page's files in the browser's cache."""
        visitor = Visitor(self.browser, self.stack.url).open(f"#token={ADMIN}")
        visitor.page.locator("main h2").first.wait_for()
        visitor.open(f"#/{view}?{urlencode(state)}")

        def load():
            visitor.page.reload()
            visitor.page.wait_for_function(
                "s => document.querySelector(s)", arg=until, polling="raf"
            )

        return load


def one_run(name, by):
    rows, features, classes, hidden, activation, batch, epochs = CASES[name]
    client, http, cli, folder = by.client, by.http, by.cli, by.stack.folder
    frame, file = table(rows, features, classes), folder / "table.csv"
    frame.to_csv(file, index=False)
    print(
        f"\n{name}: {rows:,} rows, {classes} classes, {hidden} {activation}, batch "
        f"{batch or rows}, {epochs:,} epochs"
    )
    report(
        "upload",
        http("/datasets", "POST", files={"file": ("t.csv", file.read_bytes())}),
        lambda: client.datasets.upload(frame),
        cli("dataset", "upload", file),
        rounds=2,
    )
    dataset = client.datasets.upload(file).id
    spec = {
        "dataset": dataset,
        "architecture": {"hidden": hidden, "activation": activation},
        "training": {"epochs": epochs, "batch_size": batch},
    }
    seconds, run = timed(lambda: client.train(spec))
    assert run.status == "finished"
    print(f"  {'train':42}{seconds * 1e3:8.0f}")
    (folder / "spec.json").write_text(run.spec.model_dump_json())
    path, new = f"/runs/{run.id}", frame.drop(columns="kind")
    report(
        "submit, known result",
        http("/runs", "POST", json=spec),
        lambda: client.submit(spec),
        cli("train", "--spec", "spec.json", "--no-wait"),
    )
    shown = by.page("lab", f'.column[data-epoch="{epochs}"]', dataset=dataset, runs=f'["{run.id}"]')
    report("show", http(path), run.shown_runs, cli("show", run.id), shown, rounds=2)
    report("metrics", http(f"{path}/metrics"), run.metrics)
    report("heatmap, JSON", http(f"{path}/heatmaps/last"))
    report("heatmap, binary", http(f"{path}/heatmaps/last.bin"), run.heatmap)
    report("heatmap, PNG", http(f"{path}/heatmaps/last.png"))
    link = run.embed_link("report").url
    for ending in ("html", "gif"):
        out = folder / f"figure.{ending}"
        embedded = ending == "html" and (lambda: requests.get(link, timeout=60).raise_for_status())
        report(
            f"report, {ending}",
            embedded,
            lambda out=out: run.save(out),
            cli("show", run.id, "--json", "-o", out),
            rounds=1,
        )
    report(
        "every row's prediction",
        http(f"{path}/predictions.csv"),
        run.predictions,
        cli("export", run.id, "predictions.csv"),
        rounds=2,
    )
    report(
        "the worst rows",
        http(f"{path}/predictions?sort=-loss"),
        lambda: run.rows(sort="-loss"),
        cli("predictions", run.id),
        rounds=2,
    )
    report(
        "predict as many new rows",
        http(f"{path}/predict.csv", "POST", files={"file": ("t.csv", file.read_bytes())}),
        lambda: run.predict(new),
        cli("predict", run.id, file),
        rounds=2,
    )
    for what in ("metrics.csv", "model.onnx"):
        report(
            f"export {what}",
            http(f"{path}/{what}"),
            lambda what=what: run.export(what),
            cli("export", run.id, what),
            rounds=2,
        )


def one_class(seats, by):
    client, http, cli = by.client, by.http, by.cli
    classroom, pupils = by.stack.seats(seats)
    given = client.assignments.create(classroom.id, "ce-vs-mse").id
    for seat in pupils:
        pupil = Pupil(seat, given)
        pupil.answer("cce", pupil.wrong("cce"))
    print(f"\n{seats} seats, with five runs each")
    report(
        "submit for the class", None, lambda: client.submit_for_class(classroom.id, QUICK), rounds=5
    )
    report(
        "list all runs",
        http(f"/runs?class_id={classroom.id}&limit=1000"),
        lambda: list(client.runs(class_id=classroom.id)),
        cli("runs", "--class", classroom.id, "--limit", 5 * seats),
    )
    report(
        "class",
        http(f"/classes/{classroom.id}"),
        lambda: client.classes.get(classroom.id),
        cli("class", "show", classroom.id),
    )
    path, assignments = f"/assignments/{given}", client.assignments
    board = by.page("classes", ".overview tbody tr", assignment=given)
    report("board", http(f"{path}/board"), lambda: assignments.board(given), None, board)
    report(
        "grades",
        http(f"{path}/grades.csv"),
        lambda: assignments.grades(given),
        cli("assignment", "grades", given),
    )
    report(
        "worksheets",
        http(f"{path}/papers.html?kind=worksheet"),
        None,
        cli("assignment", "papers", given, "worksheet", "w.html"),
        rounds=1,
    )
    report("backup", None, None, cli("backup", "backup"), rounds=2)


def beside_figures(stack):
    """A pupil's status reads while four others have the server draw without a pause."""
    client, http = stack.client(), stack.http()
    runs = [client.train("ce-vs-mse", seed=seed) for seed in range(12)]

    def reads():
        seconds = []
        for _ in range(150):
            seconds.append(timed(lambda: http.get(f"/runs/{runs[0].id}"))[0])
            time.sleep(0.01)
        return "median {:.1f} ms, 95th percentile {:.1f} ms".format(
            *np.percentile(seconds, [50, 95]) * 1e3
        )

    def draw(links, first):
        for link in (links * 10_000)[first::4]:
            if links:
                requests.get(link, timeout=60).raise_for_status()

    print(f"\nA status read with nothing drawn: {reads()}")
    for kind in ("probability", "report"):
        links = [run.embed_link(kind).url for run in runs]
        with ThreadPoolExecutor(4) as pool:
            drawing = [pool.submit(draw, links, first) for first in range(4)]
            print(f"  while four draw {kind} links: {reads()}")
            links.clear()
        assert [each.result() for each in drawing] == [None] * 4


def main(chosen):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        stack = Stack(Path(folder), max_seat_mb=1000)
        print(f"Start-up with an empty store: {timed(stack.start)[0]:.2f} s")
        by = Interfaces(stack, launch(playwright))
        print(" " * 28 + "".join(f"{name:>16}" for name in INTERFACES))
        for name in chosen:
            if name in CASES:
                one_run(name, by)
            elif name == "figures":
                beside_figures(stack)
            else:
                one_class(int(name), by)
            for context in by.browser.contexts:
                context.close()
        megabytes = by.client.status().store_bytes / 1e6
        stack.stop()
        print(f"\nStart-up with {megabytes:.0f} MB stored: {timed(stack.start)[0]:.2f} s")
        stack.stop()


if __name__ == "__main__":
    main(sys.argv[1:] or [*CASES, "30", "300", "figures"])
