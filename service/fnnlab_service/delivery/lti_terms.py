"""LTI's scopes and roles, and how platforms spell a value. Launches and services share them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

SPEC = "https://purl.imsglobal.org/spec"


SCORE = f"{SPEC}/lti-ags/scope/score"


READ_ITEMS = f"{SPEC}/lti-ags/scope/lineitem.readonly"


READ_RESULTS = f"{SPEC}/lti-ags/scope/result.readonly"


READ_ROSTER = f"{SPEC}/lti-nrps/scope/contextmembership.readonly"


COURSE_ROLES = "http://purl.imsglobal.org/vocab/lis/v2/membership"


TEACHING = {"Instructor", "ContentDeveloper", "Administrator", "TeachingAssistant"}


def _unless_empty(value: Any) -> Any:
    """Platforms write nothing as null, "" or an unexpanded $Variable, and PHP writes {} as []."""
    return None if not value or (isinstance(value, str) and value.startswith("$")) else value


Optional = BeforeValidator(_unless_empty)


Text = Annotated[str | None, Optional]


class Claim(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


def course_role(roles: list[str]) -> Literal["instructor", "learner"] | None:
    """From role URIs or short names. A role in the institution or the system counts for nothing."""
    names = set()
    for role in roles:
        if role.startswith((f"{COURSE_ROLES}#", f"{COURSE_ROLES}/")):
            names.add(role[len(COURSE_ROLES) + 1 :].partition("#")[0])  # a sub-role's principal
        elif role.isalpha() and role != "Administrator":
            names.add(role)
    return "instructor" if names & TEACHING else "learner" if "Learner" in names else None
