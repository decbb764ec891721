package compact_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/sampleidl/older"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func marshal(t testing.TB, v compact.Struct) []byte {
	t.Helper()
	b, err := compact.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// padding follows a message so that the paths that need spare input are taken.
var padding = make([]byte, 512)

func TestErrorsHaveOffsetAndPath(t *testing.T) {
	for _, c := range []struct {
		v         compact.Struct
		in, want  string
		truncated bool
	}{
		{new(every.Key), "", "Key, offset 0: unexpected EOF", true},
		{new(every.Key), "15 80", "Key.key, offset 2: unexpected EOF", true},
		{new(every.Key), "15 80 80 80 80 10 00", "Key.key, offset 1: integer out of range", false},
		{new(every.Key), "1e 00", "Key, offset 0: invalid type code", false},
		{new(every.Key), "05 80 80 04 00 00", "Key, offset 1: integer out of range", false},
		{new(every.Key), "05 fe ff 03 00 15 00 00", "Key, offset 5: integer out of range", false},
		{new(every.Key), "29 1e 00 00", "Key.2, offset 1: invalid type code", false},
		{new(every.Optionals), "34 80 80 04 00", "Optionals.small, offset 1: integer out of range", false},
		{new(every.Optionals), "56 ff ff ff ff ff ff ff ff ff 02 00", "Optionals.large, offset 1: integer out of range", false},
		{new(every.Optionals), "56 80 80 80 80 80 80 80 80 80 80 00 00", "Optionals.large, offset 1: integer out of range", false},
		{new(every.Optionals), "78 ff ff ff ff 0f", "Optionals.text, offset 1: integer out of range", false},
		{new(every.Optionals), "78 05 61 00", "Optionals.text, offset 4: unexpected EOF", true},
		{new(every.Point), "15 02 00", "Point.y, offset 2: required field is missing", false},
		{new(every.Point), "16 02 16 02 00", "Point.x, offset 4: required field is missing", false},
		{new(every.Choice), "11 18 00 00", "Choice, offset 3: union Choice has 2 members, not one", false},
		{new(every.Choice), "11 85 00 00", "Choice, offset 3: union Choice has 2 members, not one", false},
		{new(every.Choice), "00", "Choice, offset 0: union Choice has 0 members, not one", false},
		{new(every.Containers), "19 21 01 03 00", "Containers.flags[1], offset 3: integer out of range", false},
		{new(every.Containers), "49 18 00 00", "Containers.mediums, offset 1: elements are binary, not i32", false},
		{new(every.Containers), "49 26 00 ff ff ff ff 1f 00", "Containers.mediums[1], offset 3: integer out of range", false},
		{new(every.Containers), "49 25 00 ff ff ff ff 1f 00", "Containers.mediums[1], offset 3: integer out of range", false},
		{new(every.Containers), "b9 fc ff ff ff 0f", "Containers.points, offset 1: count is larger than the input: unexpected EOF", true},
		{new(every.Containers), "b9 2c 15 00 16 00 25 00 00 15 00 00 00", "Containers.points[1].y, offset 11: required field is missing", false},
		{new(every.Containers), "cb 01 88 00 00 00", "Containers.switches, offset 1: entries are binary to binary, not binary to bool", false},
		{new(every.Containers), "cb 7f 81 00", "Containers.switches, offset 1: count is larger than the input: unexpected EOF", true},
		{new(every.Containers), "f9 19 2c 11 00 00 00", "Containers.grid[0][1], offset 5: union Choice has 0 members, not one", false},
		{new(parquet.FileMetaData), "49 1c 19 1c 3c 15 02 00", "FileMetaData.row_groups[0].columns[0].meta_data.encodings, offset 7: required field is missing", false},
	} {
		inputs := [][]byte{unhex(c.in)}
		if !c.truncated {
			inputs = append(inputs, slices.Concat(inputs[0], padding))
		}
		var d compact.Decoder
		for _, in := range slices.Repeat(inputs, 2) { // cold, then warm
			_, err := d.Decode(in, c.v)
			if _, ok := errors.AsType[*compact.Error](err); !ok || err.Error() != "compact: "+c.want {
				t.Errorf("%s:\n got %v\nwant compact: %s", c.in, err, c.want)
			}
			if errors.Is(err, io.ErrUnexpectedEOF) != c.truncated {
				t.Errorf("%s: %v: truncation is not told from corruption", c.in, err)
			}
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	var d compact.Decoder
	for seed := range 12 {
		for _, v := range []compact.Struct{new(every.Every), new(parquet.FileMetaData), new(parquet.PageHeader), new(parquet.ColumnIndex)} {
			whole := marshal(t, thrifttest.Random(seed, v))
			for n := 0; n < len(whole); n += 1 + n/400 {
				_, decoding := d.Decode(whole[:n], v)
				_, skipping := wire.Skip(whole[:n], 0, wire.Struct)
				if !errors.Is(decoding, io.ErrUnexpectedEOF) || !errors.Is(skipping, io.ErrUnexpectedEOF) {
					t.Fatalf("%T %d, %d of %d bytes: Decode: %v; Skip: %v", v, seed, n, len(whole), decoding, skipping)
				}
			}
		}
	}
}

func allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// listOfStructs is a header, then a list of n structs that are each the given bytes.
func listOfStructs(header string, n int, each string) []byte {
	return append(binary.AppendUvarint(unhex(header+"fc"), uint64(n)), bytes.Repeat(unhex(each), n)...)
}

func TestCountDoesNotSizeAnAllocation(t *testing.T) {
	var err error
	if n := allocated(func() { err = compact.Unmarshal(unhex("19 fc ff ff ff 0f"), new(parquet.RowGroup)) }); err == nil || n > 1<<16 {
		t.Errorf("allocated %d bytes, and got %v", n, err)
	}
}

func TestCountsThatTheInputLacksGetLittleMemory(t *testing.T) {
	for _, c := range []struct {
		v  compact.Struct
		in []byte
	}{
		{new(every.Every), listOfStructs("59", 1<<20, "00")},
		{new(parquet.RowGroup), listOfStructs("19", 1<<20, "00")},
		{new(every.Tree), append(bytes.Repeat(unhex("29 fc ff 7f"), 30), make([]byte, 1<<14)...)},
	} {
		var err error
		n := allocated(func() { _, err = new(compact.Decoder).Decode(c.in, c.v) })
		if !errors.Is(err, io.ErrUnexpectedEOF) || n > 1<<20+64*len(c.in)+1<<15 {
			t.Errorf("%T: allocated %d bytes for %d of input, and got %v", c.v, n, len(c.in), err)
		}
	}
}

func TestSparseMessagesDecodeAndTheirPrefixesEndEarly(t *testing.T) {
	in := append(listOfStructs("19", 20_000, "00"), 0)
	var d compact.Decoder
	var v every.Sparse
	if n, err := d.Decode(in, &v); err != nil || n != len(in) || len(v.Rows) != 20_000 {
		t.Fatalf("read %d bytes and %d structs: %v", n, len(v.Rows), err)
	}
	in = append(listOfStructs("19", 20_000, "78 10"+strings.Repeat("61", 16)+"00"), 0)
	for cut := 0; cut < len(in); cut += 997 {
		if err := compact.Unmarshal(in[:cut], &v); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at %d: %v", cut, err)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	huge := append(listOfStructs("19", 1<<24, "00"), 0)
	var refusal error
	if n := allocated(func() { _, refusal = new(compact.Decoder).Decode(huge, new(every.Sparse)) }); !errors.Is(refusal, compact.ErrLimit) || n > 1<<16 {
		t.Errorf("allocated %d bytes, and got %v", n, refusal)
	}

	in := append(listOfStructs("29", 1000, "1c 00 00"), 0)
	if err := compact.Unmarshal(in, new(every.Tree)); err != nil {
		t.Error(err)
	}
	d := compact.Decoder{MaxMemory: 20_000}
	var err error
	// The count also holds the allocator's rounding, the Decoder's own tables and the error.
	most := 25_000
	if bits.UintSize == 32 {
		most = 26_000
	}
	if n := allocated(func() { _, err = d.Decode(in, new(every.Tree)) }); !errors.Is(err, compact.ErrLimit) || n > most {
		t.Errorf("under MaxMemory: allocated %d bytes, and got %v", n, err)
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(levels int, open string) []byte {
		return append(bytes.Repeat(unhex(open), levels-1), make([]byte, levels+len(padding))...)
	}
	lists := func(levels int) []byte { return append(bytes.Repeat([]byte{0x19}, levels), padding...) }
	for name, c := range map[string]struct {
		v  compact.Struct
		in func(levels int) []byte
	}{
		"fields":         {new(every.Tree), func(n int) []byte { return nested(n, "1c") }},
		"elements":       {new(every.Tree), func(n int) []byte { return nested(n, "29 1c") }},
		"unknown fields": {new(every.Second), func(n int) []byte { return nested(n, "1c") }},
		"kept fields":    {new(older.Every), func(n int) []byte { return nested(n, "1c") }},
		"unknown lists":  {new(every.Second), lists},
	} {
		for _, limit := range []int{0, 2, 200} {
			d, most := compact.Decoder{MaxDepth: limit}, limit
			if limit == 0 {
				most = 64
			}
			if _, err := d.Decode(c.in(most), c.v); err != nil {
				t.Errorf("%s, %d deep: %v", name, most, err)
			}
			for _, levels := range []int{most + 1, 100_000} {
				if _, err := d.Decode(c.in(levels), c.v); !errors.Is(err, compact.ErrLimit) {
					t.Errorf("%s, %d deep under a limit of %d: %v", name, levels, most, err)
				}
			}
		}
		for levels, want := range map[int]error{64: nil, 65: compact.ErrLimit} {
			_, skipping := wire.Skip(c.in(levels), 0, wire.Struct)
			var walking error
			for _, walking = range compact.Walk(c.in(levels)) {
			}
			if !errors.Is(skipping, want) || !errors.Is(walking, want) {
				t.Errorf("%s, %d deep: Skip: %v; Walk: %v", name, levels, skipping, walking)
			}
		}
	}
}

func TestDepthLimitOfFlatStructs(t *testing.T) {
	in := append(marshal(t, &every.Containers{Points: make([]every.Point, 3)}), padding...)
	var d compact.Decoder
	for _, d.MaxDepth = range []int{2, 1} {
		if _, err := d.Decode(in, new(every.Containers)); errors.Is(err, compact.ErrLimit) != (d.MaxDepth == 1) {
			t.Errorf("under a limit of %d: %v", d.MaxDepth, err)
		}
	}
}

func TestValuesThatCannotBeEncoded(t *testing.T) {
	cycle := new(every.Tree)
	cycle.Left = cycle
	for want, v := range map[string]compact.Struct{
		"union Choice has 0 members":        new(every.Choice),
		"union Choice has 2 members":        &every.Choice{Flag: compact.Some(false), Raw: []byte{}},
		"containers: grid: union Choice":    &every.Every{Containers: &every.Containers{Grid: [][]every.Choice{{{}}}}},
		"the value contains itself":         cycle,
		"*every.Key: the struct is nil":     (*every.Key)(nil),
		"encoding <nil>: the struct is nil": nil,
	} {
		if got, err := compact.Append([]byte("kept"), v); err == nil || !strings.Contains(err.Error(), want) || string(got) != "kept" {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestDecodingIntoNil(t *testing.T) {
	for _, v := range []compact.Struct{nil, (*every.Key)(nil)} {
		if err := compact.Unmarshal([]byte{0}, v); err == nil || !strings.Contains(err.Error(), "the struct is nil") {
			t.Errorf("%T: %v", v, err)
		}
	}
}
