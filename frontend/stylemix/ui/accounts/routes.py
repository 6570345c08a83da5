"""The pages of accounts, projects and administration."""

from fastapi import APIRouter

from stylemix.ui.accounts import admin, entry, profile, projects

router = APIRouter()
for pages in (entry, profile, projects, admin):
    router.include_router(pages.router)
