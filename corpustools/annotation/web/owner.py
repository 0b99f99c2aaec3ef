"""The owner's routes. They can take long, so each runs in a thread and opens the study file for itself."""

import tempfile
from pathlib import Path as FilePath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Response
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from ... import notes
from ...tables.rows import Rows
from ...tables.writing import write_table
from .. import adjudication, annotators
from ..codes import verify_codes
from ..exclusion import exclude_annotators
from ..exporting import export_study
from ..refusals import Refusal
from ..status import study_status
from ..store import Study, open_study, read_study
from .bodies import LARGEST_NUMBER, Code, Exclusion, Person, Selection

Item = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]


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
        return study_status(study.path, price=price)

    @router.get("/links")
    def links() -> Any:
        """Without a public address they are relative to the page, which knows its own."""
        return _objects(annotators.study_links(study.path, url=url) if url else _relative_links(study.path))

    @router.get("/export")
    def export(gold: bool = False, anonymize: bool = False, to: Literal["tsv", "csv"] = "tsv") -> Response:
        folder = tempfile.TemporaryDirectory()
        file = FilePath(folder.name) / f"{'gold' if gold else 'judgments'}.{to}"
        with notes.collect_notes():
            write_table(export_study(study.path, gold=gold, anonymize=anonymize), file)
        return FileResponse(file, filename=file.name, background=BackgroundTask(folder.cleanup))


def _relative_links(path: str) -> Rows:
    with read_study(path, check=False) as study:
        return annotators.link_table(study, "..")


def _objects(table: Rows) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def _add_annotators(router: APIRouter, path: str) -> None:
    @router.post("/annotators")
    def add(body: Person) -> Any:
        annotators.study_links(path, add=[body.annotator])
        return {}

    @router.post("/exclude")
    def exclude(body: Exclusion) -> Any:
        with read_study(path, check=False) as study:
            if not annotators.named(study, body.annotator):
                raise Refusal("bad-request", "the study has no such annotator")
        with notes.collect_notes() as said:
            exclude_annotators(path, [body.annotator], undo=not body.excluded)
        return {"counts": said.counts}

    @router.post("/verify")
    def verify(body: Code) -> Any:
        return _objects(verify_codes(path, [body.code]))[0]


def _add_adjudication(router: APIRouter, path: str) -> None:
    @router.get("/disputes")
    def disputes() -> Any:
        with read_study(path, check=False) as study:
            return adjudication.disputes(study)

    @router.get("/disputes/{item}")
    def dispute(item: Item) -> Any:
        with read_study(path, check=False) as study:
            return adjudication.dispute(study, item)

    @router.put("/disputes/{item}")
    def decide(item: Item, body: Selection) -> Any:
        with open_study(path) as study, study.writing():
            adjudication.decide(study, item, body.antecedents, body.best)
        return {}

    @router.delete("/disputes/{item}")
    def undo(item: Item) -> Any:
        with open_study(path) as study, study.writing():
            adjudication.undo_decision(study, item)
        return {}
