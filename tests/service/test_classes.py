import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from fnnlab import Client
from fnnlab.errors import Conflict, Invalid, NotFound, StorageFull, TooMany, Unauthorized
from tests.harness import ADMIN, QUICK, Stack, eventually, long_run
from tests.pupils import rehearsed


def redis_files(stack):
    while True:
        try:
            return b"".join(
                f.read_bytes() for f in stack.data_dir.glob("redis/**/*") if f.is_file()
            )
        except FileNotFoundError:  # a rewrite has just removed one
            continue


def test_a_code_adds_seats_up_to_its_limit_and_every_slip_goes_on_working(stack, client):
    classroom, slips = stack.seats(8)
    typed = classroom.join_code.lower().replace("0", "o").replace("-", " ")
    with ThreadPoolExecutor(8) as pool:
        joined = list(pool.map(lambda _: Client.join(stack.url, typed), range(8)))
    assert len({each.me().id for each in (*slips, *joined)}) == 16
    with pytest.raises(Conflict, match="Every seat"):
        Client.join(stack.url, typed)
    client.seats.delete(joined[0].me().id)
    client.classes.change(classroom.id, join_limit=9)
    assert Client.join(stack.url, typed).me().id != Client.join(stack.url, typed).me().id
    client.seats.add(classroom.id, 1)
    with pytest.raises(Conflict, match="Every seat"):
        Client.join(stack.url, typed)


def test_a_join_whose_reply_was_lost_takes_no_second_seat(stack, client):
    classroom = client.classes.create("by code", 0, join_limit=2)

    def join(key):
        reply = stack.http(classroom.join_code).post("/join", headers={"Idempotency-Key": key})
        return reply.json()["id"], reply.json()["token"]

    with ThreadPoolExecutor(4) as pool:
        [(seat, token)] = set(pool.map(join, ["one"] * 8))
    assert stack.client(token).me().id == seat != join("another")[0]


def test_a_replaced_slip_or_key_stops_working_and_the_work_stays(stack, client):
    key = client.keys.create("room 12")
    classroom = stack.client(key.token).classes.create("7a", 1)
    lost = stack.client(classroom.seats[0].token)
    run = lost.train(QUICK)
    client.keys.revoke(key.id)
    teacher = stack.client(client.keys.replace_token(key.id).token)
    new = teacher.seats.replace_slip(classroom.seats[0].id)
    assert [each.id for each in stack.client(new.token.lower()).runs()] == [run.id]
    for old in (lost, stack.client(key.token)):
        with pytest.raises(Unauthorized):
            old.me()


def test_a_new_slip_counts_as_joined_once_it_is_used(stack, client):
    classroom, _ = stack.seats(1)
    slip = client.seats.replace_slip(classroom.seats[0].id)
    assert not client.seats.get(slip.id).joined
    assert client.seats.get(stack.client(slip.token).me().id).joined


def test_a_sign_in_link_works_once_and_ends_with_its_key_or_on_signing_out(stack, client):
    key = client.keys.create("by link")
    tickets = [stack.client(key.token).sign_in_link().url.split("=")[1] for _ in range(3)]
    first, second = (stack.http(ticket).post("/session").json()["token"] for ticket in tickets[:2])
    assert stack.client(first).me().id == key.id
    assert stack.http(tickets[0]).post("/session").status_code == 401
    assert stack.http(tickets[2]).get("/me").status_code == 401
    stack.http(first).delete("/session")
    assert [stack.http(token).get("/me").status_code for token in (first, second)] == [401, 200]
    client.keys.revoke(key.id)
    assert stack.http(second).get("/me").status_code == 401
    assert stack.http(tickets[2]).post("/session").status_code == 401


def test_guessing_is_limited_without_locking_out_the_class(own_stack):
    classroom, _ = own_stack.seats(3)

    def join(code):
        return own_stack.http(code).post("/join")

    guesses = [join(f"UUUU{number:06}") for number in range(200)]
    assert [reply.status_code for reply in guesses] == [401] * 30 + [429] * 170
    assert guesses[-1].headers["Retry-After"] == "60"
    assert join(classroom.join_code).status_code == 201
    for number in range(100):  # somebody who has the first half must not get to try every second
        join(f"{classroom.join_code[:4]}U{number:05}")
    assert join(classroom.join_code).status_code == 429
    assert join(own_stack.client().classes.replace_code(classroom.id).join_code).status_code == 201


def test_no_token_or_address_is_stored(stack, client):
    key, (classroom, [seat]) = client.keys.create("a key"), stack.seats(1)
    seat.train(QUICK)
    stored = redis_files(stack)
    assert classroom.id.encode() in stored
    for secret in (ADMIN, key.token, seat.token, seat.token.replace("-", ""), "127.0.0.1"):
        assert secret.encode() not in stored


def test_deleting_a_class_leaves_no_trace_in_redis_or_its_files(own_stack):
    admin = own_stack.client()
    own_stack.redis.config_set("rdbcompression", "no")  # so that the files can be searched
    classroom = admin.classes.create("class-to-forget", 2, datetime.now(UTC) + timedelta(days=9))
    assignment = rehearsed(admin, classroom.id, "regions-by-hand")
    for seat in classroom.seats:
        pupil = own_stack.client(seat.token)
        pupil.assignments.save_draft(assignment, "why-smooth", "answer-to-forget")
        pupil.compare(QUICK, seed=777_000_777).runs[0].heatmap(7)
        pupil.submit(long_run(seed=777_000_777))
        upload = pupil.datasets.upload({"x": [1, 2, 3], "y": ["label-to-forget", "b", "b"]})
        admin.train(upload)
    traces = [
        b"label-to-forget",
        b"class-to-forget",
        b"answer-to-forget",
        b"777000777",
        classroom.id.encode(),
        seat.id.encode(),
    ]
    assert all(trace in redis_files(own_stack) for trace in traces)

    admin.classes.delete(classroom.id)
    eventually(lambda: not admin.status().erasure_pending)
    eventually(lambda: not any(trace in redis_files(own_stack) for trace in traces))
    names = own_stack.redis.keys("fnnlab:*")
    left = {name.decode().removeprefix("fnnlab:") for name in names if b":ticket:" not in name}
    counters = {"format", "sequence", "clock", "totals", "reserved", "run-count", "erasure"}
    counters |= {"resident-bytes", "archive", "alive"}
    assert left - {"erasing", "spent"} == counters | {"admin", "tokens", "workers", "secrets"}
    assert own_stack.redis.mget("fnnlab:reserved", "fnnlab:run-count") == [b"0", b"0"]


def test_only_a_class_with_an_expiry_date_expires(stack, client):
    (doomed, [seat]), (spared, _) = stack.seats(1), stack.seats(1)
    run = seat.train(QUICK)
    soon = datetime.now(UTC) + timedelta(seconds=1)
    client.classes.change(spared.id, expires=soon)
    client.classes.change(spared.id, expires=None)
    client.classes.change(doomed.id, expires=soon)
    eventually(lambda: stack.http().get(f"/runs/{run.id}").status_code == 404)
    with pytest.raises(NotFound):
        client.classes.get(doomed.id)
    assert client.classes.get(spared.id).expires is None
    with pytest.raises(Invalid, match="has passed"):
        client.classes.change(spared.id, expires=soon)
    expiring = {key for key in stack.redis.keys("fnnlab:*") if stack.redis.ttl(key) > 0}
    assert all(
        key.split(b":")[1]
        in (b"misses", b"erasing", b"ticket", b"session", b"login", b"invitation")
        for key in expiring
    )


def test_a_seats_export_holds_its_work_and_nobody_elses(stack, client):
    classroom, (seat, other) = stack.seats(2)
    run, foreign = seat.compare(QUICK).runs[0], other.train(QUICK)
    assignment = client.assignments.create(classroom.id, "regions-by-hand").id
    seat.assignments.save_draft(assignment, "why-smooth", "my own words")
    archive = zipfile.ZipFile(io.BytesIO(client.seats.export(classroom.seats[0].id)))
    assert json.loads(archive.read("seat.json"))["pseudonym"] == classroom.seats[0].pseudonym
    assert json.loads(archive.read(f"runs/{run.id}/run.json"))["summary"]["epoch"] == 20
    assert len(archive.read(f"runs/{run.id}/metrics.csv").splitlines()) == 22
    assert f"runs/{run.id}/weights/20.json" in archive.namelist()
    assert any(b"my own words" in archive.read(name) for name in archive.namelist())
    assert not any(foreign.id in name for name in archive.namelist())


def test_a_seat_over_its_limits_is_refused_and_can_still_read_and_delete(tmp_path):
    with Stack(tmp_path, max_seat_unfinished=3, max_seat_mb=1) as stack:
        classroom, (seat, other) = stack.seats(2)
        stack.client().classes.change(classroom.id, paused=True)
        waiting = [
            seat.submit(QUICK),
            seat.submit(QUICK),
            seat.submit_study(QUICK, vary={"seed": [1, 2]}),
        ]
        with pytest.raises(TooMany, match="3 unfinished") as refusal:
            seat.submit(QUICK)
        assert refusal.value.retry_after
        stack.client().classes.change(classroom.id, paused=False)
        assert [each.wait().status for each in waiting] == ["finished"] * 3

        stored = []
        with pytest.raises(StorageFull, match="1 MB"):
            stored.extend(seat.train("ce-vs-mse", seed=seed) for seed in range(20))
        assert other.train("ce-vs-mse").status == "finished"
        assert stored[0].heatmap().epoch == 1000
        stored[0].delete()
        assert seat.train("ce-vs-mse", seed=0).status == "finished"


def test_a_nearly_full_store_refuses_new_work_and_can_still_be_read_and_emptied(own_stack):
    client, stored = own_stack.client(), []
    own_stack.redis.config_set("maxmemory", int(client.status().store_bytes / 0.9) + 2_000_000)
    with pytest.raises(StorageFull, match="nearly full"):
        stored.extend(client.train("ce-vs-mse", seed=seed) for seed in range(60))
    assert stored[-1].metrics().epoch[-1] == 1000
    for run in stored:
        run.delete()
    assert client.train("ce-vs-mse").status == "finished"
