package columnar_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

func ExampleWhere() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()

	since, cities := time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC), []string{"Kyoto", "Lisbon"}
	q := columnar.Query{
		Columns: []string{"id"},
		Where:   columnar.Where("started >= ? and city in ?", since, cities),
	}
	for batch, err := range table.Batches(ctx, q) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(column.Values[int64](batch.Columns[0]))
	}
	// Output: [10 11]
}

func ExampleFilter_And() {
	table, err := columnar.Open(context.Background(), "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()

	asked := columnar.Where("city = 'Oslo' or fare > 50")
	if err := asked.Check(table.Schema()); err != nil {
		log.Fatal(err)
	}
	allowed := asked.And(columnar.Where("rider = ?", "O'Hara").Not())
	fmt.Println(allowed)
	// Output: (city = 'Oslo' or fare > 50) and rider != 'O''Hara'
}

func ExampleTable_Splits() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()

	rows := 0
	for _, split := range table.Splits() {
		message, _ := json.Marshal(split) // for a worker, which has opened the same path

		share := make([]columnar.Split, 1)
		if err := json.Unmarshal(message, &share[0]); err != nil {
			log.Fatal(err)
		}
		q := columnar.Query{Concurrency: 1}.Within(share)
		for batch, err := range table.Batches(ctx, q) {
			if err != nil {
				log.Fatal(err)
			}
			rows += batch.Len
		}
	}
	fmt.Println(rows)
	// Output: 12
}
