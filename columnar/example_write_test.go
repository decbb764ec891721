package columnar_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/colophon/colophon/columnar"
)

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "orders.carbondata")

	type Order struct {
		ID    int64     `column:"id"`
		Day   time.Time `column:"day,date"`
		Price string    `column:"price,decimal(9, 2)"`
		Tags  []string  `column:"tags"`
	}
	schema, err := columnar.SchemaOf[Order]()
	if err != nil {
		log.Fatal(err)
	}
	w, err := columnar.Create(path, schema, &columnar.WriterOptions{Format: columnar.CarbonData, SortBy: []string{"id"}})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	day := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	err = columnar.Write(w, Order{2, day, "9.5", nil}, Order{1, day, "12.30", []string{"gift"}})
	if err != nil { // neither row was added, and w could go on
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	table, err := columnar.Open(context.Background(), path, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()
	for order, err := range columnar.Rows[Order](context.Background(), table, columnar.Query{}) {
		fmt.Println(order.ID, order.Day.Format(time.DateOnly), order.Price, order.Tags, err)
	}
	// Output:
	// 1 2025-03-01 12.30 [gift] <nil>
	// 2 2025-03-01 9.50 [] <nil>
}

func ExampleWriteFile() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path, ctx := filepath.Join(dir, "sales.parquet"), context.Background()

	type Sale struct {
		Item  string `parquet:"item"`
		Cents int64  `parquet:"price,decimal(2:9)"`
		Note  string `parquet:"note,optional"`
	}
	if err := columnar.WriteFile(path, []Sale{{"lamp", 1999, ""}}, nil); err != nil {
		log.Fatal(err)
	}
	sales, err := columnar.ReadFile[Sale](ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sales)
	fmt.Println(columnar.ReadFile[map[string]any](ctx, path))
	// Output:
	// [{lamp 1999 }]
	// [map[item:lamp note:<nil> price:19.99]] <nil>
}

// A row that does not fit is refused by the call that brings it.
func ExampleWrite_refused() {
	type Event struct {
		At   time.Time
		Text string
	}
	schema, _ := columnar.SchemaOf[Event]()
	w, _ := columnar.NewWriter(io.Discard, schema, nil)
	for _, text := range []string{"café", "caf\xe9", "tea"} {
		err := columnar.Write(w, Event{time.Now(), text})
		if errors.Is(err, columnar.ErrSchema) {
			log.Print("dropped: ", err)
		} else if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(w.NumRows(), w.Close())
	// Output: 2 <nil>
}
