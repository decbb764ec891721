"""Read a partitioned table with one engine, and print its keys as JSON, in order of id.

    read.py ENGINE FOLDER

Spark also writes the table anew to FOLDER.spark, so that the names can be compared.
"""

from __future__ import annotations

import importlib
import json
import sys
from typing import Any

KEYS = ["day", "n", "text"]


def read(engine: str, folder: str) -> list[dict[str, Any]]:
    if engine == "spark":
        spark = (
            importlib.import_module("pyspark.sql")
            .SparkSession.builder.master("local[1]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .getOrCreate()
        )
        frame = spark.read.parquet(folder)
        frame.write.partitionBy(*KEYS).parquet(folder + ".spark")
        return [row.asDict() for row in frame.collect()]
    if engine == "pyarrow":
        datasets = importlib.import_module("pyarrow.dataset")
        table = datasets.dataset(folder, partitioning="hive").to_table()
        return list(table.to_pylist())
    module = importlib.import_module(engine)
    if engine == "polars":
        return list(module.read_parquet(folder).to_dicts())
    found = module.execute("from read_parquet(?)", [folder + "/**/*.parquet"])
    return list(found.to_arrow_table().to_pylist())


if __name__ == "__main__":
    rows = sorted(read(sys.argv[1], sys.argv[2]), key=lambda row: int(row["id"]))
    print(json.dumps(rows, default=str))
