"""The owner's routes. They can take long, so each runs in a thread and opens the study file for itself."""

import tempfile
from functools import partial
from pathlib import Path as FilePath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Response
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from ... import notes
from ...tables.rows import Rows
from ...tables.writing import write_table
from .. import adjudication, annotators
from ..codes import code_table
from ..exclusion import exclude_annotators
from ..exporting import OPEN_ITEMS, export_study, open_items
from ..refusals import Refusal
from ..status import status_of
from ..store import Study, open_study, read_study
from .bodies import LARGEST_NUMBER, Choice, Code, Decision, Exclusion, Person

Item = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]

_reading = partial(read_study, check=False)  # the whole study was checked when the server started


def routes(study: Study, url: str | None) -> APIRouter:
    async def owner_only(token: str) -> None:
        annotators.require_token(study, annotators.OWNER, token)

    router = APIRouter(prefix="/owner/{token}", dependencies=[Depends(owner_only)])
    _add_overview(router, study, url)
    _add_annotators(router, study.path)
    _add_adjudication(router, study.path)
    return router


def _add_overview(router: APIRouter, study: Study, url: str | None) -> None:
    @router.get("/study")
    def introduction() -> Any:
        return {name: getattr(study.settings, name) for name in ("task", "title", "language", "workers")}

    @router.get("/status")
    def status(price: float | None = None) -> Any:
        with _reading(study.path) as opened:
            return status_of(opened, price)

    @router.get("/links")
    def links() -> Any:
        """Without a public address they are relative to the page, which knows its own."""
        with _reading(study.path) as opened:
            return _objects(annotators.link_table(opened, url or ".."))

    @router.get("/open")
    def still_open() -> Any:
        with _reading(study.path) as opened:
            return open_items(opened)

    @router.get("/export")
    def export(gold: bool = False, anonymize: bool = False, to: Literal["tsv", "csv"] = "tsv") -> Response:
        folder = tempfile.TemporaryDirectory()
        file = FilePath(folder.name) / f"{'gold' if gold else 'judgments'}.{to}"
        with notes.collect_notes() as said:
            write_table(export_study(study.path, gold=gold, anonymize=anonymize), file)
        name = file.name
        if gold and (
            lacking := sum(count for reason, count in said.counts.items() if reason in OPEN_ITEMS.values())
        ):
            name = f"gold-without-{lacking}-open-item{'s' * (lacking > 1)}.{to}"
        return FileResponse(file, filename=name, background=BackgroundTask(folder.cleanup))


def _objects(table: Rows) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def _add_annotators(router: APIRouter, path: str) -> None:
    @router.post("/annotators")
    def add(body: Person) -> Any:
        annotators.study_links(path, add=[body.annotator])
        return {}

    @router.post("/exclude")
    def exclude(body: Exclusion) -> Any:
        with _reading(path) as study:
            if not annotators.named(study, body.annotator):
                raise Refusal("bad-request", "the study has no such annotator")
        with notes.collect_notes():
            exclude_annotators(path, [body.annotator], undo=not body.excluded)
        return {}

    @router.post("/verify")
    def verify(body: Code) -> Any:
        with _reading(path) as study:
            return _objects(code_table(study, [body.code]))[0]


def _add_adjudication(router: APIRouter, path: str) -> None:
    @router.get("/disputes")
    def disputes() -> Any:
        with _reading(path) as study:
            return adjudication.disputes(study)

    @router.get("/disputes/{item}")
    def dispute(item: Item) -> Any:
        with _reading(path) as study:
            return adjudication.dispute(study, item)

    @router.put("/disputes/{item}")
    def decide(item: Item, body: Decision) -> Any:
        with open_study(path) as study, study.writing():
            adjudication.decide(study, item, body.antecedents, body.best, body.chosen_at)
        return {}

    @router.delete("/disputes/{item}")
    def undo(item: Item, body: Choice | None = None) -> Any:
        with open_study(path) as study, study.writing():
            adjudication.undo_decision(study, item, body.chosen_at if body else None)
        return {}
