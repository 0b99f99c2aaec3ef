"""The annotators' routes. Each is a short transaction, so they run one after another on the event loop."""

from typing import Any

from fastapi import APIRouter

from .. import annotators, session
from ..store import Study
from .bodies import Entry, Place, PracticeAnswer, TicketAnswer


def routes(study: Study) -> APIRouter:
    router = APIRouter()

    @router.post("/enter/{token}")
    async def enter(token: str, body: Entry) -> Any:
        annotators.require_token(study, annotators.ENTRY, token)
        return {"token": annotators.enter(study, body.worker, body.key)}

    @router.get("/enter/{token}/study")
    async def title(token: str) -> Any:
        annotators.require_token(study, annotators.ENTRY, token)
        return {"title": study.settings.title, "language": study.settings.language}

    @router.get("/work/{token}/study")
    async def introduction(token: str) -> Any:
        return session.introduction(study, token)

    @router.post("/work/{token}/view")
    async def view(token: str, body: Place) -> Any:
        return session.view(study, token, body.step)

    @router.post("/work/{token}/begin")
    async def begin(token: str) -> Any:
        return session.begin(study, token)

    @router.post("/work/{token}/practice")
    async def practise(token: str, body: PracticeAnswer) -> Any:
        return session.practise(study, token, body.number, body.antecedents, body.best)

    @router.post("/work/{token}/answer")
    async def answer(token: str, body: TicketAnswer) -> Any:
        return session.answer(study, token, **body.model_dump())

    @router.post("/work/{token}/leave")
    async def leave(token: str) -> Any:
        session.leave(study, token)
        return {}

    @router.post("/work/{token}/another")
    async def another(token: str) -> Any:
        return session.take_another_task(study, token)

    return router
