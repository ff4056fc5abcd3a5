"""Processes that are started again when they die."""

import time
from collections.abc import Sequence
from typing import Any

from fnnlab_shared.logs import log
from fnnlab_shared.orphan_proof import OrphanProofProcess

SHORT_LIFE_SECONDS = 1.0
LONGEST_DELAY_SECONDS = 3.0


class Child:
    def __init__(self, name: str, command: Sequence[str], **options: Any) -> None:
        self.name, self._command, self._options = name, command, options
        self._delay = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self.process = OrphanProofProcess(self._command, **self._options)
        self._started, self._restart_at = time.monotonic(), None

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def revive(self, cause: str | None) -> None:
        """Restart a dead child: at once, or ever more slowly if it keeps dying as it starts."""
        now = time.monotonic()
        if self._restart_at is None:
            self.process.finish(0)
            died_young = now - self._started < SHORT_LIFE_SECONDS
            self._delay = min(2 * self._delay + 0.1, LONGEST_DELAY_SECONDS) if died_young else 0
            self._restart_at = now + self._delay
            log.warning(
                "restarting a process", child=self.name, exit=self.process.returncode, cause=cause
            )
        if now >= self._restart_at:
            self._start()


def stop_all(children: Sequence[Child], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.process.terminate()
    for child in children:
        child.process.finish(deadline - time.monotonic())
