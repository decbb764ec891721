package main

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
)

func TestConvertsThePaidTrips(t *testing.T) {
	const in = "../../../../testdata/trips.parquet"
	out := filepath.Join(t.TempDir(), "trips.carbondata")
	os.Args = []string{"convert", "--input", in, "--output", out}
	main()

	type trip struct {
		Trip
		Paid bool `column:"paid"`
	}
	var want []Trip
	for _, row := range must.Get(columnar.ReadFile[trip](t.Context(), in)) {
		if row.Paid {
			want = append(want, row.Trip)
		}
	}
	got := must.Get(columnar.ReadFile[Trip](t.Context(), out))
	slices.SortFunc(got, func(a, b Trip) int { return cmp.Compare(a.ID, b.ID) })
	if len(got) != 9 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if indexes := must.Get(filepath.Glob(filepath.Join(out, "*.carbonindex"))); len(indexes) != 2 {
		t.Errorf("the indexes are %v, want one for each shard", indexes)
	}
}
