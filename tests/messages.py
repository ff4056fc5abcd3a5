"""The texts to translate. `python -m tests.messages` adds new ones to the catalogues."""

import re
from ast import literal_eval
from pathlib import Path

import polib
from babel.messages.extract import extract_from_file

from fnnlab_shared.datasets.catalogue import catalogue

ROOT = Path(__file__).parents[1]
FOLDERS = ("shared", "service", "worker", "client")
CATALOGUES = ROOT / "data/fnnlab_data/locale/de"


def sources(pattern):
    return sorted(file for folder in FOLDERS for file in (ROOT / folder).rglob(pattern))


def calls(name, pattern):
    """Babel's reader of JavaScript misses some calls."""
    call = re.compile(rf"""\b{name}\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
    return [literal_eval(text) for f in sources(pattern) for text in call.findall(f.read_text())]


def used(domain):
    if domain == "web":
        return list(dict.fromkeys(calls("t", "*.js")))
    keywords = {"_": None, "later": None, "marked": None}
    texts = [each[1] for f in sources("*.py") for each in extract_from_file("python", f, keywords)]
    texts += calls("_", "templates/**/*.html")
    texts += [text for each in catalogue().values() for text in (each.title, each.description)]
    return list(dict.fromkeys(texts))


if __name__ == "__main__":
    for name in ("api", "web"):
        po = polib.pofile(CATALOGUES / f"{name}.po", wrapwidth=100)
        po[:] = [po.find(text) or polib.POEntry(msgid=text) for text in used(name)]
        po.save()
