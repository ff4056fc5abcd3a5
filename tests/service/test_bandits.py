"""Bandits through the queue, and games by hand."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import numpy as np
import pytest

from fnnlab.errors import Conflict, Invalid
from fnnlab_shared.results.bandits import Play
from tests.answers import played
from tests.harness import eventually
from tests.pupils import Pupil

LONG = {"steps": 100_000, "repeats": 2000}


def test_pulling_at_random_costs_the_mean_gap_at_each_step(http):
    body = {"arms": [0.2, 0.5, 0.8], "policy": {"kind": "epsilon-greedy", "epsilon": 1}}
    posted = http.post("/bandits", json=body | {"steps": 100, "repeats": 2000})
    assert posted.status_code == 202
    reply = http.get(f"/bandits/{posted.json()['id']}?wait=30").json()
    assert reply["status"] == "finished"
    assert reply["regret"] == pytest.approx(0.3 * np.arange(1, 101), abs=0.25)
    assert reply["results"][0]["estimates"] == pytest.approx(body["arms"], abs=0.01)


def test_a_policy_plays_the_same_alone_among_rivals_and_outside_the_queue(client):
    every = client.simulate(steps=300, repeats=50)
    assert [each.policy.kind for each in every.results] == [
        "greedy", "epsilon-greedy", "ucb", "thompson"
    ]  # fmt: skip
    alone = client.simulate(None, "thompson", steps=300, repeats=50)
    play = Play(alone.state.spec, alone.state.spec.policy)
    list(play.rounds())
    assert every.results[3].regret == alone.regret.tolist() == play.result()["regret"].tolist()
    assert (
        client.simulate(None, "thompson", steps=300, repeats=50, seed=1).regret[-1]
        != alone.regret[-1]
    )
    assert [each.id for each in client.bandits()][1:3] == [alone.id, every.id]


def test_only_a_lead_beyond_doubt_is_called_one(client):
    blind = {"kind": "epsilon-greedy", "epsilon": 1}
    clear = client.simulate([0.1, 0.9], blind, "thompson", steps=100).findings()
    assert clear.headline.startswith("Thompson sampling has the least regret")
    assert "too close" in client.simulate([0.5, 0.5], steps=9).findings().headline
    once = client.simulate([0, 1, 0.5], steps=1, repeats=1)
    assert "too close" in once.findings().headline
    assert once.results[0].standard_error is None
    assert once.results[0].estimates.count(None) == 2


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"arms": [0.5]}, "arms"),
        ({"arms": [0.5, 50]}, "arms.1"),
        ({"policy": "softmax"}, "policy.kind"),
        ({"policy": {"kind": "ucb", "epsilon": 0.1}}, "policy.epsilon"),
        ({"rivals": ["ucb", {"kind": "epsilon-greedy", "epsilon": 2}]}, "rivals.0.epsilon"),
        ({"steps": 100_000, "repeats": 100_000}, "steps"),
        ({"arms": [0.5] * 26, "steps": 1, "repeats": 100_000}, "repeats"),
    ],
)
def test_a_refusal_names_its_field(client, settings, field):
    with pytest.raises(Invalid) as refusal:
        client.submit_bandit(**settings)
    assert refusal.value.field == field


def test_a_flood_of_long_bandits_delays_only_its_owner(stack):
    _, (greedy, modest) = stack.seats(2)
    flood = [greedy.submit_bandit(seed=seed, **LONG) for seed in range(6)]
    assert modest.simulate(steps=20, seed=77).status == "finished"
    assert [each.cancel().status for each in flood] == ["cancelled"] * 6
    with pytest.raises(Conflict, match="stopped"):
        flood[0].findings()


def test_nothing_tells_a_games_chances_before_its_last_pull(stack):
    room, [seat] = stack.seats(1)
    game = seat.new_game(arms=3, steps=4)
    for arm in "abc":
        game.pull(arm)
    chances = json.loads(stack.redis.hget(f"fnnlab:game:{game.id}", "chances"))
    teacher, path = stack.http(), f"/games/{game.id}"
    archive = ZipFile(io.BytesIO(teacher.get(f"/seats/{room.seats[0].id}/export").content))
    seen = [archive.read(name).decode() for name in archive.namelist()]
    for http in (teacher, stack.http(seat.token)):
        lists = (f"/{kind}?seat_id={room.seats[0].id}" for kind in ("games", "bandits", "runs"))
        seen += [http.get(each).text for each in (path, f"{path}/findings", *lists)]
    assert sum(game.id in text for text in seen) == 5
    assert not {float(n) for text in seen for n in re.findall(r"\b0\.\d+\b", text)} & set(chances)

    game.pull(0)
    assert game.state.chances == chances
    gaps = max(chances) - np.array(chances)
    assert game.state.regret == pytest.approx(np.cumsum(gaps[[0, 1, 2, 0]]))
    assert f"regret is {game.state.regret[-1]:.2f}" in game.findings().headline
    with pytest.raises(Conflict, match="over"):
        game.pull(1)


def test_machines_pay_by_their_chances_which_differ_from_game_to_game(client):
    assert len({tuple(_played(client, 1).state.chances) for _ in range(6)}) > 3
    state = _played(client, 300).state
    assert state.estimates[0] == pytest.approx(state.chances[0], abs=0.16)  # 5.5 deviations


def _played(client, steps):
    game = client.new_game(steps=steps)
    while not game.over:
        game.pull(0)
    return game


def test_a_repeated_pull_counts_once_and_simultaneous_ones_never_pass_the_end(stack, http):
    path = f"/games/{http.post('/games', json={'steps': 6}).json()['id']}"
    first, again = (http.post(f"{path}/pulls", json={"arm": 1, "step": 0}).json() for _ in "12")
    assert first == again
    assert http.post(f"{path}/pulls", json={"arm": 2, "step": 0}).status_code == 409
    assert http.post(f"{path}/pulls", json={"arm": 4}).status_code == 422
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: stack.http().post(f"{path}/pulls", json={"arm": 0}), range(8))
    assert sorted(reply.status_code for reply in replies) == [200] * 5 + [409] * 3
    assert http.get(path).json()["pulls"] == [5, 1, 0, 0]


@pytest.mark.parametrize("path", ["/classes/{}/runs", "/classes/{}"])
def test_bandits_and_games_are_paid_for_and_go_with_their_class(stack, http, path):
    room, [seat] = stack.seats(1)
    game, bandit = _played(seat, 2), seat.simulate(steps=5)
    game.findings()
    assert stack.client().classes.get(room.id).stored_bytes > 4000
    http.delete(path.format(room.id))
    eventually(lambda: not stack.redis.hexists("fnnlab:usage", room.seats[0].id))
    patterns = (game.id, bandit.id, f"games:{room.id}", f"bandits:{room.id}")
    assert [key for each in patterns for key in stack.redis.keys(f"*{each}*")] == []


def test_the_terminal_plays_and_simulates(stack):
    begun = stack.cli("bandit", "play", "--steps", 4, "--json", input="a b\nx\n")
    assert "no machine 'X'" in begun.stderr
    ended = stack.cli("bandit", "play", json.loads(begun.stdout)["id"], input="ccc\n")
    assert re.search(r"You won \d of 4", ended.stdout)
    words = "bandit simulate 0,2 0,9 --policy epsilon-greedy=0,25 --steps 30 -o bandit.png"
    assert "ε-greedy (ε = 0.25) ends with" in stack.cli(*words.split()).stdout
    assert (stack.folder / "bandit.png").stat().st_size > 10_000


def test_a_lesson_has_one_game_for_each_seat_and_the_projector_names_none(stack, client):
    room, seats = stack.seats(3)
    made = client.assignments.create(room.id, "bandits", seed=1)
    pupils = [Pupil(seat, made.id) for seat in seats]
    assert made.has_projector
    assert "Nobody" in client.assignments.gallery(made.id).findings.headline
    _played(seats[0], 50)  # outside the lesson
    seats[2].new_game(**pupils[2].step("own-regret").start).pull(0)
    with pytest.raises(Conflict, match="to its end"):
        pupils[2].answer("own-regret", "1")
    games = [played(pupil, "own-regret") for pupil in pupils[:2]]
    assert stack.http(seats[0].token).delete(f"/games/{games[0].id}").status_code == 403
    assert played(pupils[0], "own-regret") == games[0]

    eventually(lambda: "2 game" in client.assignments.gallery(made.id).findings.headline)
    gallery = client.assignments.gallery(made.id)
    [ours] = [row[1] for row in gallery.findings.table if row[0] == "The class"]
    assert float(ours) == pytest.approx(np.mean([game.regret[-1] for game in games]), abs=0.051)
    assert not any(each.id in gallery.model_dump_json() for each in (*room.seats, *games))
    assert "The class" in stack.cli("assignment", "projector", made.id).stdout
