package agg_test

import (
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func BenchmarkRun(b *testing.B) {
	table := tabletest.OpenEvents(b, columnar.WriterOptions{})
	for _, key := range []string{"Country", "ID", "Message"} {
		b.Run("by="+key, func(b *testing.B) {
			for b.Loop() {
				_, err := table.Aggregate(b.Context(), columnar.Query{Concurrency: 1}, []string{key}, "sum(Price)")
				must.Succeed(b, err)
			}
		})
	}
}
