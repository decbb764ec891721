package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"

	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/multiplication"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

type multiplier struct{}

func (multiplier) Multiply(ctx context.Context, a, b multiplication.Int) (multiplication.Int, error) {
	return a * b, nil
}

// Package multiplication is what thriftgen makes of this IDL:
//
//	typedef i32 int
//
//	service Multiplier {
//	  int multiply(1: int a, 2: int b)
//	}
func Example() {
	ctx := context.Background()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := &rpc.Server{Processor: multiplication.NewMultiplierProcessor(multiplier{})}
	go server.Serve(listener)
	defer server.Shutdown(ctx)

	client, err := rpc.Dial(ctx, "tcp", listener.Addr().String(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println(multiplication.NewMultiplierClient(client).Multiply(ctx, 6, 7))
	// Output: 42 <nil>
}

// A declared exception is an error of its own type. Any other failure of a
// handler is an ApplicationError.
func ExampleApplicationError() {
	ctx := context.Background()
	near, far := net.Pipe()
	server := &rpc.Server{Processor: probe.NewProbeProcessor(new(rpctest.Handler))}
	go server.ServeConn(ctx, far)
	defer near.Close()
	client := probe.NewProbeClient(rpc.NewClient(near, &rpc.Options{Binary: true, Unframed: true}))

	_, err := client.Multiply(ctx, 1<<20, 1<<20)
	if e, ok := errors.AsType[*probe.Overflow](err); ok {
		fmt.Println("overflow:", e.Product)
	}
	err = client.Fail(ctx, "out of paper")
	if e, ok := errors.AsType[*rpc.ApplicationError](err); ok {
		fmt.Printf("%v: %s\n", e.Kind, e.Message)
	}
	// Output:
	// overflow: 1099511627776
	// internal error: fail: out of paper
}

func ExampleMultiplex() {
	ctx := context.Background()
	server := &rpc.Server{Processor: rpc.Multiplex(map[string]rpc.Processor{
		"Multiplier": multiplication.NewMultiplierProcessor(multiplier{}),
		"Health":     base.NewHealthProcessor(new(rpctest.Handler)),
	})}
	near, far := net.Pipe()
	go server.ServeConn(ctx, far)
	client := rpc.NewClient(near, nil)
	defer client.Close()

	fmt.Println(base.NewHealthClient(client.Service("Health")).Ping(ctx))
	fmt.Println(multiplication.NewMultiplierClient(client.Service("Multiplier")).Multiply(ctx, 6, 7))
	// Output:
	// <nil>
	// 42 <nil>
}

// Oneway calls can be written to a file, and run later.
func ExampleServer_ServeConn() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "calls")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "calls.bin")

	file, err := os.Create(path)
	if err != nil {
		log.Fatal(err)
	}
	client := rpc.NewClient(file, nil)
	health := base.NewHealthClient(client)
	if err := errors.Join(health.Note(ctx, "one"), health.Note(ctx, "two"), client.Close()); err != nil {
		log.Fatal(err)
	}

	file, err = os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	handler := new(rpctest.Handler)
	server := &rpc.Server{Processor: base.NewHealthProcessor(handler)}
	if err := server.ServeConn(ctx, file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(handler.Notes(ctx))
	// Output: [one two] <nil>
}
