"""Requests, responses and the socket's messages."""

from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import SchemaValidator, ValidationError, core_schema

from models.forest.schema import InputColumn, Method
from service.http.schema import Many, Schema

_LABEL = core_schema.str_schema(strict=True, max_length=1000)
_CELL = core_schema.nullable_schema(
    core_schema.union_schema(
        [core_schema.float_schema(strict=True, allow_inf_nan=False), _LABEL],
        mode="left_to_right",
        custom_error_type="cell",
        custom_error_message="a value should be a finite number, a label of up to 1,000 characters, or null for a gap",
    )
)
Cell = Annotated[float | str | None, GetPydanticSchema(lambda _type, _handler: _CELL)]
_LABELS = SchemaValidator(core_schema.list_schema(_LABEL, strict=True, fail_fast=True))


def _labels_first(cells: object, as_cells: ValidatorFunctionWrapHandler) -> object:
    """Finding that each of a column's labels is not a number takes ten times as long as checking it."""
    try:
        return _LABELS.validate_python(cells)
    except ValidationError:
        return as_cells(cells)


Columns = dict[str, Annotated[Many[Cell], WrapValidator(_labels_first)]]


class TimedLabel(Schema):
    start: float
    """In seconds."""
    end: float
    label: str


class PredictRequest(Schema):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"model": "lips", "sequences": [{"phoneme": ["SIL", "B", "IH", "IH", "N"]}]}]}
    )

    model: str
    sequences: Many[Columns] | None = None
    """For each sequence, the model's input columns, with a value for each frame."""
    timed_labels: Many[Many[TimedLabel]] | None = None
    """Instead: for each sequence, its labels with their times."""
    textgrids: Many[str] | None = None
    """Instead: for each sequence, the text of a Praat TextGrid."""
    tier: str | None = None
    """The TextGrids' tier; by default, that of the phones."""
    frame_rate: float | None = Field(None, gt=0)
    """Frames a second, for timed labels and TextGrids; by default, the model's."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(form is not None for form in (self.sequences, self.timed_labels, self.textgrids)) != 1:
            raise ValueError("give exactly one of sequences, timed_labels and textgrids")
        if self.tier is not None and self.textgrids is None:
            raise ValueError("tier applies only to textgrids")
        if self.frame_rate is not None and self.sequences is not None:
            raise ValueError("frame_rate applies only to timed_labels and textgrids; frames are never resampled")
        return self


class InputWarning(BaseModel):
    code: str
    message: str


class PredictResponse(BaseModel):
    model: str
    frame_rate: float | None
    sequences: list[dict[str, list[float]]]
    warnings: list[InputWarning]


class Description(BaseModel):
    model: str
    inputs: list[InputColumn]
    outputs: list[str]
    frame_rate: float | None
    method: Method
    input_window: int
    output_window: int
    delay: int = Field(description="Frames by which a stream's predictions trail its input")


class StreamMessage(Schema):
    frames: Columns | None = None
    """The next frames, by column."""
    end: bool = False
    """They are the sequence's last: give the remaining predictions, and start afresh."""
