"""Once the API has answered 202, nothing is lost. benchmarks/chaos.py is the long version."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.harness import (
    ADMIN,
    QUICK,
    BareRedis,
    Stack,
    eventually,
    fingerprint,
    is_alive,
    long_run,
)

SPECS = [
    long_run(seed=1, epochs=6000),
    long_run(seed=2, epochs=2000)
    | {"training": {"epochs": 2000, "batch_size": 50, "optimizer": "adam"}},
    long_run(seed=3, epochs=6000) | {"loss": "mse"},
]
BANDIT = {"steps": 3000, "repeats": 400}


@pytest.fixture(scope="module")
def undisturbed(stack):
    runs = [stack.client().submit(spec) for spec in SPECS]
    return [fingerprint(stack.http(), run.wait().id) for run in runs]


def advance(runs):
    """Wait until training has moved on, and make sure that it is not over."""
    before = sum(run.refresh().state.epoch for run in runs)
    eventually(lambda: sum(run.refresh().state.epoch for run in runs) > before)
    assert not all(run.state.ended for run in runs)


def test_results_are_the_same_through_every_kind_of_crash(own_stack, stack, undisturbed):
    bandit = own_stack.client().submit_bandit(**BANDIT)
    runs = [own_stack.client().submit(spec) for spec in SPECS]
    for kind in ("worker", "redis", "api"):
        advance(runs)
        for process in own_stack.children(kind):
            process.kill()

    advance(runs)
    everything = own_stack.children()
    for process in everything:
        process.suspend()
    own_stack.process.finish(0)
    for process in filter(is_alive, everything):
        process.kill()
    own_stack.start()

    assert [fingerprint(own_stack.http(), run.wait(90).id) for run in runs] == undisturbed
    assert bandit.wait(90).results == stack.client().simulate(**BANDIT).results
    assert own_stack.client().status().totals["turns_lost"] >= 2


def test_a_paused_worker_that_wakes_up_changes_nothing(own_stack, undisturbed):
    client = own_stack.client()
    runs = [client.submit(spec) for spec in SPECS]
    advance(runs)
    sleeper = own_stack.children("worker")[0]
    while True:
        sleeper.suspend()
        if eventually(lambda: [client.status().training]) == [2]:
            break
        sleeper.resume()  # it was between two turns
    eventually(lambda: client.status().totals.get("turns_lost"))
    sleeper.resume()
    assert [fingerprint(own_stack.http(), run.wait(90).id) for run in runs] == undisturbed
    assert "turn discarded" in own_stack.log.read_text()


def test_an_orderly_restart_loses_not_even_a_turn(own_stack, undisturbed):
    runs = [own_stack.client().submit(spec) for spec in SPECS]
    advance(runs)
    os.killpg(own_stack.process.pid, signal.SIGTERM)
    assert own_stack.process.wait(15) == 0
    own_stack.stop()
    own_stack.start()
    assert [fingerprint(own_stack.http(), run.wait(90).id) for run in runs] == undisturbed
    assert "turns_lost" not in own_stack.client().status().totals


def test_a_run_that_keeps_killing_its_worker_fails_and_others_go_on(tmp_path):
    # A worker that dies whenever it sets up seed 666, as it would if memory ran out.
    (tmp_path / "sitecustomize.py").write_text(
        "import os\n"
        "from fnnlab_shared.maths import seeds\n"
        "real = seeds.for_weights\n"
        "seeds.for_weights = lambda seed: os.kill(os.getpid(), 9) if seed == 666 else real(seed)\n"
    )
    stack = Stack(tmp_path)
    stack.env["PYTHONPATH"] = str(tmp_path)
    with stack:
        poison = stack.client().submit(QUICK, seed=666)
        assert stack.client().train(QUICK).status == "finished"
        assert poison.wait(90).status == "failed"
        assert "stopped its worker several times" in poison.error


def test_while_redis_is_down_the_api_says_503_and_the_client_rides_it_out(tmp_path):
    redis = BareRedis(tmp_path / "redis")
    with redis, Stack(tmp_path, redis_url=redis.url) as stack, ThreadPoolExecutor() as pool:
        redis.process.finish(0)
        refusal = stack.http().post("/runs", json=QUICK)
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
        assert [requests.get(f"{stack.url}/{p}").status_code for p in ("healthz", "readyz")] == [
            200,
            503,
        ]
        client = stack.client(ADMIN)
        patient = pool.submit(client.train, QUICK)
        eventually(lambda: stack.log.read_text().count('"status": 503') > 2)
        with redis:
            assert patient.result().status == "finished"
            assert len(list(client.runs())) == 1
        # Redis has gone first, and the rest still stops by itself.
        stack.process.terminate()
        assert stack.process.wait(15) == 0
