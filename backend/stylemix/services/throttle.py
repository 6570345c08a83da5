"""Limits on how often something may happen. Counts are in the database, so restarts do not clear them."""

import math
from datetime import timedelta

from sqlalchemy import case, delete
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from stylemix.services.credentials import digest
from stylemix.services.errors import Refusal
from stylemix.services.site import Site
from stylemix.store.columns import now
from stylemix.store.tables import Counter


def count(site: Site, key: str, limit: int, window: timedelta, what: str) -> None:
    """Count one more, and refuse it if the window that began with the first is full."""
    with site.database.begin() as db:
        insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
        first = insert(Counter).values(key=digest(key), count=1, expires_at=now() + window)
        is_over = Counter.expires_at <= now()
        later = {
            "count": case((is_over, 1), else_=Counter.count + 1),
            "expires_at": case((is_over, first.excluded.expires_at), else_=Counter.expires_at),
        }
        statement = first.on_conflict_do_update(index_elements=["key"], set_=later)
        total, expires_at = db.execute(statement.returning(Counter.count, Counter.expires_at)).one()
    if total > limit:
        seconds = max(1, math.ceil((expires_at - now()).total_seconds()))
        pause = f"{math.ceil(seconds / 60)} minutes" if seconds > 90 else f"{seconds} seconds"
        raise Refusal(429, "rate_limited", f"Too many {what}. Try again in {pause}.", retry_after=seconds)


def forget(db: Session, key: str) -> None:
    db.execute(delete(Counter).filter_by(key=digest(key)))
