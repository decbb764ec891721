// Package fetch stands between a file's bytes and the formats: it checks and
// counts reads, and for a slow source turns many small reads into few large ones.
package fetch

import (
	"context"
	"io"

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
	var call *tally
	if r, ok := d.Source.(ContextReader); ok {
		call = &tally{counters: d.Counters}
		n, err = r.ReadAtContext(context.WithValue(d.Ctx, tallyKey{}, call), p, off)
	} else {
		n, err = d.Source.ReadAt(p, off)
	}
	if call == nil || !call.isCounted.Load() {
		d.Counters.AddRead(n)
		if total, ok := d.Ctx.Value(totalKey{}).(*Counters); ok {
			total.AddRead(n)
		}
	}
	switch {
	case n == len(p) && (err == nil || err == io.EOF):
		return nil
	case err == nil || err == io.EOF:
		err = fault.Corrupt("the file is shorter than when it was opened: %w", io.ErrUnexpectedEOF)
	}
	return fault.AtOffset(err, off)
}
