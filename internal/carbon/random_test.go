package carbon_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/carbontest"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func TestRandomTables(t *testing.T) {
	for seed := range uint64(100) {
		if testmode.Omits(seed) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 5))
			in := carbontest.Random(r, []int{1, 40, 300, 1500}[r.IntN(4)], r.IntN(4))
			if seed%3 == 0 {
				in.Group(r)
			}
			table := open(t, save(t, &in))
			want, got := rowtest.Append(nil, in.Schema, in.Rows), render(t, table, columnar.Query{})
			if !bytes.Equal(want, got) {
				t.Fatalf("%v%+v: %v", in.Schema, in.Options, rowtest.Compare(want, got))
			}
			must.Succeed(t, table.Verify(t.Context()))
			checkFilters(t, r, table, collect(t, table, columnar.Query{}), 4)
		})
	}
}

func TestFiltersOnCorpus(t *testing.T) {
	corpus(t, func(t *testing.T, dir string) {
		table := open(t, dir)
		rows := collect(t, table, columnar.Query{})
		checkFilters(t, rand.New(rand.NewPCG(1, 2)), table, rows, max(2, min(16, 20000/rows.Len)))
	})
}

func TestRewriteOfCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("it rewrites the whole corpus")
	}
	corpus(t, func(t *testing.T, dir string) {
		in := open(t, dir)
		out := open(t, save(t, &carbontest.Table{Schema: in.Schema(), Rows: collect(t, in, columnar.Query{})}))
		if !bytes.Equal(render(t, in, columnar.Query{}), render(t, out, columnar.Query{})) || in.Schema().String() != out.Schema().String() {
			t.Error("the rewrite differs")
		}
		must.Succeed(t, out.Verify(t.Context()))
	})
}
