package agg

import (
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func BenchmarkRun(b *testing.B) {
	table := tabletest.OpenEvents(b, columnar.WriterOptions{})
	sum, err := ParseTotal("sum(Price)")
	must.Succeed(b, err)
	for _, key := range []string{"Country", "ID", "Message"} {
		b.Run("by="+key, func(b *testing.B) {
			for b.Loop() {
				_, err := Run(b.Context(), table, Query{By: []string{key}, Totals: []Total{sum}, Threads: 1})
				must.Succeed(b, err)
			}
		})
	}
}
