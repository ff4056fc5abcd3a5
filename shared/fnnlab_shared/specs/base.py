"""The two kinds of model, and how a validation failure is put into words."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.tabular import Tabular

Model = TypeVar("Model", bound=BaseModel)


def _read_moment(value: Any) -> Any:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    if isinstance(moment, datetime) and not 1970 <= moment.year <= 9000:
        raise ValueError("This time is too far away; use null for none")
    return moment


def _without_point(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


WHOLE = BeforeValidator(_without_point)  # JSON has one kind of number, so 4.0 is 4
Moment = Annotated[AwareDatetime, BeforeValidator(_read_moment)]


class Request(BaseModel, Tabular):
    """What users send. Nothing is guessed: no unknown keys, no NaN, no "42" for 42."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        frozen=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class Reply(BaseModel, Tabular):
    """What the service answers. Clients ignore keys that a newer service has added."""

    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


def parse(model: type[Model], value: Any) -> Model:
    with explained(model):
        return model.model_validate(value)


@contextmanager
def explained(model: type[BaseModel]) -> Iterator[None]:
    """Raise `Invalid`, with field, cause and choices, for whatever `model` refuses."""
    try:
        yield
    except ValidationError as failure:
        first, *others = failure.errors(include_url=False)
        path, owner, annotation = _locate(model, first["loc"])
        if first["type"] == "extra_forbidden":
            known = [field.alias or name for name, field in owner.model_fields.items()]
            raise Invalid(_("This key is not known."), field=path, choices=known) from None
        # A field that takes one of several types fails once for each.
        causes = [first, *(other for other in others if _locate(model, other["loc"])[0] == path)]
        deepest = max(len(each["loc"]) for each in causes)  # that type came closest
        causes = [each for each in causes if len(each["loc"]) == deepest]
        detail = " ".join(dict.fromkeys(map(cause_of, causes)))
        choices = _choices(annotation)
        if causes == [first] and first["type"] == "literal_error":
            detail = _("{value!r} is not one of the choices.", value=str(first["input"])[:60])
        raise Invalid(detail, field=path or None, choices=choices or None) from None


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of the field of whatever is refused."""
    try:
        yield
    except Invalid as error:
        field = ".".join(filter(None, (place, error.field)))
        raise Invalid(error.detail, field=field, choices=error.choices) from None


def cause_of(error: ErrorDetails) -> str:
    """Mistakes that a pupil can make in a form are translated; the rest are pydantic's."""
    facts = error.get("ctx", {})
    match error["type"]:
        case "greater_than":
            return _("This must be greater than {limit:g}.", limit=facts["gt"])
        case "greater_than_equal":
            return _("This must be at least {limit:g}.", limit=facts["ge"])
        case "less_than_equal":
            return _("This must be at most {limit:g}.", limit=facts["le"])
        case "int_type" | "int_parsing" | "int_from_float":
            return _("This must be a whole number.")
        case "float_type" | "float_parsing" | "finite_number":
            return _("This must be a finite number.")
        case "string_type":
            return _("This must be text, in quotes.")
        case "string_pattern_mismatch" if facts["pattern"].startswith("^https?"):
            return _("This must be an address like https://lms.example.org.")
        case "too_short":
            return _("This needs at least {count} item(s).", count=facts["min_length"])
    return error["msg"].removeprefix("Value error, ").rstrip(".") + "."


def _locate(
    model: type[BaseModel], location: tuple[int | str, ...]
) -> tuple[str, type[BaseModel], Any]:
    """The dotted path of an error, the model that it lies in, and the field's type."""
    path: list[str] = []
    annotation: Any = model
    for step in location:
        inner = [kind for kind in (annotation, *get_args(annotation)) if _is_model(kind)]
        if inner and isinstance(step, str):
            model = inner[0]
            field = model.model_fields.get(step)
            annotation = field.annotation if field else None
        elif isinstance(step, str) and getattr(annotation, "__origin__", None) is not dict:
            break  # pydantic's name for one member of a union, which is not the user's key
        path.append(str(step))
    return ".".join(path), model, annotation


def _choices(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
