"""Markdown with formulas, as HTML that is safe to put on a page."""

import re
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from fnnlab_service.store.drafts import PICTURE_NAME
from fnnlab_shared.i18n import language
from fnnlab_shared.specs.lessons import Rich

HTML = "p br em strong code pre ul ol li blockquote h3 h4 table thead tbody tr th td div span a img"
MATHML = (
    "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mstyle "
    "mover munder munderover mtable mtr mtd"
)
UNREADABLE = '<code class="unreadable">'

_cleaner = nh3.Cleaner(
    tags={*HTML.split(), *MATHML.split()},
    attributes={
        "*": {"display", "displaystyle", "stretchy", "mathvariant", "width", "accent", "form"},
        "a": {"href"},
        "img": {"src", "alt"},
        "code": {"class"},
    },
    url_schemes={"https", "http"},
)


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the library has no common base for its errors
        return f"{UNREADABLE}{escape(latex)}</code>"


def _picture(_renderer: Any, tokens: Any, at: int, *_rest: Any) -> str:
    """Only one that is stored here. Any other would tell its server who reads the lesson."""
    name, about = tokens[at].attrs["src"], escape(tokens[at].content)
    if PICTURE_NAME.fullmatch(name):
        return f'<img src="pictures/{name}" alt="{about}">'
    return f"![{about}]({escape(name)})"


_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
_markdown.use(dollarmath_plugin, allow_labels=False, renderer=_formula)
_markdown.add_render_rule("image", _picture)


def rich(text: str) -> Rich:
    return Rich(text=text, html=_html(text, language.get()))


@lru_cache(maxsize=4096)
def _html(text: str, code: str) -> str:
    # The page has the higher headings.
    html = re.sub(r"<(/?)h[1-6]>", r"<\1h3>", _markdown.render(text))
    if code == "de":  # formulas are written with a point in every language
        html = re.sub(r"(<mn>\d*)\.", r"\1,", html)
    return _cleaner.clean(html)
