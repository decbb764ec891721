package write

import (
	"bufio"

	"github.com/colophon/colophon/internal/sys/memory"
)

const outputBytes = 32 << 10

// An output counts what it is given, and keeps the first error of writing it. Buffers may
// wait in a queue, to be written while the next row group is encoded.
type output struct {
	w       *bufio.Writer
	buffers *memory.Budget // that the queue's came from
	offset  int64          // where the queue ends in the file
	queue   []memory.Buffer
	queued  int64 // bytes in the queue
	err     error
}

// write returns where b starts in the file, and keeps no reference to it.
func (o *output) write(b []byte) (offset int64) {
	o.drain(0)
	o.send(b)
	o.offset += int64(len(b))
	return o.offset - int64(len(b))
}

// enqueue is write for a buffer that it takes over, and does not write yet.
func (o *output) enqueue(b memory.Buffer) (offset int64) {
	o.queue = append(o.queue, b)
	o.queued += int64(len(b.B))
	o.offset += int64(len(b.B))
	return o.offset - int64(len(b.B))
}

// drain writes from the queue until at most so many bytes are left.
func (o *output) drain(left int64) {
	for o.queued > left {
		b := &o.queue[0]
		o.send(b.B)
		o.queued -= int64(len(b.B))
		o.buffers.Free(b)
		o.queue = o.queue[1:]
	}
}

// send leaves the keeping of the first error to w, which then writes no more.
func (o *output) send(b []byte) {
	if len(b) > outputBytes {
		o.w.Flush() // so that b is not copied
	}
	_, o.err = o.w.Write(b)
}

// flush writes everything.
func (o *output) flush() error {
	o.drain(0)
	return o.w.Flush()
}

// discard drops the queue.
func (o *output) discard() {
	for i := range o.queue {
		o.buffers.Free(&o.queue[i])
	}
	o.queue, o.queued = nil, 0
}
