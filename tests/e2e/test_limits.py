import sys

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
