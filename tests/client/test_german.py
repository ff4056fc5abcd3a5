"""The terminal, figures and reports in German."""

import json
import re

import pytest
from matplotlib.text import Text

from fnnlab import Client
from tests.harness import ADMIN, run_cli

DECIMAL_POINT = re.compile(r"\d\.(?!\d{3}\b)\d|\b0\.\d")
ENGLISH = re.compile(r"\b(the|of|and|rows|epoch|accuracy|loss|against|hidden|right|true)\b|�", re.I)


def slips_in(text):
    return [
        line for line in text.splitlines() if DECIMAL_POINT.search(line) or ENGLISH.search(line)
    ]


@pytest.fixture(scope="module")
def german(stack):
    return Client(stack.url, ADMIN, language="de")


def texts_of(figure):
    figure.to_bytes("svg")
    return "\n".join(each.get_text() for each in figure.findobj(Text) if each.get_visible())


def test_a_figure_is_in_its_clients_language_whenever_it_is_drawn(german, client):
    study = german.compare("penguins", features=["bill_length_mm", "bill_depth_mm", "body_mass_g"])
    figures = [
        study.plot(),
        german.train("formula", generator={"formula": "sin(3*x1)"}).plot(),
        german.simulate(steps=20).findings().plot(),
    ]
    assert "Accuracy" in texts_of(client.study(study.id).plot())
    for figure in figures:
        assert re.search(r"0,\d", texts_of(figure))
        assert slips_in(texts_of(figure)) == []


def test_a_report_is_german_but_for_its_specs_and_the_datas_credit(german, tmp_path):
    run = german.train("moons", training={"epochs": 3}, heatmaps={"frames": 2})
    page = run.save(tmp_path / "bericht.html").read_text()
    assert '<html lang="de">' in page
    assert "Gesamtverlust" in page
    assert slips_in(re.sub(r"(?s)<(style|pre)>.*?</\1>|Daten:.*|<[^>]*>", "", page)) == []


@pytest.mark.parametrize("command", ["compare moons --epochs 30", "softmax 0 0,5 1"])
def test_the_terminal_has_decimal_commas_and_its_json_does_not(stack, command):
    printed = stack.cli("--language", "de", *command.split()).stdout
    assert re.search(r"0,\d", printed)
    assert slips_in(printed) == []
    env = stack.env | {"FNNLAB_LANGUAGE": "de_DE"}
    assert "0." in json.dumps(json.loads(run_cli([*command.split(), "--json"], env).stdout))
