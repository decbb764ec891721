package compact_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func ExampleFromMap() {
	var v every.Containers
	v.Switches = compact.FromMap(map[string]bool{"trace": false, "audit": true})
	switches := compact.ToMap(v.Switches)
	fmt.Println(v.Switches, switches)
	// Output: [{audit true} {trace false}] map[audit:true trace:false]
}

func TestGoMapsKeepAbsenceAndTheLastOfAKey(t *testing.T) {
	if compact.FromMap[string, bool](nil) != nil || compact.FromMap(map[string]bool{}) == nil || compact.ToMap[string, bool](nil) != nil {
		t.Error("nil and empty are mixed up")
	}
	if m := compact.ToMap([]compact.Entry[int8, int]{{Value: 1}, {Value: 2}}); len(m) != 1 || m[0] != 2 {
		t.Error(m)
	}
}

func TestEqualAndOrder(t *testing.T) {
	type switches = compact.Map[string, bool]
	on, off, other := compact.Entry[string, bool]{Key: "a", Value: true}, compact.Entry[string, bool]{Key: "a"}, compact.Entry[string, bool]{Key: "b"}
	byPoint := func(x0 int32, set0 string, x1 int32, set1 string) (v every.Containers) {
		for i, set := range []string{set0, set1} {
			members := slices.Collect(slices.Chunk([]byte(set), 1))
			v.ByPoint = append(v.ByPoint, compact.Entry[every.Point, [][]byte]{Key: every.Point{X: []int32{x0, x1}[i]}, Value: members})
		}
		return v
	}
	for _, c := range []struct {
		a, b every.Containers
		want bool
	}{
		{every.Containers{Smalls: []int16{1, 2, 3}}, every.Containers{Smalls: []int16{1, 3, 2}}, true},
		{every.Containers{Smalls: []int16{1, 2, 2}}, every.Containers{Smalls: []int16{2, 1, 1}}, false},
		{every.Containers{Mediums: []int32{1, 2}}, every.Containers{Mediums: []int32{2, 1}}, false},
		{every.Containers{Switches: switches{on, other}}, every.Containers{Switches: switches{other, on}}, true},
		{every.Containers{Switches: switches{on, other}}, every.Containers{Switches: switches{other, off}}, false},
		// Of a repeated key the last counts.
		{every.Containers{Switches: switches{other, on, off}}, every.Containers{Switches: switches{off, on, other}}, false},
		{every.Containers{Switches: switches{other, on, off}}, every.Containers{Switches: switches{on, off, other}}, true},
		{byPoint(1, "ab", 2, "cd"), byPoint(2, "dc", 1, "ba"), true},
		{byPoint(1, "ab", 2, "cd"), byPoint(2, "ab", 1, "cd"), false},
	} {
		if c.a.Equal(&c.b) != c.want || c.b.Equal(&c.a) != c.want {
			t.Errorf("%v and %v: Equal should be %v", c.a, c.b, c.want)
		}
	}
}

// Quadratic work would outlast the test's time.
func TestEqualOfLargeMapsInAnyOrder(t *testing.T) {
	a := thrifttest.Random(1, new(every.Containers)).(*every.Containers)
	a.ByPoint, a.Larges = nil, nil
	for i := range 100_000 {
		a.ByPoint = append(a.ByPoint, compact.Entry[every.Point, [][]byte]{Key: every.Point{Y: int64(i)}})
		a.Larges = append(a.Larges, int64(i%3))
	}
	b := a.Clone()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(b.ByPoint), func(i, j int) {
		b.ByPoint[i], b.ByPoint[j] = b.ByPoint[j], b.ByPoint[i]
		b.Larges[i], b.Larges[j] = b.Larges[j], b.Larges[i]
	})
	if !a.Equal(b) {
		t.Error("the order counts")
	}
	b.ByPoint[500].Key.X++
	if a.Equal(b) {
		t.Error("a changed key does not count")
	}
}

// A change of one byte cannot be a change of order alone.
func TestEqualSeesEveryByte(t *testing.T) {
	unequal := 0
	for seed := range 20 {
		for _, fresh := range []func() compact.Struct{
			func() compact.Struct { return new(every.Every) },
			func() compact.Struct { return new(every.Containers) },
		} {
			a, b := thrifttest.Random(seed, fresh()), fresh()
			table, _ := a.(wire.Described).DescribeThrift()
			data := marshal(t, a)
			for i := range min(len(data), 1000) {
				changed := slices.Clone(data)
				changed[i] ^= 2
				if compact.Unmarshal(changed, b) != nil {
					continue
				}
				again, err := compact.Marshal(b)
				want := err == nil && bytes.Equal(again, data)
				if table.Equal(a, b) != want {
					t.Fatalf("Equal should be %v for %v and %v", want, a, b)
				}
				if !want {
					unequal++
				}
			}
		}
	}
	if unequal < 1000 {
		t.Errorf("only %d pairs differed", unequal)
	}
}
