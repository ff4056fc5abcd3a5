"""What is printed or handed on: reports, worksheets and answer keys."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fnnlab_service.classroom.variants import shown
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lessons import QuestionState


def _given(question: QuestionState) -> str:
    answer = question.answer if question.checked is None else question.checked
    if question.options and type(answer) is int and 0 <= answer < len(question.options):
        return question.options[answer].text
    if isinstance(answer, list):
        return _("Weights set by hand")
    return "" if answer is None else str(answer)


_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_templates.globals.update(_=_, given=_given, number=shown)


def render(name: str, **facts: Any) -> str:
    return _templates.get_template(f"{name}.html").render(language=language.get(), **facts)
