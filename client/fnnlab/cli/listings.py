"""Replies as tables."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rich.table import Table
from rich.text import Text

from fnnlab.cli.output import megabytes, table
from fnnlab.cli.progress import activity
from fnnlab_shared.specs.bandits import BanditState, GameState
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.people import Classroom, Key, ServiceStatus
from fnnlab_shared.specs.projections import ProjectionState
from fnnlab_shared.specs.replies import Predictions, RunState
from fnnlab_shared.specs.study import StudyState
from fnnlab_shared.wording import judged_score, model_name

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
    headers = ["Run", "Submitted", "Dataset", "Target", "Model", "Status", "Epoch", "Score"]
    return table(headers, rows, left=6)


def studies(states: Sequence[StudyState]) -> Table:
    rows = ([s.id, when(s.created), ", ".join(s.vary), s.status, len(s.runs)] for s in states)
    return table(["Study", "Submitted", "Varies", "Status", "Runs"], rows, left=4)


def projections(states: Sequence[ProjectionState]) -> Table:
    rows = ([p.id, when(p.created), _data_name(p), p.spec.method, p.status] for p in states)
    return table(["Projection", "Submitted", "Dataset", "Method", "Status"], rows)


def bandits(states: Sequence[BanditState]) -> Table:
    rows = (
        [b.id, when(b.created), ", ".join(p.kind for p in b.spec.policies), b.status, b.spec.steps]
        for b in states
    )
    return table(["Bandit", "Submitted", "Policies", "Status", "Pulls"], rows, left=4)


def games(states: Sequence[GameState]) -> Table:
    rows = (
        [g.id, when(g.created), g.arms, f"{len(g.choices)}/{g.steps}", sum(g.wins)] for g in states
    )
    return table(["Game", "Submitted", "Machines", "Pulls", "Wins"], rows, left=2)


def _data_name(run: RunState | ProjectionState) -> str:
    return run.data.title if run.data.uploaded else run.spec.dataset


def _outcome(run: RunState) -> list[Text | str]:
    score = judged_score(run.summary) if run.summary else ""
    return [Text(activity(run), STATUS_STYLES.get(run.status, "")), f"{run.epoch:,}", score]


def when(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "never"


def classes(every: Sequence[Classroom]) -> Table:
    rows = (
        [
            c.id,
            c.name,
            c.seat_count,
            f"{c.runs:,}",
            megabytes(c.stored_bytes),
            c.join_code,
            when(c.expires) + " (soon)" * c.expires_soon,
            "paused" * c.paused,
        ]
        for c in every
    )
    return table(["Class", "Name", "Seats", "Runs", "Stored", "Join code", "Expires", ""], rows)


def class_heading(classroom: Classroom) -> list[str]:
    joined, expires = sum(seat.joined for seat in classroom.seats), when(classroom.expires)
    return [
        f"{classroom.name} ({classroom.id}){', paused' * classroom.paused}",
        f"Join code {classroom.join_code}, used {classroom.joined_by_code} of "
        f"{classroom.join_limit} times · {joined} of {classroom.seat_count} seats taken · "
        f"expires {expires}",
        f"{classroom.runs:,} run(s) and the uploads take {megabytes(classroom.stored_bytes)}",
        *[f"On {expires}, all its work and grades will be deleted."] * classroom.expires_soon,
        *["The course was reset. See `fnnlab class new-year`."] * bool(classroom.last_year),
    ]


def seats(classroom: Classroom) -> Table:
    rows = []
    for seat in classroom.seats:
        run = seat.latest_run
        idle = ["" if seat.joined else Text("not joined", "dim"), "", "", ""]
        latest = [f"{_data_name(run)}, {model_name(run.spec)}", *_outcome(run)] if run else idle
        name = seat.pseudonym + (f" ({seat.external_id})" if seat.external_id else "")
        name += ", has left" * seat.left
        rows.append([name, *latest, seat.runs or "", seat.unfinished or ""])
    return table(["Seat", "Latest run", "Status", "Epoch", "Score", "Runs", "Open"], rows, left=3)


def issued(key: Key) -> list[str]:
    heading = f"Key {key.id} for {key.name} ({key.role}). Its token is shown only now:"
    return [heading, "", f"  {key.token}", "", "Its holder signs in with `fnnlab login URL`."]


def status(url: str, state: ServiceStatus) -> Table:
    limit = state.store_limit_bytes
    rows = {
        "Version": f"{state.version}, store format {state.store_format}",
        "Workers": state.workers or Text("none: nothing will be trained", "red"),
        "Training": state.training,
        "Waiting": state.waiting,
        "Runs": f"{state.runs:,}",
        "Classes": state.classes,
        "Store": megabytes(state.store_bytes) + f" of {megabytes(limit)}" * bool(limit),
        "In memory": megabytes(state.memory_bytes),
        "Last backup": _age(state.last_backup),
        "Deleted data": "still being erased" if state.erasure_pending else "gone from the files",
    }
    warnings = (("Warning", Text(each, "red")) for each in state.warnings)
    return table(["Service", url], [*rows.items(), *warnings])


def _age(backup: datetime | None) -> Text:
    if not backup:
        return Text("none", "yellow")
    hours = (datetime.now(UTC) - backup).total_seconds() / 3600
    age = f"{hours:.0f} hour(s)" if hours < 48 else f"{hours / 24:.0f} days"
    return Text(f"{age} ago ({when(backup)})", "yellow" if hours >= 48 else "")


def dataset(info: DatasetInfo) -> list[str | Table]:
    heading = f"{info.title}: {info.rows:,} rows" + f", as {info.id}" * bool(info.id)
    heading += f", shared with {len(info.classes)} class(es)" * bool(info.classes)
    names = [column.name for column in info.columns][:MOST_COLUMNS]
    rows = ([n, *map(_cell, row[:MOST_COLUMNS])] for n, row in enumerate(info.preview, 1))
    first_rows = table(["Row", *names], rows)
    target = f"The target is {info.suggested.get('target')}. --target chooses another."
    said = [text for text in (info.description, info.credit, *info.notes) if text]
    return [heading, "", first_rows, "", _columns(info), "", *said, target]


def _cell(value: str | float | None) -> str:
    return f"{value:.6g}" if isinstance(value, float) else value or ""


def predictions(run: RunState, page: Predictions) -> Table:
    features = run.spec.features if len(run.spec.features) <= 4 else []
    shares = page.classes if len(page.classes) <= 4 else []
    headers = [
        "Row",
        "Part",
        *features,
        f"True {run.spec.target}",
        "Predicted",
        *(f"p({c})" for c in shares),
        "Loss",
    ]
    rows = (
        [
            row.row,
            row.part,
            *map(_cell, [*row.inputs[: len(features)], row.target, row.predicted]),
            *(f"{p:.4f}" for p in row.outputs[: len(shares)]),
            f"{row.loss:.4g}",
            *filter(None, [row.baseline]),
        ]
        for row in page.rows
    )
    return table(headers + ["Nearest mean"] * bool(page.classes), rows)


def _columns(dataset: DatasetInfo) -> Table:
    rows = []
    for column in dataset.columns:
        counts = [f"{value} ({count:,})" for value, count in (column.counts or {}).items()]
        about = ", ".join(counts[:6]) + ", …" * (len(counts) > 6)
        about = about if column.mean is None else f"mean {column.mean:.6g}"
        role = column.role + f" ({column.reason})".replace("_", " ") * bool(column.reason)
        style = {"target": "bold", "feature": "", "unused": "dim"}[column.role]
        rows.append([column.name, column.kind, column.missing or "", Text(role, style), about])
    return table(["Column", "Kind", "Missing", "Role", "Values"], rows)
