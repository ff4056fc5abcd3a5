"""The entry to the library."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from fnnlab import credentials, designs
from fnnlab.bandits import Bandit, Game, Policy, policy_fields
from fnnlab.collections import Collections
from fnnlab.comparison import Study
from fnnlab.datasets import Datasets
from fnnlab.findings import Findings, KernelCheck
from fnnlab.lessons import Assignments, Lessons
from fnnlab.lms import Platforms, Webhooks
from fnnlab.projection import Projection
from fnnlab.run import Run
from fnnlab.school import Classes, Keys, Seats
from fnnlab.submitted import TIMEOUT, Stored
from fnnlab.tables import Frame
from fnnlab.transport import Transport, at
from fnnlab_shared.i18n import chosen_language
from fnnlab_shared.specs.base import Model
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.findings import Topic
from fnnlab_shared.specs.lms import Link
from fnnlab_shared.specs.networks import Evaluation, Trace
from fnnlab_shared.specs.people import Accepted, Caller, Seat, ServiceStatus
from fnnlab_shared.specs.run import RunRequest, merged
from fnnlab_shared.specs.softmax import SoftmaxReply
from fnnlab_shared.tabular import Listing, Rows

# A string is a dataset's id. A path or a DataFrame is uploaded first, unless it has been already.
Spec = str | Mapping[str, Any] | RunRequest | DatasetInfo | Path | Frame
Vary = Mapping[str, Iterable[Any]]
Work = TypeVar("Work", bound=Stored[Any])
DESIGN = ("seeds", "folds", "samples", "metric", "choose")


class Client:
    """Without arguments it uses FNNLAB_URL and FNNLAB_TOKEN, the saved login, or the local server.

    `patience` is how many seconds of outage a request rides out. `language`, or FNNLAB_LANGUAGE,
    is that of lessons, messages, figures and reports: "en" or "de".
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 60,
        language: str | None = None,
    ) -> None:
        self.url = credentials.find_url(url)
        self.token = credentials.find_token(self.url, token)
        transport = Transport(self.url, self.token, patience, chosen_language(language))
        self._transport = transport
        self.classes, self.seats, self.keys = Classes(transport), Seats(transport), Keys(transport)
        self.platforms, self.webhooks = Platforms(transport), Webhooks(transport)
        self.datasets, self.collections = Datasets(transport), Collections(transport)
        self.lessons, self.assignments = Lessons(transport), Assignments(transport)

    @classmethod
    def join(cls, url: str, code: str) -> Self:
        """Take a free seat in a class. Keep `client.token` to come back to it."""
        return cls(url, cls(url, code)._transport.fetch(Seat, "POST", "/join").token)

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.session.close()

    def submit(self, spec: Spec | None = None, /, **settings: Any) -> Run:
        """Start a run. Settings are keys of the spec: `loss="mse"`, `training={"epochs": 50}`."""
        return self._create(Run, self._body(spec, settings))

    def train(
        self, spec: Spec | None = None, /, *, timeout: float = TIMEOUT, **settings: Any
    ) -> Run:
        """`submit`, then wait."""
        return self.submit(spec, **settings).wait(timeout)

    def submit_for_class(
        self,
        class_id: str,
        spec: Spec | None = None,
        /,
        *,
        runs: Iterable[tuple[str, Mapping[str, Any]]] | None = None,
        **settings: Any,
    ) -> Rows[Run]:
        """Start a run for every seat; or `runs`, pairs of a seat's id and what differs for it."""
        path, pairs = (
            at("classes", class_id) + "/runs",
            runs.items() if isinstance(runs, Mapping) else runs,
        )
        listed = None if pairs is None else [{"seat_id": seat, "spec": own} for seat, own in pairs]
        body = {"base": self._body(spec, settings), "runs": listed}
        accepted = self._transport.fetch(Accepted, "POST", path, body=body)
        return Rows(Run(self._transport, state) for state in accepted.items)

    def submit_study(
        self, spec: Spec | None = None, /, *, vary: Vary | None = None, **settings: Any
    ) -> Study:
        """Start a run for each combination in `vary`, such as {"training.l2": [0, 0.01]}.

        `seeds`, `folds` or `samples` repeat each. `metric` and `choose` are as in the API.
        """
        design = {name: settings.pop(name) for name in DESIGN if name in settings}
        body = {"base": self._body(spec, settings), "vary": dict(vary or {}), **design}
        return self._create(Study, body)

    def compare(self, spec: Spec | None = None, /, **settings: Any) -> Study:
        """Train CCE and MSE from one start, or another `model` and a network, or what `vary` names.

        This and the next four take what `submit_study` does, and wait up to `timeout`.
        """
        return self._designed(designs.compare, spec, settings)

    def sweep(self, spec: Spec | None = None, /, **settings: Any) -> Study:
        """Choose a setting on validation rows, and score the test rows once for it.

        Unless the split says otherwise, each of the two parts has a fifth of the rows.
        """
        return self._designed(designs.sweep, spec, settings)

    def cross_validate(self, spec: Spec | None = None, /, **settings: Any) -> Study:
        """One setting on five `folds`, or with `vary` several to choose from."""
        return self._designed(designs.cross_validate, spec, settings)

    def path(self, spec: Spec | None = None, /, *, ridge: bool = False, **settings: Any) -> Study:
        """A linear model's weights as its L1 penalty grows, or with `ridge` its L2 penalty."""
        return self._designed(partial(designs.path, ridge=ridge), spec, settings)

    def bias_variance(self, spec: Spec | None = None, /, **settings: Any) -> Study:
        """Polynomials of the degrees 1 to 9, each fitted to 30 fresh `samples`."""
        return self._designed(designs.bias_variance, spec, settings)

    def submit_projection(self, spec: Spec | None = None, /, **settings: Any) -> Projection:
        """Start a PCA, or with `method="kernel_pca"` a kernel PCA."""
        return self._create(Projection, self._body(spec, settings))

    def project(
        self, spec: Spec | None = None, /, *, timeout: float = TIMEOUT, **settings: Any
    ) -> Projection:
        """`submit_projection`, then wait."""
        return self.submit_projection(spec, **settings).wait(timeout)

    def submit_bandit(
        self, arms: Iterable[float] | None = None, *policies: Policy, **settings: Any
    ) -> Bandit:
        """Have policies, such as "ucb" or {"kind": "epsilon-greedy", "epsilon": 0.2}, play
        machines with these chances. Without any, all four do. Settings: `steps`, `repeats`, `seed`.
        """
        body = policy_fields(policies, settings) | ({} if arms is None else {"arms": list(arms)})
        return self._create(Bandit, body)

    def simulate(
        self,
        arms: Iterable[float] | None = None,
        *policies: Policy,
        timeout: float = TIMEOUT,
        **settings: Any,
    ) -> Bandit:
        """`submit_bandit`, then wait."""
        return self.submit_bandit(arms, *policies, **settings).wait(timeout)

    def new_game(self, **settings: Any) -> Game:
        """Machines to play by hand. Settings: how many `arms`, how many `steps`, and a `name`."""
        return self._create(Game, settings)

    def check_kernel(
        self, kernel: Mapping[str, Any] | None = None, *, gram: Any = None, points: Any = None
    ) -> KernelCheck:
        """A kernel like {"kind": "exp", "of": [{"kind": "linear"}]}, or a matrix: rows or text."""
        return self._ask(
            KernelCheck, "/kernel-check", {"kernel": kernel, "gram": gram, "points": points}
        )

    def topics(self) -> Rows[Topic]:
        return Rows(self._transport.pages(Topic, "/topics"))

    def submit_topic(
        self, name: str, changes: Mapping[str, Any] | None = None
    ) -> Run | Study | Projection | KernelCheck:
        """Start a ready-made example, with `changes` such as {"base.dataset": "plane"}."""
        topic = self._ask(Topic, at("topics", name), {"changes": dict(changes or {})})
        route, request = topic.route, topic.request
        if route == "studies":
            return self.submit_study(request.pop("base"), **request)
        if route == "kernel-check":
            return self.check_kernel(**request)
        return self.submit(request) if route == "runs" else self.submit_projection(request)

    def run(self, run_id: str) -> Run:
        return self._get(Run, run_id)

    def study(self, study_id: str) -> Study:
        return self._get(Study, study_id)

    def projection(self, projection_id: str) -> Projection:
        return self._get(Projection, projection_id)

    def bandit(self, bandit_id: str) -> Bandit:
        return self._get(Bandit, bandit_id)

    def game(self, game_id: str) -> Game:
        return self._get(Game, game_id)

    def runs(self, **whose: str | None) -> Listing[Run]:
        """Yours, newest first; or those of a `seat_id` or a `class_id`. So are the other lists."""
        return self._list(Run, whose)

    def studies(self, **whose: str | None) -> Listing[Study]:
        """Each loads its runs and statistics with `refresh`."""
        return self._list(Study, whose)

    def projections(self, **whose: str | None) -> Listing[Projection]:
        return self._list(Projection, whose)

    def bandits(self, **whose: str | None) -> Listing[Bandit]:
        return self._list(Bandit, whose)

    def games(self, **whose: str | None) -> Listing[Game]:
        return self._list(Game, whose)

    def softmax(
        self, logits: Iterable[float], target: int | None = None, range: float | None = None
    ) -> SoftmaxReply:
        """Without a `target`, the class with the largest logit is the true one.

        With `range`, also for the true class's logit from −range to +range.
        """
        return self._ask(
            SoftmaxReply, "/softmax", {"logits": list(logits), "target": target, "range": range}
        )

    def evaluate(self, spec: Spec | None = None, /, **settings: Any) -> Evaluation:
        """Regions and accuracy of a network whose `initial_weights` are set by hand."""
        return self._ask(Evaluation, "/networks/evaluate", self._body(spec, settings))

    def trace(self, spec: Spec | None = None, /, *, row: int = 1, **settings: Any) -> Trace:
        """Every number of one training step on one row."""
        return self._ask(
            Trace, "/networks/trace", {"network": self._body(spec, settings), "row": row}
        )

    def augmentation(self, spec: Spec | None = None, /, **settings: Any) -> Findings:
        """What a spec's `augment` does to some of its training pictures."""
        return self._ask(Findings, "/networks/augmentation", self._body(spec, settings))

    def me(self) -> Caller:
        return self._transport.fetch(Caller, "GET", "/me")

    def sign_in_link(self) -> Link:
        """For a browser. It works once, within a day."""
        return self._ask(Link, "/sign-in-link", None)

    def status(self) -> ServiceStatus:
        return self._transport.fetch(ServiceStatus, "GET", "/status")

    def _designed(self, usual: Callable[..., Any], spec: Spec | None, settings: Any) -> Study:
        design = {name: settings.pop(name) for name in ("vary", *DESIGN) if name in settings}
        timeout = settings.pop("timeout", TIMEOUT)
        return self._create(Study, usual(self._body(spec, settings), **design)).wait(timeout)

    def _create(self, kind: type[Work], body: Any) -> Work:
        state = self._transport.fetch(kind.reply, "POST", f"/{kind.route}", body=body)
        return kind(self._transport, state)

    def _get(self, kind: type[Work], name: str) -> Work:
        return kind(self._transport, self._transport.fetch(kind.reply, "GET", at(kind.route, name)))

    def _list(self, kind: type[Work], whose: dict[str, Any]) -> Listing[Work]:
        states = self._transport.pages(kind.reply, f"/{kind.route}", **whose)
        return Listing(kind(self._transport, state) for state in states)

    def _ask(self, model: type[Model], path: str, body: Any) -> Model:
        return self._transport.fetch(model, "POST", path, body=body, repeatable=True)

    def _body(self, spec: Spec | None, settings: dict[str, Any]) -> dict[str, Any]:
        if isinstance(spec, Path | Frame):
            spec = self.datasets.find_or_upload(spec)[0]
        if isinstance(spec, DatasetInfo):
            spec = spec.id
        if isinstance(spec, RunRequest):
            spec = spec.model_dump(exclude_unset=True)
        if isinstance(kind := settings.get("model"), str):
            settings = settings | {"model": {"kind": kind}}
        return merged({"dataset": spec} if isinstance(spec, str) else dict(spec or {}), settings)
