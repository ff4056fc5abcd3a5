"""Replies as tables."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime

from rich.table import Table
from rich.text import Text

from fnnlab.cli.output import megabytes, table
from fnnlab.cli.progress import activity
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.bandits import BanditState, GameState
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.people import Classroom, Key, ServiceStatus
from fnnlab_shared.specs.projections import ProjectionState
from fnnlab_shared.specs.replies import Predictions, RunState
from fnnlab_shared.specs.study import StudyState
from fnnlab_shared.wording import judged_score, model_name, word

MOST_COLUMNS = 8
STATUS_STYLES = {"finished": "green", "running": "cyan", "diverged": "yellow", "failed": "red"}


def runs(states: Sequence[RunState]) -> Table:
    rows = (
        [
            run.id,
            when(run.created),
            _data_name(run),
            run.spec.target,
            model_name(run.spec),
            *_outcome(run),
        ]
        for run in states
    )
    headers = [
        _("Run"),
        _("Submitted"),
        _("Dataset"),
        _("Target"),
        _("Model"),
        _("Status"),
        _("Epoch"),
        _("Score"),
    ]
    return table(headers, rows, left=6)


def studies(states: Sequence[StudyState]) -> Table:
    rows = ([s.id, when(s.created), ", ".join(s.vary), word(s.status), len(s.runs)] for s in states)
    return table([_("Study"), _("Submitted"), _("Varies"), _("Status"), _("Runs")], rows, left=4)


def projections(states: Sequence[ProjectionState]) -> Table:
    rows = ([p.id, when(p.created), _data_name(p), p.spec.method, word(p.status)] for p in states)
    return table([_("Projection"), _("Submitted"), _("Dataset"), _("Method"), _("Status")], rows)


def bandits(states: Sequence[BanditState]) -> Table:
    rows = (
        [
            b.id,
            when(b.created),
            ", ".join(p.kind for p in b.spec.policies),
            word(b.status),
            b.spec.steps,
        ]
        for b in states
    )
    return table(
        [_("Bandit"), _("Submitted"), _("Policies"), _("Status"), _("Pulls")], rows, left=4
    )


def games(states: Sequence[GameState]) -> Table:
    rows = (
        [g.id, when(g.created), g.arms, f"{len(g.choices)}/{g.steps}", sum(g.wins)] for g in states
    )
    return table([_("Game"), _("Submitted"), _("Machines"), _("Pulls"), _("Wins")], rows, left=2)


def _data_name(run: RunState | ProjectionState) -> str:
    return run.data.title if run.data.uploaded else run.spec.dataset


def _outcome(run: RunState) -> list[Text | str]:
    score = judged_score(run.summary) if run.summary else ""
    return [Text(activity(run), STATUS_STYLES.get(run.status, "")), number(run.epoch, ","), score]


def when(moment: datetime | None) -> str:
    return moment.astimezone().strftime(_("%Y-%m-%d %H:%M")) if moment else _("never")


def classes(every: Sequence[Classroom]) -> Table:
    rows = (
        [
            c.id,
            c.name,
            c.seat_count,
            number(c.runs, ","),
            megabytes(c.stored_bytes),
            c.join_code,
            when(c.expires) + _(" (soon)") * c.expires_soon,
            _("paused") * c.paused,
        ]
        for c in every
    )
    return table(
        [
            _("Class"),
            _("Name"),
            _("Seats"),
            _("Runs"),
            _("Stored"),
            _("Join code"),
            _("Expires"),
            "",
        ],
        rows,
    )


def class_heading(classroom: Classroom) -> list[str]:
    joined, expires = sum(seat.joined for seat in classroom.seats), when(classroom.expires)
    return [
        f"{classroom.name} ({classroom.id})" + f", {_('paused')}" * classroom.paused,
        _(
            "Join code {join_code}, used {joined_by_code} of {join_limit} times · "
            "{joined} of {seat_count} seats taken · expires {expires}",
            join_code=classroom.join_code,
            joined_by_code=classroom.joined_by_code,
            join_limit=classroom.join_limit,
            joined=joined,
            seat_count=classroom.seat_count,
            expires=expires,
        ),
        _(
            "{runs:,} run(s) and the uploads take {megabytes}",
            runs=classroom.runs,
            megabytes=megabytes(classroom.stored_bytes),
        ),
        *[_("On {expires}, all its work and grades will be deleted.", expires=expires)]
        * classroom.expires_soon,
        *[_("The course was reset. See `fnnlab class new-year`.")] * bool(classroom.last_year),
    ]


def seats(classroom: Classroom) -> Table:
    rows = []
    for seat in classroom.seats:
        run = seat.latest_run
        idle = ["" if seat.joined else Text(_("not joined"), "dim"), "", "", ""]
        latest = [f"{_data_name(run)}, {model_name(run.spec)}", *_outcome(run)] if run else idle
        name = seat.pseudonym + (f" ({seat.external_id})" if seat.external_id else "")
        name += _(", has left") * seat.left
        rows.append([name, *latest, seat.runs or "", seat.unfinished or ""])
    return table(
        [
            _("Seat"),
            _("Latest run"),
            _("Status"),
            _("Epoch"),
            _("Score"),
            _("Runs"),
            _("Unfinished"),
        ],
        rows,
        left=3,
    )


def issued(key: Key) -> list[str]:
    heading = _(
        "Key {id} for {name} ({role}). Its token is shown only now:",
        id=key.id,
        name=key.name,
        role=key.role,
    )
    use = _("Its holder types it into the page as their code, or into `fnnlab login URL`.")
    return [heading, "", f"  {key.token}", "", use]


def status(url: str, state: ServiceStatus) -> Table:
    limit = state.store_limit_bytes
    rows = {
        _("Version"): _(
            "{version}, store format {store_format}",
            version=state.version,
            store_format=state.store_format,
        ),
        _("Workers"): state.workers or Text(_("none: nothing will be trained"), "red"),
        "Training": state.training,
        _("Waiting"): state.waiting,
        _("Runs"): number(state.runs, ","),
        _("Classes"): state.classes,
        _("Store"): megabytes(state.store_bytes)
        + _(" of {megabytes}", megabytes=megabytes(limit)) * bool(limit),
        _("In memory"): megabytes(state.memory_bytes),
        _("Last backup"): _age(state.last_backup),
        _("Deleted data"): _("still being erased")
        if state.erasure_pending
        else _("gone from the files"),
    }
    warnings = ((_("Warning"), Text(each, "red")) for each in state.warnings)
    return table([_("Service"), url], [*rows.items(), *warnings])


def _age(backup: datetime | None) -> Text:
    if not backup:
        return Text(_("none"), "yellow")
    hours = (datetime.now(UTC) - backup).total_seconds() / 3600
    age = (
        _("{hours:.0f} hour(s)", hours=hours)
        if hours < 48
        else _("{hours:.0f} days", hours=hours / 24)
    )
    return Text(
        _("{age} ago ({when})", age=age, when=when(backup)), "yellow" if hours >= 48 else ""
    )


def dataset(info: DatasetInfo) -> list[str | Table]:
    heading = _("{title}: {rows:,} rows", title=info.title, rows=info.rows) + _(
        ", as {id}", id=info.id
    ) * bool(info.id)
    heading += _(", shared with {count} class(es)", count=len(info.classes)) * bool(info.classes)
    names = [column.name for column in info.columns][:MOST_COLUMNS]
    rows = ([n, *map(_cell, row[:MOST_COLUMNS])] for n, row in enumerate(info.preview, 1))
    first_rows = table([_("Row"), *names], rows)
    target = _(
        "The target is {target}. --target chooses another.", target=info.suggested.get("target")
    )
    said = [text for text in (info.description, info.credit, *info.notes) if text]
    if info.image:
        heading += ", " + _(
            "pictures of {height} × {width}", height=info.image[0], width=info.image[1]
        )
        return [heading, "", _columns(info), "", *said]
    return [heading, "", first_rows, "", _columns(info), "", *said, target]


def _cell(value: str | float | None) -> str:
    return number(value, ".6g") if isinstance(value, float) else value or ""


def predictions(run: RunState, page: Predictions) -> Table:
    features = run.spec.features if len(run.spec.features) <= 4 else []
    shares = page.classes if len(page.classes) <= 4 else []
    headers = [
        _("Row"),
        _("Part"),
        *features,
        _("True {target}", target=run.spec.target),
        _("Predicted"),
        *(f"p({c})" for c in shares),
        _("Loss"),
    ]
    rows = (
        [
            row.row,
            word(row.part),
            *map(_cell, [*row.inputs[: len(features)], row.target, row.predicted]),
            *(number(p, ".4f") for p in row.outputs[: len(shares)]),
            number(row.loss, ".4g"),
            *filter(None, [row.baseline]),
        ]
        for row in page.rows
    )
    return table(headers + [_("Nearest mean")] * bool(page.classes), rows)


def _columns(dataset: DatasetInfo) -> Table:
    rows = []
    for column in dataset.columns[math.prod(dataset.image or [0]) :]:  # all but the pixels
        counts = [
            f"{value} ({number(count, ',')})" for value, count in (column.counts or {}).items()
        ]
        about = "; ".join(counts[:6]) + "; …" * (len(counts) > 6)
        about = about if column.mean is None else _("mean {mean:.6g}", mean=column.mean)
        role = word(column.role) + f" ({word(column.reason or '')})" * bool(column.reason)
        style = {"target": "bold", "feature": "", "unused": "dim"}[column.role]
        rows.append(
            [column.name, word(column.kind), column.missing or "", Text(role, style), about]
        )
    return table([_("Column"), _("Kind"), _("Missing"), _("Role"), _("Values")], rows)
