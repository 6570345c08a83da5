"""The specification: one type for the command line, the API and the browser."""

from typing import Literal, Self

from pydantic import Field, ValidationError

from stylemix.spec.codebook import Codebook
from stylemix.spec.errors import InputError

Method = Literal["bayes", "ml"]
PriorSet = Literal["default", "paper"]


class Spec(Codebook):
    """A codebook, and what to fit. `bootstrap` is the number of samples for each likelihood ratio test."""

    models: list[str] | None = Field(None, min_length=1)
    method: Method = "bayes"
    priors: PriorSet = "default"
    preferred: str | None = None
    anchors: list[str] = []
    anchor_search: bool = False
    bootstrap: int = Field(0, ge=0, le=5000)
    seed: int = Field(1, ge=0, lt=2**32)

    @classmethod
    def parse(cls, document: object) -> Self:
        """Read JSON text or its parsed value, and name the key that is wrong."""
        try:
            if isinstance(document, str | bytes):
                return cls.model_validate_json(document)
            return cls.model_validate(document)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(str(part) for part in fault["loc"]) or None
            cause = "this is not a known key" if fault["type"] == "extra_forbidden" else fault["msg"]
            place = f" at '{key}'" if key else ""
            message = f"The specification is not valid{place}: {cause.removeprefix('Value error, ')}"
            raise InputError(f"{message.rstrip('.')}.", "invalid_spec", key=key) from None
