"""The OpenAPI document, and its page, which needs no other host."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from stylemix.api.common import Problem
from stylemix.services.permissions import Anyone

_FOLDER = Path(__file__).parent / "static"

router = APIRouter(include_in_schema=False)
static_files = StaticFiles(directory=_FOLDER)


@router.get("/openapi.json")
def openapi_document(request: Request, _: Anyone) -> dict[str, Any]:
    document: dict[str, Any] = request.app.openapi()
    # FastAPI adds a response's model to the document only as application/json.
    document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    return document


@router.get("/docs")
def reference_page(_: Anyone) -> FileResponse:
    return FileResponse(_FOLDER / "docs.html")
