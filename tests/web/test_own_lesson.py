"""A teacher's spreadsheet becomes a lesson, all on the page and in German."""

import io
import os
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.answers import share
from tests.harness import Stack
from tests.pupils import Pupil, seed_next_assignment


def spreadsheet():
    rng, rows = np.random.default_rng(1), ["Gewicht (g);Durchmesser (cm);Sorte"]
    for name, (weight, size) in {
        "Apfel": (170, 7.4),
        "Birne": (190, 6.5),
        "Quitte": (260, 8.2),
    }.items():
        rows += [
            f"{rng.normal(weight, 16):.0f};{rng.normal(size, 0.3):.1f};{name}" for _ in range(50)
        ]
    content = "\r\n".join(rows).replace(".", ",").encode("cp1252")
    return {"name": "Obst.csv", "mimeType": "text/csv", "buffer": content}


def drawing():
    picture = Image.new("RGB", (330, 110), "white")
    for at, colour in enumerate(("firebrick", "yellowgreen", "gold")):
        ImageDraw.Draw(picture).ellipse((10 + 110 * at, 10, 100 + 110 * at, 100), colour)
    picture.save(file := io.BytesIO(), "PNG")
    return {"name": "Drei Früchte.png", "mimeType": "image/png", "buffer": file.getvalue()}


def press(place, label):
    place.get_by_role("button", name=label).last.click()


def choose_file(page, place, label, file):
    with page.expect_file_chooser() as chooser:
        place.get_by_role("button", name=label).first.click()
    chooser.value.set_files(file)


def ask(page, kind, prompt):
    page.locator(".kinds").get_by_role("button", name=kind).click()
    card = page.locator(".query").last
    card.get_by_label("Frage", exact=True).fill(prompt)
    return card


def point_at(page, row, column=-1):
    line = page.locator("dialog tr").filter(has=page.get_by_role("rowheader", name=row, exact=True))
    line.first.get_by_role("button").nth(column).click()


def add_step(page, heading):
    press(page, "+ Schritt")
    page.get_by_label("Überschrift").fill(heading)


def look(visitor, name, whole=True):
    """With PICTURES set to a folder, this saves what the manual shows."""
    if folder := os.environ.get("PICTURES"):
        visitor.page.wait_for_timeout(1500)
        visitor.page.evaluate("scrollTo(0, document.body.scrollHeight)" if whole else "")
        visitor.page.screenshot(path=f"{folder}/{name}.png", full_page=whole)


def write(teacher):
    page, dialog = teacher.page, teacher.page.locator("dialog")
    teacher.go_to("Lab")
    press(page, "Hochladen")
    dialog.locator("[type=file]").set_input_files(spreadsheet())
    press(dialog, "Diese Tabelle")
    expect(page.get_by_role("heading", name="Obst.csv").last).to_be_visible()
    expect(dialog).to_have_count(0)
    teacher.type("architecture.hidden", "1")
    press(page, "Als Lektion")
    dialog.get_by_label(re.compile("Neuronen")).check()
    look(teacher, "lesson-from-lab", whole=False)
    press(dialog, "OK")

    page.get_by_label("Titel der Lektion").fill("Obst sortieren")
    page.get_by_label("Überschrift").fill("Trainieren")
    page.get_by_label("Text", exact=True).fill(
        "Das Netz sieht nur das Gewicht $x_1$ und den Durchmesser $x_2$. **Trainiere** es."
    )
    choose_file(page, page.locator(".telling"), "Bild", drawing())
    expect(page.locator(".shown img")).to_have_js_property("naturalWidth", 330)
    press(ask(page, "Zahl", "Wie hoch ist die Trefferquote im Test?"), "zeigen")
    look(teacher, "lesson-numbers", whole=False)
    point_at(page, "Trefferquote")
    look(teacher, "lesson-editor")

    add_step(page, "Besser werden")
    page.get_by_label("Die Klasse arbeitet mit").select_option("Labor: ein Modell trainieren")
    goal = ask(page, "Ziel", "Erreiche 90 % im Training.")
    goal.get_by_label("Neuronen").fill("16")
    press(goal, "zeigen")
    point_at(page, "Trefferquote", 0)
    goal.get_by_label("Mindestens").fill("10")
    goal.get_by_label("Punkte").fill("2")

    add_step(page, "Nachdenken")
    choice = ask(page, "Einfachauswahl", "Wozu dienen die Testdaten?")
    for at, text in enumerate(("Zum Lernen", "Zum Prüfen", "Zum Skalieren"), 1):
        choice.get_by_label(f"Antwort {at}").fill(text)
    choice.get_by_label("richtig").first.check()  # a slip, which is corrected later
    count = ask(page, "Zahl", "Wie viele Parameter hat die Schicht? Ihre Neuronen: ")
    press(count.locator(".prose").first, "Zufallszahl")
    press(dialog, "Hinzufügen")
    count.get_by_label("Die richtige Antwort ist").select_option("mit einer Formel berechnet")
    count.get_by_label("Formel", exact=True).fill("(2 + 1,0)*n")
    ask(page, "Freitext", "Was würdest du <b>noch</b> messen?")

    press(page, "Prüfen")
    expect(page.locator(".faults")).to_contain_text("schon erreicht")
    press(page.locator(".faults"), "Frage 2a")
    expect(page.locator(".query")).to_contain_text("schon erreicht")
    look(teacher, "lesson-check", whole=False)
    page.get_by_label("Mindestens").fill("90")
    press(page, "Vorschau")
    page.get_by_role("link", name="Weiter: Nachdenken").click()
    [n] = re.findall(r"\d+", page.locator(".question legend").nth(1).inner_text())
    page.get_by_label("Deine Antwort").first.fill(str(3 * int(n)))
    press(page.locator(".question").nth(1), "Prüfen")
    expect(page.locator(".question").nth(1)).to_contain_text("✓")
    page.get_by_role("link", name="Zurück zum Editor").click()
    press(page, "Fertigstellen")
    expect(page.locator(".shelf li").first).to_contain_text("Gespeichert")


@pytest.fixture
def other_school(tmp_path):
    with Stack(tmp_path / "server", workers=1) as running:
        yield running


def test_a_spreadsheet_becomes_a_lesson_that_is_graded_and_passed_on(
    other_school, visit, stack, tmp_path
):
    api = stack.client(stack.client().keys.create("teacher").token)
    room = api.classes.create("10b", 2)
    teacher = visit(language="de", screen="ipad-landscape").open(f"#token={api.token}")
    page, dialog = teacher.page, teacher.page.locator("dialog")
    write(teacher)
    seed_next_assignment(page)
    press(page.locator(".shelf li").first, "Aufgeben")
    dialog.get_by_label("Notenschlüssel").select_option("Noten 1 bis 6")
    press(dialog, "OK")
    page.wait_for_url(re.compile("assignment="))
    [assignment] = api.assignments.list(room.id)

    pupil = visit(language="de", screen="phone").open(f"#token={room.seats[0].token}")
    expect(pupil.page.get_by_alt_text("Drei Früchte")).to_have_js_property("naturalWidth", 330)
    pupil.page.get_by_role("link", name="3", exact=True).click()
    expect(pupil.page.locator(".lesson")).to_contain_text("<b>noch</b>")
    pupil.page.get_by_label("Zum Prüfen").check()
    press(pupil.page.locator(".question").first, "Prüfen")
    expect(pupil.page.locator(".question").first).to_contain_text("✗")
    first, second = (Pupil(stack.client(seat.token), assignment.id) for seat in room.seats)
    assert first.answer("q1", share(first.summary("q1").test.accuracy)).correct
    first.runs("q2", architecture__hidden=[16])
    assert first.answer("q2", None).correct
    first.answer("q5", "Die Farbe.")
    assert second.answer("q3", second.option("q3", "Lernen")).correct

    page.get_by_text("Ändern", exact=True).click()
    press(page, "Lektion korrigieren")
    press(page, "3. Nachdenken")
    page.get_by_label("richtig", exact=True).nth(0).uncheck()
    page.get_by_label("richtig", exact=True).nth(1).check()
    press(page, "Auswirkung ansehen")
    expect(dialog.locator("tbody tr")).to_contain_text(["3 → 4", "1 → 0"])
    look(teacher, "lesson-correction", whole=False)
    press(dialog, "Korrektur übernehmen")
    press(page, room.seats[0].pseudonym)
    teacher.type("points q5", "0,5")
    expect(dialog).to_contain_text("0,5 von 1")
    press(dialog, "Schließen")
    page.get_by_text("Ändern", exact=True).click()
    press(page, "Notenschlüssel")
    teacher.field("percent 1").fill("75,5")
    press(dialog, "OK")
    expect(dialog).to_have_count(0)
    with page.expect_download() as grades:
        press(page, "↓ Noten")
    assert ";4,5;;3;" in grades.value.path().read_text("utf-8-sig")

    teacher.go_to("My lessons")
    with page.expect_download() as passed:
        press(page, "Weitergeben")
    passed.value.save_as(file := tmp_path / passed.value.suggested_filename)
    colleague = visit(other_school, language="de", screen="phone", scheme="dark")
    colleague.open(f"#token={other_school.client().token}").go_to("My lessons")
    choose_file(colleague.page, colleague.page, "Datei öffnen", file)
    press(colleague.page.locator(".shelf li", has_text="Obst sortieren"), re.compile("^Bearbeiten"))
    expect(colleague.page.locator(".shown img")).to_have_js_property("naturalWidth", 330)
    press(colleague.page, "Prüfen")
    expect(colleague.page.locator(".verdict")).to_contain_text("Fragen: 5, Punkte: 6")
    colleague.check_screen()
    press(colleague.page, "3. Nachdenken")
    expect(colleague.page.get_by_label("richtig", exact=True).nth(1)).to_be_checked()
