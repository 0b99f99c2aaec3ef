"""What holds for every request: limits on its size and rate, and headers that keep a page to itself."""

import json
import time

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...limits import REQUEST_BYTES, REQUESTS_A_MINUTE
from ..store import Study
from .rates import Allowances, client_of, is_page_or_file

_STATUS = {
    "excluded": 403,
    "unknown-link": 404,
    "stale": 409,
    "outdated": 409,
    "id-taken": 409,
    "too-large": 413,
    "bad-answer": 422,
    "bad-id": 422,
    "bad-request": 422,
    "too-fast": 429,
    "unavailable": 503,
}
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        b"base-uri 'none'; form-action 'none'",
    ),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-robots-tag", b"noindex"),
    (b"cache-control", b"no-store"),
]


def refused(reason: str, message: str, headers: dict[str, str] | None = None) -> Response:
    content = json.dumps({"reason": reason, "message": message})
    return Response(content, _STATUS[reason], headers, media_type="application/json")


class Guards:
    """`largest` is the most bytes that a body may have."""

    def __init__(self, app: ASGIApp, study: Study, allowances: Allowances, largest: int) -> None:
        self.app = app
        self.study = study
        self.allowances = allowances
        self.largest = largest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A page dates its choices by this clock, since its own may be wrong.
                clock = b"server-time", str(time.time()).encode()
                message["headers"] = [*message.get("headers", ()), *_HEADERS, clock]
            await send(message)

        if not is_page_or_file(scope) and (seconds := self.allowances.wait(client_of(self.study, scope))):
            too_fast = refused("too-fast", REQUESTS_A_MINUTE.cause, {"Retry-After": str(seconds)})
            return await too_fast(scope, receive, send_with_headers)
        if (body := await self._body(receive)) is None:
            return None
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        app = refused("too-large", REQUEST_BYTES.cause) if len(body) > self.largest else self.app
        return await app(scope, replay, send_with_headers)

    async def _body(self, receive: Receive) -> bytes | None:
        """Counted as it comes, since a request need not state its length. `None` if the client has gone."""
        body, more = bytearray(), True
        while more and len(body) <= self.largest:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more = message.get("more_body", False)
        return bytes(body)
