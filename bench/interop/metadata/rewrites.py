"""What other programs see in the files that `colophon convert` makes of theirs."""

from __future__ import annotations

import datetime as dt
import decimal
import json
import os
import struct
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.testing import assert_frame_equal

OUT = "out.parquet"
# The first copies row groups, and the others encode them anew.
WAYS = ["", "--compression zstd", "--row-group-size 100", "--modern --compression gzip"]
SIZES = ["small", "medium", "large", "unused"]


def convert(line: str) -> None:
    command = ["colophon", "convert", *line.split(), OUT, "--overwrite"]
    subprocess.run(command, check=True, capture_output=True)


def frame(n: int) -> Any:
    """Return columns of the types that only pandas' or Arrow's metadata restores."""
    return pd.DataFrame(
        {
            "n": range(n, 0, -1),
            "at": pd.date_range("2025-03-01", periods=n, tz="Asia/Tokyo"),
            "wait": pd.to_timedelta(range(n), unit="s"),
            "big": pd.array([2**53 + 1] + [None] * (n - 1), dtype="Int64"),
            "size": pd.Categorical([SIZES[2 - i % 3] for i in range(n)], SIZES, True),
            "month": pd.period_range("2025-01", periods=n, freq="M"),
            "span": pd.interval_range(0, n),
        }
    )


def geo_file(path: str, x: int, **claims: Any) -> None:
    column = {"encoding": "WKB", "geometry_types": ["Point"], "bbox": [x] * 4, **claims}
    geo = {"version": "1.1.0", "primary_column": "g", "columns": {"g": column}}
    table = pa.table({"g": [struct.pack("<BIdd", 1, 1, x, x)]})
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), path)


class Rewrites(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def refused(self, line: str, message: str) -> None:
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            convert(line)
        self.assertRegex(caught.exception.stderr.decode(), message)

    def test_a_rewrite_gives_the_same_frame(self) -> None:
        want = frame(30).set_axis(pd.RangeIndex(100, 160, 2, name="k"))
        want.attrs = {"source": "é"}
        want.to_parquet("a.parquet")
        for way in WAYS:
            convert(f"a.parquet {way}")
            assert_frame_equal(pd.read_parquet(OUT), want)
            self.assertEqual(pd.read_parquet(OUT).attrs, want.attrs)
            self.assertEqual(
                pq.read_metadata(OUT).metadata, pq.read_metadata("a.parquet").metadata
            )

    def test_a_merge_gives_the_concatenation(self) -> None:
        frame(2).to_parquet("a.parquet")
        frame(30).to_parquet("b.parquet", row_group_size=7)
        want = pd.concat([frame(2), frame(30)], ignore_index=True)
        for way in WAYS:
            convert(f"a.parquet b.parquet {way}")
            assert_frame_equal(pd.read_parquet(OUT), want)
            got = fastparquet.ParquetFile(OUT).to_pandas(["size", "big"])
            self.assertEqual(list(got["size"]), list(want["size"]))

    def test_a_named_range_follows_its_rows(self) -> None:
        a = frame(5).set_axis(pd.RangeIndex(2030, 2020, -2, name="year"))
        b = frame(3).set_axis(pd.Index([1, 5, 6], name="year"))
        a.to_parquet("a.parquet", row_group_size=2)
        b.to_parquet("b.parquet")
        convert("a.parquet --sort-by n")
        assert_frame_equal(pd.read_parquet(OUT), a.sort_values("n"))
        for line, parts in (
            ("a.parquet b.parquet", [a, b]),
            ("a.parquet a.parquet", [a, a]),
        ):
            convert(line)
            assert_frame_equal(pd.read_parquet(OUT), pd.concat(parts))

    def test_unnamed_ranges_are_joined(self) -> None:
        whole = frame(9)
        whole[3:5].to_parquet("a.parquet")
        whole[5:].to_parquet("b.parquet")
        convert("a.parquet b.parquet")
        assert_frame_equal(pd.read_parquet(OUT), whole[3:])
        convert("b.parquet a.parquet")
        self.assertEqual(list(pd.read_parquet(OUT).index), list(range(6)))

    def test_other_categories_keep_their_values_and_claim_no_order(self) -> None:
        values = [[f"{k}{i}" for i in range(100)] for k in "ba"]
        for name, some in zip("ab", values):
            column = pd.Categorical(some, ordered=True)
            pd.DataFrame({"c": column}).to_parquet(f"{name}.parquet")
        for way in WAYS:
            convert(f"a.parquet b.parquet {way}")
            self.assertFalse(pd.read_parquet(OUT).c.dtype.ordered)
            for engine in "pyarrow", "fastparquet":
                got = pd.read_parquet(OUT, engine=engine)
                self.assertEqual(list(got.c), values[0] + values[1])
            self.assertEqual(list(pl.read_parquet(OUT)["c"]), values[0] + values[1])

    def test_fastparquet_reads_its_own_frames_back(self) -> None:
        want = frame(30)[["n", "at", "wait", "big", "size"]]
        want["code"] = pd.Categorical([7, 3] * 15, [9, 7, 3], True)
        want.to_parquet("a.parquet", engine="fastparquet")
        want = pd.read_parquet("a.parquet", engine="fastparquet")
        for way in WAYS[:3]:
            convert(f"a.parquet a.parquet {way}")
            got = pd.read_parquet(OUT, engine="fastparquet")
            assert_frame_equal(got, pd.concat([want, want], ignore_index=True))

    def test_fastparquet_durations_are_not_times_of_day(self) -> None:
        frame(1)[["wait"]].to_parquet("a", engine="fastparquet")
        duckdb.sql("copy (select timetz '12:00:00+00' wait) to 'b' (format parquet)")
        self.refused("a b", "column wait: .*durations")

    def test_new_columns_leave_the_old_their_types(self) -> None:
        os.makedirs("t/k=1")
        os.makedirs("t/k=2")
        frame(2).assign(whole=2**53 + 1).to_parquet("t/k=1/a.parquet")
        pd.DataFrame({"other": [pd.Timestamp("2025-01-01")]}).to_parquet(
            "t/k=2/a.parquet"
        )
        convert("t")
        got = pd.read_parquet(OUT)
        assert_frame_equal(
            got[:2][["at", "wait", "big", "month"]],
            frame(2)[["at", "wait", "big", "month"]],
        )
        self.assertEqual((list(got.k), got.whole[0]), ([1, 1, 2], 2**53 + 1))
        self.assertEqual(pl.read_parquet(OUT, columns=["wait"]).dtypes, [pl.Duration])
        got = fastparquet.ParquetFile(OUT).to_pandas(["k", "other"])
        self.assertEqual(got.other[2], pd.Timestamp("2025-01-01"))

    def test_labels_that_are_not_text(self) -> None:
        want = pd.DataFrame(
            [[1, 2]], columns=pd.MultiIndex.from_tuples([("a", "x"), ("a", "y")])
        )
        os.makedirs("t/k=1")
        want.to_parquet("t/k=1/a.parquet")
        want.to_parquet("a")
        convert("a a")
        assert_frame_equal(
            pd.read_parquet(OUT), pd.concat([want, want], ignore_index=True)
        )
        convert("t")
        self.assertEqual(pd.read_parquet(OUT).values.tolist(), [[1, 2, 1]])

    def test_zones_that_differ_become_utc(self) -> None:
        for name, zone in ("a", "Asia/Tokyo"), ("b", "Europe/Oslo"):
            index = pd.date_range("2025-03-01", periods=1, tz=zone, name="at")
            pd.DataFrame({"n": [1]}, index).to_parquet(f"{name}.parquet")
        convert("a.parquet b.parquet")
        want = ["2025-02-28 15:00:00+00:00", "2025-02-28 23:00:00+00:00"]
        self.assertEqual(list(map(str, pd.read_parquet(OUT).index)), want)

    def test_integers_that_mean_different_things_are_refused(self) -> None:
        types = {"s": pa.duration("s"), "ms": pa.duration("ms"), "bare": pa.int64()}
        for name, t in types.items():
            pq.write_table(pa.table({"d": pa.array([[90]], pa.list_(t))}), name)
        convert("s ms")
        want = pa.array([[90_000], [90]], pa.list_(pa.duration("ms")))
        self.assertEqual(pq.read_table(OUT)["d"].to_pylist(), want.to_pylist())
        self.refused("bare s", r"column d: .*duration\(s\)")
        with open("schema", "w") as schema:
            schema.write("d: list<int64>")
        convert("bare s --schema schema --lossy")
        self.assertEqual(pq.read_table(OUT)["d"].to_pylist(), [[90], [90]])
        for name in "MY":
            pd.DataFrame(
                {"p": pd.period_range("2025", periods=1, freq=name)}
            ).to_parquet(name)
        self.refused("M Y", "column p: .*pandas.period")

    def test_every_arrow_type_survives_a_new_schema_message(self) -> None:
        zoned = pa.timestamp("ms", "Asia/Kolkata")
        columns = {
            "large": pa.array(["a"], pa.large_string()),
            "view": pa.array([b"a"], pa.binary_view()),
            "half": pa.array([1.5], pa.float16()),
            "narrow": pa.array([decimal.Decimal("1.5")], pa.decimal64(5, 1)),
            "long": pa.array([decimal.Decimal("1.5")], pa.decimal256(50, 1)),
            "clock": pa.array([dt.time(1)], pa.time64("ns")),
            "pair": pa.array([[1, 2]], pa.list_(pa.uint16(), 2)),
            "deep": pa.array([[{"t": 1}]], pa.large_list(pa.struct({"t": zoned}))),
            "map": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.duration("ns"))),
            "tags": pa.array([["x"]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
            "id": pa.array([uuid.UUID(int=1).bytes], pa.uuid()),
            "none": pa.nulls(1),
        }
        table = pa.table(columns, metadata={"owner": "old", "kept": "yes"})
        noted = pa.field(
            "noted", pa.int8(), False, {"unit": "m", "PARQUET:field_id": "7"}
        )
        pq.write_table(
            table.append_column(noted, pa.array([1], pa.int8())), "a.parquet"
        )
        want = pq.read_table("a.parquet")
        for way in WAYS:
            convert(f"a.parquet --metadata owner=new --metadata added=1 {way}")
            got = pq.read_table(OUT)
            self.assertTrue(got.equals(want), got.schema)
            self.assertEqual(got.field("noted").metadata, noted.metadata)
            self.assertEqual(
                got.schema.metadata, {b"owner": b"new", b"kept": b"yes", b"added": b"1"}
            )
            self.assertEqual(
                pl.read_parquet(OUT, columns=["deep"]).schema,
                pl.read_parquet("a.parquet", columns=["deep"]).schema,
            )

    def test_polars_keeps_its_enums(self) -> None:
        columns = {
            "e": pl.Series(["large", "small"] * 20, dtype=pl.Enum(SIZES)),
            "l": pl.Series([["large"], ["small"]] * 20, dtype=pl.List(pl.Enum(SIZES))),
            "c": pl.Series(
                [f"category {i:03}" for i in range(40)], dtype=pl.Categorical
            ),
            "d": [dt.timedelta(seconds=90)] * 40,
            "a": pl.Series([[1.0, 2.0]] * 40, dtype=pl.Array(pl.Float32, 2)),
        }
        want = pl.DataFrame(columns)
        want.write_parquet("a.parquet", row_group_size=7)
        for way in WAYS:
            convert(f"a.parquet a.parquet --metadata k=v {way}")
            got = pl.read_parquet(OUT)
            self.assertEqual(got.schema, want.schema)
            self.assertEqual(got.rows(), 2 * want.rows())

    def test_text_beside_a_table_takes_its_meaning_but_not_its_limits(self) -> None:
        columns = {
            "e": pl.Series(["small"], dtype=pl.Enum(SIZES)),
            "d": [dt.timedelta(seconds=1)],
            "a": pl.Series([[1, 2]], dtype=pl.Array(pl.Int64, 2)),
        }
        pl.DataFrame(columns).write_parquet("a.parquet")
        Path("b.jsonl").write_text('{"e": "huge", "d": 2000000, "a": [1, 2, 3]}')
        convert("a.parquet b.jsonl")
        want = ("huge", dt.timedelta(seconds=2), [1, 2, 3])
        self.assertEqual(pl.read_parquet(OUT).row(1), want)
        self.assertEqual(tuple(pq.read_table(OUT).to_pylist()[1].values()), want)

    def test_attrs_that_are_not_json(self) -> None:
        want = frame(3).set_axis(pd.RangeIndex(2020, 2023, name="y"))
        want.attrs = {"limit": float("-inf"), "text": "NaN"}
        want.to_parquet("a")
        convert("a --sort-by n")
        assert_frame_equal(pd.read_parquet(OUT), want.sort_values("n"))
        self.assertEqual(pd.read_parquet(OUT).attrs, want.attrs)

    def test_integers_that_gain_a_null_keep_their_digits(self) -> None:
        big = 2**53 + 1
        index = pd.RangeIndex(big, big + 2, name="id")
        pd.DataFrame({"k": [1, 2], "n": big, "b": True}, index).to_parquet("a")
        Path("b.csv").write_text("k\n3\n")
        convert("a b.csv")
        for engine in "pyarrow", "fastparquet":
            got = pd.read_parquet(OUT, engine=engine)
            self.assertEqual((got.n[0], got.id[0], got.b[0]), (big, big, True))

    def test_ranges_join_stored_indexes(self) -> None:
        a = pd.DataFrame({"k": [3, 2, 1]}, [10, 11, 15])
        b = pd.DataFrame({"k": [9, 8]}, pd.RangeIndex(20, 22))
        c = b.rename_axis("k")
        for name, part in zip("abc", [a, b, c]):
            part.to_parquet(name)
        convert("a b")
        assert_frame_equal(pd.read_parquet(OUT), pd.concat([a, b]))
        convert("c --sort-by k")
        assert_frame_equal(pd.read_parquet(OUT), c[::-1])

    def test_empty_files_have_no_say(self) -> None:
        frame(3).to_parquet("a")
        frame(3)[:0].astype({"wait": "int64"}).to_parquet("empty")
        for line in "a empty", "empty a":
            convert(line)
            assert_frame_equal(pd.read_parquet(OUT), frame(3))

    def test_many_categories(self) -> None:
        categories = [f"category {i:020}" for i in range(70_000, 0, -1)]
        want = pd.DataFrame({"c": pd.Categorical(categories[5:9], categories, True)})
        want.to_parquet("a")
        convert("a --compression zstd")
        assert_frame_equal(pd.read_parquet(OUT), want)

    def test_integers_of_128_bits(self) -> None:
        for name, t in ("a", pl.Int128), ("b", pl.UInt128):
            pl.DataFrame({"n": pl.Series([1], dtype=t)}).write_parquet(name)
        convert("a a --metadata k=v")
        self.assertEqual(pl.read_parquet(OUT).dtypes, [pl.Int128])
        self.refused("a b", "column n: .*unsigned integers")

    def test_geoparquet(self) -> None:
        crs = {"id": {"authority": "EPSG", "code": 25832}}
        geo_file("a", 5, crs=crs)
        geo_file("b", -9, crs={"name": "the same", **crs}, geometry_types=["Polygon"])
        geo_file("c", 1)
        convert("a b")
        for pairs in pq.read_metadata(OUT).metadata, pq.read_schema(OUT).metadata:
            got = json.loads(pairs[b"geo"])["columns"]["g"]
            self.assertEqual((got["crs"], got["bbox"]), (crs, [-9, -9, 5, 5]))
            self.assertEqual(got["geometry_types"], ["Point", "Polygon"])
        self.refused("a c", "column g: .*OGC:CRS84.*EPSG:25832")

    def test_duckdb_keeps_its_variants_and_geometries(self) -> None:
        rows = "select {'a': 1}::variant v, 'POINT(1 2)'::geometry g union all select 42::variant, 'LINESTRING(0 5, 3 4)'"
        duckdb.sql(f"copy ({rows}) to 'a.parquet'")
        query = (
            "select typeof(v), v::varchar, typeof(g), g::varchar from '{}' order by all"
        )
        for way in WAYS:
            convert(f"a.parquet {way}")
            got = duckdb.sql(query.format(OUT)).fetchall()
            self.assertEqual(got, duckdb.sql(query.format("a.parquet")).fetchall())

    def test_sorting_columns_are_kept_while_they_hold(self) -> None:
        order = (pq.SortingColumn(1, descending=True),)
        rows = 1 << 20  # so that the files are not joined
        table = pa.table({"s": ["a", "b"] * (rows // 2), "n": range(rows, 0, -1)})
        pq.write_table(table, "a", sorting_columns=order)
        pq.write_table(table[:2], "small", sorting_columns=order)
        pq.write_table(table.sort_by("n"), "untrue", sorting_columns=order)
        pq.write_table(pa.table({"n": [0], "first": [1]}), "b")
        for line, want in {
            "a a": [order, order],
            "a --compression zstd": [order],
            "small small": [()],
            "small small --row-group-size 1M": [()],
            "b a": [(), (pq.SortingColumn(0, descending=True),)],
            "untrue a": [(), order],
            "untrue --compression zstd": [()],
            "a --sort-by s": [(pq.SortingColumn(0),)],
        }.items():
            convert(line)
            meta = pq.read_metadata(OUT)
            groups = map(meta.row_group, range(meta.num_row_groups))
            self.assertEqual([g.sorting_columns for g in groups], want, line)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
