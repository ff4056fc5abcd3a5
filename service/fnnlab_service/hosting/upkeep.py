"""Chores that are done again and again, each in a thread of its own."""

import threading
import time
from collections.abc import Callable

import redis

from fnnlab_shared.logs import log


def repeat(chore: Callable[[], object], seconds: float = 1) -> None:
    def loop() -> None:
        while True:
            try:
                chore()
            except (redis.RedisError, OSError) as error:
                log.info("upkeep postponed", cause=str(error))
            except Exception:
                log.exception("upkeep failed")
            time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()
