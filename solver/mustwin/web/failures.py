"""Turns a failure into a status, and its cause into a sentence that the page can translate."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from mustwin.core import errors
from mustwin.core.text import printable

KINDS = (errors.MustwinError, RequestValidationError, HTTPException, Exception)

# By the type of pydantic's complaint, or else by its first word.
_RULES = {
    "missing": "is missing",
    "int": "must be a whole number",
    "float": "must be a number",
    "finite": "must be a number",
    "bool": "must be true or false",
    "string_type": "must be text",
    "string_too_short": "cannot be empty",
    "string_too_long": "has at most {max_length} characters",
    "too_long": "has at most {max_length} entries",
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than_equal": "must be at most {le:g}",
    "literal_error": "must be one of {expected}",
}


async def explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, cause = 400, _sentence(error.errors()[0])
    elif isinstance(error, errors.MissingTableError):
        status, cause = 404, str(error)
    elif isinstance(error, errors.MustwinError):
        status, cause = 400 if isinstance(error, errors.BadInputError) else 500, str(error)
    else:  # Starlette then logs the traceback.
        status, cause = 500, f"The server failed with {type(error).__name__}. See its terminal."
    return JSONResponse({"error": printable(cause)}, status)


def _sentence(complaint: Mapping[str, Any]) -> str:
    names = [name for name in complaint["loc"][1:] if isinstance(name, str)]
    if not names:
        return "The request's body must be a JSON object."
    kind = complaint["type"]
    rule = _RULES.get(kind) or _RULES.get(kind.partition("_")[0], "has the wrong form")
    rule = rule.format(**complaint.get("ctx", {})).replace("' or '", "', '")
    return f"The value of {names[-1][:100]} {rule}."
