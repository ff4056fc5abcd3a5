import os
import signal
import sys
import time
from functools import partial

import psutil
import pytest

from fnnlab_service.tables import isolation
from fnnlab_service.tables.isolation import Exhausted, isolated
from fnnlab_shared.errors import Invalid


def test_a_call_runs_in_another_process_of_the_same_group_and_gives_way():
    assert isolated(os.getpid, niceness=0) != os.getpid()
    assert isolated(os.getpgrp, niceness=0) == os.getpgrp()
    assert isolated(partial(os.nice, 0), niceness=2) == min(os.nice(0) + 2, 19)


def test_a_refusal_arrives_whole():
    source = "from fnnlab_shared.errors import *; raise Invalid('No.', field='a', choices=['b'])"
    with pytest.raises(Invalid) as refusal:
        isolated(partial(exec, source, {}), niceness=0)
    assert vars(refusal.value) == vars(Invalid("No.", field="a", choices=["b"]))


def test_a_crash_is_logged_with_its_place_and_without_the_users_data():
    with pytest.raises(RuntimeError, match=r"isolation\.py") as crash:
        isolated(partial(float, "secret"), niceness=0)
    assert "secret" not in str(crash.value)


def test_a_call_that_is_killed_counts_as_exhausted():
    with pytest.raises(Exhausted):
        isolated(partial(signal.raise_signal, signal.SIGKILL), niceness=0)


def test_a_call_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(isolation, "MOST_SECONDS", 0.2)
    before = set(psutil.Process().children())
    with pytest.raises(Exhausted):
        isolated(partial(time.sleep, 100), niceness=0)
    assert set(psutil.Process().children()) <= before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_call_gets_no_more_memory_than_it_is_allowed():
    allocate = partial(eval, "len(bytes(200_000_000))", {})
    assert isolated(allocate, niceness=0) == 200_000_000
    with pytest.raises(Exhausted):
        isolated(allocate, niceness=0, most_bytes=100_000_000)
