"""How often a client may ask. Many annotators can share one address, so a client is a link."""

import math
import sqlite3
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress

from starlette.types import Scope

from ..annotators import ENTRY, OWNER, annotator_with, opens
from ..refusals import Refusal
from ..store import Study

MOST_CLIENTS = 10_000


class Allowances:
    """A token bucket a client: a minute's requests may come at once, and are earned back evenly.

    Beyond `MOST_CLIENTS`, the one that has been quiet the longest is forgotten, and starts afresh.
    """

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self.clock = clock
        self.buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def wait(self, client: Hashable) -> int:
        """0 if the client may ask now, which counts as a request; else the seconds until it may."""
        now, per_second = self.clock(), self.per_minute / 60
        left, then = self.buckets.pop(client, (self.per_minute, now))
        left = min(left + (now - then) * per_second, self.per_minute)
        self.buckets[client] = (left - 1 if left >= 1 else left, now)
        if len(self.buckets) > MOST_CLIENTS:
            self.buckets.popitem(last=False)
        return 0 if left >= 1 else math.ceil((1 - left) / per_second)


def is_page_or_file(request: Scope) -> bool:
    """These cost no more than a refusal, and a page that loads can explain one. So they are not counted."""
    return request["method"] == "GET" and request["path"].rstrip("/").count("/") <= 2


def client_of(study: Study, request: Scope) -> Hashable:
    """A personal link or the owner's is one client. The crowd's entry is one an address, and so is all else."""
    _, _, token, *_ = f"{request['path']}//".split("/", 3)
    address = request.get("client") and request["client"][0][:64]  # a proxy's header may state it
    with suppress(Refusal, sqlite3.Error):
        if opens(study, ENTRY, token):
            return ENTRY, address
        if opens(study, OWNER, token) or annotator_with(study, token):
            return token
    return None, address
