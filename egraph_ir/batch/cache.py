"""Which outputs are up to date. The record lies in the user's cache folder, never among the outputs."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import json
import os
import pickle
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from egraph_ir.batch.job import Job, Outcome, Task

_KEPT_SECONDS = 30 * 24 * 3600
_OUR_PACKAGES = ("egraph_ir", "egraph_ir.extract", "egraph_ir.rules")
_LIBRARIES = ("egglog", "highspy", "iree.compiler", "ml_dtypes", "numpy")


class Cache:
    """An output is up to date if the task, the code, the input and the output itself are as recorded.

    The record only saves time, so one that cannot be read or written counts as empty.
    """

    def __init__(self, task: Task) -> None:
        self._recipe = hashlib.sha256(pickle.dumps((task, sorted(_code_stamps())))).digest()
        self._database: sqlite3.Connection | None = None
        with contextlib.suppress(OSError, RuntimeError, sqlite3.Error):
            folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "egraph-ir")
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(folder / "outputs.sqlite", timeout=1, isolation_level=None)
        self._query("PRAGMA synchronous = OFF")
        self._query("PRAGMA journal_mode = WAL")
        self._query("CREATE TABLE IF NOT EXISTS outputs (path PRIMARY KEY, key, digest, outcome, time)")
        self._query("DELETE FROM outputs WHERE time < ?", time.time() - _KEPT_SECONDS)

    def key(self, job: Job) -> bytes:
        """All that decides the job's result. The name is in messages and locations."""
        return hashlib.sha256(self._recipe + _digest(job.source) + os.fsencode(job.name)).digest()

    def look_up(self, output: Path, key: bytes) -> Outcome | None:
        row = self._query("SELECT digest, outcome FROM outputs WHERE path = ? AND key = ?", _id(output), key)
        if row is None or not output.is_file() or row[0] != _digest(output):
            return None
        return Outcome(**json.loads(row[1]))

    def record(self, output: Path, key: bytes, content: Path, outcome: Outcome) -> None:
        kept = json.dumps({"stats": outcome.stats, "messages": outcome.messages})
        row = (_id(output), key, _digest(content), kept, time.time())
        self._query("REPLACE INTO outputs VALUES (?, ?, ?, ?, ?)", *row)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _query(self, statement: str, *values: object) -> Any:
        with contextlib.suppress(sqlite3.Error):
            return self._database and self._database.execute(statement, values).fetchone()
        return None


def _id(output: Path) -> bytes:
    return os.fsencode(output.absolute())


def _digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _code_stamps() -> Iterator[tuple[str, int, int]]:
    """Files stand for the version, which stays the same through edits and installs from git."""
    ours = [file for name in _OUR_PACKAGES for root in _roots(name) for file in _sources(root)]
    theirs = [root for name in _LIBRARIES for root in _roots(name)]  # installing one makes its folder anew
    for file in ours + theirs:
        status = file.stat()
        yield str(file), status.st_size, status.st_mtime_ns


def _sources(root: Path) -> list[Path]:
    return [file for file in root.rglob("*") if file.suffix in (".py", ".egg")]


def _roots(package: str) -> list[Path]:
    spec = importlib.util.find_spec(package)
    return [Path(root) for root in spec.submodule_search_locations or ()] if spec else []
