package agg

import (
	"fmt"
	"math"
	"testing"
)

func TestWordsAtBothEndsOfTheirRange(t *testing.T) {
	for _, words := range [][]uint64{{math.MaxUint64, math.MaxUint64 - 900, math.MaxUint64}, {900, 0, 900}, {math.MaxUint64, 0, math.MaxUint64}} {
		var s wordSet
		s.reset()
		ids := make([]uint32, 3)
		for i := range words {
			s.number(ids[i:], words[i:i+1])
		}
		if got := fmt.Sprint(ids, s.sorted()); got != "[1 2 1] [2 1]" {
			t.Errorf("%v: %s", words, got)
		}
	}
}
