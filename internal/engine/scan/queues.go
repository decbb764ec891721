package scan

import (
	"cmp"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A queue is first in, first out.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) len() int { return len(q.items) - q.head }
func (q *queue[T]) first() T { return q.items[q.head] }
func (q *queue[T]) all() []T { return q.items[q.head:] }

func (q *queue[T]) push(x T) {
	if q.head > q.len() {
		q.items = q.items[:copy(q.items, q.all())]
		q.head = 0
	}
	q.items = append(q.items, x)
}

func (q *queue[T]) pop() T {
	q.head++
	return q.items[q.head-1]
}

// A laneHeap is a [container/heap.Interface] whose least lane is the one furthest behind.
type laneHeap []*lane

func (h laneHeap) Len() int      { return len(h) }
func (h laneHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *laneHeap) Push(l any)   { *h = append(*h, l.(*lane)) }

func (h laneHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return cmp.Or(int64(a.unit.number-b.unit.number), a.filled-b.filled, int64(a.column-b.column)) < 0
}

func (h *laneHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// A piece is what one read gave of a column: some rows of one step, or an error.
type piece struct {
	column.Vector
	err     error
	size    int64 // of these rows
	charged int64 // the most that it has held
	next    *piece
}

// pieces is a list, which allocates nothing.
type pieces struct{ first, last *piece }

func (l *pieces) pushBack(p *piece) {
	p.next = nil
	if l.first == nil {
		l.first = p
	} else {
		l.last.next = p
	}
	l.last = p
}

func (l *pieces) pushFront(p *piece) {
	p.next = l.first
	if l.first == nil {
		l.last = p
	}
	l.first = p
}

// pop returns nil if the list is empty.
func (l *pieces) pop() *piece {
	p := l.first
	if p != nil {
		l.first = p.next
	}
	return p
}

// sparePieces passes those of numbers, which are all small, from one scan to the next.
var sparePieces [vec.Bytes]sync.Pool

func newPiece(t *column.Type) *piece {
	if s := vec.StorageOf(t); s < vec.Bytes {
		if p, ok := sparePieces[s].Get().(*piece); ok {
			return p
		}
	}
	return new(piece)
}

func (p *piece) recycle() {
	if p.Type != nil && vec.StorageOf(p.Type) < vec.Bytes {
		p.err = nil
		p.charged = 0
		p.next = nil
		sparePieces[vec.StorageOf(p.Type)].Put(p)
	}
}
