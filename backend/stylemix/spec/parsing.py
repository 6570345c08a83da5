"""Documents that users write."""

from typing import Self

from pydantic import ValidationError

from stylemix.spec.base import Document
from stylemix.spec.errors import InputError


class Written(Document):
    @classmethod
    def parse(cls, document: object) -> Self:
        """Read JSON text or its parsed value, and name the key that is wrong."""
        try:
            if isinstance(document, str | bytes):
                return cls.model_validate_json(document)
            return cls.model_validate(document)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(str(part) for part in fault["loc"] if part != "[key]") or None
            cause = "this is not a known key" if fault["type"] == "extra_forbidden" else fault["msg"]
            place = f" at '{key}'" if key else ""
            message = f"The specification is not valid{place}: {cause.removeprefix('Value error, ')}"
            raise InputError(f"{message.rstrip('.')}.", "invalid_spec", key=key) from None
