"""Write the suite's tables, each by a peer with its default options but for the codec.

Arguments: the folder that has lineitem.none.parquet, and a folder of source code.
"""

from __future__ import annotations

import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

random = np.random.default_rng(15)
START = 1_735_689_600_000_000  # 2025, in microseconds


def skewed(values: list[str], n: int) -> pa.Array:
    return pa.array(values).take((random.zipf(1.3, n) - 1) % len(values))


def hexadecimal(n: int, digits: int) -> pa.Array:
    text = random.bytes(n * digits // 2).hex()
    return pa.array(text[i : i + digits] for i in range(0, len(text), digits))


def instants(n: int) -> pa.Array:
    ticks = START + np.cumsum(random.integers(0, 20_000, n))
    return pa.array(ticks, pa.timestamp("us", "UTC"))


def logs(n: int, lines: list[str]) -> pa.Table:
    """The messages are real text, some of it common, with a number."""
    numbers = pa.array(random.integers(0, 100_000, n)).cast(pa.string())
    texts = skewed([line.strip() for line in lines if len(line) > 40][::9], n)
    return pa.table(
        {
            "time": instants(n),
            "level": skewed(["INFO", "DEBUG", "WARN", "ERROR"], n),
            "host": skewed([f"web-{i:03}.eu-west" for i in range(300)], n),
            "request": hexadecimal(n, 16),
            "status": pa.array(random.choice([200, 200, 200, 304, 404, 500], n)),
            "seconds": np.round(random.lognormal(-3, 1, n), 4),
            "message": pc.binary_join_element_wise(texts, numbers, " id="),
        }
    )


def embeddings(n: int, width: int) -> pa.Table:
    floats = random.standard_normal(n * width, np.float32)
    ends = pa.array(np.arange(n + 1) * width, pa.int32())
    return pa.table({"id": np.arange(n), "v": pa.ListArray.from_arrays(ends, floats)})


def sparse(n: int) -> pa.Table:
    columns = {}
    for percent in (5, 30, 60, 90):
        for name, values in (
            ("count", random.integers(0, 1000, n, np.int32)),
            ("id", random.integers(0, 2**40, n)),
            ("x", random.standard_normal(n)),
        ):
            is_null = random.random(n) < percent / 100
            columns[f"{name}{percent}"] = pa.array(values, mask=is_null)
    return pa.table(columns)


def ledger(n: int) -> pa.Table:
    def decimals(most: int, digits: int, scale: int) -> pa.Array:
        low = random.integers(-most // 10, most, n)
        words = pa.py_buffer(np.stack([low, low >> 63], axis=1).tobytes())
        return pa.Array.from_buffers(pa.decimal128(digits, scale), n, [None, words])

    return pa.table(
        {
            "price": decimals(10**4, 9, 2),
            "total": decimals(10**9, 18, 4),
            "exact": decimals(10**17, 38, 10),
            "time": instants(n),
        }
    )


def spans(n: int) -> pa.Table:
    def lists(most: int) -> tuple[pa.Array, int]:
        ends = np.concatenate([[0], np.cumsum(random.integers(0, most + 1, n))])
        return pa.array(ends, pa.int32()), int(ends[-1])

    names = [f"service{i % 40}.call{i}" for i in range(500)]
    tag_ends, tags = lists(6)
    keys = pa.array(
        f"key{k}" for size in np.diff(tag_ends.to_numpy()) for k in range(size)
    )
    event_ends, events = lists(3)
    event = pa.StructArray.from_arrays(
        [instants(events), skewed(names, events)], ["time", "name"]
    )
    status = pa.StructArray.from_arrays(
        [pa.array(random.integers(0, 3, n, np.int32)), skewed(names, n)],
        ["code", "peer"],
        mask=pa.array(random.random(n) < 0.3),
    )
    return pa.table(
        {
            "trace": hexadecimal(n, 32),
            "start": instants(n),
            "name": skewed(names, n),
            "status": status,
            "tags": pa.MapArray.from_arrays(tag_ends, keys, skewed(names, tags)),
            "events": pa.ListArray.from_arrays(event_ends, event),
        }
    )


def by_duckdb(table: pa.Table, path: Path, options: str = "") -> None:
    db = duckdb.connect()
    db.register("rows", table)
    db.execute(f"copy rows to ? (format parquet{options})", [str(path)])


def main() -> None:
    data, source = Path(sys.argv[1]), Path(sys.argv[2])
    out = data / "shapes"
    (out / "small-files").mkdir(parents=True, exist_ok=True)
    paths = [p for p in sorted(source.rglob("*.go")) if "testdata" not in p.parts]
    names = [str(p.relative_to(source)) for p in paths]
    texts = [p.read_text(errors="replace") for p in paths]
    documents = pl.DataFrame({"path": names, "text": texts})
    documents.write_parquet(out / "documents")
    lines = documents.with_columns(pl.col("text").str.split("\n")).explode("text")
    lines = lines.head(1_500_000).with_row_index("line").to_arrow()
    by_duckdb(lines, out / "lines")

    log = logs(500_000, lines["text"].to_pylist())
    pq.write_table(log, out / "logs-gzip", compression="gzip", compression_level=6)
    pl.DataFrame(log).write_parquet(out / "logs-lz4", compression="lz4")
    pl.DataFrame(log).write_parquet(out / "logs-zstd")
    for i in range(1000):
        pq.write_table(log.slice(500 * i, 500), out / "small-files" / f"{i:04}.parquet")
    pq.write_table(log.select(["message"]), out / "one-column", compression="zstd")
    pq.write_table(embeddings(40_000, 384), out / "embeddings")
    pl.DataFrame(embeddings(20_000, 768)).write_parquet(out / "embeddings-zstd")
    pq.write_table(sparse(1_000_000), out / "nulls")
    pq.write_table(
        ledger(1_500_000), out / "decimals", use_deprecated_int96_timestamps=True
    )
    by_duckdb(spans(400_000), out / "spans")
    lineitem = pq.read_table(data / "lineitem.none.parquet").slice(0, 1_000_000)
    pq.write_table(lineitem, out / "lineitem")
    by_duckdb(lineitem, out / "duckdb-v2", ", parquet_version v2")
    wide = {f"f{i}": random.standard_normal(4000, np.float32) for i in range(3000)}
    pq.write_table(pa.table(wide), out / "wide")


if __name__ == "__main__":
    main()
