package fetch

import (
	"context"
	"sync/atomic"
)

// Counters total the reads that reach sources. For a source on a network they total its requests.
type Counters struct {
	Reads, Bytes         atomic.Int64
	Writes, BytesWritten atomic.Int64 // only on a network
}

// AddRead counts one read of n bytes.
func (c *Counters) AddRead(n int) {
	c.Reads.Add(1)
	c.Bytes.Add(int64(n))
}

type (
	totalKey struct{}
	tallyKey struct{}
)

// WithTotal returns a context whose reads are also added to total, whatever makes them.
func WithTotal(ctx context.Context, total *Counters) context.Context {
	return context.WithValue(ctx, totalKey{}, total)
}

// TotalOf returns the counters of [WithTotal], or else some that nobody looks at.
func TotalOf(ctx context.Context) *Counters {
	if total, ok := ctx.Value(totalKey{}).(*Counters); ok {
		return total
	}
	return new(Counters)
}

// A tally tells a source whom its requests are for.
type tally struct {
	counters  *Counters
	isCounted atomic.Bool // by the source
}

// WithCounters returns a context whose requests are added to c.
func WithCounters(ctx context.Context, c *Counters) context.Context {
	return context.WithValue(ctx, tallyKey{}, &tally{counters: c})
}

// CountersOf returns those that a request is to be added to, besides the total.
func CountersOf(ctx context.Context) *Counters {
	if t, ok := ctx.Value(tallyKey{}).(*tally); ok && t.counters != nil {
		return t.counters
	}
	return new(Counters)
}

// CountsOwnRequests keeps the read that has this context from being counted as one request.
func CountsOwnRequests(ctx context.Context) {
	if t, ok := ctx.Value(tallyKey{}).(*tally); ok {
		t.isCounted.Store(true)
	}
}
