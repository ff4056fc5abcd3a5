"""The parts of the store, on one connection."""

from importlib.metadata import version
from pathlib import Path

from fnnlab_service.store.assignments import Assignments
from fnnlab_service.store.capacity import Capacity
from fnnlab_service.store.classes import Classes
from fnnlab_service.store.collections import Collections
from fnnlab_service.store.datasets import Datasets
from fnnlab_service.store.drafts import Drafts, Pictures
from fnnlab_service.store.erasure import Erasure
from fnnlab_service.store.events import Events
from fnnlab_service.store.games import Games
from fnnlab_service.store.keys import Keys
from fnnlab_service.store.moving import Mover
from fnnlab_service.store.outbox import Outbox
from fnnlab_service.store.platforms import Platforms
from fnnlab_service.store.runs import Runs
from fnnlab_service.store.submissions import Submissions
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.people import ServiceStatus
from fnnlab_shared.store.connection import Connection, key
from fnnlab_shared.store.jobs import Jobs
from fnnlab_shared.store.results import Results
from fnnlab_shared.store.turns import Turns


class Store:
    def __init__(
        self, connection: Connection, limits: Limits, redis_dir: Path | None = None
    ) -> None:
        self.connection = connection
        self.capacity = Capacity(connection, limits, redis_dir)
        self.jobs = Jobs(connection)
        self.submit = Submissions(connection, self.jobs, limits, self.capacity)
        self.runs = Runs(connection)
        self.games = Games(connection, self.submit)
        self.results = Results(connection, open_files=16)
        self.datasets = Datasets(connection, self.results, self.submit)
        self.collections = Collections(connection, self.submit, limits)
        self.assignments = Assignments(connection)
        self.drafts = Drafts(connection, self.capacity)
        self.pictures = Pictures(connection, self.capacity)
        self.turns = Turns(connection)
        self.events = Events(connection)
        self.keys = Keys(connection)
        self.classes = Classes(connection, self.runs, self.jobs)
        self.platforms = Platforms(connection)
        self.outbox = Outbox(connection)
        self.erasure = Erasure(connection, self.capacity)
        self.mover = Mover(connection, self.results, self.capacity)

    def live_workers(self) -> int:
        seconds, microseconds = self.connection.text.time()
        now = seconds + microseconds / 1e6
        return int(self.connection.text.zcount(key("workers"), now, "+inf"))

    def status(self) -> ServiceStatus:
        pipeline = self.connection.text.pipeline()
        pipeline.zcard(key("leases")).scard(key("wanted")).get(key("run-count"))
        pipeline.zcard(key("classes", "admin")).hgetall(key("totals"))
        training, wanted, runs, classes, totals = pipeline.execute()
        for class_id in self.connection.text.smembers(key("paused")):
            wanted += self.connection.text.zcard(key("held", class_id))
        fill = self.capacity.measure()
        return ServiceStatus(
            version=version("fnnlab"),
            store_format=self.connection.format,
            workers=self.live_workers(),
            training=training,
            waiting=wanted - training,
            runs=int(runs or 0),
            classes=classes,
            store_bytes=fill.used,
            store_limit_bytes=fill.limit,
            memory_bytes=fill.memory,
            last_backup=self.connection.text.get(key("backed-up")),
            warnings=self.capacity.warnings(fill),
            erasure_pending=self.erasure.pending(),
            totals=totals,
        )
