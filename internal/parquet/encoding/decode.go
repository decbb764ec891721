// Package encoding turns the values of a Parquet page, in any encoding, into
// vectors of their physical type.
package encoding

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A Decoder reads the values of one page at a time.
type Decoder interface {
	// Start begins a page, whose data has [memory.Slack] after it.
	Start(data []byte) error
	// Fit returns how many of the next n values, at least one, take about room bytes.
	Fit(n, room int) int
	// Read appends n values to v.
	Read(v *column.Vector, n int) error
	Skip(n int) error
}

// A Shape is what a decoder knows of its column.
type Shape struct {
	Storage vec.Storage // Bool, Bytes, or a number of 32 or 64 bits
	Length  int         // of each value, if they are bytes of one length; else 0
}

// ErrShort is the error for a page that ends before its last value.
var ErrShort = fault.Corrupt("the page ends before its last value")

// New returns a decoder for any encoding that needs no dictionary.
func New(e parquet.Encoding, s Shape, budget *memory.Budget) (Decoder, error) {
	var d Decoder
	switch s.Storage {
	case vec.Bool:
		if e == parquet.EncodingPlain || e == parquet.EncodingRLE {
			d = &bools{runs: e == parquet.EncodingRLE}
		}
	case vec.Int32:
		d = newIntegers[int32](e, 4)
	case vec.Uint32:
		d = newIntegers[uint32](e, 4)
	case vec.Int64:
		d = newIntegers[int64](e, 8)
	case vec.Uint64:
		d = newIntegers[uint64](e, 8)
	case vec.Float32:
		d = newFloats[float32](e, 4)
	case vec.Float64:
		d = newFloats[float64](e, 8)
	case vec.Bytes:
		d = newBytes(e, s.Length, budget)
	}
	switch {
	case d != nil:
		return d, nil
	case e > parquet.EncodingALP:
		return nil, fault.Unsupported("the encoding %v is not known", e)
	}
	return nil, fault.Corrupt("the encoding %v cannot hold this column's type", e)
}

type integer interface {
	int32 | uint32 | int64 | uint64
}

type number interface{ integer | float32 | float64 }

func newNumbers[T number](e parquet.Encoding, width int) Decoder {
	switch e {
	case parquet.EncodingPlain:
		return &plainNumbers[T]{fixed: fixed{width: width}}
	case parquet.EncodingByteStreamSplit:
		return &splitNumbers[T]{fixed: fixed{width: width}}
	}
	return nil
}

func newIntegers[T integer](e parquet.Encoding, width int) Decoder {
	if e == parquet.EncodingDeltaBinaryPacked {
		return new(deltaNumbers[T])
	}
	return newNumbers[T](e, width)
}

func newFloats[T float32 | float64](e parquet.Encoding, width int) Decoder {
	if e == parquet.EncodingALP {
		return &alp[T]{width: width}
	}
	return newNumbers[T](e, width)
}

func newBytes(e parquet.Encoding, length int, budget *memory.Budget) Decoder {
	switch split := e == parquet.EncodingByteStreamSplit; {
	case length > 0 && (split || e == parquet.EncodingPlain):
		return &fixedBytes{fixed{width: length}, split, budget}
	case e == parquet.EncodingPlain:
		return &plainBytes{budget: budget}
	case e == parquet.EncodingDeltaLengthByteArray, e == parquet.EncodingDeltaByteArray:
		return &deltaBytes{prefixed: e == parquet.EncodingDeltaByteArray, length: length, budget: budget}
	}
	return nil
}

// StateSize returns about the memory that d holds, once it has been started. d may be nil.
func StateSize(d Decoder) int64 {
	if d, ok := d.(interface{ stateSize() int64 }); ok {
		return d.stateSize()
	}
	return 0
}

// small is embedded by the decoders whose values never need a batch to shrink.
type small struct{}

func (small) Fit(n, _ int) int { return n }

// Reserve makes room for n more bytes in v.Data, and [memory.Slack] after them.
func Reserve(v *column.Vector, n int64, budget *memory.Budget) error {
	if n+memory.Slack > int64(cap(v.Data)-len(v.Data)) {
		if err := budget.Fits(int64(len(v.Data)) + n); err != nil {
			return err
		}
		v.Data = slices.Grow(v.Data, int(n)+memory.Slack)
	}
	return nil
}

// extendOffsets adds n slots to a vector of bytes, and returns their ends to be set.
func extendOffsets(v *column.Vector, n int) []int32 {
	start := len(v.Offsets)
	v.Offsets = slices.Grow(v.Offsets, n)[:start+n]
	vec.AddSlots(v, n)
	return v.Offsets[start:]
}
