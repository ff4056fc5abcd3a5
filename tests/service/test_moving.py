"""The archive, the bills and the snapshot, on a real Redis, with no server around them."""

import io
import os
import threading
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from fnnlab_service.hosting import backups
from fnnlab_service.store.backup import restore_backup, write_backup
from fnnlab_service.store.snapshot import snapshot
from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.errors import LabError, SetupError, StorageFull
from fnnlab_shared.results.frames import Frame
from fnnlab_shared.results.progress import Progress
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.store.archive import Folder, archive_of, attach
from fnnlab_shared.store.connection import Connection, key
from tests.harness import BareRedis
from tests.storing import finish_next, finished, results_of
from tests.training import plan


@pytest.fixture
def connection(tmp_path):
    with BareRedis(tmp_path / "redis", "--appendonly", "yes", "--save", "") as redis:
        connection = Connection(redis.url)
        connection.check()
        attach(connection, str(tmp_path / "archive"))
        yield connection


@pytest.fixture
def store(connection):
    return Store(connection, Limits(max_memory_mb=0, max_seat_mb=1))


def files(store):
    return set(archive_of(store.connection).names())


def is_moved(store, run):
    return store.connection.text.hexists(key("computation", run.computation), "file")


def new_seat(store):
    class_id = store.classes.create("admin", "class", None)[0]
    return Owner(store.classes.add_seats(class_id, 1, 10)[0].id, class_id)


@pytest.mark.parametrize("size", [0, 1000, 700_000])
def test_moved_results_read_the_same_and_go_with_their_last_run(store, size):
    run = finished(store, 1, size)
    before = results_of(store, run)
    store.mover.tidy()
    assert (len(files(store)), store.connection.text.keys("*:weights")) == (2, [])
    [twin] = store.submit.runs([(run.owner, plan(dataset="moons", seed=1))], None)
    assert store.runs.get([twin])[0].state.status == "finished"
    store.runs.delete("run", run.state.id)
    store.mover.tidy()
    assert results_of(store, run) == before
    store.runs.delete("run", twin)
    store.mover.tidy()
    assert (files(store), store.capacity.measure().files) == (set(), 0)


def test_what_was_read_least_recently_moves_first_and_only_past_the_limit(connection):
    store = Store(connection, Limits(max_memory_mb=1))
    old, middle = (finished(store, seed, 100_000) for seed in (1, 2))
    store.mover.tidy()
    assert files(store) == set()
    new = finished(store, 3, 100_000)
    results_of(store, old)
    store.mover.tidy()
    assert [is_moved(store, run) for run in (old, middle, new)] == [False, True, False]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("written", [None, 10, 10**9])
@pytest.mark.parametrize("then_deleted", [False, True])
def test_a_move_that_is_cut_off_loses_nothing_and_leaves_no_file(store, written, then_deleted):
    class Dying(Folder):
        def write(self, name, content):
            if written:
                super().write(name, content[:written])
            raise Killed

    run = finished(store, 1)
    before = results_of(store, run)
    for _record in ("table", "computation"):
        with pytest.raises(Killed):
            store.mover.move_one(Dying(archive_of(store.connection).path))
    assert results_of(store, run) == before
    if then_deleted:
        store.runs.delete("run", run.state.id)
    store.mover.tidy()
    store.mover.tidy()
    assert len(files(store)) == (0 if then_deleted else 2)
    assert then_deleted or results_of(store, run) == before


def test_a_run_that_is_deleted_and_made_again_during_its_move_keeps_its_new_results(store):
    run, again = finished(store, 1), []

    class Slow(Folder):
        def write(self, name, content):
            store.runs.delete("run", run.state.id)
            again.append(results_of(store, finished(store, 1)))
            super().write(name, content)

    store.mover.move_one(archive_of(store.connection))  # the table
    store.mover.move_one(Slow(archive_of(store.connection).path))
    store.mover.tidy()
    assert ([results_of(store, run)], len(files(store))) == (again, 2)


def test_a_damaged_file_is_never_served(store):
    run = finished(store, 1)
    store.mover.tidy()
    name = store.connection.text.hget(key("computation", run.computation), "file")
    with (archive_of(store.connection).path / name).open("r+b") as file:
        file.seek(500)
        file.write(bytes(50))
    with pytest.raises(LabError, match="missing or damaged"):
        results_of(store, run)


def test_an_archive_serves_one_store_and_a_store_needs_its_archive(store, tmp_path):
    finished(store, 1)
    store.mover.tidy()
    with pytest.raises(SetupError, match="does not hold them"):
        attach(store.connection, str(tmp_path / "empty"))
    with pytest.raises(SetupError, match="another store"):
        attach(Connection(store.connection.url + "/1"), str(tmp_path / "archive"))
    (tmp_path / "archive").rename(tmp_path / "elsewhere")
    with pytest.raises(SetupError, match="does not hold them"):
        attach(store.connection, None)
    attach(store.connection, str(tmp_path / "elsewhere"))
    assert len(files(store)) == 2


def test_the_stores_limit_counts_the_files_too(connection):
    store = Store(connection, Limits(max_memory_mb=0, max_store_mb=8))
    for seed in range(8):
        finished(store, seed, 100_000)
        store.mover.tidy()
    finished(store, 8, 1_000_000)
    store.mover.tidy()
    with pytest.raises(StorageFull, match="nearly full"):
        finished(store, 9)


def test_a_seat_pays_once_for_one_computation(store):
    seat, work = new_seat(store), plan(dataset="moons", seed=1)

    def bill():
        return store.classes.seats([seat.id])[0].stored_bytes

    ids = [store.submit.runs([(seat, work)], None)[0] for _ in range(10)]
    assert 10 * work.stored_bytes > 1e6
    finish_next(store, 100_000)
    assert 400_000 < bill() < 440_000
    for run_id in ids[:-1]:
        store.runs.delete("run", run_id)
    assert 400_000 < bill() < 420_000
    store.runs.delete("run", ids[-1])
    assert (bill(), store.capacity.measure().reserved) == (0, 0)


def test_cancelling_many_runs_of_one_computation_cannot_multiply_it_past_the_share(store):
    seat, work = new_seat(store), plan(dataset="moons", seed=1)
    ids = [store.submit.runs([(seat, work)], None)[0] for _ in range(10)]
    frames = [Frame(0, os.urandom(200_000), b"")]
    store.turns.commit(store.turns.claim(), Progress(0, b"", frames, b"checkpoint", None))
    store.runs.cancel(ids)
    assert 600_000 < store.classes.seats([seat.id])[0].stored_bytes < 1e6


def test_a_snapshot_is_of_one_moment_though_writers_go_on(connection):
    accounts, copied = [key("account", str(n)) for n in range(2000)], threading.Event()
    connection.text.mset(dict.fromkeys(accounts, 1))
    moves = count()

    def transfer():
        while not copied.is_set():
            n = next(moves)
            pipeline = connection.text.pipeline().decr(accounts[n % 2000])
            pipeline.incr(accounts[7 * n % 2000]).delete(key("newest", str(n - 1)))
            pipeline.sadd(key("newest", str(n)), 1).execute()

    writer = threading.Thread(target=transfer)
    writer.start()
    try:
        copy = {name: value for name, _kind, value in snapshot(connection)}
    finally:
        copied.set()
        writer.join()
    assert next(moves) > 10
    assert sum(int(copy[name.encode()]) for name in accounts) == 2000
    assert sum(b"newest" in name for name, value in copy.items() if value) == 1


def test_a_backup_asks_for_large_results_one_at_a_time(connection):
    store = Store(connection, Limits())
    for seed in range(4):
        finished(store, seed, 2_500_000)
    sent, largest = connection.text.info()["total_net_output_bytes"], 0
    for _entry in snapshot(connection):
        sent, before = connection.text.info()["total_net_output_bytes"], sent
        largest = max(largest, sent - before)
    assert 5e6 < largest < 6e6


def test_a_backup_with_files_restores_into_a_store_that_has_no_archive(store, tmp_path):
    runs = [finished(store, seed) for seed in (1, 2)]
    store.mover.tidy()
    write_backup(store.connection, content := io.BytesIO(), check_room=lambda: None)
    (tmp_path / "backup").write_bytes(content.getvalue())
    plain = Store(Connection(store.connection.url + "/1"), Limits())
    restore_backup(plain.connection, tmp_path / "backup", None, replace=False)
    assert [results_of(plain, run) for run in runs] == [results_of(store, run) for run in runs]
    for run in runs:
        plain.runs.delete("run", run.state.id)
    assert plain.connection.text.get(key("resident-bytes")) == "0"


def test_daily_backups_share_files_are_private_expire_and_can_be_switched_off(store, tmp_path):
    settings, now = Settings(data_dir=tmp_path), datetime.now(UTC)
    run = finished(store, 1)
    store.mover.tidy()
    before, daily = results_of(store, run), backups.DailyBackups(store, settings, None)
    for hours in (0.1, 23):
        daily.attend(now + timedelta(hours=hours))
    [(made, first)] = backups.backups_in(settings.backups_dir).items()
    assert abs(store.status().last_backup - made) < timedelta(seconds=1)
    assert {file.stat().st_nlink for file in (first / "files").iterdir()} == {2}
    everything = [settings.backups_dir, *settings.backups_dir.rglob("*")]
    assert {each.stat().st_mode & 0o077 for each in everything} == {0}

    store.runs.delete("run", run.state.id)
    store.mover.tidy()
    restore_backup(store.connection, first, None, replace=True)
    assert results_of(store, run) == before

    first.rename(first.with_name((now - timedelta(days=6.9)).strftime(backups.NAME)))
    off = backups.DailyBackups(store, Settings(data_dir=tmp_path, daily_backups=False), None)
    off.attend(now)
    assert len(backups.backups_in(settings.backups_dir)) == 1
    backups.DailyBackups(store, settings, None).attend(now + timedelta(days=0.2))
    assert [
        each > now - timedelta(days=1) for each in backups.backups_in(settings.backups_dir)
    ] == [True]
