"""Every page but those of accounts."""

from fastapi import APIRouter

router = APIRouter(include_in_schema=False)
