"""The other end of the tests, on Apache's Python library.

Each line of its input is a setup in JSON, and it answers with a line: the address of
a new server or, if the setup has an address to call, "ok" once it has checked that.
The code that Apache's compiler generates must be on PYTHONPATH.
"""

import json
import math
import ssl
import sys
import threading
import traceback
import uuid
from collections.abc import Callable
from importlib import import_module
from typing import Any

# Imported by name, since none of these has type stubs.
base = import_module("base.ttypes")
probe = import_module("probe.ttypes")
service = import_module("probe.Probe")
core = import_module("thrift.Thrift")
binary = import_module("thrift.protocol.TBinaryProtocol")
compact = import_module("thrift.protocol.TCompactProtocol")
header = import_module("thrift.protocol.THeaderProtocol")
text = import_module("thrift.protocol.TJSONProtocol")
multiplexed = import_module("thrift.protocol.TMultiplexedProtocol")
multiplexer = import_module("thrift.TMultiplexedProcessor")
servers = import_module("thrift.server.TServer")
http_server = import_module("thrift.server.THttpServer")
http_client = import_module("thrift.transport.THttpClient")
secure = import_module("thrift.transport.TSSLSocket")
zlib = import_module("thrift.transport.TZlibTransport")
sockets = import_module("thrift.transport.TSocket")
transports = import_module("thrift.transport.TTransport")

Setup = dict[str, str]

SYMBOLS = ["ALDR", "BIRCH", "CDR", "ELM", "FIR", "HAZEL", "OAK"]


def orders(n: int) -> list[Any]:
    """Return what rpctest.Orders does."""
    return [
        probe.Order(
            id=5_000_000 + i * 37,
            symbol=SYMBOLS[i * i % len(SYMBOLS)],
            side=1 + i // 3 % 2,
            price=100 + i % 977 / 8,
            quantity=1 + i * 131 % 5000,
            open=i % 5 != 0,
            placed=1_750_000_000_000 + i * 913,
            account=f"account-{i * 7 % 1000:05}" if i % 3 else None,
        )
        for i in range(n)
    ]


def everything() -> Any:
    """Return what rpctest.Everything does."""
    return probe.Everything(
        yes=True,
        no=False,
        tiny=-(2**7),
        small=-(2**15),
        medium=2**31 - 1,
        large=-(2**63),
        real=-1.5e-300,
        text="naïve 世界",
        blob=b"\x00\xff\x80",
        key=uuid.UUID("00010203-0405-0607-0809-0a0b0c0d0eff"),
        side=probe.Side.SELL,
        flags=[True, False, True],
        members={2**15 - 1},
        series={"s": [0, -1, 2**63 - 1]},
        empty={},
        orders=orders(16),
        choice=probe.Choice(text=""),
        nested=[{False: {-1}}, {}, {True: set()}],
        why=base.Refused("data", -1),
        far=[math.inf, 0.1],
    )


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


class Handler:
    """Implements the service Probe."""

    def __init__(self) -> None:
        self.kept: list[str] = []

    def ping(self) -> None:
        pass

    def note(self, text: str) -> None:
        self.kept.append(text)

    def notes(self) -> list[str]:
        kept, self.kept = self.kept, []
        return kept

    def multiply(self, a: int, b: int) -> int:
        if not -(2**31) <= a * b < 2**31:
            raise probe.Overflow(a * b)
        return a * b

    def echo(self, value: Any) -> Any:
        expect(value, everything())
        return value

    def relay(self, value: list[Any]) -> list[Any]:
        return value

    def fail(self, how: str) -> None:
        if how == "refuse":
            raise base.Refused("closed", 7)
        if how == "overflow":
            raise probe.Overflow(-1)
        if how:
            raise RuntimeError(how)


def raised(method: Callable[..., object], *args: object) -> Any:
    try:
        method(*args)
    except core.TException as e:
        return e
    raise AssertionError("nothing was raised")


def call(client: Any) -> None:
    client.ping()
    expect(client.multiply(-6, 7), -42)
    expect(client.echo(everything()), everything())
    expect(client.relay(orders(100)), orders(100))
    expect(client.relay([]), [])
    expect(raised(client.multiply, 2**20, 2**20), probe.Overflow(2**40))
    expect(raised(client.fail, "refuse"), base.Refused("closed", 7))
    expect(raised(client.fail, "overflow"), probe.Overflow(-1))
    failure = raised(client.fail, "oops")
    expect(failure.type, core.TApplicationException.INTERNAL_ERROR)
    expect(failure.message.endswith("fail: oops"), True)
    client.fail("")
    client.note("one")
    client.note("two")
    expect(client.notes(), ["one", "two"])


def protocol_factory(setup: Setup) -> Any:
    return {
        "binary": binary.TBinaryProtocolFactory(),
        "compact": compact.TCompactProtocolFactory(),
        "json": text.TJSONProtocolFactory(),
        "header": header.THeaderProtocolFactory(),
        "old": binary.TBinaryProtocolFactory(strictWrite=False),
        "accel": binary.TBinaryProtocolAcceleratedFactory(fallback=False),
        "accelc": compact.TCompactProtocolAcceleratedFactory(fallback=False),
    }[setup["Protocol"]]


class Transports:
    """Stacks a setup's transports on a socket, once for both directions."""

    def __init__(self, setup: Setup) -> None:
        self.name = setup["Transport"]
        self.made: dict[object, Any] = {}

    def getTransport(self, socket: Any) -> Any:
        if socket not in self.made:
            transport = transports.TBufferedTransport(socket)
            if self.name.startswith("framed"):
                transport = transports.TFramedTransport(socket)
            if self.name.endswith("zlib"):
                transport = zlib.TZlibTransport(transport)
            if self.name == "sasl":
                transport = transports.TSaslClientTransport(
                    socket, "", "", "PLAIN", username="ann", password="sesame"
                )
            self.made[socket] = transport
        return self.made[socket]


def serve(setup: Setup) -> str:
    processor = service.Processor(Handler())
    if setup["Service"]:
        only, processor = processor, multiplexer.TMultiplexedProcessor()
        processor.registerProcessor(setup["Service"], only)
    protocol, keys = protocol_factory(setup), setup["Keys"]
    if setup["Transport"] == "http":
        server = http_server.THttpServer(
            processor, ("127.0.0.1", 0), protocol, cert_file=keys
        )
        socket = server.httpd.socket
    else:
        listener = sockets.TServerSocket("127.0.0.1", 0)
        if keys:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(keys)
            listener = secure.TSSLServerSocket("127.0.0.1", 0, ssl_context=context)
        listener.listen()
        listener.listen = lambda: None  # the server would bind another port
        socket = listener.handle
        server = servers.TThreadedServer(
            processor, listener, Transports(setup), protocol, daemon=True
        )
    threading.Thread(target=server.serve, daemon=True).start()
    return f"127.0.0.1:{socket.getsockname()[1]}"


def connect(setup: Setup) -> Any:
    context = None
    if setup["Keys"]:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(setup["Keys"])
    if setup["Transport"] == "http":
        url = ("https://" if context else "http://") + setup["Call"]
        return http_client.THttpClient(url, ssl_context=context)
    host, port = setup["Call"].split(":")
    socket = sockets.TSocket(host, int(port))
    if context:
        socket = secure.TSSLSocket(host, int(port), ssl_context=context)
    return Transports(setup).getTransport(socket)


def check(setup: Setup) -> str:
    connection = connect(setup)
    connection.open()
    protocol = protocol_factory(setup).getProtocol(connection)
    if setup["Service"]:
        protocol = multiplexed.TMultiplexedProtocol(protocol, setup["Service"])
    try:
        call(service.Client(protocol))
    finally:
        connection.close()
    return "ok"


def main() -> None:
    for line in sys.stdin:
        setup = json.loads(line)
        try:
            answer = check(setup) if setup["Call"] else serve(setup)
        except Exception:  # noqa: BLE001 (the test reports it)
            answer = repr(traceback.format_exc()[-3000:])
        print(answer, flush=True)


if __name__ == "__main__":
    main()
