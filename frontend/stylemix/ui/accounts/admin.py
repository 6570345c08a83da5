"""The admin's pages: workers, queue, users and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import AwareDatetime

from stylemix.jobs.sweeper import live_workers
from stylemix.services import accounts, monitoring
from stylemix.services.access import Caller
from stylemix.services.permissions import Admin
from stylemix.spec.errors import InputError
from stylemix.ui.accounts.forms import ONLY_WITH_ACCOUNTS, Text, public_link
from stylemix.ui.rendering import render, see_other

router = APIRouter(prefix="/admin", dependencies=[ONLY_WITH_ACCOUNTS])

Checkbox = Annotated[bool, Form()]


def _users_page(request: Request, caller: Caller, status: int = 200, **context: object) -> Response:
    usage = monitoring.usage(caller.site)
    return render(
        request, "accounts/users.html", status, usage=usage, settings=caller.site.settings, **context
    )


@router.get("")
def workers_page(request: Request, caller: Admin) -> Response:
    return render(
        request,
        "accounts/workers.html",
        workers=live_workers(caller.site.database),
        running=monitoring.running_jobs(caller.site),
        queue=[usage for usage in monitoring.usage(caller.site) if usage.running or usage.queued],
        readiness=monitoring.readiness(caller.site),
    )


@router.get("/users")
def users_page(request: Request, caller: Admin) -> Response:
    return _users_page(request, caller)


@router.post("/users")
def invite_user(request: Request, caller: Admin, email: Text, is_admin: Checkbox = False) -> Response:
    try:
        path = accounts.invite(caller.site.database, caller.user, email, None, is_admin)
    except InputError as error:
        return _users_page(request, caller, 422, error=error.message)
    return _users_page(request, caller, link=public_link(request, path), link_for=email)


@router.post("/users/reset")
def reset_password(request: Request, caller: Admin, email: Text) -> Response:
    path = accounts.reset_link(caller.site.database, caller.user, email)
    return _users_page(request, caller, link=public_link(request, path), link_for=email)


@router.post("/users/change")
def change_user(
    request: Request,
    caller: Admin,
    email: Text,
    is_admin: Checkbox = False,
    is_disabled: Checkbox = False,
    storage_gb: Annotated[float | None, Form(gt=0, le=10**6)] = None,
    max_jobs: Annotated[int | None, Form(ge=1, le=10**4)] = None,
) -> Response:
    values = {
        "is_admin": is_admin,
        "is_disabled": is_disabled,
        "storage_gb": storage_gb,
        "max_jobs": max_jobs,
    }
    try:
        accounts.change_user(caller.site.database, caller.user, email, **values)
    except InputError as error:
        return _users_page(request, caller, 422, error=error.message)
    return see_other("/admin/users")


@router.get("/audit")
def audit_page(request: Request, caller: Admin, before: AwareDatetime | None = None) -> Response:
    events = monitoring.audit_log(caller.site, before)
    return render(
        request, "accounts/audit.html", events=events, has_more=len(events) == monitoring.AUDIT_PAGE
    )
