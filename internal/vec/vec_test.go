package vec_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/vec"
)

func TestBitmaps(t *testing.T) {
	b := []uint64{0, 0, 7}
	vec.Fill(b, 66)
	if !slices.Equal(b, []uint64{math.MaxUint64, 3, 7}) || vec.Count(b, 65) != 65 || vec.Count(b, 130) != 68 {
		t.Errorf("%x", b)
	}
	if got := vec.Indexes([]int32{9}, []uint64{1<<63 | 1, 0, 4}); !slices.Equal(got, []int32{9, 0, 63, 130}) {
		t.Error(got)
	}
}

func TestCopiesEqualTheirSource(t *testing.T) {
	for seed := range uint64(200) {
		r, o := rand.New(rand.NewPCG(seed, 0)), randtable.Options{Columns: 1, Depth: 3}
		src := &randtable.Batch(r, randtable.Schema(r, o), 200, o).Columns[0]
		var dst column.Vector
		dst.Reset(src.Type)
		var want []int32
		for range 4 {
			from, start := r.IntN(100), len(want)
			to, dense := from+r.IntN(100), r.IntN(2) == 0
			for i := from; i < to; i++ {
				if dense || r.IntN(8) > 0 {
					want = append(want, int32(i))
				}
			}
			if dense {
				vec.AppendRange(&dst, src, from, to, vec.Own)
			} else {
				r.Shuffle(len(want)-start, func(i, j int) { want[start+i], want[start+j] = want[start+j], want[start+i] })
				vec.Gather(&dst, src, want[start:], vec.Own)
			}
		}
		for i, slot := range want {
			if x, y := fmt.Sprint(randtable.Value(&dst, i)), fmt.Sprint(randtable.Value(src, int(slot))); x != y || dst.Len != len(want) {
				t.Fatalf("seed %d, %v: slot %d of %d is %s, want %s", seed, src.Type, i, dst.Len, x, y)
			}
		}
	}
}

func TestOnlyASharedCopyKeepsTheDictionary(t *testing.T) {
	typ := &column.Type{Kind: column.String}
	var dict, own, shared column.Vector
	for _, v := range []*column.Vector{&dict, &own, &shared} {
		v.Reset(typ)
	}
	dict.AppendString("ab")
	dict.AppendString("c")
	src := &column.Vector{Type: typ, Len: 3, Dict: &dict, Codes: []uint32{1, 0, 0}, Valid: []uint64{0b101}}
	vec.AppendRange(&own, src, 0, 3, vec.Own)
	vec.Gather(&shared, src, []int32{2, 1}, vec.Share)
	copy(dict.Data, "XYZ")
	if got := fmt.Sprintf("%s %v %s %v", own.Data, own.Offsets, shared.Bytes(0), shared.IsNull(1)); got != "cab [0 1 1 3] XY true" {
		t.Error(got)
	}
}

func TestOrderOfFloats(t *testing.T) {
	var v column.Vector
	v.Reset(&column.Type{Kind: column.Float64})
	column.Append(&v, math.Inf(-1), math.Copysign(0, -1), 0, math.Inf(1), math.NaN(), math.NaN())
	compare := vec.Comparer(v.Type)
	for i, want := range []int{-1, 0, -1, -1, 0} {
		if compare(&v, i, &v, i+1) != want || compare(&v, i+1, &v, i) != -want {
			t.Errorf("slots %d and %d are not ordered %d", i, i+1, want)
		}
	}
}

func TestSignedBytes(t *testing.T) {
	numbers := []int64{-32769, -129, -128, -1, 0, 127, 128, 256}
	for i, want := range []string{"ff7fff", "ff7f", "80", "ff", "00", "7f", "0080", "0100"} {
		b := vec.AppendSigned(nil, big.NewInt(numbers[i]))
		if hex.EncodeToString(b) != want || vec.SetSigned(new(big.Int), b).Int64() != numbers[i] {
			t.Errorf("%d is %x", numbers[i], b)
		}
		padded := append([]byte{byte(numbers[i] >> 63)}, b...)
		for _, n := range numbers {
			if got := vec.CompareSigned(padded, vec.AppendSigned(nil, big.NewInt(n))); got != big.NewInt(numbers[i]).Cmp(big.NewInt(n)) {
				t.Errorf("%x against %d gives %d", padded, n, got)
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		time.Time
		unit column.Unit
		want string
	}{
		{time.Time{}, column.Micros, "-62135596800000000 true"},
		{time.Time{}, column.Nanos, "out of range"},
		{time.Unix(0, -1), column.Millis, "-1 false"},
		{time.Unix(0, math.MinInt64), column.Nanos, "-9223372036854775808 true"},
		{time.Unix(0, math.MaxInt64).Add(1), column.Nanos, "out of range"},
	} {
		ticks, exact, fits := vec.Ticks(c.Time, c.unit)
		if got := fmt.Sprint(ticks, exact); fits && got != c.want || !fits && c.want != "out of range" {
			t.Errorf("%v in %v: %s, fits %v", c.Time, c.unit, got, fits)
		}
	}
}

func TestFloat16(t *testing.T) {
	for f, want := range map[float32]uint16{
		1: 0x3c00, -2: 0xc000, 0.1: 0x2e66, 65504: 0x7bff, 65519: 0x7bff, 65520: 0x7c00, 0x1p-24: 1, 0x1p-25: 0, 2049: 0x6800, 2051: 0x6802,
	} {
		if got, _ := vec.ToFloat16(f); got != want {
			t.Errorf("%v is %#x, want %#x", f, got, want)
		}
	}
	for h := range 1 << 16 {
		if got, exact := vec.ToFloat16(vec.FromFloat16(uint16(h))); got != uint16(h) || !exact {
			t.Fatalf("%#x comes back as %#x", h, got)
		}
	}
}

func TestCheckSchema(t *testing.T) {
	check := func(types ...column.Type) error {
		var s column.Schema
		for _, typ := range types {
			s.Fields = append(s.Fields, column.Field{Name: "a", Type: typ})
		}
		return vec.CheckSchema(s)
	}
	leaf := column.Type{Kind: column.Int8}
	for _, types := range [][]column.Type{
		{}, {{}}, {leaf, leaf}, {{Kind: column.Null}}, {{Kind: column.Time}}, {{Kind: column.FixedBinary}}, {{Kind: column.List}}, {{Kind: column.Struct}},
		{{Kind: column.Decimal, Precision: 2, Scale: 3}}, {{Kind: column.Decimal, Precision: vec.MaxPrecision + 1}},
	} {
		if err := check(types...); !errors.Is(err, fault.ErrSchema) {
			t.Errorf("%v: %v", types, err)
		}
	}
	for depth := range vec.MaxDepth + 2 {
		if err := check(leaf); errors.Is(err, fault.ErrLimit) != (depth > vec.MaxDepth) {
			t.Fatalf("at depth %d: %v", depth, err)
		}
		leaf = column.Type{Kind: column.List, Fields: []column.Field{{Name: "element", Type: leaf}}}
	}
}
