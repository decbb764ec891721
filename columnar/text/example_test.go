package text_test

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/text"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "trips.parquet")

	err = text.Convert(ctx, path, nil, nil, text.File("../../testdata/trips.csv"))
	if err != nil {
		log.Fatal(err)
	}
	table, err := columnar.Open(ctx, path, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()

	query := columnar.Query{Columns: []string{"rider", "km"}, Limit: 2}
	schema, err := table.Select(query.Columns)
	if err != nil {
		log.Fatal(err)
	}
	err = text.Write(os.Stdout, schema, table.Batches(ctx, query), &text.WriteOptions{Format: text.CSV})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// rider,km
	// Ingrid,4.2
	// João,2.8
}
