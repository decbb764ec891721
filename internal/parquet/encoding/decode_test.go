package encoding

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// The pages were put together by hand from Encodings.md.
var pages = []struct {
	encoding parquet.Encoding
	typ      column.Type
	data     string
	want     []any
}{
	{parquet.EncodingPlain, kind(column.Bool), "\x05\x01", []any{true, false, true, false, false, false, false, false, true}},
	{parquet.EncodingRLE, kind(column.Bool), "\x04\x00\x00\x00" + "\x04\x01" + "\x03\x02", []any{true, true, false, true}},
	{parquet.EncodingPlain, kind(column.Int32), "\x01\x02\x00\x00\xff\xff\xff\xff", []any{0x201, -1}},
	{parquet.EncodingPlain, kind(column.Float64), "\x00\x00\x00\x00\x00\x00\xf8\xbf", []any{-1.5}},
	{parquet.EncodingPlain, kind(column.String), "\x02\x00\x00\x00hi\x00\x00\x00\x00\x01\x00\x00\x00!", []any{"hi", "", "!"}},
	{parquet.EncodingPlain, fixedOf(2), "abcdef", []any{"ab", "cd", "ef"}},
	{parquet.EncodingByteStreamSplit, fixedOf(2), "acebdf", []any{"ab", "cd", "ef"}},
	{parquet.EncodingByteStreamSplit, kind(column.Int32), "\x01\x05\x02\x06\x03\x07\x04\x08", []any{0x04030201, 0x08070605}},
	{parquet.EncodingByteStreamSplit, kind(column.Float32), "\x00\x00\x00\x00\x80\x20\x3f\xc0", []any{1, -2.5}},
	// The first value is 7. The least delta is -2, and the first miniblock has 2 bits.
	{parquet.EncodingDeltaBinaryPacked, kind(column.Int64), deltaHeader + "\x08\x0e" + "\x03\x02\x00\x00\x00" + miniblock("\xc0\x3f", 2),
		[]any{7, 5, 3, 1, 2, 3, 4, 5}},
	// Deltas wrap around.
	{parquet.EncodingDeltaBinaryPacked, kind(column.Int32), deltaHeader + "\x02\xfe\xff\xff\xff\x0f" + "\x02\x00\x00\x00\x00",
		[]any{math.MaxInt32, math.MinInt32}},
	{parquet.EncodingDeltaLengthByteArray, kind(column.String), deltaHeader + "\x03\x02" + "\x02\x00\x00\x00\x00" + "abbccc", []any{"a", "bb", "ccc"}},
	// The prefixes have 0, 2 and 4 bytes, and the suffixes 3 each.
	{parquet.EncodingDeltaByteArray, kind(column.String),
		deltaHeader + "\x03\x00" + "\x04\x00\x00\x00\x00" + deltaHeader + "\x03\x06" + "\x00\x00\x00\x00\x00" + "abcdefghi", []any{"abc", "abdef", "abdeghi"}},
}

// deltaHeader starts a page with blocks of 128 values in 4 miniblocks.
const deltaHeader = "\x80\x01\x04"

func miniblock(start string, width int) string {
	return start + string(make([]byte, 4*width-len(start)))
}

func kind(k column.Kind) column.Type { return column.Type{Kind: k} }

func fixedOf(n int) column.Type { return column.Type{Kind: column.FixedBinary, Length: n} }

func withSlack(data string) []byte { return slices.Grow([]byte(data), memory.Slack) }

// decodePage skips some values, and prints the n after them, which it reads in two steps.
func decodePage(e parquet.Encoding, t column.Type, data string, skip, n int) (string, error) {
	d, err := New(e, Shape{vec.StorageOf(&t), t.Length}, memory.NewBudget(0))
	if err != nil {
		return "", err
	}
	if err := d.Start(withSlack(data)); err != nil {
		return "", err
	}
	if err := d.Skip(skip); err != nil {
		return "", err
	}
	var v column.Vector
	v.Reset(&t)
	for _, step := range []int{n / 2, n - n/2} {
		if err := d.Read(&v, step); err != nil {
			return "", err
		}
	}
	switch t.Kind {
	case column.Bool:
		return fmt.Sprint(column.Values[bool](v)), nil
	case column.Int32:
		return fmt.Sprint(column.Values[int32](v)), nil
	case column.Int64:
		return fmt.Sprint(column.Values[int64](v)), nil
	case column.Float32:
		return fmt.Sprint(column.Values[float32](v)), nil
	case column.Float64:
		return fmt.Sprint(column.Values[float64](v)), nil
	}
	var values []string
	for i := range v.Len {
		values = append(values, string(v.Bytes(i)))
	}
	return fmt.Sprint(values), nil
}

func TestPagesGiveTheirValuesFromAnyStart(t *testing.T) {
	for _, p := range pages {
		for skip := range p.want {
			got, err := decodePage(p.encoding, p.typ, p.data, skip, len(p.want)-skip)
			if want := fmt.Sprint(p.want[skip:]); got != want || err != nil {
				t.Errorf("%v %v from value %d: got %s, %v; want %s", p.encoding, p.typ, skip, got, err, want)
			}
		}
	}
}

func TestShortPagesAreCorrupt(t *testing.T) {
	for _, p := range pages {
		if _, err := decodePage(p.encoding, p.typ, p.data, 0, len(p.want)+16); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%v %v, read past its end: got %v", p.encoding, p.typ, err)
		}
		// Only padding may be cut with no error.
		for end := range len(p.data) {
			got, err := decodePage(p.encoding, p.typ, p.data[:end], 0, len(p.want))
			if !errors.Is(err, fault.ErrCorrupt) && got != fmt.Sprint(p.want) {
				t.Errorf("%v %v, cut to %d bytes: got %s, %v", p.encoding, p.typ, end, got, err)
			}
		}
	}
}

func TestEncodingsKeepToTheirTypes(t *testing.T) {
	if _, err := decodePage(parquet.EncodingDeltaBinaryPacked, kind(column.Float64), "", 0, 0); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("floats as deltas: got %v", err)
	}
	if _, err := decodePage(99, kind(column.Int32), "", 0, 0); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("an unknown encoding: got %v", err)
	}
}

func TestHybridReadsAndSkipsRunsOfEveryWidth(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for width := range 33 {
		data, want := randomRuns(r, 1<<width-1)
		var h Hybrid
		h.Start(data, width)
		for len(want) > 0 {
			got := make([]uint32, 1+r.IntN(min(len(want), 2<<r.IntN(11))))
			if r.IntN(3) == 0 {
				if err := h.Skip(len(got)); err != nil {
					t.Fatalf("width %d: %v", width, err)
				}
			} else if largest, err := h.Codes(got); err != nil || !slices.Equal(got, want[:len(got)]) || largest != slices.Max(got) {
				t.Fatalf("width %d: got %v, at most %d, %v; want %v", width, got, largest, err, want[:len(got)])
			}
			want = want[len(got):]
		}
		if err := h.Skip(1); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("width %d, past the end: got %v", width, err)
		}
	}
}

func BenchmarkHybridCodes(b *testing.B) {
	data, values := randomRuns(rand.New(rand.NewPCG(1, 0)), 1<<12-1)
	b.SetBytes(4 * int64(len(values)))
	var h Hybrid
	for b.Loop() {
		h.Start(data, 12)
		if _, err := h.Codes(values); err != nil {
			b.Fatal(err)
		}
	}
}
