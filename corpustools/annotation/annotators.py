"""A study's annotators: their names, their links and their completion codes."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..errors import InputError, UsageError
from ..files import PathLike
from ..tables.rows import Row, Rows
from .study import Refusal, Study, open_study, read_study

DEFAULT_PORT = 8000
LONGEST_NAME = 100
OWNER, ENTRY, TEAM, CROWD = "owner", "entry", "team", "crowd"
EVERY_LINK = "all"
_SPACES = re.compile(r"[^\S\x00-\x1f\x85]+")
_ENDS = " \r\n"
_UNKNOWN_LINK = "this link does not belong to the study"


def new_token() -> str:
    """128 random bits, in letters and digits only, since mail and chat programs cut other signs off a link."""
    return secrets.token_hex(16)


def same_secret(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), known.encode())


def clean_name(name: str) -> str:
    """Raises `ValueError`. A tab or a line break within a name is refused, and never taken for a space."""
    name = _SPACES.sub(" ", name).strip(_ENDS)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        rule = f"an annotator's name has 1 to {LONGEST_NAME} printable characters and no tab"
        raise ValueError(f"{rule}, unlike {name[:40]!r}")
    if folded(name) in (OWNER, ENTRY, EVERY_LINK):
        raise ValueError(
            f"no annotator can be called {name!r}, as `annotate links --renew` has that name for itself"
        )
    return name


def names_in(given: Sequence[str]) -> list[str]:
    """A list of names, or one text such as `a, b, c`."""
    if isinstance(given, str):
        return [name for name in re.split("[,;，、]", given) if name.strip()]
    return [str(name) for name in given]


def folded(name: str) -> str:
    """Names that differ only in case, width or spaces are one person's."""
    return _SPACES.sub("", unicodedata.normalize("NFKC", name).casefold()).strip(_ENDS)


def named(study: Study, name: str) -> Any:
    return study.row("SELECT * FROM annotators WHERE folded_name = ?", folded(name))


def required(study: Study, name: str) -> Any:
    annotator = named(study, name)
    if annotator is None:
        raise InputError(f"no annotator is called {name!r}; `annotate links` lists them", study.path)
    return annotator


def shared_token(study: Study, role: str) -> str:
    """That of the owner's link, or of the entry link."""
    return study.value("SELECT token FROM links WHERE role = ?", role)


def opens(study: Study, role: str, token: str) -> bool:
    return same_secret(token, shared_token(study, role))


def require_token(study: Study, role: str, token: str) -> None:
    if not opens(study, role, token):
        raise Refusal("unknown-link", _UNKNOWN_LINK)


def annotator_with(study: Study, token: str) -> Any:
    annotator = study.row("SELECT * FROM annotators WHERE token = ?", token)
    if annotator is None:
        raise Refusal("unknown-link", _UNKNOWN_LINK)
    return annotator


def renew_link(study: Study, name: str) -> None:
    """`name` is an annotator's, `owner`, `entry` or `all`."""
    if folded(name) == EVERY_LINK:
        for each in (OWNER, ENTRY, *(row["name"] for row in study.run("SELECT name FROM annotators"))):
            renew_link(study, each)
    elif folded(name) in (OWNER, ENTRY):
        study.run("INSERT OR REPLACE INTO links VALUES (?, ?)", folded(name), new_token())
    else:
        study.run("UPDATE annotators SET token = ? WHERE id = ?", new_token(), required(study, name)["id"])


def add_team(study: Study, names: Sequence[str]) -> None:
    for name in names:
        try:
            name = clean_name(name)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if known := named(study, name):
            raise UsageError(f"there is an annotator called {known['name']!r} already")
        study.run(
            "INSERT INTO annotators (name, folded_name, token) VALUES (?, ?, ?)", name, folded(name), new_token()
        )


def enter(study: Study, worker: str, browser_key: str) -> str:
    """A crowd worker's token. An id is no secret, so only the browser that first used it gets it again."""
    try:
        name = clean_name(worker)
    except ValueError as error:
        raise Refusal("bad-id", str(error)) from None
    digest = hashlib.sha256(browser_key.encode()).hexdigest()
    with study.writing():
        if known := named(study, name):
            if not same_secret(digest, known["browser_key"] or ""):
                raise Refusal("id-taken", "this worker id was first used in another browser")
            return known["token"]
        token = new_token()
        study.run(
            "INSERT INTO annotators (name, folded_name, token, browser_key, quota) VALUES (?, ?, ?, ?, ?)",
            *(name, folded(name), token, digest, study.settings.task_size),
        )
    return token


def role(annotator: Any) -> str:
    return TEAM if annotator["quota"] is None else CROWD


def link_table(study: Study, url: str) -> Rows:
    base = url.rstrip("/")
    people = study.run("SELECT * FROM annotators ORDER BY quota IS NOT NULL, id")
    rows = [
        (OWNER, "", f"{base}/owner/{shared_token(study, OWNER)}"),
        (ENTRY, "", f"{base}/enter/{shared_token(study, ENTRY)}"),
        *((role(person), person["name"], f"{base}/work/{person['token']}") for person in people),
    ]
    return Rows(("role", "annotator", "link"), rows)


def checked_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s?#/][^\s?#]*", url):
        raise UsageError(f"--url is an address such as https://example.org/study, not {url!r}")
    return url


def study_links(
    study: PathLike,
    *,
    add: Sequence[str] = (),
    renew: Sequence[str] = (),
    url: str = f"http://127.0.0.1:{DEFAULT_PORT}",
) -> Rows:
    """List a study's links, after adding or renewing any. Whoever has a link can use it.

    Args:
        study: The study's file.
        add: Names that get a new personal link.
        renew: Whose links stop working and are replaced: annotators, `owner`, `entry` or `all`.
        url: The address under which the study is reached.

    Returns:
        A row a link: `role`, `annotator` and `link`.

    Example:
        >>> mined = corpustools.mine("english")
        >>> corpustools.create_study("links.db", task="one-anaphora", corpus="english", candidates=mined)
        >>> corpustools.study_links("links.db", add=["d"])["annotator"].to_pylist()[-1]
        'd'
    """
    checked_url(url)
    if not (add or renew):
        with read_study(study, check=False) as opened:
            return link_table(opened, url)
    with open_study(study) as opened, opened.writing():
        add_team(opened, names_in(add))
        for name in [renew] if isinstance(renew, str) else renew:
            renew_link(opened, name)
        return link_table(opened, url)


VALID = "valid"
CODE_COLUMNS = ("code", "verdict", "annotator", "answers", "gold_checks", "gold_right")

# Without look-alikes, and without digits first, so that a spreadsheet takes no code for a number or a date.
_LETTERS = "ACDEFHJKMNPRTUVWXY"
_SIGNS = _LETTERS + "34679"
_LENGTH = 10

_ISSUED = """
    WITH tasks AS (
        SELECT rowid AS number, *, lead(task_start) OVER (PARTITION BY annotator ORDER BY task_start) AS task_end
        FROM codes)
    SELECT code, name, excluded, count(*) AS answers, count(is_right) AS checks, total(is_right) AS passed
    FROM tasks JOIN annotators ON annotators.id = tasks.annotator
    JOIN assignments ON assignments.annotator = tasks.annotator AND answer IS NOT NULL AND step >= tasks.task_start
        AND step < coalesce(task_end, nullif(annotators.task_start, tasks.task_start), answered)
    GROUP BY number ORDER BY number"""


def completion_code(study: Study, annotator: Any) -> str:
    """The code of the annotator's present task, the same each time."""
    task = annotator["id"], annotator["task_start"]
    code = study.value("SELECT code FROM codes WHERE annotator = ? AND task_start = ?", *task)
    if code is None:
        code = "".join(secrets.choice(_SIGNS if place > 1 else _LETTERS) for place in range(_LENGTH))
        study.run("INSERT INTO codes VALUES (?, ?, ?)", code, *task)
    return code


def earlier_codes(study: Study, annotator: Any) -> list[str]:
    """Those of the annotator's tasks before the present one, in order."""
    earlier = "SELECT code FROM codes WHERE annotator = ? AND task_start < ? ORDER BY task_start"
    return [code for (code,) in study.run(earlier, annotator["id"], annotator["task_start"])]


def verify_codes(study: PathLike, codes: Sequence[str] | None = None, *, annotator: str | None = None) -> Rows:
    """Check completion codes.

    Args:
        study: The study's file.
        codes: The codes that workers handed in. Without any, all that were issued are listed.
        annotator: Whose they should be.

    Returns:
        A row a code: its `verdict`, and the `annotator` with their `answers`, `gold_checks` and `gold_right`.
        The verdict is `valid`, `unknown`, `repeated` (earlier among `codes`), `excluded` (its annotator is) or
        `another annotator's`. Letter case and spaces do not matter.

    Example:
        >>> mined = corpustools.mine("english")
        >>> corpustools.create_study("crowd.db", task="one-anaphora", corpus="english", candidates=mined)
        >>> corpustools.verify_codes("crowd.db", ["made-up"])["verdict"].to_pylist()
        ['unknown']
    """
    with read_study(study) as opened:
        return code_table(opened, codes, annotator)


def code_table(study: Study, codes: Sequence[str] | None, annotator: str | None = None) -> Rows:
    issued = {folded(row["code"]): row for row in study.run(_ISSUED)}
    if codes is None:
        codes = [
            row["code"] for row in issued.values() if not annotator or folded(row["name"]) == folded(annotator)
        ]
    seen: set[str] = set()
    rows: list[Row] = []
    for code in [codes] if isinstance(codes, str) else codes:
        if task := issued.get(folded("".join(code.split()))):
            verdict = "repeated" if task["code"] in seen else _verdict(task, annotator)
            rows.append(
                (task["code"], verdict, task["name"], task["answers"], task["checks"], int(task["passed"]))
            )
            seen.add(task["code"])
        else:
            rows.append((code, "unknown", "", None, None, None))
    return Rows(CODE_COLUMNS, rows, dict.fromkeys(CODE_COLUMNS[3:], "int64"))


def _verdict(task: Any, annotator: str | None) -> str:
    if annotator is not None and folded(annotator) != folded(task["name"]):
        return "another annotator's"
    return "excluded" if task["excluded"] else VALID
