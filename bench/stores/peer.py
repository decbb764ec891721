"""Query an S3 server, or fill it.

peer.py ENGINE THREADS    answer each {"Path", "Filtered"} with {"Seconds", "Sum"}
peer.py upload LINEITEM   write the three tables

The environment has the server's address and keys.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ENDPOINT = os.environ["AWS_ENDPOINT_URL"]
REGION = os.environ["AWS_REGION"]
KEY = os.environ["AWS_ACCESS_KEY_ID"]
SECRET = os.environ["AWS_SECRET_ACCESS_KEY"]

Query = Callable[[str, bool], int]

# Each Python needs only the engine that it runs.
load = importlib.import_module


def s3() -> Any:
    return load("pyarrow.fs").S3FileSystem(
        endpoint_override=ENDPOINT, region=REGION, access_key=KEY, secret_key=SECRET
    )


def upload(lineitem: str) -> None:
    pc, pq, fs = load("pyarrow.compute"), load("pyarrow.parquet"), s3()
    with (
        open(lineitem, "rb") as file,
        fs.open_output_stream("bucket/large.parquet") as out,
    ):
        out.write(file.read())
    table = pq.read_table(lineitem)
    rows = len(table) // 1000
    for i in range(1000):
        part = table.slice(i * rows, rows)
        pq.write_table(part, f"bucket/small/{i:03}.parquet", filesystem=fs)
    for key, value in (("year", pc.year), ("month", pc.month)):
        table = table.append_column(key, value(table["l_shipdate"]))
    table = table.sort_by([("year", "ascending"), ("month", "ascending")])
    pq.write_to_dataset(
        table.combine_chunks(), "bucket/months", ["year", "month"], filesystem=fs
    )


def duckdb(threads: int, whole_below: int = 0) -> Query:
    extensions = Path(load("duckdb_extension_httpfs").__path__[0])
    db = load("duckdb").connect(
        config={
            "autoinstall_known_extensions": False,
            "enable_external_file_cache": False,
            "threads": threads,
        }
    )
    db.load_extension(str(next(extensions.rglob("httpfs.duckdb_extension"))))
    db.execute("set enable_progress_bar = false")
    db.execute("set httpfs_connection_caching = true")
    db.execute("set prefetch_all_parquet_files = true")
    db.execute(f"set force_download_threshold = {whole_below}")
    db.execute(
        "create secret (type s3, key_id ?, secret ?, region ?, endpoint ?,"
        " url_style 'path', use_ssl false)",
        [KEY, SECRET, REGION, ENDPOINT.removeprefix("http://")],
    )

    def query(path: str, filtered: bool) -> int:
        files = path if path.endswith(".parquet") else path + "/**"
        source = f"from read_parquet('s3://{files}') select sum(l_partkey)"
        rest = (
            " where year = 1995 and l_quantity < 24"
            if filtered
            else ", any_value(columns(*))"
        )
        return int(db.execute(source + rest).fetchall()[0][0])

    return query


def pyarrow(threads: int) -> Query:
    pa, pc, ds = load("pyarrow"), load("pyarrow.compute"), load("pyarrow.dataset")
    pa.set_io_thread_count(threads)
    fs = s3()
    options = ds.ParquetFragmentScanOptions(
        pre_buffer=True, cache_options=pa.CacheOptions(lazy=False)
    )

    def query(path: str, filtered: bool) -> int:
        where = (pc.field("year") == 1995) & (pc.field("l_quantity") < 24)
        batches = ds.dataset(path, filesystem=fs, partitioning="hive").to_batches(
            columns=["l_partkey"] if filtered else None,
            filter=where if filtered else None,
            fragment_readahead=threads,
            batch_readahead=threads,
            fragment_scan_options=options,
        )
        return sum(pc.sum(b["l_partkey"], min_count=0).as_py() for b in batches)

    return query


def serve(query: Query) -> None:
    for line in sys.stdin:
        job = json.loads(line)
        start = time.perf_counter()
        total = query(job["Path"], job["Filtered"])
        seconds = time.perf_counter() - start
        print(json.dumps({"Seconds": seconds, "Sum": total}), flush=True)


ENGINES: dict[str, Callable[[int], Query]] = {
    "DuckDB": duckdb,
    "DuckDB-whole": lambda threads: duckdb(threads, whole_below=2 << 20),
    "pyarrow": pyarrow,
}

if __name__ == "__main__":
    if sys.argv[1] == "upload":
        upload(sys.argv[2])
    else:
        serve(ENGINES[sys.argv[1]](int(sys.argv[2])))
