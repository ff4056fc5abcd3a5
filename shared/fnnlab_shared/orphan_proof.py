"""Child processes that cannot outlive their parent, even if it is killed outright."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

# The shell leaves a watcher behind and then becomes the command. The watcher reads from a pipe that
# only the parent holds open. When that closes, it ends the child's own process group.
_WATCH = '{ (read -r _ <&3; kill -CONT 0; kill 0) >/dev/null 2>&1 & } 3<&0; exec "$@" </dev/null'


class OrphanProofProcess(subprocess.Popen[bytes]):
    def __init__(self, command: Sequence[str], **options: Any) -> None:
        # In a group of its own, the child gets no Ctrl-C: the parent decides who stops first.
        super().__init__(
            ["/bin/sh", "-c", _WATCH, "watcher", *command],
            stdin=subprocess.PIPE,
            process_group=0,
            **options,
        )

    def finish(self, seconds: float) -> None:
        """Give the child this long to exit, then kill whatever is left of its group."""
        with suppress(subprocess.TimeoutExpired):
            self.wait(max(seconds, 0))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.__exit__(None, None, None)  # closes the pipes and reaps
