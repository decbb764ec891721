package tabletest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
)

// An Event is a row of the table that benchmarks use.
type Event struct {
	ID      int64
	Country string
	Message string
	Price   float64
	Retries *int32
	Scores  []int32
}

// Events returns 200,000 seeded rows, in the order of their ids.
func Events() []Event {
	r := rand.New(rand.NewPCG(1, 0))
	events := make([]Event, 200_000)
	for i := range events {
		e := &events[i]
		e.ID = int64(3 * i)
		e.Country = fmt.Sprint("country ", r.IntN(200))
		e.Message = fmt.Sprintf("request %x took %d ms on host %d", r.Uint32(), r.IntN(900), r.IntN(40))
		e.Price = float64(r.IntN(1e6)) / 100
		if r.IntN(4) == 0 {
			e.Retries = new(r.Int32N(5))
		}
		for range 1 + r.IntN(4) {
			e.Scores = append(e.Scores, r.Int32N(1000))
		}
	}
	return events
}

// OpenEvents writes [Events] to memory, and opens them on one thread.
func OpenEvents(t testing.TB, o columnar.WriterOptions) *columnar.Table {
	t.Helper()
	s, err := columnar.SchemaOf[Event]()
	must.Succeed(t, err)
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, s, &o)
	must.Succeed(t, err)
	must.Succeed(t, columnar.Write(w, Events()...))
	must.Succeed(t, w.Close())
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{Concurrency: 1}, bytes.NewReader(file.Bytes()))
	must.Succeed(t, err)
	return table
}

// BenchRead times scans of [Events] as those options write them.
func BenchRead(b *testing.B, o columnar.WriterOptions) {
	table := OpenEvents(b, o)
	for _, c := range []struct {
		name  string
		query columnar.Query
	}{
		{"all", columnar.Query{}},
		{"filter", columnar.Query{Where: columnar.Where("Price < 100")}},
		{"lookup", columnar.Query{Where: columnar.Where("ID = 300000")}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, err := range table.Batches(b.Context(), c.query) {
					must.Succeed(b, err)
				}
			}
		})
	}
}

// BenchWrite times the writing of [Events] from a batch, on one thread.
func BenchWrite(b *testing.B, o columnar.WriterOptions) {
	table := OpenEvents(b, columnar.WriterOptions{})
	rows := Load(b, table)
	o.Concurrency = 1
	var file bytes.Buffer
	b.ReportAllocs()
	for b.Loop() {
		file.Reset()
		w, err := columnar.NewWriter(&file, table.Schema(), &o)
		must.Succeed(b, err)
		must.Succeed(b, w.WriteBatch(rows))
		must.Succeed(b, w.Close())
	}
	b.ReportMetric(float64(file.Len()), "file-bytes")
}
