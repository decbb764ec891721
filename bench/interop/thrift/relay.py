"""relay.py PROTOCOL COUNT reads structs from standard input with Apache's library, and writes them again."""

import sys
from typing import Any

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.protocol.TJSONProtocol import TJSONProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

PROTOCOLS = {
    "compact": TCompactProtocol,
    "binary": TBinaryProtocol,
    "JSON": TJSONProtocol,
}

SCALARS = {
    TType.BOOL: "Bool",
    TType.BYTE: "Byte",
    TType.I16: "I16",
    TType.I32: "I32",
    TType.I64: "I64",
    TType.DOUBLE: "Double",
    TType.UUID: "Uuid",
    # String leaves base64 as it is.
    TType.STRING: "String" if sys.argv[1] == "JSON" else "Binary",
}


def relay(source: Any, sink: Any, kind: int) -> None:
    if kind in SCALARS:
        value = getattr(source, "read" + SCALARS[kind])()
        getattr(sink, "write" + SCALARS[kind])(value)
    elif kind == TType.STRUCT:
        relay_struct(source, sink)
    else:
        name = "Map" if kind == TType.MAP else "List"
        *kinds, count = getattr(source, f"read{name}Begin")()
        getattr(sink, f"write{name}Begin")(*kinds, count)
        for part in kinds * count:
            relay(source, sink, part)
        getattr(source, f"read{name}End")()
        getattr(sink, f"write{name}End")()


def relay_struct(source: Any, sink: Any) -> None:
    source.readStructBegin()
    sink.writeStructBegin("")
    while True:
        _, kind, number = source.readFieldBegin()
        if kind == TType.STOP:
            break
        sink.writeFieldBegin("", kind, number)
        relay(source, sink, kind)
        source.readFieldEnd()
        sink.writeFieldEnd()
    source.readStructEnd()
    sink.writeFieldStop()
    sink.writeStructEnd()


def main() -> None:
    protocol = PROTOCOLS[sys.argv[1]]
    out = TMemoryBuffer()
    source, sink = protocol(TMemoryBuffer(sys.stdin.buffer.read())), protocol(out)
    for _ in range(int(sys.argv[2])):
        relay_struct(source, sink)
    sys.stdout.buffer.write(out.getvalue())


main()
