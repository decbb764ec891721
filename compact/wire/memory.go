package wire

import (
	"cmp"
	"fmt"
	"math"
)

// The default limit on a message's memory is DenseMemory. But a struct whose fields are all
// absent is one byte, however large it is in memory. So a message gets SparseMemory more,
// once it is known to hold all that its counts promise.
const SparseMemory = 255 << 20

// DenseMemory returns the memory that any input of n bytes may take.
func DenseMemory(n int) int64 { return 1<<20 + 64*int64(n) }

func (r *Reader) limit(b []byte) int64 {
	limit := DenseMemory(len(b))
	if r.sparse {
		limit += SparseMemory
	}
	return min(cmp.Or(r.memory, limit), math.MaxInt)
}

// Charge counts size bytes against the message's limit, and returns p or fails.
func (r *Reader) Charge(b []byte, p int, size int64) int {
	r.charged += size
	if r.charged > r.limit(b) && r.memory == 0 && !r.sparse {
		if err := r.whole(b); err != nil {
			return r.fail(p, err)
		}
		r.sparse = true
	}
	if r.charged > r.limit(b) {
		return r.fail(p, fmt.Errorf("the decoded value needs more than %d bytes: %w", r.limit(b), ErrLimit))
	}
	return p
}

// anyDepth is for a walk over a value whose depth the decoder limits.
const anyDepth = 10000

func (r *Reader) whole(b []byte) error {
	if r.Whole != nil {
		return r.Whole(b)
	}
	_, err := skipField(b, 0, Struct, anyDepth)
	return err
}
