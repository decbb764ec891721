package scan

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/testkit/must"
)

// A simulated part sleeps where a format would decode, on synctest's clock. Its costs are
// like those of compressed pages of 1 MB, of which a reader holds one.
type simulated struct {
	*memoryPart
	groups, groupRows int
	widths            []int // the bytes of a value of each column

	slept, peak atomic.Int64
}

const (
	simulatedPage = 1 << 20
	loadTime      = 600 * time.Microsecond // to read and decompress a page
	decodeTime    = 200 * time.Microsecond // to decode its values, which only its reader can
)

func (s *simulated) Groups() int    { return s.groups }
func (s *simulated) Rows(int) int64 { return int64(s.groupRows) }

func (s *simulated) sleep(d time.Duration) {
	s.slept.Add(int64(d))
	time.Sleep(d)
}

func (s *simulated) Open(_ int, env *format.Env) (format.Group, error) {
	return &simulatedGroup{simulated: s, env: env}, nil
}

type simulatedGroup struct {
	format.Group
	*simulated
	env     *format.Env
	readers []*simulatedReader
	weights format.Weights
}

func (g *simulatedGroup) Column(p *format.Projection, _ format.Ranges) (format.Reader, error) {
	r := &simulatedReader{group: g, typ: p.Type, width: g.widths[p.Index]}
	r.unoffered = (g.groupRows*r.width - 1) / simulatedPage
	g.weights.Add(int64(r.width))
	g.readers = append(g.readers, r)
	return r, nil
}

func (g *simulatedGroup) Close() {
	for _, r := range g.readers {
		r.page.release()
	}
}

type sleepyPage struct{ group *simulatedGroup }

func (p *sleepyPage) Load() {
	g := p.group
	g.env.Take(simulatedPage)
	g.peak.Store(max(g.peak.Load(), g.env.Used()))
	g.sleep(loadTime)
}

func (p *sleepyPage) release() {
	if p != nil {
		p.group.env.Release(simulatedPage)
	}
}

type simulatedReader struct {
	format.Reader
	format.Lookahead
	group     *simulatedGroup
	typ       *column.Type
	width     int
	page      *sleepyPage
	left      int // bytes in the page
	unoffered int // pages after it
}

func (r *simulatedReader) nextPage() {
	g, isOffered := r.group, r.Len() > 0
	if !isOffered && r.page != nil {
		r.unoffered--
	}
	for range min(r.unoffered, r.Wanted(g.env.Helpers, g.weights.Share(int64(r.width)), simulatedPage)) {
		r.Add(g.env.Helpers, &sleepyPage{g})
		r.unoffered--
	}
	r.page.release()
	if isOffered {
		r.page = r.Take().(*sleepyPage)
	} else {
		r.page = &sleepyPage{g}
		r.page.Load()
	}
	r.left += simulatedPage
}

var simulatedBytes = make([]byte, 2*simulatedPage)

func (r *simulatedReader) Read(v *column.Vector, n, maxBytes int) error {
	n = min(n, maxBytes/r.width)
	for r.left < n*r.width {
		r.nextPage()
	}
	r.left -= n * r.width
	r.group.sleep(decodeTime * time.Duration(n*r.width) / simulatedPage)
	*v = column.Vector{Type: r.typ, Len: n, Data: simulatedBytes[:n*r.width]}
	return nil
}

func TestManyWorkersStayBusy(t *testing.T) {
	const workers, least = 32, 24
	for _, c := range []struct {
		name              string
		widths            []int
		groups, groupRows int
	}{
		{"one column of numbers", []int{8}, 600, 1 << 20},
		{"one column of text", []int{100}, 150, 1 << 19},
		{"16 columns", slices.Repeat([]int{8}, 16), 40, 1 << 20},
		{"16 columns, one of them half the work", append(slices.Repeat([]int{4}, 15), 60), 100, 1 << 20},
		{"small groups", slices.Repeat([]int{8}, 4), 1000, 1 << 17},
		{"100 columns", slices.Repeat([]int{8}, 100), 10, 1 << 19},
	} {
		var busy float64
		var peak int64
		synctest.Test(t, func(t *testing.T) {
			s := &simulated{memoryPart: new(memoryPart), groups: c.groups, groupRows: c.groupRows, widths: c.widths}
			for i := range c.widths {
				s.schema.Fields = append(s.schema.Fields, column.Field{Name: fmt.Sprint(i), Type: column.Type{Kind: column.Binary}})
			}
			start, rows := time.Now(), 0
			table := &Table{Schema: s.schema, Parts: []Part{s}, Concurrency: workers}
			must.Succeed(t, table.Run(t.Context(), Query{}, new(Stats), func(b *Batch) bool {
				rows += b.Len
				return true
			}))
			busy, peak = float64(s.slept.Load())/float64(time.Since(start)), s.peak.Load()>>20
			if rows != c.groups*c.groupRows {
				t.Errorf("%s: %d rows", c.name, rows)
			}
		})
		t.Logf("%s: %.1f workers busy, in %d MiB", c.name, busy, peak)
		if busy < least || peak > 32+16*workers {
			t.Fail()
		}
	}
}
