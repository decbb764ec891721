package filter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

func (s sample) mustBind(t *testing.T, cond string) *Filter {
	t.Helper()
	f, err := s.bind(cond)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestBounds(t *testing.T) {
	nulls := []format.Nulls{format.NoNulls, format.MaybeNulls, format.OnlyNulls, format.NoNulls, format.MaybeNulls}
	for _, c := range []struct {
		min, max string
		cases    map[string]string
	}{
		{"a: int32|1|10|-|20|-", "b: int32|5|10|-|-|-", map[string]string{
			"a = 5": "x...x", "a = 7": "....x", "a > 5": ".x.xx", "a != 10": "x..xx", "a is null": ".xx.x", "a is not null": "xx.xx",
			"a < 1 or a > 1e9": "...xx", "a > 3 and a < 2": ".....", "a = 2.5": ".....", "a in (0, 6, 11)": "....x",
		}},
		{"a: float64|0|2|-|-1|-", "b: float64|0|2|-|-0|-", map[string]string{"a != 2": "xx.xx", "a = 0": "x..xx", "a > 0": ".x..x", "a = 'NaN'": "xx.xx"}},
		{"a: string|a|ab|-|b|-", "b: string|aa|ac|-|é|-", map[string]string{
			"a like 'ab%'": ".x..x", "a like 'ab%z'": ".x..x", "a like '%z'": "xxxxx", "a = 'z'": "...xx", "a not like 'a%'": "...xx",
		}},
	} {
		s := newSample(t, c.min, c.max)
		bounds := []*format.Bounds{{Min: s.Columns[0], Max: s.Columns[1], Nulls: nulls}}
		for cond, want := range c.cases {
			got, f := []byte("....."), s.mustBind(t, cond)
			for i := range got {
				if f.MayMatch(bounds, i) {
					got[i] = 'x'
				}
			}
			if string(got) != want || !f.MayMatch([]*format.Bounds{nil}, 0) {
				t.Errorf("%s keeps %s, want %s", cond, got, want)
			}
		}
	}
}

func TestPoints(t *testing.T) {
	s := newSample(t, "i: int8", "f: float64", "s: string", "w: wide_timestamp")
	for cond, want := range map[string]string{
		"i in (3, 1, 2, 9, 1, 500)": "[1 2 3 9]", "f = 0": "[0.0 -0.0]", "s = 'b' or s = 'a'": "[a b]", "w = '1969-12-31'": "[1969-12-31T00:00:00.000000000]",
		"i > 3": "[]", "i = 1 or i is null": "[]", "s like 'a%'": "[]", "f in (1, 'NaN')": "[]", "i != 1": "[]",
	} {
		var got []string
		if points := s.mustBind(t, cond).root.set.Points(); points != nil {
			for i := range points.Len {
				got = append(got, strings.Trim(rowtest.JSON(points, i), `"`))
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s has the points %v, want %s", cond, got, want)
		}
	}
}

func TestNarrowBySearch(t *testing.T) {
	s := newSample(t, "a: int32|1|2|2|2|5|7|9", "b: string|a|b|c|ca|cb|d|e")
	for cond, want := range map[string]string{
		"a = 2": "[{1 4}]", "a != 2": "[{0 1} {4 7}]", "a = 3": "[]", "a > 1 and b like 'c%'": "[{2 5}]",
		"a = 9 or b < 'b'": "[{0 1} {6 7}]", "a = 9 or b like '%a'": "[{0 7}]",
	} {
		f := s.mustBind(t, cond)
		got, err := f.Narrow(format.Ranges{{End: 7}}, func(c int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
			return p.Search(&s.Columns[f.Columns[c][0]]).Intersect(rows), nil
		})
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s keeps %v, want %s; %v", cond, got, want, err)
		}
	}
}

func TestEvaluationLoadsLittleAndAllocatesNothing(t *testing.T) {
	s := newSample(t, "a: int32|1|2", "b: string|x|y", "c: float64|1|2").repeated(100, true)
	f := s.mustBind(t, "b = 'x' and a > 5 and c > 0")
	e, loads := f.NewEvaluator(), [3]int{}
	load := loader(func(c int) *column.Vector {
		loads[f.Columns[c][0]]++
		return &s.Columns[f.Columns[c][0]]
	})
	if allocs := testing.AllocsPerRun(4, func() { e.Test(s.Len, load) }); allocs > 0 || loads != [3]int{5, 5, 0} {
		t.Errorf("%v allocations; loads by column: %v", allocs, loads)
	}
}
