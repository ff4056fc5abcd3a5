"""What an LMS is told of us, whether it registers itself or an admin does it by hand."""

from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import public_url
from fnnlab_service.store.keys import DAY
from fnnlab_shared.specs.lms import Tool

INVITATION_SECONDS = DAY


def tool() -> Tool:
    key = lab().signer.keys()["current"]
    urls = {f"{name}_url": f"{public_url()}/lti/{name}" for name in ("login", "launch", "jwks")}
    return Tool(**urls, public_key=key.public_pem, key_id=key.id)
