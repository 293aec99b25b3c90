"""From an exception to a response: one table of statuses, in our shape under /v1 and in LibreTranslate's elsewhere."""

import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Scope

from models import errors as domain
from service import errors as serving

API_PREFIX = "/v1/"
ANSWERABLE = (domain.PasseurError, RequestValidationError, HTTPException)  # any other exception is a bug
_PROBLEMS_SHOWN = 5
_TYPE_NAME = re.compile(r"(constrained-)?(str|int|float|bool)|[a-z-]+\[.*\]")
_LONGEST_MESSAGE = 2000  # a message may quote its input


class Treatment(NamedTuple):
    code: str
    status: int
    libretranslate_status: int


TREATMENTS: dict[type[Exception], Treatment] = {
    RequestValidationError: Treatment("invalid_request", 422, 400),
    domain.InvalidInput: Treatment("invalid_request", 422, 400),
    domain.Unsupported: Treatment("unsupported", 422, 400),
    domain.LimitExceeded: Treatment("limit_exceeded", 413, 400),
    domain.UnknownModel: Treatment("unknown_model", 404, 400),
    domain.UnsupportedLanguagePair: Treatment("unsupported_language_pair", 404, 400),
    domain.BadArtifact: Treatment("bad_model", 409, 400),
    serving.NotFound: Treatment("not_found", 404, 404),
    serving.MissingKey: Treatment("missing_key", 401, 400),
    serving.WrongKey: Treatment("wrong_key", 401, 403),
    serving.CrossOrigin: Treatment("cross_origin", 403, 403),
    serving.UnknownHost: Treatment("unknown_host", 403, 403),
    serving.RateLimited: Treatment("rate_limited", 429, 429),
    serving.Overloaded: Treatment("overloaded", 429, 429),
    serving.WorkerLost: Treatment("worker_lost", 503, 500),
    serving.InternalError: Treatment("internal_error", 500, 500),
    domain.PasseurError: Treatment("invalid_request", 422, 400),
}


class Problem(BaseModel):
    code: str
    message: str


class ErrorBody(BaseModel):
    error: Problem


class LibreTranslateErrorBody(BaseModel):
    error: str


def error_body(error: Exception) -> ErrorBody:
    """Also for a stream or a socket, which has to report an error after its status has gone."""
    message = _message(error)[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode()
    return ErrorBody(error=Problem(code=_treatment(error).code, message=message))


def error_response(scope: Scope, error: Exception) -> Response:
    treatment, body = _treatment(error), error_body(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if isinstance(error, serving.TryLater):
        headers["Retry-After"] = str(error.seconds)
    if not scope["path"].startswith(API_PREFIX):
        flat = LibreTranslateErrorBody(error=body.error.message)
        return Response(flat.model_dump_json(), treatment.libretranslate_status, headers, "application/json")
    if treatment.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(body.model_dump_json(), treatment.status, headers, "application/json")


def _treatment(error: Exception) -> Treatment:
    if isinstance(error, HTTPException):
        return Treatment(HTTPStatus(error.status_code).name.lower(), error.status_code, error.status_code)
    known = (TREATMENTS[kind] for kind in type(error).__mro__ if kind in TREATMENTS)
    return next(known, TREATMENTS[serving.InternalError])


def _message(error: Exception) -> str:
    match error:
        case RequestValidationError():
            return "; ".join(f"{_place(each['loc'])}: {each['msg']}" for each in error.errors()[:_PROBLEMS_SHOWN])
        case HTTPException():
            return error.detail
        case domain.PasseurError():
            return str(error)
    return "an internal error, which the server's log has under this response's X-Request-ID"


def _place(location: Sequence[str | int]) -> str:
    """A field's path, without the names that pydantic gives to the members of a union."""
    field, *within = map(str, location)
    return ".".join([field, *(part for part in within if not _TYPE_NAME.fullmatch(part))])
