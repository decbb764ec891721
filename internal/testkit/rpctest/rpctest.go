// Package rpctest has the service that tests of compact/rpc call.
package rpctest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

//go:generate go run ../../../cmd/thriftgen -out . probe.thrift multiplication.thrift

// A Handler implements [probe.Probe] as its IDL describes.
type Handler struct {
	mu    sync.Mutex
	notes []string
}

// Ping does nothing.
func (*Handler) Ping(context.Context) error { return nil }

// Note keeps text for Notes.
func (h *Handler) Note(_ context.Context, text string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes = append(h.notes, text)
	return nil
}

// Notes returns what Note kept, and forgets it.
func (h *Handler) Notes(context.Context) (notes []string, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	notes, h.notes = h.notes, nil
	return notes, nil
}

// Multiply returns the product, or throws it if it is too large.
func (*Handler) Multiply(_ context.Context, a, b probe.Int) (probe.Int, error) {
	product := int64(a) * int64(b)
	if product != int64(int32(product)) {
		return 0, &probe.Overflow{Product: product}
	}
	return probe.Int(product), nil
}

// Echo returns its argument.
func (*Handler) Echo(_ context.Context, v *probe.Everything) (*probe.Everything, error) {
	return v, nil
}

// Relay returns its argument.
func (*Handler) Relay(_ context.Context, v []probe.Order) ([]probe.Order, error) { return v, nil }

// Fail fails in the way that how names.
func (*Handler) Fail(_ context.Context, how string) error {
	switch how {
	case "":
		return nil
	case "refuse":
		return fmt.Errorf("wrapped: %w", &base.Refused{Reason: "closed", Code: 7})
	case "overflow":
		return &probe.Overflow{Product: -1}
	}
	return errors.New(how)
}

// Orders returns n different orders.
func Orders(n int) []probe.Order {
	symbols := []string{"ALDR", "BIRCH", "CDR", "ELM", "FIR", "HAZEL", "OAK"}
	orders := make([]probe.Order, n)
	for i := range orders {
		orders[i] = probe.Order{ID: 5_000_000 + int64(i)*37, Symbol: symbols[i*i%len(symbols)], Side: probe.Side(1 + i/3%2),
			Price: 100 + float64(i%977)/8, Quantity: int32(1 + i*131%5000), Open: i%5 != 0, Placed: 1_750_000_000_000 + int64(i)*913}
		if i%3 != 0 {
			orders[i].Account = compact.Some(fmt.Sprintf("account-%05d", i*7%1000))
		}
	}
	return orders
}

// Everything returns a value with extremes of every type.
func Everything() *probe.Everything {
	return &probe.Everything{
		Yes: true, Tiny: math.MinInt8, Small: math.MinInt16, Medium: math.MaxInt32, Large: math.MinInt64, Real: -1.5e-300,
		Text: "naïve 世界", Blob: []byte{0, 0xff, 0x80}, Key: compact.UUID{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0xff},
		Side: probe.SideSell, Flags: []bool{true, false, true}, Members: []int16{math.MaxInt16},
		Series: []compact.Entry[string, []int64]{{Key: "s", Value: []int64{0, -1, math.MaxInt64}}},
		Empty:  []compact.Entry[int32, float64]{},
		Orders: Orders(16), Choice: &probe.Choice{Text: compact.Some("")},
		Nested: [][]compact.Entry[bool, []int8]{{{Key: false, Value: []int8{-1}}}, {}, {{Key: true, Value: []int8{}}}},
		Why:    &base.Refused{Reason: "data", Code: -1},
		Far:    []float64{math.Inf(1), 0.1},
	}
}
