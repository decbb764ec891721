package fetch

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

const kb, mb = 1 << 10, 1 << 20

var (
	errBroken = errors.New("broken")
	content   = func() []byte {
		b := make([]byte, 24*mb)
		rand.NewChaCha8([32]byte{}).Read(b)
		return b
	}()
)

// A store takes a second for each read, and fails those that hold one byte.
type store struct {
	*bytes.Reader
	broken int64
}

func (s store) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(time.Second):
	}
	if off <= s.broken && s.broken < off+int64(len(p)) {
		return 0, errBroken
	}
	return s.ReadAt(p, off)
}

// cost runs use on a planner, and returns its requests, bytes and seconds.
func cost(t *testing.T, limit, broken int64, use func(*testing.T, *Planner)) (c [3]int64) {
	synctest.Test(t, func(t *testing.T) {
		budget, start := memory.NewBudget(limit), time.Now()
		p := NewPlanner(Direct{t.Context(), store{bytes.NewReader(content), broken}, new(Counters)}, budget)
		use(t, p)
		p.Close()
		c = [3]int64{p.Counters.Reads.Load(), p.Counters.Bytes.Load(), int64(time.Since(start).Seconds())}
		if budget.Used() != 0 {
			t.Errorf("%d bytes are still held", budget.Used())
		}
	})
	return c
}

func read(t *testing.T, p *Planner, off, n int64) {
	t.Helper()
	got := make([]byte, n)
	if err := p.ReadAt(got, off); err != nil || !bytes.Equal(got, content[off:off+n]) {
		t.Errorf("%d bytes at %d are wrong: %v", n, off, err)
	}
	if used := p.budget.Used(); used > p.budget.Limit()/4 {
		t.Errorf("%d bytes are held", used)
	}
}

// readInStep reads each extent in that many pieces, taking them in turn.
func readInStep(t *testing.T, p *Planner, extents []format.Extent, pieces int64) {
	for i := range pieces {
		for _, e := range extents {
			from, to := e.Length*i/pieces, e.Length*(i+1)/pieces
			read(t, p, e.Offset+from, to-from)
		}
	}
}

func spaced(n, length, stride int64) (extents []format.Extent) {
	for i := range n {
		extents = append(extents, format.Extent{Offset: i * stride, Length: length})
	}
	return extents
}

func TestRequests(t *testing.T) {
	for name, c := range map[string]struct {
		extents []format.Extent
		want    [3]int64
	}{
		"adjacent chunks":  {spaced(10, 2*mb, 2*mb), [3]int64{2, 20 * mb, 1}},
		"near pages":       {spaced(10, kb, 11*kb), [3]int64{1, 100 * kb, 1}},
		"near large ones":  {spaced(2, 2*mb, 2*mb+400*kb), [3]int64{1, 4*mb + 400*kb, 1}},
		"far pages":        {spaced(16, 8*kb, mb), [3]int64{16, 128 * kb, 1}},
		"too many at once": {spaced(32, 8*kb, 100*kb), [3]int64{32, 256 * kb, 2}},
		"overlapping":      {spaced(3, 100*kb, 10*kb), [3]int64{1, 120 * kb, 1}},
	} {
		got := cost(t, 0, -1, func(t *testing.T, p *Planner) {
			backward := slices.Clone(c.extents)
			slices.Reverse(backward)
			p.Plan(backward, nil)
			readInStep(t, p, c.extents, 20)
		})
		if got != c.want {
			t.Errorf("%s: requests, bytes and seconds are %v, want %v", name, got, c.want)
		}
	}
}

func TestAGroupLargerThanMemoryIsFetchedOnce(t *testing.T) {
	extents := spaced(4, 6*mb, 6*mb)
	got := cost(t, 32*mb, -1, func(t *testing.T, p *Planner) {
		p.Plan(extents, nil)
		readInStep(t, p, extents, 300)
	})
	if got[0] > 80 || got[1] > 25*mb || got[2] > 30 {
		t.Errorf("requests, bytes and seconds are %v", got)
	}
}

func TestDoubtfulExtentsWaitForTheirFirstRead(t *testing.T) {
	extents := spaced(4, 3*mb, 6*mb)
	for match, want := range map[bool][3]int64{false: {1, 3 * mb, 1}, true: {4, 6 * mb, 2}} {
		got := cost(t, 0, -1, func(t *testing.T, p *Planner) {
			p.Plan(extents[:1], extents[1:])
			readInStep(t, p, extents[:1], 5)
			for i := 1; match && i < len(extents); i++ {
				read(t, p, extents[i].Offset, kb)
			}
		})
		if got != want {
			t.Errorf("with a match %v: requests, bytes and seconds are %v, want %v", match, got, want)
		}
	}
}

func TestReadsThatAreNotAnnounced(t *testing.T) {
	indexes := cost(t, 0, -1, func(t *testing.T, p *Planner) {
		for _, i := range []int64{7, 0, 1, 2, 15} {
			read(t, p, mb+i*500, 500)
		}
	})
	pages := cost(t, 0, -1, func(t *testing.T, p *Planner) { readInStep(t, p, spaced(1, 24*mb, 0), 2000) })
	if indexes[0] != 1 || pages[0] > 10 || pages[1] != 24*mb {
		t.Errorf("requests, bytes and seconds: %v for indexes, %v for pages", indexes, pages)
	}
}

func TestAFailureReachesOnlyItsReaders(t *testing.T) {
	cost(t, 0, mb+5, func(t *testing.T, p *Planner) {
		p.Plan(spaced(3, kb, mb), nil)
		read(t, p, 0, kb)
		if err := p.ReadAt(make([]byte, 10), mb); !errors.Is(err, errBroken) {
			t.Errorf("in the broken block: %v", err)
		}
		if err := p.ReadAt(make([]byte, 10), 24*mb-9); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("past the end: %v", err)
		}
		read(t, p, 2*mb, kb)
	})
}

func TestCloseStopsRequests(t *testing.T) {
	if got := cost(t, 0, -1, func(_ *testing.T, p *Planner) { p.Plan(spaced(40, kb, 100*kb), nil) }); got[1] != 0 || got[2] != 0 {
		t.Errorf("requests, bytes and seconds are %v", got)
	}
}

func TestAnyReadsOfAnyPlan(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		extents := []format.Extent{{Offset: -5, Length: 10}, {Offset: 24*mb - 1, Length: math.MaxInt64}, {Offset: 7, Length: -1}}
		for range r.IntN(40) {
			extents = append(extents, format.Extent{Offset: r.Int64N(2 * mb), Length: r.Int64N(1 << r.IntN(22))})
		}
		cost(t, 1<<(18+r.IntN(10)), -1, func(t *testing.T, p *Planner) {
			sure := r.IntN(len(extents))
			p.Plan(extents[:sure], extents[sure:])
			var wg sync.WaitGroup
			for reader := range uint64(3) {
				r := rand.New(rand.NewPCG(seed, reader))
				wg.Go(func() {
					for range 30 {
						read(t, p, r.Int64N(3*mb), r.Int64N(1<<r.IntN(19)))
					}
				})
			}
			wg.Wait()
		})
	}
}
