package columnar_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

func Example() {
	ctx := context.Background()
	type Trip struct {
		Rider string   `column:"rider"`
		Tip   *float64 `column:"tip"`
	}
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	query := columnar.Query{Where: columnar.Where("city = ? and km > ?", "Oslo", 10)}
	for trip, err := range columnar.Rows[Trip](ctx, table, query) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(trip.Rider, *trip.Tip)
	}
	// Output:
	// Magnus 5
	// Berg, Liv 10
}

func ExampleTable_Batches() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	tips := map[string]float64{}
	for batch, err := range table.Batches(ctx, columnar.Query{Columns: []string{"city", "tip"}}) {
		if err != nil {
			log.Fatal(err)
		}
		city, tip := &batch.Columns[0], &batch.Columns[1]
		for i, amount := range column.Values[float64](*tip) {
			if !tip.IsNull(i) {
				tips[string(city.Bytes(i))] += amount
			}
		}
	}
	fmt.Println(tips)
	// Output: map[Kyoto:0 Lisbon:2 Oslo:20]
}

func ExampleTable_Aggregate() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	groups, err := table.Aggregate(ctx, columnar.Query{}, []string{"city"}, "count(*)", "max(km)")
	if err != nil {
		log.Fatal(err)
	}
	trips, longest := column.Values[int64](groups.Columns[1]), column.Values[float64](groups.Columns[2])
	for i := range groups.Len {
		fmt.Printf("%s %d %v\n", groups.Columns[0].Bytes(i), trips[i], longest[i])
	}
	// Output:
	// Kyoto 3 14.7
	// Lisbon 4 9.3
	// Oslo 5 27
}

func ExampleOpenFS() {
	// An embed.FS or a zip.Reader serves as well.
	table, err := columnar.OpenFS(context.Background(), os.DirFS("../testdata"), "*.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	fmt.Println(table.Splits()[0].File)
	// Output: trips.parquet
}

func ExampleError() {
	_, err := columnar.OpenSources(context.Background(), nil, strings.NewReader("PAR1 and then the disk was full"))
	if e, ok := errors.AsType[*columnar.Error](err); ok && errors.Is(e, columnar.ErrCorrupt) {
		fmt.Println(e.Offset, e.Err)
	}
	// Output: 31 a Parquet file with no footer: it is truncated, or still being written
}

func ExampleTable_Each() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	longest := make([]float64, runtime.GOMAXPROCS(0))
	err = table.Each(ctx, columnar.Query{Columns: []string{"km"}}, func(worker int, b *column.Batch) error {
		longest[worker] = max(longest[worker], slices.Max(column.Values[float64](b.Columns[0])))
		return nil
	})
	fmt.Println(slices.Max(longest), err)
	// Output: 27 <nil>
}
