"""What the user should know about input that was accepted all the same."""

from typing import Literal, NamedTuple


class Note(NamedTuple):
    code: Literal[
        "gap",
        "unseen_label",
        "short_label",
        "frame_rate",
        "frame_numbers",
        "absent_column",
        "unused_column",
        "letter_case",
    ]
    message: str
