"""Accounts: invitations, passwords and signing in. An `actor` of None is the command line."""

import re
import threading
from contextlib import suppress
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from stylemix.services import credentials, throttle
from stylemix.services.access import Caller, audit
from stylemix.services.errors import Refusal
from stylemix.services.records import clean_name
from stylemix.services.site import LAPTOP_USER, Site
from stylemix.spec.errors import InputError
from stylemix.store.database import Database
from stylemix.store.tables import AuditEvent, Credential, User, has_accounts

MIN_PASSWORD = 12
INVITATION_LIFE = timedelta(days=7)
RESET_LIFE = timedelta(days=1)
_LOGIN_WINDOW = timedelta(minutes=15)

_hasher = PasswordHasher()
# Each hash takes 64 MB.
_hashing = threading.Semaphore(4)


def invite(database: Database, actor: User | None, email: str, name: str | None, is_admin: bool) -> str:
    """Create an account, and give the path of the link that sets its password.

    The first account is an admin, and takes over what was made here before there were accounts.
    """
    email = email.strip().lower()
    if len(email) > 254 or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise InputError(f"{email!r} is not an e-mail address.", "invalid_email")
    with database.begin() as db:
        if db.scalar(select(User).filter_by(email=email)):
            raise InputError(f"{email} already has an account. A reset link gives it a new password.")
        is_first = not has_accounts(db)
        user = (db.get(User, LAPTOP_USER) if is_first else None) or User()
        user.email, user.name = email, clean_name(name or email.partition("@")[0])
        user.is_admin = is_admin or is_first
        db.add(user)
        db.flush()
        db.execute(delete(Credential).filter_by(user_id=user.id))
        audit(db, actor, "admin invited" if user.is_admin else "user invited", email)
        return _new_link(db, user, INVITATION_LIFE)


def reset_link(database: Database, actor: User | None, email: str) -> str:
    with database.begin() as db:
        user = _by_email(db, email)
        audit(db, actor, "reset link made", user.email)
        return _new_link(db, user, RESET_LIFE if user.password_hash else INVITATION_LIFE)


def _new_link(db: Session, user: User, life: timedelta) -> str:
    db.execute(delete(Credential).filter_by(user_id=user.id, kind="link"))
    return f"/join/{credentials.issue(db, 'link', user.id, life)}"


def change_user(database: Database, actor: User | None, email: str, **values: float | None) -> None:
    """Set a user's flags and limits. Disabling ends their sessions and tokens for good."""
    with database.begin() as db:
        user = _by_email(db, email)
        if actor and actor.id == user.id and (values.get("is_disabled") or values.get("is_admin") is False):
            raise InputError("You cannot disable yourself or give up being an admin. Another admin can.")
        db.execute(update(User).filter_by(id=user.id).values(values))
        if user.is_disabled:
            db.execute(delete(Credential).filter_by(user_id=user.id))
        changes = ", ".join(f"{name}={value}" for name, value in values.items())
        audit(db, actor, "user changed", f"{user.email}: {changes}")


def all_users(database: Database) -> list[User]:
    with database() as db:
        return list(db.scalars(select(User).where(User.email.is_not(None)).order_by(User.email)))


def _by_email(db: Session, email: str) -> User:
    user = db.scalar(select(User).filter_by(email=email.strip().lower()))
    if user is None:
        raise InputError(f"There is no account for {email}.", "unknown_user")
    return user


def link_holder(site: Site, secret: str) -> User:
    with site.database() as db:
        link = credentials.find(db, "link", secret)
    if link is None:
        raise _dead_link()
    return link.user


def _dead_link() -> Refusal:
    return Refusal(404, "dead_link", "This link has been used or has expired. Ask an admin for a new one.")


def join(site: Site, secret: str, name: str, password: str, browser: str) -> str:
    """Use up a link to set a password, and give a session's secret."""
    user = link_holder(site, secret)
    password_hash = _hash_new(password)
    with site.database.begin() as db:
        spent = delete(Credential).filter_by(digest=credentials.digest(secret)).returning(Credential.id)
        if not db.scalar(spent):
            raise _dead_link()
        db.execute(update(User).filter_by(id=user.id).values(name=clean_name(name)))
        return _set_password(db, user, password_hash, browser)


def change_password(caller: Caller, old: str, new: str, browser: str) -> str:
    """Gives a new session's secret, as all others end."""
    throttle.count(caller.site, f"password {caller.user.id}", 10, _LOGIN_WINDOW, "attempts")
    if not _matches(caller.user.password_hash, old):
        raise InputError("The current password is not right.", "wrong_password")
    password_hash = _hash_new(new)
    with caller.site.database.begin() as db:
        return _set_password(db, caller.user, password_hash, browser)


def _set_password(db: Session, user: User, password_hash: str, browser: str) -> str:
    db.execute(update(User).filter_by(id=user.id).values(password_hash=password_hash))
    db.execute(delete(Credential).where(Credential.user_id == user.id, Credential.kind != "token"))
    throttle.forget(db, f"login {user.email}")
    audit(db, user, "password set")
    return _open_session(db, user, browser)


def sign_in(site: Site, email: str, password: str, address: str, browser: str) -> str:
    """Gives a session's secret. An unknown address takes as long, and is answered alike."""
    email = email.strip().lower()
    # The tightest limit is per place, so that a guesser does not easily lock the owner out.
    limits = {f"login from {address}": 200, f"login {email} from {address}": 5, f"login {email}": 50}
    for key, limit in limits.items():
        throttle.count(site, key, limit, _LOGIN_WINDOW, "attempts to sign in")
    with site.database() as db:
        user = db.scalar(select(User).filter_by(email=email, is_disabled=False))
    is_right = _matches(user.password_hash if user else None, password)
    with site.database.begin() as db:
        if user and is_right:
            throttle.forget(db, f"login {email} from {address}")
            audit(db, user, "signed in", address)
            return _open_session(db, user, browser)
        # What was typed for an unknown account may well be a password.
        db.add(
            AuditEvent(actor=email if user else "unknown account", action="sign-in failed", subject=address)
        )
    raise Refusal(401, "wrong_password", "The e-mail address or the password is not right.")


def _open_session(db: Session, user: User, browser: str) -> str:
    return credentials.issue(db, "session", user.id, credentials.SESSION_LIFE, name=browser[:200])


def _hash_new(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"Choose a password of at least {MIN_PASSWORD} characters.", "weak_password")
    with _hashing:
        return _hasher.hash(password)


def _matches(password_hash: str | None, password: str) -> bool:
    with _hashing, suppress(VerificationError):
        return _hasher.verify(password_hash or _decoy(), password) and password_hash is not None
    return False


@cache
def _decoy() -> str:
    return _hasher.hash("")
