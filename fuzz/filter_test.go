package fuzz

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
)

const filterSchema = `b: bool, i: int8, j: int64, k: int64, u: uint64, h: float16, f: float64, d: decimal(9, 2),
	w: decimal(30, 4), y: date, c: time(ms), t: timestamp(ns, utc), z: wide_timestamp, s: string, x: fixed(2),
	g: uuid, n: null, l: list<int32>, p: struct<q: int32, r: string>`

// filterRows gives a filter the columns of a batch.
type filterRows struct {
	*filter.Filter
	batch *column.Batch
}

func (r filterRows) Load(c int) *column.Vector {
	route := r.Columns[c]
	v := &r.batch.Columns[route[0]]
	for _, i := range route[1:] {
		v = &v.Children[i]
	}
	return v
}

// mayMatch judges a row by the tightest bounds that it can have.
func (r filterRows) mayMatch(row int) bool {
	bounds := make([]*format.Bounds, len(r.Columns))
	for c := range bounds {
		v := r.Load(c)
		if vec.Nested(v.Type) || vec.IsNaN(v, row) {
			continue
		}
		bounds[c] = &format.Bounds{Min: *v, Max: *v, Nulls: slices.Repeat([]format.Nulls{format.NoNulls}, v.Len)}
		if v.IsNull(row) {
			bounds[c].Nulls[row] = format.OnlyNulls
		}
	}
	return r.MayMatch(bounds, row)
}

// FuzzFilter takes any text for a condition. It is refused with its position, or
// else no row passes both it and its negation, and bounds rule out no row that passes.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{
		"b and not (i < -3.5 or j between 1e3 and 99)", "u in (0, 18446744073709551615, null)", "j <> k",
		"f = 'NaN' or h >= .5", "d = '1.50' or w < -1e-4", "y >= date '2024-02-29' and c < '13:05'",
		"t > '1970-01-01T00:00:00.5+02:00' or z <= '1969-12-31'", "s like 'v0!_%9' escape '!'", "x = x'00ff'",
		"g != '00112233-4455-6677-8899-aabbccddeeff'", "n is null and l is not null", "`p`.\"q\" not in (1, 2) or 'it''s' < p.r",
	} {
		f.Add(seed)
	}
	schema, err := text.ParseSchema(filterSchema)
	if err != nil {
		f.Fatal(err)
	}
	batch := randtable.Batch(rand.New(rand.NewPCG(5, 5)), schema, 70, randtable.Options{})
	run := func(cond string) (rows filterRows, passed []int32, err error) {
		c, err := filter.Parse(cond)
		if err == nil {
			rows.Filter, err = c.Bind(schema)
		}
		rows.batch = batch
		if err == nil {
			passed = vec.Indexes(nil, rows.NewEvaluator().Test(batch.Len, rows))
		}
		return rows, passed, err
	}
	f.Fuzz(func(t *testing.T, cond string) {
		rows, passed, err := run(cond)
		if err != nil {
			if !errors.Is(err, fault.ErrSchema) || !strings.HasPrefix(err.Error(), "filter: position ") {
				t.Fatalf("error of the wrong kind: %v", err)
			}
			return
		}
		_, failed, err := run("not (" + cond + ")")
		if err != nil && !errors.Is(err, fault.ErrLimit) {
			t.Fatalf("the negation is refused: %v", err)
		}
		for _, row := range passed {
			if slices.Contains(failed, row) || !rows.mayMatch(int(row)) {
				t.Fatalf("row %d passes, but so does its negation, or its bounds rule it out", row)
			}
		}
	})
}
