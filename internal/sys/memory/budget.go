// Package memory holds scans and writers to their limits, and pools their buffers.
package memory

import (
	"math"
	"math/bits"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/colophon/colophon/internal/sys/fault"
)

// DefaultLimit returns the budget of work that names none, on files of up to that size. Common
// writers make pages that are 20 times their stored size, and that must be held whole.
func DefaultLimit(fileSize int64) int64 {
	const least, most, perByte = 1 << 30, 16 << 30, 32
	limit := min(most, least+perByte*min(fileSize, most))
	if math.MaxInt == math.MaxInt32 {
		limit = least
	}
	return max(1, min(limit, debug.SetMemoryLimit(-1)/4*3))
}

// Slack is the spare capacity, at least, after a buffer from [Budget.Alloc].
// Decoders may read and write there to save bounds checks.
const Slack = 64

// A Budget counts the bytes that one scan holds against its limit. It is safe
// for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes, or the default if limit is 0.
func NewBudget(limit int64) *Budget {
	if limit <= 0 {
		limit = DefaultLimit(0)
	}
	return &Budget{limit: limit}
}

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes now taken.
func (b *Budget) Used() int64 { return b.used.Load() }

// Fits returns ErrLimit unless n more bytes could be taken now, as one slice.
func (b *Budget) Fits(n int64) error { return b.check(n, b.used.Load()) }

func (b *Budget) check(n, used int64) error {
	if n < 0 || n > b.limit-used {
		return fault.Limit("needs %d more bytes with %d in use, over the memory limit of %d, which MemoryLimit (--memory-limit) sets", uint64(n), used, b.limit)
	}
	if n > math.MaxInt32-Slack {
		return fault.Limit("needs %d bytes in one piece, and the most is 2 GiB", n)
	}
	return nil
}

// Take counts n bytes that the caller is about to allocate, or returns ErrLimit.
func (b *Budget) Take(n int64) error {
	for {
		used := b.used.Load()
		if err := b.check(n, used); err != nil || b.used.CompareAndSwap(used, used+n) {
			return err
		}
	}
}

// Release undoes a Take.
func (b *Budget) Release(n int64) { b.used.Add(-n) }

// A Buffer is pooled bytes that count against a budget. The zero value is empty.
type Buffer struct {
	B   []byte
	box *[]byte
}

// Alloc makes buf.B n bytes long, with [Slack] after them. The bytes are not
// zeroed, and the old ones are lost unless n+Slack fits cap(buf.B).
func (b *Budget) Alloc(buf *Buffer, n int64) error {
	if buf.box == nil || n < 0 || n > int64(cap(*buf.box)-Slack) {
		b.Free(buf)
		if err := b.Fits(n); err != nil {
			return err
		}
		class, size := sizeClass(int(n) + Slack)
		if err := b.Take(int64(size)); err != nil {
			return err
		}
		if class >= 0 {
			buf.box, _ = pools[class].Get().(*[]byte)
		}
		if buf.box == nil {
			buf.box = new(make([]byte, size))
		}
	}
	buf.B = (*buf.box)[:n]
	return nil
}

// Free empties buf and returns its bytes to the pool.
func (b *Budget) Free(buf *Buffer) {
	if buf.box != nil {
		b.Release(int64(cap(*buf.box)))
		if class, _ := sizeClass(cap(*buf.box)); class >= 0 {
			pools[class].Put(buf.box)
		}
	}
	*buf = Buffer{}
}

const (
	minPooledBits = 8
	maxPooledBits = 26
)

// pools has four sizes for each power of two.
var pools [(maxPooledBits-minPooledBits)*4 + 1]sync.Pool

// sizeClass rounds n up to a pooled size. Sizes too large to pool have class -1.
func sizeClass(n int) (class, size int) {
	if n <= 1<<minPooledBits {
		return 0, 1 << minPooledBits
	}
	if n > 1<<maxPooledBits {
		return -1, n
	}
	shift := bits.Len(uint(n-1)) - 3
	quarters := (n-1)>>shift + 1 // 5 to 8
	return (shift+2-minPooledBits)*4 + quarters - 4, quarters << shift
}
