"""Answer each line of JSON {"sql", "threads", "rows"} with {"seconds", "cpu", "rows"}."""

from __future__ import annotations

import json
import sys
import time

import duckdb

LEAST_SECONDS = 0.1


def main() -> None:
    db = duckdb.connect(config={"enable_external_file_cache": False})
    db.execute("set enable_progress_bar = false")
    for line in sys.stdin:
        job = json.loads(line)
        db.execute(f"set threads = {job['threads']}")
        if job["rows"]:
            print(json.dumps({"rows": db.execute(job["sql"]).fetchall()}, default=str))
        else:
            runs, start, cpu = 0, time.perf_counter(), time.process_time()
            while time.perf_counter() - start < LEAST_SECONDS:
                db.sql(job["sql"]).to_arrow_table()
                runs += 1
            seconds = (time.perf_counter() - start) / runs
            cpu = (time.process_time() - cpu) / runs
            print(json.dumps({"seconds": seconds, "cpu": cpu}))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
