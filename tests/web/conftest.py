import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browser import CHROMIUM, Visitor, launch


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("The browser tests need Chromium on the PATH, or its path in CHROMIUM.")
    expect.set_options(timeout=60_000)  # some pages wait for 200 runs
    with sync_playwright() as playwright:
        launched = launch(playwright)
        launched.playwright = playwright
        yield launched


@pytest.fixture
def visit(browser, stack):
    """Makes visitors. At the end, none may have had an error or asked another server."""
    visitors = []

    def make(server=stack, **options):
        visitors.append(Visitor(browser, server.url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
        assert all(url.removeprefix("blob:").startswith(visitor.url) for url in visitor.requests)


@pytest.fixture
def pupil(visit, stack):
    _, [seat] = stack.seats(1)
    visitor = visit().open(f"#token={seat.token}")
    visitor.client = seat
    expect(visitor.page.get_by_role("heading", name="Islands")).to_be_visible()
    return visitor
