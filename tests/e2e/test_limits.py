import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import orjson
import pytest

from tests.harness import QUICK
from tests.oversize import cap_memory, requests_past_limits


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps another process's memory")
def test_a_request_just_past_each_limit_is_refused_under_a_memory_cap(own_stack):
    client, http, [api] = own_stack.client(), own_stack.http(), own_stack.children("api")
    cases = requests_past_limits(client)
    cap_memory(api)
    for name, (path, content, words) in cases.items():
        reply = http.post(path, **content)
        assert (reply.status_code in (413, 422), words in reply.text) == (True, True), (
            name,
            reply.text,
        )
    assert client.train(QUICK).status == "finished"
    assert own_stack.children("api") == [api]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps another process's memory")
def test_what_one_seat_asks_for_at_once_is_refused_or_streamed_under_a_memory_cap(own_stack):
    _, [seat] = own_stack.seats(1)
    many = {"dataset": "blobs", "generator": {"size": 20_000, "classes": 100}}
    run = seat.train(many, training={"epochs": 1}, heatmaps={"frames": 0})
    cap_memory(*own_stack.children("api"), spare=200_000_000)

    base = {"dataset": "xor", "generator": {"size": 200_000}, "training": {"epochs": 1}}
    study = {"base": base, "vary": {"generator.seed": list(range(100))}}
    assert (
        "20,000,000 generated rows" in own_stack.http(seat.token).post("/studies", json=study).text
    )
    for gram in ("9" * 400, [[int("9" * 400)]]):
        assert own_stack.http().post("/kernel-check", json={"gram": gram}).status_code == 422

    def get(tail):
        return own_stack.http(seat.token).get(f"/runs/{run.id}/{tail}")

    with ThreadPoolExecutor(7) as pool:
        sheet, *maps = pool.map(get, ["predictions.csv", *["heatmaps/last?resolution=250"] * 6])
    assert {reply.headers.get("Transfer-Encoding") for reply in (sheet, *maps)} == {"chunked"}
    rows = [line.partition(",")[0] for line in sheet.text.splitlines()]
    assert rows == ["row", *map(str, range(1, 20_001))]
    drawn = np.array(orjson.loads(maps[0].content)["probabilities"])
    assert (drawn.shape, np.abs(drawn.sum(0) - 1).max() < 0.01) == ((100, 250, 250), True)
