"""Creating a thing only once, however often its request is repeated with the same Idempotency-Key."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy.exc import IntegrityError

from stylemix.services import records
from stylemix.services.access import Caller, Permission
from stylemix.spec.errors import InputError
from stylemix.store.columns import now
from stylemix.store.tables import IdempotencyKey, InProject

_KEY_LIFE = timedelta(days=1)


def fingerprint(*parts: str | bytes) -> str:
    """Tells a repeated request from another one with the same Idempotency-Key."""
    hashes = (
        hashlib.sha256(part.encode(errors="replace") if isinstance(part, str) else part) for part in parts
    )
    return hashlib.sha256(b"".join(part.digest() for part in hashes)).hexdigest()


def once[Row: InProject](
    caller: Caller, table: type[Row], key: str | None, fingerprint: str, create: Callable[[Caller], Row]
) -> Row:
    """Create a row, or give the one that an earlier request with this key created."""
    if key is None:
        return create(caller)

    def earlier() -> Row | None:
        with caller.site.database() as db:
            found = db.get(IdempotencyKey, (caller.user.id, key))
        if found and found.fingerprint != fingerprint:
            raise InputError(
                "This Idempotency-Key was used for a different request.", "idempotency_key_reused"
            )
        return records.get(caller, table, found.created_id, Permission.EDIT) if found else None

    record = IdempotencyKey(
        user_id=caller.user.id, key=key, fingerprint=fingerprint, expires_at=now() + _KEY_LIFE
    )
    try:
        return earlier() or create(replace(caller, idempotency=record))
    except IntegrityError:
        if twin := earlier():
            return twin
        raise
