"""The parameter types with which a route, of the API or of the pages, states its permission."""

from collections.abc import Awaitable, Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import Depends, Request

from stylemix.services import records
from stylemix.services.access import Caller, Permission
from stylemix.services.errors import Refusal, forbidden
from stylemix.services.site import Site
from stylemix.store.tables import Analysis, Dataset, ImportedModel, InProject, Project, SavedCodebook, Webhook

# Every dependency that counts as a stated permission, with what it asks for.
STATED: dict[Callable[..., object], str] = {}


def states[Check: Callable[..., object]](label: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        STATED[check] = label
        return check

    return register


def unauthenticated(site: Site) -> Refusal:
    if site.accounts:
        return Refusal(
            401, "unauthenticated", "Sign in, or send a valid API token as 'Authorization: Bearer TOKEN'."
        )
    remedy = (
        "Open the address that `stylemix serve` printed, or send its token as 'Authorization: Bearer TOKEN'."
    )
    return Refusal(401, "unauthenticated", f"This needs the launch token. {remedy}")


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


@states("anyone")
async def _anyone(request: Request) -> Caller | None:
    caller: Caller | None = request.state.caller
    return caller


@states("signed in")
async def _signed_in(request: Request) -> Caller:
    if caller := await _anyone(request):
        return caller
    raise unauthenticated(await _site(request))


ThisSite = Annotated[Site, Depends(_site)]
Anyone = Annotated[Caller | None, Depends(_anyone)]
SignedIn = Annotated[Caller, Depends(_signed_in)]


@states("in person")
async def _in_person(caller: SignedIn) -> Caller:
    if caller.scope:
        raise forbidden("An API token may not do this. Sign in with a browser.")
    return caller


InPerson = Annotated[Caller, Depends(_in_person)]


@states("admin")
async def _admin(caller: InPerson) -> Caller:
    if not caller.user.is_admin:
        raise forbidden("Only an admin may do this.")
    return caller


@states("metrics")
async def _monitor(caller: SignedIn) -> Caller:
    if not caller.user.is_admin or caller.scope not in (None, "metrics"):
        raise forbidden("The metrics need an admin's token with the scope 'metrics'.")
    return caller


def _project(needed: Permission) -> Callable[..., Awaitable[Project]]:
    @states(needed.name.lower())
    async def check(caller: SignedIn, project_id: str | None = None) -> Project:
        chosen = project_id or caller.project_id
        caller.require(needed, chosen, "project")
        return caller.members[chosen].project

    return check


def _row(table: type[InProject], parameter: str, needed: Permission) -> Any:
    """Depends on the row whose id is the path parameter of this name."""

    @states(needed.name.lower())
    def check(caller: Caller, **path: str) -> InProject:
        return records.get(caller, table, path[parameter], needed)

    annotations = {"caller": SignedIn, parameter: str}
    parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind) for name, kind in annotations.items()
    ]
    check.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return Depends(check)


Admin = Annotated[Caller, Depends(_admin)]
Monitor = Annotated[Caller, Depends(_monitor)]
ViewableProject = Annotated[Project, Depends(_project(Permission.VIEW))]
EditableProject = Annotated[Project, Depends(_project(Permission.EDIT))]
OwnedProject = Annotated[Project, Depends(_project(Permission.OWN))]
ViewableDataset = Annotated[Dataset, _row(Dataset, "dataset_id", Permission.VIEW)]
EditableDataset = Annotated[Dataset, _row(Dataset, "dataset_id", Permission.EDIT)]
ScorableAnalysis = Annotated[Analysis, _row(Analysis, "analysis_id", Permission.SCORE)]
ViewableAnalysis = Annotated[Analysis, _row(Analysis, "analysis_id", Permission.VIEW)]
EditableAnalysis = Annotated[Analysis, _row(Analysis, "analysis_id", Permission.EDIT)]
EditableCodebook = Annotated[SavedCodebook, _row(SavedCodebook, "codebook_id", Permission.EDIT)]
ScorableModel = Annotated[ImportedModel, _row(ImportedModel, "model_id", Permission.SCORE)]
EditableModel = Annotated[ImportedModel, _row(ImportedModel, "model_id", Permission.EDIT)]
EditableWebhook = Annotated[Webhook, _row(Webhook, "webhook_id", Permission.EDIT)]
