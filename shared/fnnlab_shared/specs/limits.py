"""How much one request may ask for. Each limit is a setting, such as FNNLAB_MAX_EPOCHS."""

from pydantic import BaseModel, NonNegativeFloat, PositiveFloat, PositiveInt

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

MEGABYTE = 1_000_000


class Limits(BaseModel):
    max_rows: PositiveInt = 200_000
    max_columns: PositiveInt = 1000  # of a table, and inputs of a network
    max_input_values: PositiveInt = 25_000_000  # rows times inputs
    max_upload_mb: PositiveFloat = 20
    max_unpacked_mb: PositiveFloat = 100
    max_pictures: PositiveInt = 10_000  # files in a zip archive
    max_drawing_points: PositiveInt = 2000
    max_drawing_strokes: PositiveInt = 100
    max_drawings: PositiveInt = 5000  # in a collection
    max_seat_drawings: PositiveInt = 200  # likewise
    max_classes: PositiveInt = 100
    max_hidden_layers: PositiveInt = 8
    max_units: PositiveInt = 1024
    max_epochs: PositiveInt = 100_000
    max_resolution: PositiveInt = 400
    max_run_seconds: PositiveFloat = 600
    max_run_mb: PositiveFloat = 64
    max_step_seconds: PositiveFloat = 0.25
    max_step_mb: PositiveFloat = 256
    max_study_runs: PositiveInt = 500
    max_class_seats: PositiveInt = 1000
    max_seat_unfinished: PositiveInt = 200
    max_seat_mb: PositiveFloat = 100
    max_store_mb: PositiveFloat | None = None  # in memory and in files. None: as much as fits
    max_memory_mb: NonNegativeFloat = 200  # of results in Redis, if there is an archive
    max_body_mb: PositiveFloat = 1
    max_waiting: PositiveInt = 300  # long polls that one API process holds, with a thread each

    def body_limit_text(self) -> str:
        return _(
            "This is over the limit of {upload:g} MB for a file and {body:g} MB for JSON.",
            upload=self.max_upload_mb,
            body=self.max_body_mb,
        )


def at_most(limit: int, asked: int, what: str, field: str) -> None:
    if asked > limit:
        detail = _(
            "{asked:,} {what} is over the limit of {limit:,}.", asked=asked, what=what, limit=limit
        )
        raise Invalid(detail, field=field)
