"""The order of turns, on a real Redis, with this test standing in for the workers."""

from collections import Counter
from dataclasses import replace

import pytest

from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.results.frames import Frame
from fnnlab_shared.results.progress import ENGINE_VERSION, Ending, Progress
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.people import ClassChanges
from fnnlab_shared.store.connection import Connection, key
from tests.harness import BareRedis, long_run
from tests.training import plan

GOES_ON = Progress(0, b"", [], b"checkpoint", None)
ENDS = Progress(0, b"", [], b"", Ending("finished", None, None))


@pytest.fixture
def store(tmp_path):
    with BareRedis(tmp_path, "--save", "") as redis:
        yield Store(Connection(redis.url), Limits(max_seat_mb=10_000))


def seats(store, count):
    class_id = store.classes.create("admin", "class", None)[0]
    return [Owner(seat.id, class_id) for seat in store.classes.add_seats(class_id, count, 1000)]


def quick(store, owner, seed):
    return store.submit.runs([(owner, plan(dataset="ce-vs-mse", seed=seed))], None)[0]


def long(store, owner, seed):
    return store.submit.runs([(owner, plan(**long_run(seed)))], None)[0]


def take_turn(store):
    """A quick run ends in one turn, and a long one never. Returns the runs that were served."""
    turn = store.turns.claim()
    assert store.turns.commit(turn, ENDS if '"epochs":1000,' in turn.spec else GOES_ON)
    return turn.runs


def state(store, run_id):
    return store.runs.with_places(store.runs.get([run_id]))[0]


def test_a_newcomer_goes_before_a_flood_and_thirty_long_runs(store):
    flooder, newcomer, *others = seats(store, 32)
    for seed in range(200):
        quick(store, flooder, seed)
    for seed, owner in enumerate(others):
        long(store, owner, seed)
    for _ in range(400):
        take_turn(store)
    for seed in (1000, 1001):
        run = quick(store, newcomer, seed)
        assert state(store, run).place == 1
        assert take_turn(store) == [run]


def test_a_lone_user_gets_every_worker(store):
    [alone] = seats(store, 1)
    runs = [long(store, alone, seed) for seed in range(4)]
    assert [store.turns.claim().runs[0] for _ in runs] == runs
    assert store.turns.claim() is None


def test_a_quick_run_does_not_wait_for_its_owners_long_ones(store):
    [owner] = seats(store, 1)
    for seed in range(50):
        long(store, owner, seed)
    for _ in range(20):
        take_turn(store)
    assert [quick(store, owner, 0)] == take_turn(store)


def test_a_long_run_goes_on_however_many_newcomers_arrive(store):
    patient, *crowd = seats(store, 301)
    run, served = long(store, patient, 0), Counter()
    for seed, newcomer in enumerate(crowd):
        waiting = quick(store, newcomer, seed)
        while (turn := take_turn(store)) != [waiting]:
            served.update(turn)
    assert served[run] > 50


def test_seats_share_alike_however_many_runs_each_has(store):
    greedy, modest = seats(store, 2)
    many, one = [long(store, greedy, seed) for seed in range(20)], long(store, modest, 99)
    served = Counter(take_turn(store)[0] for _ in range(200))
    assert served[one] == 100
    assert {served[run] for run in many} == {5}


def test_places_foretell_the_order(store):
    first, second = seats(store, 2)
    runs = [quick(store, owner, seed) for seed, owner in enumerate([first] * 4 + [second] * 2)]
    places = {run: state(store, run).place for run in runs}
    assert [places[take_turn(store)[0]] for _ in runs] == [1, 2, 3, 4, 5, 6]


def test_a_shared_computation_goes_with_its_best_placed_owner(store):
    [flooder, free], [held] = seats(store, 2), seats(store, 1)
    store.classes.change(held.class_id, ClassChanges(paused=True))
    flood = [quick(store, flooder, seed) for seed in range(50)]
    paused = quick(store, held, 49)
    take_turn(store)
    assert (state(store, paused).paused, state(store, paused).place) == (True, None)
    lucky = quick(store, free, 49)
    assert set(take_turn(store)) == {flood[49], lucky}


def test_a_paused_class_gets_no_turn_until_it_is_resumed(store):
    [owner] = seats(store, 1)
    run = long(store, owner, 0)
    turn = store.turns.claim()
    store.classes.change(owner.class_id, ClassChanges(paused=True))
    assert store.turns.commit(turn, GOES_ON)
    assert store.turns.claim() is None
    store.classes.change(owner.class_id, ClassChanges(paused=False))
    assert take_turn(store) == [run]


def test_an_old_attempt_can_write_nothing_and_a_repeated_commit_writes_once(store):
    [owner] = seats(store, 1)
    long(store, owner, 0)
    old = store.turns.claim()
    store.turns.give_up(old)
    new, rows = store.turns.claim(), Progress(0, b"rows", [], b"checkpoint", None)
    assert [store.turns.commit(turn, rows) for turn in (old, new, new)] == [False, True, False]
    assert store.results.metrics(new.computation, 0, 99) == b"rows"


def test_only_losses_in_a_row_fail_a_run_and_it_can_be_tried_afresh(store):
    [owner] = seats(store, 1)
    run = long(store, owner, 0)
    for lost in [True] * 4 + [False] + [True] * 5:
        assert not state(store, run).ended
        store.turns.give_up(store.turns.claim()) if lost else take_turn(store)
    assert "times in a row" in state(store, run).error
    assert [long(store, owner, 0)] == take_turn(store)
    assert state(store, run).status == "failed"


def test_a_claim_says_how_many_idle_workers_could_take_the_rest(store):
    for seed, owner in enumerate(seats(store, 2)):
        quick(store, owner, seed)
    for worker in "abcd":
        store.turns.pulse(worker, None)
    assert [store.turns.claim().idle_workers for _ in "ab"] == [3, 0]


def test_what_another_engine_has_begun_starts_over_and_is_not_charged_for(store):
    [owner] = seats(store, 1)
    run, turn = long(store, owner, 0), store.turns.claim()
    name, redis = key("computation", turn.computation), store.connection.text
    empty = redis.hget(name, "bytes")
    store.turns.commit(turn, Progress(5, b"rows", [Frame(0, b"w", b"map")], b"old", None))
    redis.hset(name, "engine", ENGINE_VERSION - 1)
    assert store.turns.claim().checkpoint == b""
    assert store.results.metrics(turn.computation, 0, 99) == b""
    assert store.results.frame_epochs(turn.computation) == []
    assert (state(store, run).epoch, redis.hget(name, "bytes")) == (0, empty)


def test_a_replay_for_another_engine_fails_and_the_next_in_line_goes(store):
    [owner] = seats(store, 1)
    replay = store.submit.runs([(owner, replace(plan(dataset="xor"), replay_to=3))], None)[0]
    run, [stored] = quick(store, owner, 0), store.runs.get([replay])
    store.connection.text.hdel(key("computation", stored.computation), "engine")
    assert store.turns.claim().runs == [run]
    assert state(store, replay).status == "failed"
