// Suite is the body of bench/rpc. A time is that of one call, client and server
// together: the CPU time on one thread, or for the jobs that say so the elapsed
// time on two.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/peer"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

const structs = 1000

func main() {
	flag.Parse()
	defer measure.Finish()
	compare("framed compact", peer.Setup{Transport: "framed"}, rpc.Options{}, false)
	compare("unframed compact", peer.Setup{}, rpc.Options{Unframed: true}, false)
	compare("framed binary", peer.Setup{Protocol: "binary", Transport: "framed"}, rpc.Options{Binary: true}, false)
	compare("unframed binary", peer.Setup{Protocol: "binary"}, rpc.Options{Binary: true, Unframed: true}, false)
	compare("framed compact, elapsed on two threads", peer.Setup{Transport: "framed"}, rpc.Options{}, true)
}

func compare(format string, setup peer.Setup, options rpc.Options, elapsed bool) {
	ctx := context.Background()
	theirs := measure.Must(setup.Dial(measure.Must(setup.Serve())))
	listener := listen()
	go (&rpc.Server{Processor: probe.NewProbeProcessor(new(rpctest.Handler))}).Serve(listener)
	ours := probe.NewProbeClient(measure.Must(rpc.Dial(ctx, "tcp", listener.Addr().String(), &options)))

	run := func(job string, apache, colophon func(), more ...measure.Case) {
		// By default Apache's server starts a goroutine for each call, to notice
		// a client that has gone. Ours always notices.
		checking := func(interval time.Duration) func() {
			return func() {
				thrift.ServerConnectivityCheckInterval = interval
				apache()
			}
		}
		cases := append([]measure.Case{
			{Peer: "apache/thrift", Run: checking(defaultInterval)},
			{Peer: "apache/thrift, no connectivity check", Run: checking(0)},
			{Peer: "colophon", Run: colophon},
		}, more...)
		if elapsed {
			for i := range cases {
				cases[i].Threads, cases[i].Wall = 2, true
			}
		}
		measure.Compare(job+", "+format, cases...)
	}
	run("multiply",
		func() { expect(int(measure.Must(theirs.Multiply(ctx, 6, 7))), 42) },
		func() { expect(int(measure.Must(ours.Multiply(ctx, 6, 7))), 42) },
		measure.Case{Peer: "floor: 24 bytes each way, no Thrift", Run: bareEcho()})
	theirOrders, ourOrders := peer.Orders(structs), rpctest.Orders(structs)
	run("1,000 structs each way",
		func() { expect(len(measure.Must(theirs.Relay(ctx, theirOrders))), structs) },
		func() { expect(len(measure.Must(ours.Relay(ctx, ourOrders))), structs) })
}

var defaultInterval = thrift.ServerConnectivityCheckInterval

func listen() net.Listener { return measure.Must(net.Listen("tcp", "127.0.0.1:0")) }

// bareEcho returns a round trip that costs only what the system charges.
func bareEcho() func() {
	listener := listen()
	near := measure.Must(net.Dial("tcp", listener.Addr().String()))
	far := measure.Must(listener.Accept())
	go func() {
		for b := make([]byte, 24); ; {
			n, err := far.Read(b)
			if err != nil {
				return
			}
			measure.Must(far.Write(b[:n]))
		}
	}()
	b := make([]byte, 24)
	return func() {
		measure.Must(near.Write(b))
		measure.Must(io.ReadFull(near, b))
	}
}

func expect(got, want int) {
	if got != want {
		log.Panicf("got %d, want %d", got, want)
	}
}
