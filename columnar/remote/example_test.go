package remote_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
)

func Example() {
	server := httptest.NewServer(http.FileServer(http.Dir("../../testdata")))
	defer server.Close()
	ctx, url := context.Background(), server.URL+"/trips.parquet"

	file, err := remote.Open(ctx, url, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	table, err := columnar.OpenSources(ctx, nil, file)
	if err != nil {
		log.Fatal(err)
	}
	q := columnar.Query{Columns: []string{"rider", "km"}, Where: columnar.Where("id = ?", 4)}
	for row, err := range columnar.Rows[map[string]any](ctx, table, q) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row)
	}
	// Output: map[km:11.5 rider:Magnus]
}

func ExampleFS() {
	ctx := context.Background()
	bucket, err := remote.FS(ctx, "s3://bucket/warehouse", nil)
	if err != nil {
		log.Fatal(err)
	}
	oslo := columnar.Where("city = ?", "Oslo")
	table, err := columnar.OpenFS(ctx, bucket, "trips", &columnar.Options{Partitions: oslo})
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	for row, err := range columnar.Rows[map[string]any](ctx, table, columnar.Query{Where: oslo}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row)
	}
}
