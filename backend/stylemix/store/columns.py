"""Column types that behave the same on SQLite and Postgres."""

import secrets
from datetime import UTC, datetime

from pydantic import BaseModel
from sqlalchemy import DateTime, Dialect, Text, TypeDecorator


def new_id() -> str:
    return secrets.token_hex(10)


def now() -> datetime:
    return datetime.now(UTC)


class AnyText(TypeDecorator[str]):
    """Replaces NUL, which Postgres refuses, and lone surrogates, which both refuse."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "?").encode(errors="replace").decode()


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Json(TypeDecorator[BaseModel]):
    """A Pydantic model, kept as JSON text."""

    impl = Text
    cache_ok = True

    def __init__(self, model: type[BaseModel]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: BaseModel | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> BaseModel | None:
        return None if value is None else self.model.model_validate_json(value)
