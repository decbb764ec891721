"""Write seeded Parquet files with whichever release of a library is installed.

    write.py LIBRARY FOLDER

Each type has a flat and a nested table, in each variant that the release offers. What the
release refuses to write is printed, a line each. The script runs on Python 3.7 and later.
"""

from __future__ import annotations

import csv
import importlib
import inspect
import os
import random
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

ROWS, GROUP_ROWS = 6144, 2048
rng = random.Random(1)
library = importlib.import_module(sys.argv[1])


class Case(NamedTuple):
    name: str  # of the type, in SQL
    arrow: tuple[Any, ...]  # the name of its pyarrow function, and the arguments
    data: dict[str, list[Any]]


def integers(low: int, high: int) -> list[int]:
    near_zero = [x for x in (-129, -128, -1, 0, 1, 127, 128, 256) if low <= x <= high]
    return [low, high, *near_zero, *(rng.randint(low, high) for _ in range(90))]


def types() -> list[tuple[str, tuple[Any, ...], list[Any]]]:
    """Return each type, as in Case, with the values to draw from."""
    floats = [
        -0.0,
        0.0,
        float("inf"),
        float("-inf"),
        *(x / 4 for x in integers(-2000, 2000)),
    ]
    words = [
        "",
        "a",
        "Z",
        "é",
        "日本語",
        "\x7f",
        "\U0010ffff" * 70,
        "a" + "é" * 200,
        "z" * 5000,
    ]
    words += [rng.choice(["", "ü", "m" * 70]) + str(x) for x in integers(0, 999)]
    blobs = [b"\x00", b"\x80", b"\xff" * 300, *(w.encode() for w in words)]
    times = [
        datetime.fromisoformat("1970-01-01") + timedelta(milliseconds=x)
        for x in integers(-(2**41), 2**41)
    ]
    found: list[tuple[str, tuple[Any, ...], list[Any]]] = [
        ("boolean", ("bool_",), [False, True]),
        ("half", ("float16",), floats),
        ("float", ("float32",), floats),
        ("double", ("float64",), floats),
        ("varchar", ("string",), words),
        ("category", ("string",), words),
        ("blob", ("binary",), blobs),
        (
            "uuid",
            ("binary", 16),
            [x.to_bytes(16, "big") for x in integers(0, 2**128 - 1)],
        ),
        ("date", ("date32",), [t.date() for t in times]),
        ("time", ("time64", "us"), [t.time() for t in times]),
        ("timestamp", ("timestamp", "us"), times),
        ("timestamp_ms", ("timestamp", "ms"), times),
        ("timestamp_ns", ("timestamp", "ns"), times),
        (
            "interval",
            ("duration", "us"),
            [timedelta(seconds=x) for x in integers(-(10**6), 10**6)],
        ),
    ]
    for name, bits in ("tinyint", 8), ("smallint", 16), ("integer", 32), ("bigint", 64):
        found.append(
            (name, (f"int{bits}",), integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1))
        )
        found.append((f"u{name}", (f"uint{bits}",), integers(0, 2**bits - 1)))
    for digits in 4, 9, 18, 24, 38:
        decimals = [
            Decimal(f"{x}e-2") for x in integers(1 - 10**digits, 10**digits - 1)
        ]
        found.append((f"decimal({digits},2)", ("decimal128", digits, 2), decimals))
    found.append(("category_int", ("int32",), list(range(-50, 50))))
    return found


def columns(values: list[Any]) -> dict[str, list[Any]]:
    dense = sorted(rng.choices(values, k=ROWS))
    # Each run has a few values, so that pages and groups have different bounds.
    runs = [
        x
        for _ in range(ROWS // 256)
        for x in rng.choices(rng.sample(values, min(4, len(values))), k=256)
    ]
    if isinstance(values[0], float):
        for i in [0, 700, *range(1024, 1536), ROWS - 1]:
            runs[i] = float("nan")
    # The first group of "sparse" has pages of nulls, the second only nulls, and the third none.
    sparse = [
        None if 200 < i < 1700 or i // GROUP_ROWS == 1 else x
        for i, x in enumerate(reversed(dense))
    ]
    return {
        "dense": dense,
        "sparse": sparse,
        "runs": [None if i % 11 == 5 else x for i, x in enumerate(runs)],
    }


def arrow_table(case: Case, nested: bool) -> Any:
    import pyarrow as pa

    name, arrow, data = case
    typ = getattr(pa, arrow[0])(*arrow[1:])
    arrays = {k: pa.array(v, typ) for k, v in data.items()}
    if name.startswith("category"):
        arrays = {k: v.dictionary_encode() for k, v in arrays.items()}
    if nested:
        offsets = pa.array(
            [None if i % 7 == 3 and i < 3000 else i - i % 3 for i in range(ROWS + 1)],
            pa.int32(),
        )
        members = pa.StructArray.from_arrays(list(arrays.values()), list(arrays))
        arrays = {
            "items": pa.ListArray.from_arrays(offsets, arrays["runs"]),
            "members": members,
        }
    return pa.Table.from_arrays(
        [pa.array(list(range(ROWS))), *arrays.values()], names=["id", *arrays]
    )


def supported(function: Any, **options: Any) -> dict[str, Any]:
    return {
        k: v for k, v in options.items() if k in inspect.signature(function).parameters
    }


def write_pyarrow(path: str, case: Case, nested: bool, v2: bool) -> None:
    import pyarrow.parquet as pq

    name, _, data = case
    options = supported(
        pq.write_table, data_page_size=64, write_batch_size=128, write_page_index=True
    )
    options.update(supported(pq.write_table, data_page_version="2.0" if v2 else "1.0"))
    if v2:
        options.update(
            supported(
                pq.write_table,
                store_decimal_as_integer=True,
                use_dictionary=name == "category",
            )
        )
        options["version"] = (
            "2.0" if int(library.__version__.split(".")[0]) < 6 else "2.6"
        )
    if not nested:
        options.update(
            supported(
                pq.write_table,
                bloom_filter_options={
                    k: {"ndv": 200} for k in data if name != "boolean"
                },
            )
        )
    table = arrow_table(case, nested)
    if name.startswith(
        "category"
    ):  # a row group's bounds must cover all of its batches
        table = library.Table.from_batches(table.to_batches(700))
    pq.write_table(table, path, row_group_size=GROUP_ROWS, **options)


def write_polars(path: str, case: Case, nested: bool, v2: bool) -> None:
    """Polars has no choice of page version, so v2 chooses its streaming writer."""
    frame = library.from_arrow(arrow_table(case, nested))
    write = (
        frame.lazy().sink_parquet
        if v2
        else getattr(frame, "write_parquet", None) or frame.to_parquet
    )
    write(
        path,
        **supported(
            write,
            statistics=True,
            row_group_size=GROUP_ROWS,
            data_page_size=512,
            data_pagesize_limit=512,
        ),
    )


def write_duckdb(path: str, case: Case, nested: bool, v2: bool) -> None:
    def text(x: Any) -> str:
        if isinstance(x, bytes):
            return x.hex() if name == "uuid" else "".join(f"\\x{b:02x}" for b in x)
        return (
            f"{abs(x.total_seconds()):.0f} seconds"
            if isinstance(x, timedelta)
            else str(x)
        )

    name, _, data = case
    texts = {
        x: text(x) for v in data.values() for x in set(v) if not isinstance(x, float)
    }
    texts[None] = "NULL"
    with open("rows.csv", "w", encoding="utf-8", newline="") as f:
        csv.writer(f, lineterminator="\n").writerows(
            zip(range(ROWS), *([texts.get(x, x) for x in v] for v in data.values()))
        )
    db = library.connect(":memory:")
    if name == "category":
        db.execute(
            "create type category as enum ("
            + ", ".join(
                f"'{x}'"
                for x in dict.fromkeys(data["runs"] + data["dense"])
                if x is not None
            )
            + ")"
        )
    db.execute(f"create table t (id bigint, dense {name}, sparse {name}, runs {name})")
    db.execute("copy t from 'rows.csv' (null 'NULL', header 0)")
    select = (
        "id, case when id % 7 != 3 then [runs, sparse] end items, case when id % 5 != 3 then {'dense': dense, 'sparse': sparse, 'runs': runs} end members"
        if nested
        else "*"
    )
    options = ""
    if hasattr(library, "__version__"):  # the first releases have no such options
        db.execute("pragma threads = 1")  # so that row groups are the same in each run
        options = f", row_group_size {GROUP_ROWS}"
    options += ", parquet_version v2, dictionary_size_limit 20" if v2 else ""
    db.execute(f"copy (select {select} from t) to '{path}' (format parquet{options})")


def write_fastparquet(path: str, case: Case, nested: bool, v2: bool) -> None:
    import pandas as pd

    name, arrow, data = case
    if nested or arrow[0] in ("decimal128", "date32", "time64"):
        raise TypeError("fastparquet has no such type")
    dtype = arrow[0].replace("uint", "UInt").replace("int", "Int")
    dtype = {
        "bool_": "boolean",
        "string": "object",
        "binary": "object",
        "timestamp": f"datetime64[{arrow[-1]}]",
        "duration": "timedelta64[ns]",
    }.get(dtype, dtype)
    frame = pd.DataFrame({k: pd.Series(v, dtype=dtype) for k, v in data.items()})
    if name.startswith("category"):
        frame = frame.apply(lambda v: pd.Categorical(v, categories=v.dropna().unique()))
    frame.insert(0, "id", range(ROWS))
    vars(library.writer).update(DATAPAGE_VERSION=2 if v2 else 1, MAX_PAGE_SIZE=2048)
    library.write(
        path,
        frame,
        row_group_offsets=GROUP_ROWS,
        **supported(library.write, stats=True),
    )


def main() -> None:
    write = globals()[f"write_{sys.argv[1]}"]
    os.chdir(sys.argv[2])
    for name, arrow, values in types():
        case = Case(name, arrow, columns(values))
        for nested, v2 in (False, False), (False, True), (True, False), (True, True):
            path = f"{name}-{'nested' if nested else 'flat'}-{'v2' if v2 else 'v1'}.parquet"
            try:
                write("partial", case, nested, v2)
                os.rename("partial", path)
            except BaseException as e:  # noqa: BLE001 - a panic in Polars is not an Exception
                print(f"{path}: {e!r:.150}")


if __name__ == "__main__":
    main()
