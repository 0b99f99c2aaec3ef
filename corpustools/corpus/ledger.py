"""The ids that a run has met. A large corpus has millions, so SQLite keeps all but a few megabytes on disk."""

import pickle
import sqlite3
from typing import Generic, TypeVar

from ..outputs import temporary_space

Entry = TypeVar("Entry")


class Ledger(Generic[Entry]):
    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, entry BLOB) WITHOUT ROWID")

    def enter(self, name: str, entry: Entry) -> Entry | None:
        """The entry that the name has already; or `None`, and it now has this one."""
        key, execute = name.encode(errors="surrogatepass"), self._database.execute
        try:
            if execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, pickle.dumps(entry))).rowcount:
                return None
            return pickle.loads(execute("SELECT entry FROM ids WHERE id = ?", (key,)).fetchone()[0])
        except sqlite3.OperationalError as error:
            with temporary_space():
                raise OSError(str(error)) from None

    def close(self) -> None:
        self._database.close()
