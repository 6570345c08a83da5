"""Telling other programs that an analysis has ended, in the form of Standard Webhooks.

A delivery's row is written in the transaction that ends the analysis, so no restart can lose one.
"""

import base64
import json
import secrets
from datetime import timedelta
from http.client import HTTPException

from pydantic import HttpUrl
from sqlalchemy import select, update
from standardwebhooks import Webhook as Signer

from stylemix.services import outbound, records
from stylemix.services.access import Caller
from stylemix.services.records import EVERYTHING, Page
from stylemix.services.site import Site
from stylemix.spec.errors import InputError
from stylemix.store.columns import now
from stylemix.store.tables import Delivery, Project, Webhook

# Several, so that one slow receiver does not hold up the rest.
SENDERS = 3
MAX_PER_PROJECT = 20
RETRY_SECONDS = (5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400)
# A delivery whose sender died is due again after this.
_SENDING = timedelta(minutes=2)
_LOG_LENGTH = 200


def create(caller: Caller, project: Project, url: HttpUrl, name: str | None) -> Webhook:
    if url.username or url.password:
        message = "Leave the user name and password out of the URL, and check the signature instead."
        raise InputError(message, "invalid_request", key="url")
    if len(in_project(caller, project)) >= MAX_PER_PROJECT:
        raise InputError(
            f"A project can have {MAX_PER_PROJECT} webhooks. Delete one first.", "too_many_webhooks"
        )
    outbound.permitted_addresses(url, caller.site.settings.webhook_hosts)
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    with caller.site.database.begin() as db:
        return records.add(
            db, caller, Webhook(project_id=project.id, name=name or url.host, url=str(url), secret=secret)
        )


def in_project(caller: Caller, project: Project, page: Page = EVERYTHING) -> list[Webhook]:
    return records.newest_first(caller, Webhook, Webhook.project_id == project.id, page)


def deliveries(caller: Caller, webhook: Webhook) -> list[Delivery]:
    query = select(Delivery).filter_by(webhook_id=webhook.id).order_by(Delivery.created_at.desc())
    with caller.site.database() as db:
        return list(db.scalars(query.limit(_LOG_LENGTH)))


def deliver_due(site: Site) -> None:
    while delivery := _claim(site):
        delivered, response = _send(site, delivery)
        pauses = () if delivered else RETRY_SECONDS[delivery.attempts - 1 :]
        due_at = now() + timedelta(seconds=pauses[0]) if pauses else None
        with site.database.begin() as db:
            row = update(Delivery).filter_by(id=delivery.id, attempts=delivery.attempts)
            db.execute(row.values(delivered=delivered, response=response, due_at=due_at))


def _claim(site: Site) -> Delivery | None:
    with site.database.begin() as db:
        is_due = Delivery.due_at <= now()
        due = db.scalar(select(Delivery.id).where(is_due).order_by(Delivery.due_at).limit(1))
        claim = update(Delivery).where(Delivery.id == due, is_due).returning(Delivery.id)
        if due and db.scalar(
            claim.values(due_at=now() + _SENDING, attempts=Delivery.attempts + 1, attempted_at=now())
        ):
            return db.get(Delivery, due)
    return None


def _send(site: Site, delivery: Delivery) -> tuple[bool, str]:
    """Whether it arrived, and a line for the delivery log."""
    analysis, sent_at = delivery.analysis, now()
    data = {name: getattr(analysis, name) for name in ("id", "dataset_id", "project_id", "state")}
    event = {"type": f"analysis.{analysis.state}", "timestamp": delivery.created_at.isoformat(), "data": data}
    body = json.dumps(event)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Stylemix",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Signer(delivery.webhook.secret).sign(delivery.id, sent_at, body),
    }
    try:
        status = outbound.post(
            HttpUrl(delivery.webhook.url), body.encode(), headers, site.settings.webhook_hosts
        )
    except InputError as error:
        return False, error.message
    except (OSError, HTTPException) as error:
        return False, f"No answer ({type(error).__name__})."
    return 200 <= status < 300, f"HTTP {status}"
