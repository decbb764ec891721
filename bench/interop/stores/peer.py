"""Use a store on loopback through pyarrow, and so through AWS's or Azure's own library.

peer.py STORE get|put PATH LOCAL    copy a folder from the store, or to it
peer.py STORE read PATH             print a partitioned table's rows as JSON
peer.py STORE write PATH            write the rows that the input has as JSON

STORE is s3, az or local. The environment has the address and the keys.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.fs as pafs
import pyarrow.parquet as pq


def connect(store: str) -> Any:
    env = os.environ
    if store == "s3":
        return pafs.S3FileSystem(
            endpoint_override=env["AWS_ENDPOINT_URL"],
            region=env["AWS_REGION"],
            access_key=env["AWS_ACCESS_KEY_ID"],
            secret_key=env["AWS_SECRET_ACCESS_KEY"],
        )
    if store == "az":
        address = urlsplit(env["AZURE_STORAGE_SERVICE_ENDPOINT"]).netloc
        return pafs.AzureFileSystem(
            env["AZURE_STORAGE_ACCOUNT"],
            account_key=env["AZURE_STORAGE_KEY"],
            blob_storage_authority=address,
            dfs_storage_authority=address,
            blob_storage_scheme="http",
            dfs_storage_scheme="http",
        )
    return pafs.LocalFileSystem()


def get(fs: Any, path: str, local: Path) -> None:
    for info in fs.get_file_info(pafs.FileSelector(path, recursive=True)):
        if info.is_file:
            file = local / Path(info.path).relative_to(path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(fs.open_input_stream(info.path, compression=None).read())


def put(fs: Any, path: str, local: Path) -> None:
    for file in local.rglob("*"):
        if file.is_file():
            key = f"{path}/{file.relative_to(local)}"
            with fs.open_output_stream(key, compression=None) as out:
                out.write(file.read_bytes())


def main() -> None:
    store, action, path, *local = sys.argv[1:]
    fs = connect(store)
    if action == "read":
        rows = pq.read_table(path, filesystem=fs).sort_by("id").to_pylist()
        print(json.dumps(rows))
    elif action == "write":
        table = pa.Table.from_pylist(json.load(sys.stdin))
        pq.write_to_dataset(table, path, ["city"], filesystem=fs)
    else:
        {"get": get, "put": put}[action](fs, path, Path(local[0]))


if __name__ == "__main__":
    main()
