"""What a released version stored opens whole. tests/formats has a store and a backup of each."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import msgpack
import pytest

from fnnlab.errors import Conflict, NotFound
from fnnlab_service.store import migrations
from fnnlab_shared.store.connection import FORMAT, Connection
from tests.formats.record import results_digest
from tests.harness import BareRedis, Stack, environment, fingerprint, run_cli
from tests.lms.launching import Login
from tests.lms.platform import Platform

FOLDER = Path(__file__).parents[1] / "formats" / "1"
FACTS = json.loads((FOLDER / "facts.json").read_text())
TOKENS, MADE = FACTS["tokens"], FACTS["assignments"]


def lay_out_store(folder):
    folder.mkdir(parents=True)
    (folder / "appendonly.aof").write_bytes(
        gzip.decompress((FOLDER / "appendonly.aof.gz").read_bytes())
    )


@pytest.fixture(scope="module", params=["store", "backup"])
def old(request, tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("old"), workers=1)
    if request.param == "store":
        lay_out_store(stack.data_dir / "redis")
    else:
        stack.cli("restore", FOLDER / "backup").check_returncode()
    with stack:
        yield stack


def differences(then, now, path=""):
    """Replies may gain keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [d for key in then for d in differences(then[key], now.get(key), f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = enumerate(zip(then, now, strict=True))
        return [d for at, pair in pairs for d in differences(*pair, f"{path}.{at}")]
    return [] if then == now else [(path, then, now)]


def test_runs_uploads_answers_and_grades_read_as_they_did(old):
    http = old.http()
    assert old.client().status().store_format == FORMAT
    for path, then in FACTS["replies"].items():
        changed = differences(then, http.get(path).json())
        # A solution now has its value where it used to say "(from the run)".
        assert [each for each in changed if "(from the run)" not in str(each[1])] == [], path
    assert {run: results_digest(http, run) for run in FACTS["results"]} == FACTS["results"]


def test_an_old_rehearsal_fills_the_keys_and_is_outdated_and_the_projector_keeps_its_runs(old):
    teacher = old.client(TOKENS["teacher"])
    key = teacher.assignments.papers(MADE["open"], "key", old.client(TOKENS["slip 3"]).me().id)
    assert "Outdated" in key
    assert "no value yet" not in key
    assert old.http().get(f"/assignments/{MADE['open']}/rehearsal").json()["outdated"]
    assert len(teacher.assignments.gallery(MADE["open"]).runs) == 1
    assert "accuracy (Training)" in teacher.assignments.papers(MADE["open"], "report")
    assert not teacher.assignments.rehearse(MADE["open"]).outdated
    assert "Outdated" not in teacher.assignments.papers(MADE["open"], "key")


def test_unfinished_runs_finish_and_an_old_lesson_keeps_its_settings(old):
    teacher, pupil = old.client(TOKENS["teacher"]), old.client(TOKENS["slip 1"])
    teacher.classes.change(FACTS["class"], paused=False)
    for run in (teacher.run(each).wait() for each in FACTS["unfinished"]):
        assert (run.status, len(run.metrics().epoch)) == ("finished", run.spec.training.epochs + 1)
    [step] = pupil.assignments.get(MADE["open"]).steps
    assert step.runs == [next(iter(FACTS["results"]))]
    assert pupil.assignments.answer(MADE["open"], "constant", "41").attempts == 1
    assert pupil.assignments.answer(MADE["open"], "constant", "42").attempts == 2


def test_an_unfinished_run_ends_as_this_engine_alone_would_have_trained_it(old):
    teacher = old.client(TOKENS["teacher"])
    teacher.classes.change(FACTS["class"], paused=False)
    run = teacher.run(FACTS["unfinished"][0]).wait()
    fresh = teacher.train(run.spec)
    assert fingerprint(old.http(), run.id) == fingerprint(old.http(), fresh.id)
    assert (run.heatmap(1).probabilities == fresh.heatmap(1).probabilities).all()  # replayed


def test_an_epoch_that_an_earlier_engine_did_not_store_is_refused_with_the_nearest(old, tmp_path):
    teacher = old.client(TOKENS["teacher"])
    run = teacher.run(list(FACTS["results"])[1])
    nearest = min(run.frames(), key=lambda epoch: abs(epoch - 7))
    for ask in (run.weights, run.heatmap, partial(run.save, tmp_path / "asked.png")):
        with pytest.raises(Conflict, match="earlier version") as refusal:
            ask(7)
        assert refusal.value.choices == [str(nearest)]
    assert run.weights(nearest).epoch == run.shown_runs()[0].heatmap(7).epoch == nearest


def test_only_what_was_still_open_is_checked_at_closing(old):
    teacher, pupil = old.client(TOKENS["teacher"]), old.client(TOKENS["slip 2"])
    teacher.assignments.change(MADE["released"], released=False)
    with pytest.raises(Conflict, match="closed"):
        pupil.assignments.answer(MADE["released"], "constant", "42")
    idle, later = old.client(TOKENS["slip 3"]).me().id, datetime.now(UTC) + timedelta(days=1)
    with pytest.raises(Conflict, match="fresh variant"):
        teacher.assignments.extend(MADE["released"], [idle], due=later)
    teacher.assignments.change(MADE["open"], released=True)
    points = [pupil.assignments.get(MADE[name]).points for name in ("open", "closed", "released")]
    assert points == [1, 0, 0]


def test_the_join_code_admits_as_many_as_before_and_nothing_expires(old):
    assert old.client(TOKENS["by code"]).me().class_id == FACTS["class"]
    assert [(each.join_limit, each.expires) for each in old.client().classes] == [
        (0, None),
        (1, None),
    ]


def test_a_stored_answer_counts_as_a_launch_and_the_link_leads_where_it_did(old):
    with Platform() as lms:
        urls = {"auth_url": "auth", "token_url": "token", "jwks_url": "keys"}
        moved = {name: f"{lms.url}/{path}" for name, path in urls.items()}
        old.client().platforms.change(FACTS["platform"]["id"], issuer=lms.issuer, **moved)
        lms.client_id, lms.tool = FACTS["platform"]["client_id"], {"redirect_uris": [""]}
        link, plain = lms.add_link("digits"), lms.add_link("penguins")
        plain.id, plain.custom = "9", {}
        pupil = Login(old, lms, "11", plain).enter()
        assert [each.id for each in pupil.assignments.list(pupil.me().class_id)] == [
            MADE["launched"]
        ]
        with pytest.raises(NotFound):
            pupil.assignments.get(MADE["hidden"])
        assert Login(old, lms, "11", link).enter().assignment == MADE["launched"]


def contents(redis):
    readers = {b"hash": redis.hgetall, b"set": redis.smembers, b"string": redis.get}
    ranked = partial(redis.zrange, start=0, end=-1, withscores=True)
    return {name: readers.get(redis.type(name), ranked)(name) for name in redis.keys("fnnlab:*")}


def test_a_migration_that_is_cut_off_has_changed_nothing_and_one_that_is_done_stays_done(
    tmp_path, monkeypatch
):
    lay_out_store(tmp_path / "redis")
    with BareRedis(tmp_path / "redis") as redis:
        before = contents(redis.client)
        with monkeypatch.context() as patched:
            patched.setitem(migrations.STEPS, 2, [*migrations.STEPS[2], lambda *_: 1 / 0])
            with pytest.raises(ZeroDivisionError):
                migrations.migrate(Connection(redis.url))
        assert contents(redis.client) == before
        migrations.migrate(Connection(redis.url))
        after = contents(redis.client)
        migrations.migrate(Connection(redis.url))
        assert contents(redis.client) == after != before


def test_a_newer_store_or_backup_is_refused_untouched(tmp_path):
    newer = tmp_path / "newer"
    newer.write_bytes(gzip.compress(msgpack.packb([b"fnnlab backup", FORMAT + 1])))
    lay_out_store(tmp_path / "redis")
    with BareRedis(tmp_path / "redis") as redis:
        env, before = environment(tmp_path, redis_url=redis.url), contents(redis.client)
        assert "newer fnnlab" in run_cli(["restore", newer, "--replace"], env).stderr
        assert contents(redis.client) == before
        redis.client.set("fnnlab:format", FORMAT + 1)
        before = contents(redis.client)
        for command in (["serve"], ["restore", FOLDER / "backup", "--replace"]):
            assert "newer fnnlab" in run_cli(command, env).stderr
        assert contents(redis.client) == before
