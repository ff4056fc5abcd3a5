"""How soon a request just past each limit is refused, by an API with little memory to spare."""

import tempfile
from functools import partial

from benchmarks.workloads import timed
from tests.harness import Stack
from tests.oversize import cap_memory, requests_past_limits

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        cases, http = requests_past_limits(stack.client()), stack.http()
        cap_memory(stack.children("api")[0])
        for name, (path, content, _) in cases.items():
            seconds, reply = timed(partial(http.post, path, **content))
            print(f"{name:22}{reply.status_code} after {seconds * 1e3:5.0f} ms")
