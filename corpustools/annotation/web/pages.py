"""The pages and their files. They are the same for every study: all text comes as JSON, and is set as text."""

from importlib.resources import files
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.responses import RedirectResponse

from ..annotators import ENTRY, OWNER, opens
from ..store import Study

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


def routes(study: Study) -> APIRouter:
    router = APIRouter()
    static = {
        file.name: file.read_bytes() for file in files("corpustools.annotation").joinpath("static").iterdir()
    }

    def file(name: str, *, found: bool = True) -> Response:
        name, status = (name, 200) if found and name in static else ("unknown.html", 404)
        return Response(static[name], status, media_type=_TYPES.get(name.rpartition(".")[2]))

    @router.get("/static/{name}")
    async def asset(name: str) -> Response:
        return file(name)

    @router.get("/work/{token}")
    async def work(token: str) -> Response:
        return file("work.html", found=bool(study.value("SELECT 1 FROM annotators WHERE token = ?", token)))

    @router.get("/enter/{token}")
    async def enter(token: str) -> Response:
        return file("enter.html", found=opens(study, ENTRY, token))

    @router.get("/owner/{token}")
    async def owner(token: str) -> Response:
        return file("owner.html", found=opens(study, OWNER, token))

    @router.get("/{page}/{token}/")
    async def without_slash(token: str, request: Request) -> Response:
        """The target is relative, since only a proxy knows the path under which the study is reached."""
        return RedirectResponse(f"../{quote(token)}?{request.url.query}".removesuffix("?"))

    @router.get("/")
    async def nowhere() -> Response:
        return file("unknown.html", found=False)

    return router
