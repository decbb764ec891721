package stats

import (
	"math"
	"strconv"
	"testing"

	"github.com/colophon/colophon/internal/engine/order"
)

func TestTheStandardErrorOfDistinctCounts(t *testing.T) {
	for name, key := range map[string]func(uint64) uint64{
		"integers": func(i uint64) uint64 { return i },
		"spaced":   func(i uint64) uint64 { return i << 32 },
		"floats":   func(i uint64) uint64 { return order.OfFloat(float64(i)) },
		"short":    func(i uint64) uint64 { return hashOf(strconv.AppendUint(nil, i, 10)) },
		"medium":   func(i uint64) uint64 { return hashOf(strconv.AppendUint(nil, 1e10+1001*i, 10)) },
	} {
		const runs = 40
		var next uint64
		var bias, squares float64
		for run := range runs {
			keys := make([]uint64, 300<<(run%10))
			for i := range keys {
				keys[i] = key(next)
				next++
			}
			var h hyperLogLog
			h.add(keys)
			miss := float64(h.estimate())/float64(len(keys)) - 1
			bias += miss / runs
			squares += miss * miss / runs
		}
		if math.Abs(bias) > 0.003 || math.Sqrt(squares) > 0.009 {
			t.Errorf("%s: a bias of %.4f, and a standard error of %.4f", name, bias, math.Sqrt(squares))
		}
	}
}
