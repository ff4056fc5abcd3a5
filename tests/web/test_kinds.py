"""The perceptron, the neighbours and the tree in the lab, on a tablet in German."""

from playwright.sync_api import expect

from tests.room import LESSON, Room

FREE_KIND = 'free = ["model.kind"]\nlocked = ["architecture.hidden"]'


def test_each_kind_shows_its_own_settings_and_explains_what_is_tapped(visit, stack):
    _, [seat] = stack.seats(1)
    pupil = visit(screen="ipad", language="de", scheme="dark").open(f"#token={seat.token}")
    page, headline = pupil.page, pupil.page.locator(".explanation h2")

    def train(kind):
        pupil.field("model.kind").select_option(label=kind)
        expect(pupil.field("architecture.hidden")).to_have_count(0)
        page.get_by_role("button", name="Trainieren", exact=True).tap()
        expect(page.locator(".column h3").first).to_have_text(kind)

    expect(pupil.field("model.k")).to_have_count(0)
    pupil.field("dataset").select_option(label="Exklusives Oder")
    train("Perzeptron")
    expect(page.locator(".remark")).to_contain_text("nie fertig")
    page.get_by_role("slider").press("Home")
    pupil.button("Next").tap()
    expect(headline).to_contain_text("Durchgang 1: Zeile")
    expect(page.locator(".overlay .solid-line")).to_have_count(1)

    train("Nächste Nachbarn")
    expect(page.locator(".readout")).to_have_text("k = 5")
    pupil.button("Back").tap()
    page.locator(".maps .plane").tap()
    expect(page.locator(".overlay circle")).to_have_count(4)
    expect(page.locator(".explanation tbody tr")).to_have_count(4)

    train("Entscheidungsbaum")
    expect(pupil.field("training.learning_rate")).to_have_count(0)
    pupil.field("node 2").tap()
    expect(headline).to_contain_text(" > ")
    pupil.check_screen()
    page.get_by_role("slider").press("Home")  # where that node is not yet
    expect(headline).to_contain_text("Alle Trainingszeilen")

    page.get_by_role("button", name="Vergleichen", exact=True).tap()
    expect(page.locator(".rivals > h2")).to_contain_text("„Entscheidungsbaum“ hat")
    expect(page.locator(".readout")).to_have_text(["Epoche 300", "Tiefe 4"])


def test_a_lesson_keeps_its_settings_for_the_kind_that_it_begins_with(visit, stack):
    source = LESSON.replace('free = ["architecture.hidden", "training.epochs"]', FREE_KIND)
    source = source.replace('"architecture.hidden" = [32]', '"model.kind" = "tree"')
    [seat] = Room(stack, source=source).pupils
    pupil = visit().open(f"#token={seat.client.token}")
    kind, hidden = pupil.field("model.kind"), pupil.field("architecture.hidden")
    expect(hidden).to_have_value("1")
    kind.select_option(label="Decision tree")
    for _visit in range(2):
        pupil.page.locator(".stage button.primary").first.click()
        expect(pupil.page.locator(".explanation h2")).to_be_visible()
        expect(pupil.page.locator(".stage .problem:not(:empty)")).to_have_count(0)
        pupil.page.reload()
    kind.select_option(label="Neural network")
    expect(hidden).to_have_value("1")
    assert seat.answer("good", None).correct
