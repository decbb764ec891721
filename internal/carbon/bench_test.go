package carbon_test

import (
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func eachLayout(b *testing.B, run func(*testing.B, columnar.WriterOptions)) {
	b.Run("unsorted", func(b *testing.B) { run(b, columnar.WriterOptions{Format: columnar.CarbonData}) })
	b.Run("sorted", func(b *testing.B) {
		run(b, columnar.WriterOptions{Format: columnar.CarbonData, SortBy: []string{"Country"}})
	})
}

func BenchmarkRead(b *testing.B)  { eachLayout(b, tabletest.BenchRead) }
func BenchmarkWrite(b *testing.B) { eachLayout(b, tabletest.BenchWrite) }
