package rpc_test

import (
	"context"
	"crypto/subtle"
	"fmt"
	"log"
	"net"
	"net/http/httptest"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/rpchttp"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/multiplication"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

func Example_http() {
	ctx := context.Background()
	server := &rpc.Server{Processor: multiplication.NewMultiplierProcessor(multiplier{})}
	web := httptest.NewServer(rpchttp.Handler(server))
	defer web.Close()

	client := &rpchttp.Client{URL: web.URL, Options: rpc.Options{Protocol: compact.Binary}}
	fmt.Println(multiplication.NewMultiplierClient(client).Multiply(ctx, 6, 7))
	// Output: 42 <nil>
}

func Example_sasl() {
	ctx := context.Background()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := &rpc.Server{Processor: multiplication.NewMultiplierProcessor(multiplier{})}
	server.SASL = []sasl.Server{sasl.PlainServer(func(ctx context.Context, user, given string) bool {
		return user == "ann" && subtle.ConstantTimeCompare([]byte(given), []byte(password)) == 1
	})}
	go server.Serve(listener)
	defer server.Shutdown(ctx)

	options := &rpc.Options{Protocol: compact.Binary, SASL: sasl.PlainClient("ann", password)}
	client, err := rpc.Dial(ctx, "tcp", listener.Addr().String(), options)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println(multiplication.NewMultiplierClient(client).Multiply(ctx, 6, 7))
	// Output: 42 <nil>
}

func Example_udp() {
	ctx := context.Background()
	handler := &listener{notes: make(chan string)}
	server := &rpc.Server{Processor: base.NewHealthProcessor(handler)}
	defer server.Shutdown(ctx)

	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Fatal(err)
	}
	go server.ServeConn(ctx, conn)

	client, err := rpc.Dial(ctx, "udp", conn.LocalAddr().String(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println(base.NewHealthClient(client).Note(ctx, "hello"))
	select {
	case note := <-handler.notes:
		fmt.Printf("%.20s\n", note)
	case <-time.After(time.Minute):
	}
	// Output:
	// <nil>
	// hello from 127.0.0.1
}

func ExampleProcessor_Wrap() {
	ctx := context.Background()
	processor := probe.NewProbeProcessor(new(rpctest.Handler))
	processor = processor.Wrap(func(method string, next rpc.Handler) rpc.Handler {
		return func(ctx context.Context, args compact.Struct) (compact.Struct, error) {
			result, err := next(ctx, args)
			fmt.Printf("%s from %v: threw %T, failed with %v\n", method, rpc.PeerOf(ctx).Addr, rpc.Thrown(result), err)
			return result, err
		}
	})
	near, far := net.Pipe()
	go (&rpc.Server{Processor: processor}).ServeConn(ctx, far)
	client := rpc.NewClient(near, nil)
	defer client.Close()
	probe.NewProbeClient(client).Multiply(ctx, 1<<20, 1<<20)
	// Output: multiply from pipe: threw *probe.Overflow, failed with <nil>
}
