"""pyarrow and DuckDB, as arrowio's peers.

write DIR                  each case as pyarrow's Parquet file and as an IPC stream
compare THEIRS OURS ...    pairs of files; OURS is Parquet, or a stream named *.stream
query ADDRESS TICKET SQL   DuckDB's answer about a Flight stream named records
"""

from __future__ import annotations

import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import flight

# Where the types differ on purpose: an enum is text, and a map with no values is a map.
DOCUMENTED = {
    ("parquet-go", "e"): pa.string(),
    ("map", "my_map_no_v"): pa.map_(pa.int32(), pa.null()),
}


def cases() -> dict[str, pa.Array]:
    def of(values: list[Any], *types: pa.DataType) -> list[pa.Array]:
        return [pa.array(values * 40, t) for t in types]

    texts = ["a", None, "", "longer than the twelve bytes of a view", "é"]
    numbers = [0, None, 1, 86_399, 7]
    lists = [[1, None], None, [], [2, 3, 4]]
    member = pa.struct(
        [("at", pa.timestamp("ms", "Asia/Tokyo")), ("d", pa.duration("s"))]
    )
    arrays = [
        *of(texts, pa.string(), pa.large_string(), pa.string_view()),
        *of(texts, pa.binary(), pa.large_binary(), pa.binary_view()),
        *of(texts, *(pa.dictionary(t, pa.string()) for t in (pa.int32(), pa.int64()))),
        *of(numbers, pa.dictionary(pa.int32(), pa.int64())),
        *of(numbers, *(pa.duration(u) for u in ("s", "ms", "us", "ns"))),
        *of(numbers, pa.timestamp("s"), pa.timestamp("ns", "Europe/Oslo")),
        *of(numbers, pa.timestamp("s", "+05:30"), pa.timestamp("us", "UTC")),
        *of(numbers, pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")),
        *of([0, None, -86_400_000, 86_400_000], pa.date64()),
        *of([True, None, False], pa.bool_()),
        *of([None], pa.null()),
        pa.array([0.5, None, -2.0, 65504.0] * 40, pa.float32()).cast(pa.float16()),
        *of(
            [Decimal("-1234567.89"), None, Decimal("0.01")],
            *(
                t(9, 2)
                for t in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)
            ),
        ),
        *of([1 - 10**22, None, -1, 2**64], pa.decimal128(22), pa.decimal128(38)),
        *of([1 - 10**76, None, -1, 2**130], pa.decimal256(76)),
        *of(lists, pa.list_(pa.int8()), pa.large_list(pa.uint64())),
        *of(lists, pa.list_view(pa.int32()), pa.large_list_view(pa.int32())),
        *of([[1, None], [2, 3]], pa.list_(pa.float32(), 2)),
        *of(
            [[("k", 1), ("l", None)], None, []], pa.map_(pa.string(), pa.duration("us"))
        ),
        *of([[{"at": 1, "d": 2}, None], None, [{}]], pa.list_(member)),
        *of([b"0123456789abcdef", None], pa.binary(16), pa.uuid()),
        *of(['{"a":1}', None], pa.json_()),
        pa.ExtensionArray.from_storage(
            pa.fixed_shape_tensor(pa.int32(), [2, 2]),
            pa.array([[1, 2, 3, 4]] * 40, pa.list_(pa.int32(), 4)),
        ),
    ]
    return {f"case{i}": a for i, a in enumerate(arrays)}


def write(folder: str) -> None:
    for name, values in cases().items():
        field = pa.field(
            name, values.type, metadata={"PARQUET:field_id": "7", "a": "b"}
        )
        table = pa.table([values], pa.schema([field], metadata={"made by": "a test"}))
        pq.write_table(table, Path(folder, name + ".parquet"))
        with pa.ipc.new_stream(Path(folder, name + ".arrows"), table.schema) as out:
            out.write_table(table)


def same_values(a: pa.ChunkedArray, b: pa.ChunkedArray) -> bool:
    if pa.types.is_dictionary(a.type):
        a, b = a.cast(a.type.value_type), b.cast(b.type.value_type)
    # NaN equals nothing, but its text does.
    return bool(a.equals(b)) or repr(a.to_pylist()) == repr(b.to_pylist())


def differences(writer: str, theirs: pa.Table, ours: pa.Table) -> list[str]:
    if theirs.schema.names != ours.schema.names:
        return [f"the columns are {ours.schema.names}"]
    found = []
    for key, value in (theirs.schema.metadata or {}).items():
        if (ours.schema.metadata or {}).get(key) != value:
            found.append(f"the metadata differs in {key}")
    for i, (want, got) in enumerate(zip(theirs.schema, ours.schema, strict=True)):
        if DOCUMENTED.get((writer, got.name)) == got.type:
            continue
        if not want.equals(got) or (want.metadata or {}) != (got.metadata or {}):
            found.append(f"{got} {got.metadata} is not {want} {want.metadata}")
        elif not same_values(theirs.column(i), ours.column(i)):
            found.append(f"the values of {want} differ")
    return found


def compare(*paths: str) -> None:
    compared, failures = 0, []
    for theirs, ours in zip(paths[::2], paths[1::2], strict=True):
        try:
            want = pq.ParquetFile(theirs).read()
        except (pa.ArrowException, OSError) as refusal:
            print(f"pyarrow refuses {Path(theirs).name}: {refusal}")
            continue
        if ours.endswith(".stream"):
            got = pa.ipc.open_stream(ours).read_all()
        else:
            got = pq.ParquetFile(ours).read()
        got.validate(full="invalid_utf8" not in theirs)
        name = Path(theirs).name
        failures += [f"{name}: {d}" for d in differences(name.split("_")[0], want, got)]
        compared += 1
    print(f"compared {compared} files")
    if failures or compared < max(1, 0.9 * len(paths) / 2):
        sys.exit("\n".join(failures) or "that is too few")


def query(address: str, ticket: str, sql: str) -> None:
    client = flight.connect("grpc://" + address)
    db = duckdb.connect()
    db.register("records", client.do_get(flight.Ticket(ticket)).to_reader())
    print(db.execute(sql).fetchall())


if __name__ == "__main__":
    commands: dict[str, Any] = {"write": write, "compare": compare, "query": query}
    commands[sys.argv[1]](*sys.argv[2:])
