"""What a forest reads and writes: the `settings` of its manifest."""

from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from models.artifact import Artifact
from models.errors import Unsupported

MAX_WINDOW = 201
MAX_LABELS = 1000

Method = Literal["windows", "dagger", "searn", "dagger-windows", "searn-windows"]


class InputColumn(BaseModel, frozen=True, extra="forbid"):
    name: str
    labels: list[str] | None = Field(None, description="The labels seen in training; null for a column of numbers")
    learned_gaps: bool = Field(False, description="Trees learned what a gap means; if not, it repeats the last value")


class OutputColumn(BaseModel, frozen=True, extra="forbid"):
    """Trees hold `(value - mean) / scale`."""

    name: str
    mean: float
    scale: float
    decimals: int


class Windows(BaseModel, frozen=True, extra="forbid"):
    """Widths in frames. A window of even width has one frame more before its centre than after it."""

    input: int = Field(11, ge=1, le=MAX_WINDOW)
    output: int = Field(5, ge=1, le=MAX_WINDOW)
    history: int = Field(0, ge=0, le=MAX_WINDOW, description="Past predictions that are fed back as inputs")

    @property
    def input_offsets(self) -> range:
        return range(-(self.input // 2), (self.input + 1) // 2)

    @property
    def output_offsets(self) -> range:
        return range(-(self.output // 2), (self.output + 1) // 2)

    @property
    def margin(self) -> int:
        """How far any window reaches from its centre."""
        return max(self.input // 2, self.output // 2, self.history)

    @property
    def delay(self) -> int:
        """How many later frames of input a frame's prediction depends on."""
        return self.input_offsets[-1] - self.output_offsets[0]


class Schema(BaseModel, frozen=True, extra="forbid"):
    inputs: list[InputColumn] = Field(min_length=1)
    outputs: list[OutputColumn] = Field(min_length=1)
    windows: Windows
    method: Method = "windows"
    frame_rate: float | None = Field(None, gt=0)
    training: dict[str, JsonValue] = {}  # the trainer's options, for the record

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def label_names(self) -> list[str]:
        """The inputs that hold labels."""
        return [column.name for column in self.inputs if column.labels is not None]

    @property
    def output_names(self) -> list[str]:
        return [column.name for column in self.outputs]

    @property
    def frame_columns(self) -> list[str]:
        """What trees ask about: the inputs, then the outputs if they are fed back."""
        return self.input_names + [f"predicted {name}" for name in self.output_names if self.windows.history]

    @property
    def frame_width(self) -> int:
        """C"""
        return len(self.inputs) + (len(self.outputs) if self.windows.history else 0)

    @property
    def most_labels(self) -> int:
        return max(len(column.labels or ()) for column in self.inputs)

    def feature(self, column: int, offset: int) -> int:
        """Number a column at a frame offset by its place among the frames around a window's centre, laid flat."""
        return (offset + self.windows.margin) * self.frame_width + column

    def column_and_offset(self, feature: int) -> tuple[int, int]:
        frame, column = divmod(feature, self.frame_width)
        return column, frame - self.windows.margin

    def features(self) -> list[int]:
        """All that a tree may ask about."""
        inputs, fed_back = range(len(self.inputs)), range(len(self.inputs), self.frame_width)
        present = [self.feature(column, offset) for offset in self.windows.input_offsets for column in inputs]
        past = [self.feature(column, offset) for offset in range(-self.windows.history, 0) for column in fed_back]
        return present + past


def schema_of(artifact: Artifact) -> Schema:
    if artifact.manifest.kind != "forest":
        raise Unsupported(f"model '{artifact.name}' translates text; sequences are predicted by forest models")
    return artifact.settings(Schema)
