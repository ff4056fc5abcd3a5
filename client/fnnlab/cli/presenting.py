"""Results in the terminal, as JSON, and as files."""

from contextlib import suppress
from typing import Any

import typer

from fnnlab.bandits import Bandit, Game
from fnnlab.cli import findings, judging, listings, playing
from fnnlab.cli.exits import Exit
from fnnlab.cli.options import Showing, Waiting
from fnnlab.cli.output import console, errors, print_json, say, show, table
from fnnlab.cli.panels import draw
from fnnlab.cli.progress import activity, follow
from fnnlab.client import Client
from fnnlab.comparison import Comparison, Study
from fnnlab.drawing import Epoch, check_format, choose_epoch
from fnnlab.errors import Invalid, NotFound
from fnnlab.findings import KernelCheck
from fnnlab.projection import Projection
from fnnlab.run import Run
from fnnlab.submitted import Explained, Stored
from fnnlab_shared import wording
from fnnlab_shared.i18n import _
from fnnlab_shared.plots.score_table import results_table, score_title
from fnnlab_shared.specs.summary import UNFINISHED

Queued = Run | Study | Projection | Bandit

MOST_COLUMNS = 4
MOST_NAMED = 30  # features


def find(client: Client, name: str) -> Queued | Game:
    """Any work by its id, or `last` for the newest run or study."""
    if name == "last":
        for run in client.runs():
            return client.study(run.state.study) if run.state.study else run
        raise NotFound(_("There are no runs yet. Try `fnnlab train`."))
    for look_up in (client.run, client.study, client.projection, client.bandit, client.game):
        with suppress(NotFound):
            return look_up(name)
    raise NotFound(_("There is no run or other work {name!r}. See `fnnlab runs`.", name=name))


def find_queued(client: Client, name: str) -> Queued:
    if isinstance(found := find(client, name), Game):
        raise Invalid(
            _("This is a game by hand. Go on with `fnnlab bandit play {name}`.", name=name)
        )
    return found


def runs_of(work: Queued | Game) -> list[Run]:
    if isinstance(work, Explained):
        raise Invalid(_("{id} is no run, and has no model.", id=work.id))
    return work.runs


def find_run(client: Client, name: str) -> Run:
    """A study that has chosen stands for its final run."""
    found = find(client, name)
    runs = [found.final] if isinstance(found, Study) and found.final else runs_of(found)
    if len(runs) != 1:
        raise Invalid(
            _("{id} is a study. Name one run.", id=found.id), choices=[run.id for run in runs]
        )
    return runs[0]


def check(showing: Showing) -> Epoch | None:
    """Refuse bad options now, not after the training. Returns the epoch asked for."""
    for path in showing.out or ():
        check_format(path)
        if not path.parent.is_dir():
            raise Invalid(_("There is no folder {parent}.", parent=path.parent), field="--out")
    return None if showing.epoch is None else as_epoch(showing.epoch)


def as_epoch(text: str) -> Epoch:
    if text == "last" or text == "best":
        return "last" if text == "last" else "best"
    if not text.isdecimal():
        raise Invalid(_("An epoch is a whole number, `last` or `best`."), field="--epoch")
    return int(text)


def see_through(work: Queued | Game | KernelCheck, waiting: Waiting, showing: Showing) -> None:
    """Follow the work to its end and present it. The exit code says how it ended."""
    if isinstance(work, Game):
        playing.play(work)
    if isinstance(work, Game | KernelCheck):
        return present(work, showing)
    if not waiting.wait:
        return print_json(work.state) if showing.as_json else say(work.id)
    try:
        if not isinstance(work, Explained):
            follow(work, waiting.timeout)
        work.wait(waiting.timeout)  # a study that chooses has one more run
    except (KeyboardInterrupt, TimeoutError):
        errors.print(
            _("The work goes on: `fnnlab watch {id}` or `fnnlab cancel {id}`.", id=work.id)
        )
        raise
    present(work, showing)
    parts = [] if isinstance(work, Explained) or work.has_findings else work.runs
    if any(each.status != "finished" for each in (work, *parts)):
        raise typer.Exit(Exit.NOT_FINISHED)
    return None


def present(work: Queued | Comparison | Game | KernelCheck, showing: Showing) -> None:
    epoch = check(showing)
    if isinstance(work, KernelCheck):
        print_json(work) if showing.as_json else findings.describe(work.findings)
        return findings.save(work.findings, showing)
    if showing.as_json:
        print_json(work.state if isinstance(work, Stored) else [run.state for run in work])
    if isinstance(work, Game) and not work.over:
        return show(None, False, *[listings.games([work.state])] * (not showing.as_json))
    if isinstance(work, Explained) or work.has_findings:
        return _summarise(work, showing)
    if work.runs and not showing.as_json:
        _describe(work, epoch)
    for path in showing.out or ():
        work.save(path, epoch)
        if not showing.as_json:
            say(_("Saved {path}", path=path))
    return None


def _summarise(work: Any, showing: Showing) -> None:
    if not isinstance(work, Game) and work.status in UNFINISHED:
        errors.print(
            _(
                "{id} is {state}. `fnnlab watch {id}` waits for it.",
                id=work.id,
                state=wording.word(work.status),
            )
        )
    elif showing.out or not showing.as_json:
        found = work.findings()
        if not showing.as_json:
            findings.describe(found)
            say(_("Its id is {id}.", id=work.id), "dim")
        findings.save(found, showing)


def _describe(work: Run | Comparison, epoch: Epoch | None) -> None:
    states = [run.state for run in work.runs]
    labels, results = wording.labels([run.spec for run in states]), results_table(states)
    results = {
        _("Run"): [run.id for run in states],
        **results,
        _("Status"): list(map(activity, states)),
    }
    say()
    say(wording.shared_settings(states), "bold")
    if states[0].data.uploaded and not states[0].data.image:
        features = states[0].spec.features
        more = _(" and {count:,} more", count=len(features) - MOST_NAMED) * (
            len(features) > MOST_NAMED
        )
        say(_("Features: {features}{more}", features=", ".join(features[:MOST_NAMED]), more=more))
    say()
    if len(states) > MOST_COLUMNS:
        scores = (score_title(p, s) for s in (_("accuracy"), "R²") for p in wording.PART_NAMES)
        titles = [
            title
            for title in (_("Run"), _("Status"), *scores, _("First 100% epoch"))
            if title in results
        ]
        rows = zip(labels, *(results[title] for title in titles), strict=True)
        console.print(table(["", *titles], rows, left=3))
    else:
        if any(run.summary or run.epoch for run in states):
            shown_runs = work.shown_runs()
            draw(shown_runs, choose_epoch(shown_runs, epoch))
        console.print(
            table(["", *labels], ([title, *row] for title, row in results.items()), left=1)
        )
    say()
    prefixes = [f"{label}: " * (len(states) > 1) for label in labels[:MOST_COLUMNS]]
    for prefix, each in zip(prefixes, work.runs, strict=False):
        if len(states) <= 2 and each.summary and each.data.classes:
            show(None, False, *judging.confusion(each.state, *each.summary.judged, prefix))
        is_linear = each.spec.task == "regression" and not each.spec.architecture.hidden
        if is_linear and each.status == "finished" and (equation := each.weights().equation):
            say(prefix + equation, "bold")
    for prefix, run in zip(prefixes, states, strict=False):
        if len(states) <= MOST_COLUMNS and (headline := wording.headline(run)):
            say(prefix + headline, "bold")
    remarks: dict[str, list[str]] = {}
    for label, run in zip(labels, states, strict=True):
        for remark in wording.remarks(run):
            remarks.setdefault(remark, []).append(label)
    for remark, about in remarks.items():
        say(remark if len(about) == len(states) else f"{', '.join(about)}: {remark}", "yellow")
    if verdict := wording.verdict(states):
        say(verdict, "bold")
    if caveat := wording.caveat([run.spec for run in states]):
        say(caveat)
