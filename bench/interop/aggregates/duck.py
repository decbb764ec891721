"""Answer a JSON list of queries with a JSON list of their rows."""

from __future__ import annotations

import json
import sys

import duckdb


def main() -> None:
    db = duckdb.connect(config={"threads": 1})
    db.execute("set enable_progress_bar = false")
    json.dump([db.execute(sql).fetchall() for sql in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    main()
