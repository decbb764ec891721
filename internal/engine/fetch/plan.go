package fetch

import (
	"context"
	"errors"
	"sort"
	"sync"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
)

const (
	maxAllowance   = 64 << 20 // the most that one planner holds
	maxRequests    = 16       // that one planner makes ahead of its readers at once
	maxSpeculative = 2 << 20  // bytes that cost less to fetch in vain than to wait for
)

// A Planner is the format.Input of one group of a source that is not a local
// file. It covers the announced extents with blocks, and fetches each at most
// once, ahead of its readers where memory allows. Whatever is in no block, or in
// one that had to be dropped, is read from the source as it is asked for.
//
// A block goes from idle through queued, loading and ready to dropped, and never back.
// It has a buffer from queued until dropped, and is dropped only while it is ready and
// has no users. heldSize, the sum of those buffers, never exceeds allowance.
type Planner struct {
	Direct
	// Thrifty makes even a few bytes that may not be read wait until they are.
	Thrifty bool

	cancel    context.CancelFunc
	budget    *memory.Budget
	allowance int64
	loose     windows  // until Prepare or Plan
	early     *Planner // from Prepare until Plan
	planned   bool
	total     int64
	blocks    []block // ascending

	mu       sync.Mutex
	loaded   sync.Cond
	held     []*block // those that have a buffer
	heldSize int64
	queue    []*block
	fetchers int
	reads    int64 // a clock
	doubted  bool  // no block that is not sure has been read
	running  parallel.Group
}

// A block is the bytes of one request.
type block struct {
	span
	first bool // an extent starts in it

	state   state
	unread  int64 // of its announced bytes
	lastUse int64
	users   int
	buf     memory.Buffer
	err     error
}

type state uint8

const (
	idle state = iota
	queued
	loading
	ready
	dropped
)

// NewPlanner returns a planner whose buffers count against budget.
func NewPlanner(d Direct, budget *memory.Budget) *Planner {
	p := &Planner{Direct: d, budget: budget, allowance: min(maxAllowance, budget.Limit()/8), doubted: true}
	p.Ctx, p.cancel = context.WithCancel(d.Ctx)
	p.loaded.L = &p.mu
	return p
}

// Prepare starts to fetch, all at once, what will be read to make the plan. It is
// called at most once.
func (p *Planner) Prepare(extents []format.Extent) {
	if len(extents) > 0 {
		p.early = NewPlanner(p.Direct, p.budget)
		p.early.Plan(extents, nil)
	}
}

// dropEarly frees what served reads before the plan.
func (p *Planner) dropEarly() {
	p.loose.free(p.budget)
	if p.early != nil {
		p.early.Close()
		p.early = nil
	}
}

// Plan announces, once, the extents that the group's readers will read, and
// those that they may: each from front to back, and all at about the same pace.
// They come in any order, and may overlap or lie outside the file.
func (p *Planner) Plan(sure, maybe []format.Extent) {
	p.dropEarly()
	spans := disjoin(clip(clip(nil, sure, p.Size(), true), maybe, p.Size(), false))
	var total, speculative int64
	for _, s := range spans {
		total += s.end - s.start
		if !s.sure {
			speculative += s.end - s.start
		}
	}
	for i := range spans {
		spans[i].sure = spans[i].sure || speculative <= maxSpeculative && !p.Thrifty
	}
	size, fits := int64(largeBlock), total <= p.allowance
	if !fits { // leave room for three blocks of each extent
		size = min(size, max(p.allowance/3/int64(len(spans)), min(smallBlock, p.allowance/32), nearGap))
	}
	p.planned = true
	p.total = total
	p.blocks = cut(spans, size)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.prefetchFirsts(true)
	for i := range p.blocks {
		if fits && p.blocks[i].sure {
			p.prefetch(&p.blocks[i])
		}
	}
}

// Speculate starts to fetch the extents that may be read, as the first read of one would.
func (p *Planner) Speculate() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endDoubt()
}

// Bytes returns how many have been announced.
func (p *Planner) Bytes() int64 { return p.total }

// ReadAt fills dst.
func (p *Planner) ReadAt(dst []byte, off int64) error {
	if err := format.CheckExtent(off, int64(len(dst)), p.Size()); err != nil || len(dst) == 0 {
		return err
	}
	if p.early != nil {
		return p.early.ReadAt(dst, off)
	}
	if !p.planned {
		return p.loose.readAt(p, dst, off)
	}
	i := sort.Search(len(p.blocks), func(i int) bool { return p.blocks[i].end > off })
	for ; len(dst) > 0 && i < len(p.blocks) && p.blocks[i].start <= off; i++ {
		n := min(int64(len(dst)), p.blocks[i].end-off)
		if !p.acquire(i, off+int64(len(dst))) {
			break
		}
		b := &p.blocks[i]
		err := b.err
		copy(dst, b.buf.B[off-b.start:])
		p.mu.Lock()
		b.users, b.unread = b.users-1, b.unread-n
		p.mu.Unlock()
		dst, off = dst[n:], off+n
		if err != nil {
			return err
		}
	}
	return p.Direct.ReadAt(dst, off)
}

// acquire makes block i ready and counts a user of it, unless it cannot be held.
// The read that needs it stops at end.
func (p *Planner) acquire(i int, end int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := &p.blocks[i]
	if b.state == dropped || b.state == idle && !p.reserve(b, true) {
		return false
	}
	p.reads++
	b.users, b.lastUse = b.users+1, p.reads
	if !b.sure {
		p.endDoubt()
	}
	for next := i + 1; next < len(p.blocks) && p.blocks[next].start < end; next++ {
		p.prefetch(&p.blocks[next])
	}
	if steady := b.sure || b.unread < (b.end-b.start)/2; steady && i+1 < len(p.blocks) && p.blocks[i+1].sure == b.sure {
		p.prefetch(&p.blocks[i+1])
	}
	if b.state == queued {
		p.load(b)
	}
	for b.state == loading {
		p.loaded.Wait()
	}
	return true
}

// Close stops the requests under way, waits for them, and frees the buffers.
func (p *Planner) Close() {
	p.cancel()
	p.running.Wait()
	p.dropEarly()
	for _, b := range p.held {
		p.budget.Free(&b.buf)
	}
}

// alloc fills buf, unless that takes the scan past half its memory: the rest is
// for decoding, which cannot do without.
func (p *Planner) alloc(buf *memory.Buffer, n int64) bool {
	return p.budget.Used()+n <= p.budget.Limit()/2 && p.budget.Alloc(buf, n) == nil
}

// The methods below are called with p.mu held.

func (p *Planner) endDoubt() {
	if p.doubted {
		p.doubted = false
		p.prefetchFirsts(false)
	}
}

// prefetchFirsts queues the fronts of the extents that are sure, or of the others.
func (p *Planner) prefetchFirsts(sure bool) {
	for i := range p.blocks {
		if b := &p.blocks[i]; b.first && b.sure == sure {
			p.prefetch(b)
		}
	}
}

func (p *Planner) prefetch(b *block) {
	if b.state != idle || !p.reserve(b, false) {
		return
	}
	p.queue = append(p.queue, b)
	if p.fetchers < maxRequests {
		p.fetchers++
		p.running.Go(p.fetchQueued, p.cancel)
	}
}

// reserve gives b a buffer. To make room it drops blocks that have been read
// through, and if b is needed now, also those that have gone unused the longest.
func (p *Planner) reserve(b *block, needed bool) bool {
	size := b.end - b.start
	for p.heldSize+size > p.allowance || !p.alloc(&b.buf, size) {
		victim, rank := -1, p.reads+1
		for i, h := range p.held {
			switch {
			case h.state != ready || h.users > 0:
			case h.unread <= 0:
				victim, rank = i, -1
			case needed && h.lastUse < rank:
				victim, rank = i, h.lastUse
			}
		}
		if victim < 0 {
			return false
		}
		h, last := p.held[victim], len(p.held)-1
		p.held[victim], p.held = p.held[last], p.held[:last]
		h.state, p.heldSize = dropped, p.heldSize-(h.end-h.start)
		p.budget.Free(&h.buf)
	}
	b.state, b.lastUse = queued, p.reads
	p.held, p.heldSize = append(p.held, b), p.heldSize+size
	return true
}

// load reads a queued block, and lets go of p.mu meanwhile.
func (p *Planner) load(b *block) {
	b.state = loading
	p.mu.Unlock()
	err := errPanicked // unless the read returns
	defer func() {
		p.mu.Lock()
		b.state, b.err = ready, err
		p.loaded.Broadcast()
	}()
	err = p.Direct.ReadAt(b.buf.B, b.start)
}

var errPanicked = errors.New("a read of the source did not return")

// fetchQueued is a goroutine that loads blocks until none is waiting.
func (p *Planner) fetchQueued() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) > 0 {
		b := p.queue[0]
		p.queue = p.queue[1:]
		if b.state == queued {
			p.load(b)
		}
	}
	p.fetchers--
}
