import pytest

from tests.lms.launching import Login, register
from tests.lms.platform import Platform


@pytest.fixture
def lms(stack):
    with Platform() as platform:
        platform.registration = register(stack, platform)
        platform.login = lambda user, link=None: Login(stack, platform, user, link)
        yield platform
    assert platform.faults == []
