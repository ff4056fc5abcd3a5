"""Runs, studies, projections and bandits alike can be followed, cancelled and deleted."""

from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from fnnlab.findings import Findings
from fnnlab.transport import Deadline, Transport, at
from fnnlab_shared.specs.bandits import BanditState, GameState
from fnnlab_shared.specs.base import Model
from fnnlab_shared.specs.projections import ProjectionState
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.study import StudyState
from fnnlab_shared.specs.summary import UNFINISHED, Status
from fnnlab_shared.tabular import Tabular, html_text

TIMEOUT = 3600.0  # seconds; nothing waits for ever

Kept = TypeVar("Kept", bound=RunState | StudyState | ProjectionState | BanditState | GameState)
State = TypeVar("State", bound=RunState | StudyState | ProjectionState | BanditState)


class Stored(Tabular, Generic[Kept]):
    """`state` is as it was last seen. `refresh` brings it up to date."""

    state: Kept
    route: ClassVar[str]
    reply: ClassVar[Any]  # the model of its state

    def __init__(self, transport: Transport, state: Kept) -> None:
        self._transport, self._path = transport, at(self.route, state.id)
        self._take(state)

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def language(self) -> str:
        return self._transport.language

    def refresh(self) -> Self:
        return self._ask("GET")

    def delete(self) -> None:
        self._transport.send("DELETE", self._path)

    def _ask(self, method: str, tail: str = "", **options: Any) -> Self:
        self._take(self._transport.fetch(self.reply, method, self._path + tail, **options))
        return self

    def _ready(self, tail: str, method: str = "GET", waits: bool = True, **options: Any) -> bytes:
        """Ask until it is there: 202 means that training or a replay is under way."""
        polls = Deadline(TIMEOUT, f"{type(self).__name__.lower()} {self.id}").polls()
        while True:
            options |= {"wait": next(polls) if waits else None, "repeatable": True}
            reply = self._transport.send(method, self._path + tail, **options)
            if reply.status_code != 202:
                return reply.content

    def _model(self, model: type[Model], tail: str, **options: Any) -> Model:
        return self._transport.read(model, self._ready(tail, **options))

    def _record(self) -> dict[str, Any]:
        return {"id": self.id} | vars(self.state)

    def _take(self, state: Kept) -> None:
        self.state = state


class Explained(Stored[Kept]):
    """Its picture is that of its findings."""

    def findings(self) -> Findings:
        return self._model(Findings, "/findings")

    def save(self, path: str | PathLike[str]) -> Path:
        """The figure as .png, .svg or .pdf, or with the table as .html."""
        return self.findings().save(path)

    def _repr_html_(self) -> str:
        has_ended = getattr(self.state, "status", None) == "finished" or getattr(
            self, "over", False
        )
        return self.findings()._repr_html_() if has_ended else html_text(repr(self))


class Submitted(Stored[State]):
    @property
    def status(self) -> Status:
        return self.state.status

    def refresh(self, wait: float = 0) -> Self:
        """Look again, after waiting up to `wait` seconds for it to end."""
        return self._ask("GET", wait=wait)

    def wait(self, timeout: float = TIMEOUT) -> Self:
        """Wait until it has ended, however it ends. Raises `WaitTimeout` at the deadline."""
        deadline = Deadline(timeout, f"{type(self).__name__.lower()} {self.id}")
        polls = deadline.polls()
        while self.status in UNFINISHED:
            self._ask("GET", wait=next(polls), deadline=deadline)
        return self

    def cancel(self) -> Self:
        return self._ask("POST", "/cancel", repeatable=True)
