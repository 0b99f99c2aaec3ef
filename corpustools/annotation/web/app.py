"""The application: its routes, and how each kind of failure is answered."""

import logging
import sqlite3

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from ...errors import InputError, UsageError
from ...limits import REQUEST_BYTES, REQUESTS_A_MINUTE
from ..refusals import Refusal
from ..store import Study
from . import owner, pages, work
from .guards import Guards, refused
from .rates import Allowances

_logger = logging.getLogger("corpustools")


def make_app(study: Study, url: str | None = None) -> FastAPI:
    """`url` is the study's public address, for the links on the owner's page."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    for router in (work.routes(study), owner.routes(study, url), pages.routes(study)):
        app.include_router(router)
    for failure in (Refusal, RequestValidationError, UsageError, InputError, sqlite3.Error):
        app.add_exception_handler(failure, _explain)
    allowances = Allowances(REQUESTS_A_MINUTE.value)
    app.add_middleware(Guards, study=study, allowances=allowances, largest=REQUEST_BYTES.value)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return refused(error.reason, str(error))
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refused("bad-request", f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
    if isinstance(error, UsageError):
        return refused("bad-request", str(error))
    _logger.error("The study file cannot be used: %s", error)
    return refused("unavailable", "the study file cannot be used just now")
