package extsort

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

// pieces adds b in pieces of random lengths.
func pieces(t testing.TB, r *rand.Rand, s *Sorter, b *column.Batch) {
	piece := column.NewBatch(s.schema)
	for from := 0; from < b.Len; from += piece.Len {
		piece.Reset()
		piece.Len = min(1+r.IntN(700), b.Len-from)
		for c := range piece.Columns {
			vec.AppendRange(&piece.Columns[c], &b.Columns[c], from, from+piece.Len, vec.Own)
		}
		must.Succeed(t, s.Add(piece))
	}
}

// sortable returns the leaves that are not in a list or a map.
func sortable(prefix string, fields []column.Field, vectors []column.Vector) (paths []string, leaves []*column.Vector) {
	for i, f := range fields {
		if f.Type.Kind == column.Struct {
			p, l := sortable(prefix+f.Name+".", f.Type.Fields, vectors[i].Children)
			paths, leaves = append(paths, p...), append(leaves, l...)
		} else if !vec.Nested(&f.Type) {
			paths, leaves = append(paths, prefix+f.Name), append(leaves, &vectors[i])
		}
	}
	return paths, leaves
}

// reference orders two slots in the slow and plain way.
func reference(o *Options, descends bool, v *column.Vector, i, j int) int {
	if vec.IsText(v.Type) && o.NullText != "" && !descends {
		text := func(i int) string {
			if v.IsNull(i) {
				return o.NullText
			}
			return string(v.Bytes(i))
		}
		return strings.Compare(text(i), text(j))
	}
	switch x, y := v.IsNull(i), v.IsNull(j); {
	case !x && !y && descends:
		return vec.Comparer(v.Type)(v, j, v, i)
	case !x && !y:
		return vec.Comparer(v.Type)(v, i, v, j)
	case x == y:
		return 0
	case x == (o.NullsFirst && !descends):
		return -1
	}
	return 1
}

func TestAgreesWithAStableComparisonSort(t *testing.T) {
	dir := t.TempDir()
	spilled := 0
	passes := 0
	for seed := range uint64(150) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 1))
		schema := randtable.Schema(r, randtable.Options{Depth: 2})
		b := randtable.Batch(r, schema, []int{0, 1, 40, 1000, 6000}[seed%5], randtable.Options{})
		paths, leaves := sortable("", schema.Fields, b.Columns)
		if len(paths) == 0 {
			continue
		}
		o := Options{
			NullsFirst: r.IntN(2) == 0, NullText: []string{"", "@NU#LL$!"}[r.IntN(2)], Dir: dir, Descending: map[string]bool{},
			MemoryLimit: []int64{1, 200 << 10, 1 << 30}[r.IntN(3)], Concurrency: 1 + r.IntN(3), Encrypt: r.IntN(2) == 0,
		}
		chosen := r.Perm(len(paths))[:1+r.IntN(min(3, len(paths)))]
		for _, k := range chosen {
			o.By = append(o.By, paths[k])
			o.Descending[paths[k]] = r.IntN(2) == 0
		}
		order := make([]int32, b.Len)
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortStableFunc(order, func(i, j int32) (c int) {
			for k := 0; k < len(chosen) && c == 0; k++ {
				c = reference(&o, o.Descending[o.By[k]], leaves[chosen[k]], int(i), int(j))
			}
			return c
		})
		want := column.NewBatch(schema)
		for c := range want.Columns {
			vec.Gather(&want.Columns[c], &b.Columns[c], order, vec.Own)
		}
		want.Len = b.Len

		s, err := New(schema, o)
		must.Succeed(t, err)
		pieces(t, r, s, b)
		var got []byte
		runs, checker := len(s.runs), vec.NewChecker(schema)
		must.Succeed(t, s.Finish(t.Context(), func(b *column.Batch) error {
			got = rowtest.Append(got, schema, b)
			return checker.Check(b, 0)
		}))
		if runs > 0 {
			spilled++
		}
		if len(s.runs) < runs {
			passes++
		}
		s.Reset()
		if !bytes.Equal(got, rowtest.Append(nil, schema, want)) {
			t.Fatalf("seed %d, %+v: other rows than a stable sort gives, for\n%v", seed, o, schema)
		}
	}
	leastSpilled, leastPasses := 10, 5
	if testing.Short() {
		leastSpilled, leastPasses = 5, 1
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 || spilled < leastSpilled || passes < leastPasses {
		t.Errorf("%d files are left; %d sorts spilled, and %d needed more than one pass", len(left), spilled, passes)
	}
}

var words = column.Schema{Fields: []column.Field{{Name: "s", Type: column.Type{Kind: column.String}}}}

func wordBatch(values ...string) *column.Batch {
	b := column.NewBatch(words)
	for _, s := range values {
		b.Columns[0].AppendString(s)
	}
	b.Len = len(values)
	return b
}

func TestStringsThatDifferOnlyInLengthOrLate(t *testing.T) {
	var values []string
	for n := range 24 {
		for _, tail := range []string{"", "\x00", "\x00\x00", "\x08", "\xff"} {
			values = append(values, strings.Repeat("\x00", n)+tail, strings.Repeat("a", 1000+n)+tail)
		}
	}
	for _, limit := range []int64{1, 1 << 30} {
		r := rand.New(rand.NewPCG(1, 2))
		r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		s, err := New(words, Options{By: []string{"s"}, MemoryLimit: limit, Concurrency: 1})
		must.Succeed(t, err)
		defer s.Reset()
		must.Succeed(t, s.Add(wordBatch(values...)))
		var got []string
		must.Succeed(t, s.Finish(t.Context(), func(b *column.Batch) error {
			for i := range b.Len {
				got = append(got, string(b.Columns[0].Bytes(i)))
			}
			return nil
		}))
		if !slices.Equal(got, slices.Sorted(slices.Values(values))) {
			t.Errorf("limit %d: out of order", limit)
		}
	}
}

// spilledSorter has runs in its file, all of which say "secret".
func spilledSorter(t *testing.T, o Options) *Sorter {
	o.By, o.Concurrency = []string{"s"}, 1
	s, err := New(words, o)
	must.Succeed(t, err)
	t.Cleanup(s.Reset)
	for i := range 5000 {
		must.Succeed(t, s.Add(wordBatch(fmt.Sprint("secret", i))))
	}
	return s
}

func TestFinishStopsWhenCancelled(t *testing.T) {
	for _, limit := range []int64{1, 1 << 30} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		err := spilledSorter(t, Options{MemoryLimit: limit}).Finish(ctx, func(*column.Batch) error {
			calls++
			cancel()
			return nil
		})
		cancel()
		if !errors.Is(err, context.Canceled) || calls != 1 {
			t.Errorf("limit %d: %v after %d batches", limit, err, calls)
		}
	}
}

func TestMissingFolderIsAnError(t *testing.T) {
	s, err := New(words, Options{By: []string{"s"}, Concurrency: 1, Dir: filepath.Join(t.TempDir(), "absent")})
	must.Succeed(t, err)
	defer s.Reset()
	if err := s.Add(wordBatch(slices.Repeat([]string{"word"}, 10000)...)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestRefusesKeys(t *testing.T) {
	list := column.Type{Kind: column.List, Fields: []column.Field{{Name: "element", Type: column.Type{Kind: column.Struct, Fields: words.Fields}}}}
	s := column.Schema{Fields: []column.Field{words.Fields[0], {Name: "l", Type: list}}}
	for _, by := range [][]string{{"x"}, {"l"}, {"l.s"}, {"s", "s"}} {
		if _, err := New(s, Options{By: by}); !errors.Is(err, fault.ErrSchema) {
			t.Errorf("%q: %v", by, err)
		}
	}
}
