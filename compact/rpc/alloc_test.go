package rpc_test

import (
	"context"
	"testing"

	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// The counts are of client and server together.
func TestAllocations(t *testing.T) {
	testmode.NeedExactAllocations(t)
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		ctx, orders := context.Background(), rpctest.Orders(1000)
		c := probe.NewProbeClient(dial(t, serve(t, newServer(nil), loopback()), o))
		small := testing.AllocsPerRun(200, func() { must(c.Multiply(ctx, 6, 7)) })
		large := testing.AllocsPerRun(50, func() { must(c.Relay(ctx, orders)) })
		if small > 6 || large > 10 {
			t.Errorf("%v allocations for a small call, and %v for 1,000 structs", small, large)
		}
	})
}
