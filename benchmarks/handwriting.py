"""How well handwriting is read, and how soon. The writers here are simulated."""

import io
import tempfile
from zipfile import ZipFile

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks import school_forms
from benchmarks.workloads import timed, verdict
from fnnlab_shared.datasets.handwriting import mnist_digits
from tests.harness import Stack
from tests.web.browser import Visitor, launch

SEEDS = (42, *range(101, 110))
# From lifting the pen until the browser is about to paint the answer
ANSWERED = """() => {
    window.answered = new Promise((resolve) =>
        addEventListener("pointerup", ({ timeStamp }) =>
            new MutationObserver((_, observer) => {
                observer.disconnect();
                requestAnimationFrame(() => resolve(performance.now() - timeStamp));
            }).observe(document.querySelector(".answer"), { childList: true }),
        { once: true, capture: true }));
}"""


def read_right(run, drawings):
    labels, strokes = zip(*drawings, strict=True)
    return 100 * np.mean(run.read(strokes).predicted == np.array(labels))


def on_mnist(stack, client):
    def spent():
        return sum(sum(each.cpu_times()[:2]) for each in stack.children("worker"))

    before = spent()
    runs = [client.train("handwriting", seed=seed) for seed in SEEDS]
    scores = [100 * run.summary.test.accuracy for run in runs]
    print(f"seed 42: {scores[0]:.1f}%; all seeds: {min(scores):.1f} to {max(scores):.1f}%")
    verdict("Held-out MNIST digits, mean", np.mean(scores), 97, "%")
    verdict("The worker's CPU time for a run", (spent() - before) / len(runs), 3, "s", at_most=True)
    return runs[0]


def one_writer(hand):
    """Keeps to one school's forms."""
    forms = school_forms.GERMAN if hand.random() < 0.5 else school_forms.AMERICAN
    for digit in "0123456789":
        path = hand.choice([path for each, path in forms if each == digit])
        yield digit, school_forms.written(path, hand.uniform(60, 280), hand)


def a_class(stack):
    (room, pupils), api = stack.seats(30), stack.client().collections
    collection, hand = api.create(room.id, "Digits").id, np.random.default_rng(2)
    seconds = [
        timed(lambda p=pupil, d=drawing: p.collections.draw(collection, *d))[0]
        for pupil in pupils
        for drawing in one_writer(hand)
    ]
    making, dataset = timed(lambda: api.dataset(collection))
    print(f"adding a drawing: {1e3 * np.median(seconds):.0f} ms; a dataset: {1e3 * making:.0f} ms")
    others = [drawing for _ in range(100) for drawing in one_writer(hand)]
    verdict("30 seats, on 100 other writers", read_right(pupils[0].train(dataset), others), 90, "%")


def an_archive(client):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for n, (pixels, digit) in enumerate(zip(*mnist_digits(), strict=True)):
            with archive.open(f"{digit}/{n}.png", "w") as member:
                Image.fromarray(255 - pixels.reshape(28, 28)).resize((112, 112)).save(member, "PNG")
    with tempfile.NamedTemporaryFile(suffix=".zip") as saved:
        saved.write(file.getvalue())
        saved.flush()
        seconds, dataset = timed(lambda: client.datasets.upload(saved.name))
    score = client.train(dataset).summary.test.accuracy
    print(f"a zip of {dataset.rows:,} pictures: {seconds:.1f} s, then {score:.1%} on its test part")


def on_the_pad(stack, client, run):
    with sync_playwright() as playwright:
        pupil = Visitor(launch(playwright), stack.url).open(f"#token={client.token}")
        pupil.page.locator(".pair").wait_for()
        page = pupil.open(f'#/lab?dataset=handwriting&runs=["{run.id}"]').page
        page.locator(".reader .pictures button").first.wait_for()
        page.locator(".pad").scroll_into_view_if_needed()
        box, times = page.locator(".pad").bounding_box(), []
        for _digit, path in school_forms.GERMAN:
            for stroke in school_forms.strokes_of(path):
                points = (stroke + 15) * box["width"] / 130 + (box["x"], box["y"])
                page.mouse.move(*points[0])
                page.mouse.down()
                for point in points[1::2]:
                    page.mouse.move(*point)
                page.evaluate(ANSWERED)
                page.mouse.up()
                times.append(page.evaluate("answered"))
            pupil.button("Clear").click()
    print(f"the slowest of {len(times)} answers: {max(times):.0f} ms")
    verdict("From lifting the pen to the answer, median", np.median(times), 100, "ms", at_most=True)


def main():
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        _, [client] = stack.seats(1)
        run, plain = on_mnist(stack, client), client.train("mnist")
        for name, forms in (("German", school_forms.GERMAN), ("American", school_forms.AMERICAN)):
            drawings = list(school_forms.drawings(forms))
            print(f"{len(drawings)} drawings; MNIST alone reads {read_right(plain, drawings):.1f}%")
            verdict(f"{name} school forms", read_right(run, drawings), 95, "%")
        a_class(stack)
        an_archive(client)
        on_the_pad(stack, client, run)


if __name__ == "__main__":
    main()
