"""The page in real Chromium: what it loads, and how soon Compare shows something."""

import tempfile

import numpy as np
from playwright.sync_api import sync_playwright

from tests.harness import Stack
from tests.web.browser import Visitor, launch

BYTES_LOADED = (
    """performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"""
)
# From the click until the browser is about to paint the first heatmap
COMPARE = """async () => {
    const started = performance.now();
    document.querySelector(".go .primary").click();
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(".column[data-epoch]"));
    return performance.now() - started;
}"""


def main():
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack, sync_playwright() as p:
        browser, (_, seats), firsts = launch(p), stack.seats(7), []
        for seed, seat in enumerate(seats):  # seeds of their own, so that each really trains
            pupil = Visitor(browser, stack.url, "ipad-landscape", "de").open(f"#token={seat.token}")
            page = pupil.page
            page.locator(".pair").wait_for()
            loaded = page.evaluate(BYTES_LOADED)
            pupil.type("seed", str(seed))
            page.wait_for_timeout(500)
            firsts.append(page.evaluate(COMPARE))
            page.wait_for_timeout(1500)
            asked, box = len(pupil.requests), page.get_by_role("slider").bounding_box()
            page.mouse.move(box["x"] + box["width"] - 5, box["y"] + 20)
            page.mouse.down()
            page.mouse.move(box["x"], box["y"] + 20, steps=60)
            assert page.locator(".column").first.get_attribute("data-epoch") == "0"
            dragging = len(pupil.requests) - asked
            pupil.context.close()
        print(f"first load, with the data shown: {loaded / 1e3:.0f} KB")
        print(f"first heatmap: median {np.median(firsts):.0f} ms, worst {max(firsts):.0f} ms")
        print(f"requests while dragging over every frame: {dragging}")


if __name__ == "__main__":
    main()
