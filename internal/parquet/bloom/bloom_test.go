package bloom

import (
	"testing"

	"github.com/colophon/colophon/internal/kernel/xxhash"
)

func TestSizeFollowsDistinctKeys(t *testing.T) {
	for _, c := range []struct{ keys, distinct, size int }{
		{0, 0, 32}, {1, 1, 32}, {50_000, 3, 32}, {50_000, 1000, 2048}, {47_000, 47_000, 65536},
	} {
		hashes := make([]uint64, c.keys)
		for i := range hashes {
			hashes[i] = xxhash.Uint64(uint64(i % c.distinct))
		}
		f := Build(hashes)
		if len(f) != c.size {
			t.Errorf("%+v: %d bytes", c, len(f))
		}
		for _, h := range hashes {
			if !f.MayContain(h) {
				t.Fatalf("%+v: lost a key", c)
			}
		}
		passed := 0
		for i := range uint64(100_000) {
			if f.MayContain(xxhash.Uint64(^i)) {
				passed++
			}
		}
		if passed > 1000 {
			t.Errorf("%+v: %d of 100,000 strangers pass", c, passed)
		}
	}
}
