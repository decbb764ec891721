"""Variants and geometries, between DuckDB and the colophon command."""

from __future__ import annotations

import json
import os
import random
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

# Each is a value in SQL, and the JSON that it is printed as.
PRIMITIVES: list[tuple[str, Any]] = [
    ("true", True),
    ("(-128)::tinyint", -128),
    ("32767::smallint", 32767),
    ("(-70000)::int", -70000),
    ("9223372036854775807", 2**63 - 1),
    ("255::utinyint", 255),
    ("4294967295::uinteger", 2**32 - 1),
    ("0.1::float", 0.1),
    ("1e300::double", 1e300),
    ("'nan'::double", "NaN"),
    ("(-12.30)::decimal(4, 2)", Decimal("-12.30")),
    ("123456789012.345::decimal(18, 3)", 123456789012.345),
    (f"'-{'9' * 30}.{'1' * 8}'::decimal(38, 8)", Decimal(f"-{'9' * 30}.{'1' * 8}")),
    ("date '1969-12-31'", "1969-12-31"),
    ("time '13:05:00.25'", "13:05:00.250000"),
    ("timestamp '2024-02-29 13:05:00.25'", "2024-02-29T13:05:00.250000"),
    ("timestamptz '2024-02-29 13:05:00+02'", "2024-02-29T11:05:00.000000Z"),
    ("timestamp_ns '2024-02-29 13:05:00.123456789'", "2024-02-29T13:05:00.123456789"),
    ("'\\x00\\x01'::blob", "AAE="),
    ("repeat('é', 40)", "é" * 40),
    (
        f"uuid '{'f' * 8}-0000-0000-0000-{'1' * 12}'",
        f"{'f' * 8}-0000-0000-0000-{'1' * 12}",
    ),
]

SHREDDED = """variant<metadata: binary not null, value: binary, typed_value: struct<
    a: struct<value: binary, typed_value: int64> not null,
    b: struct<value: binary, typed_value: list<struct<value: binary, typed_value: string> not null>> not null>>"""

SHAPES = [
    "POINT {0}({1})",
    "POINT {0}EMPTY",
    "LINESTRING {0}({1}, {1})",
    "POLYGON {0}(({1}, {1}, {1}, {1}), ({1}, {1}, {1}, {1}))",
    "POLYGON {0}EMPTY",
    "MULTIPOINT {0}({1}, EMPTY)",
    "MULTILINESTRING {0}(({1}, {1}), EMPTY)",
    "MULTIPOLYGON {0}(EMPTY, (({1}, {1}, {1}, {1})))",
    "GEOMETRYCOLLECTION {0}(POINT {0}({1}), GEOMETRYCOLLECTION {0}EMPTY)",
]


def colophon(line: str) -> list[str]:
    command = ["colophon", *line.split()]
    return subprocess.check_output(command, encoding="utf-8").split("\n")[:-1]


def number(text: str) -> float | Decimal:
    """Returns a float if the text is how one is printed, and otherwise all the digits."""
    return float(text) if "e" in text or repr(float(text)) == text else Decimal(text)


def ours(path: str) -> list[Any]:
    lines = colophon(f"cat {path}")
    return [json.loads(line, parse_float=number)["v"] for line in lines]


def theirs(path: str) -> list[Any]:
    rows = duckdb.sql(f"select v::json from '{path}'").fetchall()
    return [json.loads(text or "null") for (text,) in rows]


def document(r: random.Random, depth: int = 0) -> Any:
    kind = r.randrange(8 if depth < 4 else 5)
    if kind < 5:
        scalars = [None, r.random() < 0.5, r.randint(-(2**63), 2**63 - 1), r.random()]
        return [*scalars, 'é"\n' * r.randrange(30)][kind]
    if kind == 5:
        return [document(r, depth + 1) for _ in range(r.randrange(4))]
    return {key: document(r, depth + 1) for key in r.sample("abcdé", r.randrange(5))}


class DuckDB(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        r = random.Random(1)
        self.documents = [document(r) for _ in range(2000)]
        self.documents.append({f"k{i}": list(range(i)) for i in range(300)})
        lines = (json.dumps({"v": d}) + "\n" for d in self.documents)
        Path("in.jsonl").write_text("".join(lines))

    def test_primitives_in_files_that_each_shred_their_own(self) -> None:
        for i, (sql, want) in enumerate(PRIMITIVES):
            duckdb.sql(f"copy (select ({sql})::variant v) to 'p{i:02}.parquet'")
            self.assertEqual(ours(f"p{i:02}.parquet"), [want])
        self.assertEqual(ours("p*.parquet"), [want for _, want in PRIMITIVES])
        colophon("convert p*.parquet all.parquet")
        # Only a shredded decimal has a precision.
        query = "select split_part(variant_typeof(v), '(', 1), v::varchar from '{}'"
        got = duckdb.sql(query.format("all.parquet")).fetchall()
        self.assertEqual(got, duckdb.sql(query.format("p*.parquet")).fetchall())

    def test_primitives_that_are_not_shredded(self) -> None:
        values = ", ".join(f"({sql})::variant" for sql, _ in PRIMITIVES)
        rows = f"select unnest([{values}]) v"
        duckdb.sql(f"copy ({rows}) to 'a.parquet' (shredding {{'v': 'int[]'}})")
        self.assertEqual(ours("a.parquet"), [want for _, want in PRIMITIVES])

    def test_we_read_its_documents(self) -> None:
        rows = "select (json -> 'v')::variant v from read_ndjson_objects('in.jsonl')"
        for options in ["", "(shredding {'v': 'struct(a bigint, b varchar[])'})"]:
            duckdb.sql(f"copy ({rows}) to 'a.parquet' {options}")
            self.assertIn("typed_value", colophon("schema a.parquet")[0])
            self.assertEqual(ours("a.parquet"), self.documents)

    def test_it_reads_our_documents(self) -> None:
        for declared in ["variant", "variant not null", SHREDDED]:
            Path("schema").write_text(f"v: {declared}")
            colophon("convert in.jsonl a.parquet --schema schema --overwrite")
            self.assertEqual(theirs("a.parquet"), self.documents)
            self.assertEqual(pq.read_table("a.parquet").num_rows, len(self.documents))

    def test_variants_inside_other_types(self) -> None:
        rows = [{"in": [d]} for d in self.documents[:200]]
        Path("in.jsonl").write_text("".join(json.dumps({"v": r}) for r in rows))
        Path("schema").write_text("v: struct<in: list<variant>>")
        colophon("convert in.jsonl a.parquet --schema schema")
        got = duckdb.sql("select v.\"in\"[1]::json from 'a.parquet'").fetchall()
        self.assertEqual(
            [json.loads(t or "null") for (t,) in got], self.documents[:200]
        )

    def test_geometries_print_as_its_text(self) -> None:
        axes = {"": "1 -0.1", "Z ": "1e+21 2 3", "M ": "1 2 1e-07", "ZM ": "1 2 3 4.5"}
        texts = [shape.format(*pair) for shape in SHAPES for pair in axes.items()]
        # GeoParquet 1 has binary columns, and no M.
        for version, some in [("V2", texts), ("V1", texts[::4])]:
            rows = f"select unnest({some})::geometry g"
            duckdb.sql(f"copy ({rows}) to 'g.parquet' (geoparquet_version {version})")
            want = duckdb.sql("select g::varchar from 'g.parquet'").fetchall()
            got = colophon("cat g.parquet --format table")[2:]
            self.assertEqual(got, [text for (text,) in want])


if __name__ == "__main__":
    unittest.main()
