"""What the routes share: paging, idempotency keys and the problem document."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Header, Query
from pydantic import BaseModel, ConfigDict, Field

from stylemix.services import records
from stylemix.spec.base import Document
from stylemix.store.tables import InProject

PROBLEM_TYPE = "application/problem+json"

Name = Annotated[str, Field(min_length=1, max_length=records.MAX_NAME)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        description="Repeating the request with this key, within a day, gives what the first one created.",
    ),
]


class Problem(BaseModel):
    """An RFC 9457 problem document. `code` is stable; `key`, `column` and `row` locate bad input."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    key: str | None = None
    column: str | None = None
    row: int | None = None


class Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    project_id: str
    name: str
    created_at: datetime


class Renaming(Document):
    name: Name


class Listing[Item](BaseModel):
    """Newest first. For the following page, send `next` as `after`."""

    items: list[Item]
    next: str | None


async def _page(
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    after: Annotated[str | None, Query(pattern=records.CURSOR_PATTERN)] = None,
) -> records.Page:
    return records.Page(limit, after)


Paging = Annotated[records.Page, Depends(_page)]


def listing[Item: Record](view: type[Item], rows: Sequence[InProject], page: records.Page) -> Listing[Item]:
    following = records.cursor(rows[-1]) if len(rows) == page.limit else None
    return Listing(items=[view.model_validate(row) for row in rows], next=following)
