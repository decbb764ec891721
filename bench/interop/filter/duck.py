"""Run filters on Parquet files with DuckDB.

Standard input is a JSON list of {"path", "conditions"}. For each, the output has the
ids that each condition keeps when the file is first loaded whole, and when the
condition is pushed down to the file's indexes. PATH.duck is DuckDB's copy of the file.
A folder is a partitioned table, in which the rows that are marked dead do not count.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import duckdb


def main() -> None:
    db = duckdb.connect(config={"threads": 1})
    db.execute("set timezone = 'UTC'")

    def ids(table: str, condition: str) -> list[int]:
        rows = db.execute(f"select id from {table} where {condition} order by id")
        return [row[0] for row in rows.fetchall()]

    answers = []
    for job in json.load(sys.stdin):
        path, conditions = job["path"], job["conditions"]
        file = f"read_parquet('{path}')"
        if Path(path).is_dir():
            files = f"read_parquet('{path}/**', union_by_name = true)"
            db.execute(f"create or replace table t as from {files} where not dead")
            answers.append({"loaded": [ids("t", c) for c in conditions]})
            continue
        db.execute(f"create or replace table t as from {file}")
        db.execute(f"copy t to '{path}.duck' (format parquet, row_group_size 2048)")
        answers.append(
            {
                "loaded": [ids("t", c) for c in conditions],
                "pushed": [ids(file, c) for c in conditions],
            }
        )
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
