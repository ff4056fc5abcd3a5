"""Of one caller's requests that can take much memory, only a few are served at a time."""

import threading
from weakref import WeakValueDictionary

from flask import Response, after_this_request, g

from fnnlab_shared.errors import TooMany
from fnnlab_shared.i18n import _

AT_ONCE = 2  # so that a slow download does not hold up its caller's other requests
PATIENCE_SECONDS = 60

_places = WeakValueDictionary[str, threading.Semaphore]()
_finding = threading.Lock()


def ration(caller_id: str) -> None:
    """Waits for one of the caller's places, and holds it until the whole reply has been sent."""
    if g.get("is_rationed"):
        return
    with _finding:
        places = _places.setdefault(caller_id, threading.Semaphore(AT_ONCE))
    if not places.acquire(timeout=PATIENCE_SECONDS):
        raise TooMany(_("Your other downloads are still under way. Try again."), retry_after=5)
    g.is_rationed = True

    @after_this_request
    def release(response: Response) -> Response:
        if response.is_streamed and not response.direct_passthrough:
            response.call_on_close(places.release)
        else:
            places.release()
        return response
