"""The trainer's options."""

from pydantic import BaseModel, Field

from models.phrase.settings import MAX_WINDOW


class PhraseOptions(BaseModel, frozen=True, extra="forbid"):
    max_phrase_length: int = Field(6, ge=1, le=10, description="In words, on either side.")
    max_singleton_length: int = Field(
        2, ge=1, description="Longer source phrases keep only the translations that were seen twice."
    )
    table_limit: int = Field(20, ge=1, le=1_000_000, description="Translations kept for each phrase.")
    distortion_limit: int = Field(6, ge=0, le=MAX_WINDOW, description="The longest jump, in words.")
    lm_order: int = Field(5, ge=1, le=9, description="Words in the language model's longest n-grams.")
    lm_prune_from_order: int = Field(
        4, ge=2, description="From this order on, n-grams that were seen once are left out."
    )
