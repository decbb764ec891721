package read_test

import (
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func eachLayout(b *testing.B, run func(*testing.B, columnar.WriterOptions)) {
	b.Run("snappy", func(b *testing.B) { run(b, columnar.WriterOptions{}) })
	b.Run("modern-zstd", func(b *testing.B) { run(b, columnar.WriterOptions{Modern: true, Compression: columnar.Zstd}) })
	b.Run("sorted", func(b *testing.B) { run(b, columnar.WriterOptions{SortBy: []string{"Country"}}) })
}

func BenchmarkRead(b *testing.B)  { eachLayout(b, tabletest.BenchRead) }
func BenchmarkWrite(b *testing.B) { eachLayout(b, tabletest.BenchWrite) }
