"""A whole server with results in its archive, with damaged files, and on a disk that fills up."""

import gzip
import json
import stat
import time

import msgpack
import pytest

from fnnlab.errors import StorageFull
from tests.harness import QUICK, Stack, eventually, fingerprint, long_run
from tests.storing import S3, all_moved, fill, small_disk

WIDE = {"dataset": "moons", "architecture": {"hidden": [256, 256]}, "training": {"epochs": 3}}
TABLE = {"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}


def answered(stack):
    """A class, its pupil, and an assignment in which that pupil has a mark."""
    classroom, [pupil] = stack.seats(1)
    teacher = stack.client()
    assignment = teacher.assignments.create(classroom.id, "regions-by-hand").id
    pupil.assignments.save_draft(assignment, "why-smooth", "my own words")
    teacher.assignments.mark(assignment, classroom.seats[0].id, "why-smooth", 1)
    return classroom, pupil, assignment


def test_with_results_in_s3_no_reply_changes_and_freeing_a_class_erases_them(tmp_path):
    s3, stack = S3(tmp_path / "s3"), Stack(tmp_path, archive_url=S3.url, max_memory_mb="0")
    assert "needs AWS_ACCESS_KEY_ID" in stack.cli("serve").stderr
    stack.env |= s3.env
    with s3, stack:
        (classroom, pupil, assignment), http = answered(stack), stack.http()
        upload = pupil.datasets.upload(TABLE)
        all_moved(stack)
        runs = [pupil.train(WIDE), *pupil.compare(QUICK).runs, pupil.train(upload)]
        before = [fingerprint(http, run.id) for run in runs]
        all_moved(stack)
        assert [fingerprint(http, run.id) for run in runs] == before
        assert stack.cli("backup", tmp_path / "backup").returncode == 0
        assert runs[1].heatmap(7).epoch == 7  # a replay, from a table that has moved

        unread = pupil.train(QUICK, seed=5)
        all_moved(stack)
        s3.process.finish(0)
        assert http.get(f"/runs/{unread.id}/metrics").status_code == 503
        unread.delete()
        eventually(lambda: "archive cannot be changed" in str(stack.client().status().warnings))
        assert stack.client().status().erasure_pending
        s3.start()

        [listed], grades = stack.client().classes, http.get(f"/assignments/{assignment}/grades")
        assert (listed.runs, listed.stored_bytes > 1e6) == (4, True)
        freed = json.loads(
            stack.cli("class", "delete-runs", classroom.id, "--yes", "--json").stdout
        )
        assert (freed["runs"], list(pupil.runs()), list(pupil.studies())) == (4, [], [])
        assert http.get(f"/assignments/{assignment}/grades").json() == grades.json()
        assert "my own words" in stack.http(pupil.token).get(f"/assignments/{assignment}").text
        eventually(lambda: not stack.client().status().erasure_pending)
        assert len(list((s3.bucket / "results").iterdir())) == 2  # the upload, and the store's id

    new = Stack(tmp_path / "new", workers=1)
    assert new.cli("restore", tmp_path / "backup").returncode == 0
    with new:
        assert [fingerprint(new.http(), run.id) for run in runs] == before


def test_a_backup_restores_whole_and_its_unfinished_work_goes_on(tmp_path):
    file = tmp_path / "school.backup"
    with Stack(tmp_path / "old", max_memory_mb="0") as old:
        classroom, [seat] = old.seats(1)
        done, busy = seat.train(QUICK), seat.submit(long_run(seed=1, epochs=2500))
        eventually(lambda: busy.refresh().state.epoch)
        old.client().classes.change(classroom.id, paused=True)
        assert old.cli("backup", file).returncode == 0
        assert not busy.refresh().state.ended
        old.client().classes.change(classroom.id, paused=False)
        assert "0 hour(s) ago" in old.cli("status").stdout
        assert "Stop the server" in old.cli("restore", file).stderr
        expected = [fingerprint(old.http(), run.wait().id) for run in (done, busy)]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    new = Stack(tmp_path / "new")
    assert new.cli("restore", file).returncode == 0
    assert "--replace" in new.cli("restore", file).stderr
    damaged = {
        "whole fnnlab backup": file.read_bytes()[:-9],
        "newer fnnlab": gzip.compress(msgpack.packb([b"fnnlab backup", 99])),
    }
    for advice, content in damaged.items():
        file.write_bytes(content)
        assert advice in new.cli("restore", file, "--replace").stderr
    with new:
        runs = list(new.client(seat.token).runs())[::-1]
        new.client().classes.change(classroom.id, paused=False)
        assert [fingerprint(new.http(), run.wait().id) for run in runs] == expected
        assert new.client().classes.get(classroom.id).join_code == classroom.join_code


def test_damage_to_rediss_files_is_named_and_the_daily_backup_puts_it_right(tmp_path):
    stack = Stack(tmp_path, workers=1, max_memory_mb="0", daily_backups="yes")
    with stack:
        runs = [stack.client().train(QUICK, seed=seed) for seed in range(5)]
        expected = [fingerprint(stack.http(), run.id) for run in runs]
        all_moved(stack)
    with stack:
        eventually(lambda: stack.client().status().last_backup)
    assert "LOST" not in stack.log.read_text()

    file = max((stack.data_dir / "redis").rglob("*.aof"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with stack:
        [warning] = stack.client().status().warnings
    assert "cut short" in warning
    assert "restore --replace" in warning
    assert "DATA WAS LOST" in stack.log.read_text()

    file.write_bytes(file.read_bytes() + bytes(4096))
    refusal, [backup] = stack.cli("serve").stderr, (stack.data_dir / "backups").iterdir()
    assert "are damaged" in refusal
    assert f'fnnlab restore --replace "{backup}"' in refusal
    assert "are damaged" in stack.cli("restore", backup).stderr
    assert stack.cli("restore", "--replace", backup).returncode == 0
    assert list(stack.data_dir.glob(f"damaged-*/redis/**/{file.name}"))
    with stack:
        assert [fingerprint(stack.http(), run.id) for run in runs] == expected
        assert stack.client().status().warnings == []


def test_the_files_of_a_newer_redis_get_a_message_with_the_way_across(tmp_path):
    stack = Stack(tmp_path)
    (stack.data_dir / "redis").mkdir(parents=True)
    (stack.data_dir / "redis" / "appendonly.aof").write_bytes(b"REDIS0070\xff" + bytes(8))
    refusal = stack.cli("serve").stderr
    assert "written by another Redis" in refusal
    assert "fnnlab backup FILE" in refusal


def test_on_a_full_disk_runs_are_refused_while_answers_grades_and_deleting_go_on(tmp_path):
    with small_disk(tmp_path / "data", 60) as disk, Stack(tmp_path, workers=1) as stack:
        (classroom, pupil, assignment), teacher, runs = answered(stack), stack.client(), []
        second = teacher.assignments.create(classroom.id, "regions-by-hand").id
        with pytest.raises(StorageFull, match="disk is nearly full"):
            runs.extend(pupil.train(WIDE, seed=seed) for seed in range(100))
        # A rewrite that is under way would fail and then rest for minutes, or free some space.
        eventually(lambda: stack.redis.set("fnnlab:erasing", 1, nx=True))
        fill(disk, leaving=5_000_000)
        assert "no room for a backup" in stack.cli("backup", disk).stderr
        stack.redis.delete("fnnlab:erasing")

        fill(disk, leaving=0)
        eventually(lambda: "The disk is full" in stack.log.read_text())
        pupil.assignments.save_draft(second, "why-smooth", "other words")
        teacher.assignments.mark(assignment, classroom.seats[0].id, "why-smooth", 0)
        assert runs[0].heatmap().epoch == 3
        rewrites = stack.redis.info().get("aof_rewrites")
        runs[0].delete()
        eventually(lambda: "waits: it needs" in " ".join(teacher.status().warnings))
        assert (teacher.status().erasure_pending, stack.redis.info().get("aof_rewrites")) == (
            True,
            rewrites,
        )

        def draft():
            path = f"/assignments/{second}/answers/why-smooth"
            return stack.http(pupil.token).put(path, json={"answer": str(time.time()) * 200})

        fill(disk, leaving=0)  # and this time there is no reserve
        eventually(lambda: "disk is full" in draft().text)

        (disk / "filler").unlink()
        teacher.classes.delete_runs(classroom.id)
        eventually(lambda: not teacher.status().erasure_pending)
        assert pupil.train(WIDE).status == "finished"
