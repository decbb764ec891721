// Package fetch stands between a file's bytes and the formats: it checks and
// counts reads, and for a slow source turns many small reads into few large ones.
package fetch

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A Source is the bytes of one file.
type Source interface {
	io.ReaderAt
	Size() int64
}

// A ContextReader is a file whose reads can be cancelled.
type ContextReader interface {
	ReadAtContext(ctx context.Context, p []byte, off int64) (int, error)
}

// Counters total the reads that reach sources.
type Counters struct{ Reads, Bytes atomic.Int64 }

type countersKey struct{}

// WithCounters returns a context whose reads are also added to all, whatever
// makes them.
func WithCounters(ctx context.Context, all *Counters) context.Context {
	return context.WithValue(ctx, countersKey{}, all)
}

// Direct is a format.Input that passes each read to its source.
type Direct struct {
	Ctx      context.Context
	Source   Source
	Counters *Counters
}

// Size returns the source's size.
func (d *Direct) Size() int64 { return d.Source.Size() }

// ReadAt fills p from the source.
func (d *Direct) ReadAt(p []byte, off int64) error {
	if err := format.CheckExtent(off, int64(len(p)), d.Size()); err != nil || len(p) == 0 {
		return err
	}
	err := d.Ctx.Err()
	if err != nil {
		return err
	}
	var n int
	if r, ok := d.Source.(ContextReader); ok {
		n, err = r.ReadAtContext(d.Ctx, p, off)
	} else {
		n, err = d.Source.ReadAt(p, off)
	}
	d.Counters.Reads.Add(1)
	d.Counters.Bytes.Add(int64(n))
	if all, ok := d.Ctx.Value(countersKey{}).(*Counters); ok {
		all.Reads.Add(1)
		all.Bytes.Add(int64(n))
	}
	switch {
	case n == len(p) && (err == nil || err == io.EOF):
		return nil
	case err == nil || err == io.EOF:
		err = fault.Corrupt("the file is shorter than when it was opened: %w", io.ErrUnexpectedEOF)
	}
	return fault.AtOffset(err, off)
}
