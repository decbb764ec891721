package text_test

import (
	"bytes"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/text/ingest"
)

func BenchmarkText(b *testing.B) {
	table := tabletest.OpenEvents(b, columnar.WriterOptions{})
	rows := tabletest.Load(b, table)
	for _, format := range []string{"csv", "json"} {
		var file bytes.Buffer
		write := func() {
			file.Reset()
			var p text.Printer
			if format == "csv" {
				p = text.NewCSV(&file, table.Schema(), text.CSVOptions{Threads: 1})
			} else {
				p = text.NewJSONLines(&file, table.Schema(), 1)
			}
			must.Succeed(b, p.Print(rows))
			must.Succeed(b, p.Close())
		}
		write()
		b.Run(format+"/write", func(b *testing.B) {
			b.SetBytes(int64(file.Len()))
			for b.Loop() {
				write()
			}
		})
		b.Run(format+"/read", func(b *testing.B) {
			b.SetBytes(int64(file.Len()))
			for b.Loop() {
				plan := ingest.Given(table.Schema(), ingest.Options{Concurrency: 1})
				for _, err := range plan.Batches(b.Context(), ingest.InputOf("", ingest.Auto, bytes.NewReader(file.Bytes()))) {
					must.Succeed(b, err)
				}
			}
		})
	}
}
