"""Following runs while they train."""

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from fnnlab.cli.output import errors
from fnnlab.cli.text import printable
from fnnlab.comparison import Comparison
from fnnlab.run import Run
from fnnlab.transport import Deadline
from fnnlab_shared import wording
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.wording import word

MOST_BARS = 12
REDRAW_SECONDS = 0.15


def activity(run: RunState) -> str:
    if run.paused:
        return _("paused")
    return _("queued, place {place}", place=run.place) if run.place else word(run.status)


def follow(work: Run | Comparison, timeout: float) -> None:
    """Wait for the end, with a progress bar for each run if anybody is there to see it."""
    runs, live = work.runs, errors.is_terminal
    labels = wording.labels([run.spec for run in runs])
    text = TextColumn("{task.fields[text]}", markup=False, table_column=Column(no_wrap=True))
    columns = (TextColumn("{task.description}", markup=False), BarColumn(20), text)
    polls = Deadline(timeout, "the results").polls()
    with Progress(*columns, console=errors, disable=not live) as bars:
        few = len(runs) <= MOST_BARS
        tasks = [
            bars.add_task(printable(name), text="") for name in (labels if few else [_("Runs")])
        ]
        is_paused = False
        while True:
            ended = sum(run.state.ended for run in runs)
            is_paused, was_paused = any(run.state.paused for run in runs), is_paused
            if is_paused and not was_paused:
                errors.print(_("Your class is paused. This waits until your teacher resumes it."))
            if live and few:
                for task, run in zip(tasks, runs, strict=True):
                    total = run.spec.last_epoch
                    bars.update(task, completed=run.state.epoch, total=total, text=_line(run))
            else:
                bars.update(tasks[0], completed=ended, total=len(runs), text=f"{ended}/{len(runs)}")
            if ended == len(runs):
                return
            seconds = next(polls)
            work.refresh(min(seconds, REDRAW_SECONDS) if live else seconds)
            if len(work.runs) < len(runs):  # one was deleted meanwhile
                return


def _line(run: Run) -> str:
    latest = run.metrics(after=run.state.epoch - 1).train
    if run.state.paused or not len(latest.loss):
        return activity(run.state)
    score = wording.score_text({name: each[0] for name, each in latest.items()})
    scores = f"{word('loss')} {number(latest.loss[0], '<8.3g')} {score}"
    return f"{wording.epoch_name([run.spec])} {number(run.state.epoch, '>6,')}  {scores}"
