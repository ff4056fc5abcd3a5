"""What is printed or handed on: reports, worksheets and answer keys."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fnnlab_service.classroom.variants import shown
from fnnlab_shared.i18n import _, language

_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
_templates.globals.update(_=_, number=shown)


def render(name: str, **facts: Any) -> str:
    return _templates.get_template(f"{name}.html").render(language=language.get(), **facts)
