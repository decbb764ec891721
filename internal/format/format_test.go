package format

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// rangesOf returns the rows whose bits are set.
func rangesOf(mask int) (r Ranges) {
	for i := range int64(8) {
		if mask>>i&1 == 1 {
			r = r.Add(i, i+1)
		}
	}
	return r
}

func TestRanges(t *testing.T) {
	if r := rangesOf(0b1101110).Add(6, 9).Add(12, 12); fmt.Sprint(r) != "[{1 4} {5 9}]" || r.Count() != 7 {
		t.Errorf("%v, of %d rows", r, r.Count())
	}
	for a := range 64 {
		for b := range 64 {
			x, y := rangesOf(a), rangesOf(b)
			if fmt.Sprint(x.Intersect(y), x.Union(y)) != fmt.Sprint(rangesOf(a&b), rangesOf(a|b)) {
				t.Fatalf("%v and %v give %v and %v", x, y, x.Intersect(y), x.Union(y))
			}
			if len(y) == 1 && x.Overlaps(y[0].Start, y[0].End) != (a&b != 0) || x.Overlaps(2, 2) {
				t.Fatalf("the overlap of %v and %v is wrong", x, y)
			}
		}
	}
}

func TestCheckExtent(t *testing.T) {
	for off, inside := range map[int64]bool{-1: false, 0: true, 1: true, 2: false, math.MaxInt64: false} {
		if err := CheckExtent(off, 2, 3); errors.Is(err, fault.ErrCorrupt) == inside {
			t.Errorf("at %d: %v", off, err)
		}
	}
}

func TestWholeNumbersLeavesDepthFirst(t *testing.T) {
	leaf := column.Field{Type: column.Type{Kind: column.Int8}}
	pair := column.Field{Type: column.Type{Kind: column.Map, Fields: []column.Field{leaf, leaf}}}
	all, next := Whole([]column.Field{leaf, pair, leaf}, 10)
	if got := fmt.Sprint(all[1].Leaf, all[1].Children[1].Leaf, all[2].Leaf, all[2].Index, next, Leaves(&pair.Type)); got != "11 12 13 2 14 2" {
		t.Error(got)
	}
}

// floats returns a vector in which -1 stands for null.
func floats(values ...float64) (v column.Vector) {
	v.Reset(&column.Type{Kind: column.Float64})
	for _, x := range values {
		if x == -1 {
			v.AppendNull()
		} else {
			column.Append(&v, x)
		}
	}
	return v
}

func TestBoundsCheck(t *testing.T) {
	b := Bounds{Min: floats(1, -1, -1), Max: floats(2, -1, -1), Nulls: []Nulls{NoNulls, MaybeNulls, OnlyNulls}}
	for _, c := range []struct {
		part   int
		values column.Vector
		want   string
	}{
		{0, floats(1, 2, math.NaN()), "<nil>"},
		{1, floats(-9, -1, 9), "<nil>"},
		{0, floats(0.5), "a value is below the stated minimum"},
		{0, floats(1, 3), "a value is above the stated maximum"},
		{0, floats(-1), "the statistics say there are no nulls, but there are"},
		{2, floats(-1, 1), "the statistics say there are only nulls, but there are values"},
	} {
		if got := fmt.Sprint(b.Check(c.part, &c.values)); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
