import re

import pytest

from fnnlab_shared.i18n import translations
from tests.messages import used


@pytest.mark.parametrize("domain", ["api", "web"])
def test_every_message_is_translated_with_the_same_placeholders(domain):
    german = translations("de", domain)
    assert set(german) == set(used(domain))
    for english, translated in german.items():
        assert set(re.findall(r"{.*?}", translated)) == set(re.findall(r"{.*?}", english)), english


def test_refusals_notes_and_advice_follow_the_readers_language(client, http):
    diverged = client.train("ce-vs-mse", training={"learning_rate": 100})
    upload = client.datasets.upload({"x": [1, None, 3], "y": [0, 1, 1]})
    http.headers["Accept-Language"] = "de-DE,de;q=0.9,en;q=0.5"
    assert "auf etwa 0,1" in http.get(f"/runs/{diverged.id}").json()["error"]
    assert "kein Wert" in http.get(f"/datasets/{upload.id}").json()["notes"][0]
    too_long = {"dataset": "xor", "training": {"epochs": 200_000}}
    assert "200.000 Epochen" in http.post("/runs", json=too_long).json()["detail"]
    assert "to about 0.1" in diverged.refresh().error
