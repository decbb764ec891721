"""Time a Python peer. Arguments: its name, and the number of threads.

A line of input is "-" and a path to scan, or a codec and a path whose rows are to be
written from memory. The answer is the CPU and elapsed nanoseconds, and the bytes written.
"""

from __future__ import annotations

import functools
import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PEER, THREADS = sys.argv[1], int(sys.argv[2])
os.environ["POLARS_MAX_THREADS"] = str(THREADS)
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

pa.set_cpu_count(THREADS)
db = duckdb.connect(config={"threads": THREADS, "enable_external_file_cache": False})
db.execute("set enable_progress_bar = false")
Job = Callable[[], int]


def scanner(files: list[str]) -> Job:
    def with_pyarrow() -> int:
        for file in files:
            reader = pq.ParquetFile(file, pre_buffer=False)
            for _ in reader.iter_batches(use_threads=THREADS > 1):
                pass
        return 0

    def with_polars() -> int:
        pl.read_parquet(files)
        return 0

    def with_duckdb() -> int:
        # This decodes every column and drops the vectors, which may stay coded.
        db.execute("explain analyze from read_parquet(?)", [files]).fetchall()
        return 0

    return {"pyarrow": with_pyarrow, "Polars": with_polars, "DuckDB": with_duckdb}[PEER]


def writer(files: list[str], codec: str) -> Job:
    if PEER == "DuckDB":
        db.execute("create or replace table t as from read_parquet(?)", [files])
        out = scratch / "out"
        options = f"format parquet, compression {codec.replace('lz4', 'lz4_raw')}"

        def with_duckdb() -> int:
            db.execute(f"copy t to ? ({options})", [str(out)])
            return out.stat().st_size

        return with_duckdb
    if PEER == "Polars":
        frame = pl.read_parquet(files).rechunk()

        def with_polars() -> int:
            buffer = io.BytesIO()
            frame.write_parquet(buffer, compression=codec)
            return buffer.tell()

        return with_polars
    table = pa.concat_tables(pq.read_table(file) for file in files).combine_chunks()
    level = 6 if codec == "gzip" else None  # its default, 9, is far slower

    def with_pyarrow() -> int:
        counter = pa.MockOutputStream()
        pq.write_table(table, counter, compression=codec, compression_level=level)
        return int(counter.size())

    return with_pyarrow


@functools.lru_cache(maxsize=1)
def warm(path: str, codec: str) -> Job:
    files = sorted(map(str, Path(path).glob("*"))) or [path]
    job = scanner(files) if codec == "-" else writer(files, codec)
    job()
    return job


with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    for line in sys.stdin:
        codec, path = line.rstrip("\n").split(" ", 1)
        job = warm(path, codec)
        cpu, elapsed = time.process_time_ns(), time.perf_counter_ns()
        size = job()
        cpu, elapsed = time.process_time_ns() - cpu, time.perf_counter_ns() - elapsed
        print(cpu, elapsed, size, flush=True)
