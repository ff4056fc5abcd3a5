"""The texts to translate. `python -m tests.messages` adds new ones to the catalogues."""

import re
from pathlib import Path

import polib
from babel.messages.extract import extract_from_file

from fnnlab_shared.datasets.catalogue import catalogue

ROOT = Path(__file__).parents[1]
CATALOGUES = ROOT / "data/fnnlab_data/locale/de"


def used(domain):
    language, pattern, keywords = {
        "api": ("python", "*.py", {"_": None, "later": None, "marked": None}),
        "web": ("javascript", "*.js", {"t": None}),
    }[domain]
    folders = [ROOT / name for name in ("shared", "service", "worker", "client")]
    files = sorted(file for folder in folders for file in folder.rglob(pattern))
    options = {"template_string": True, "parse_template_string": True, "jsx": False}
    texts = [
        found[1]
        for file in files
        for found in extract_from_file(language, file, keywords, options=options)
    ]
    if domain == "api":
        for template in sorted(
            t for folder in folders for t in folder.rglob("templates/**/*.html")
        ):
            texts += re.findall(r'_\("(.*?)"', template.read_text())
        texts += [text for each in catalogue().values() for text in (each.title, each.description)]
    return list(dict.fromkeys(texts))


if __name__ == "__main__":
    for name in ("api", "web"):
        po = polib.pofile(CATALOGUES / f"{name}.po", wrapwidth=100)
        po[:] = [po.find(text) or polib.POEntry(msgid=text) for text in used(name)]
        po.save()
