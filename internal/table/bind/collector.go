package bind

import (
	"errors"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

const (
	// A batch is full when it reaches either of these.
	batchRows  = 4096
	batchBytes = 4 << 20 // of strings and elements; and again of Go values

	// maxRowBytes is what a page of Parquet holds.
	maxRowBytes = 3 << 29
	// maxHeldBytes bounds the batches that wait for the rest of their call to be checked.
	maxHeldBytes = 16 << 20
)

// Options say what a [Collector] makes of values, and where they go.
type Options struct {
	Lossy    bool        // floats are rounded, and text need not be valid
	TimeUnit column.Unit // the finest that is stored of a timestamp; zero means any
	// Vet, unless it is nil, finds the first row from a given one on that the output refuses.
	Vet func(b *column.Batch, from int) (row int, err error)
	// Emit is lent each batch, whose rows have been checked.
	Emit func(*column.Batch) error
}

// A Collector gathers Go values of any types into batches. It takes all the rows of a call
// of [Write] or none, so it emits none before it has checked the last.
//
// Between calls, the rows that it holds are those of batch and then those that wait in last.
type Collector struct {
	encoder
	options Options
	root    site
	writers map[reflect.Type]any // a *writer[T] for each T
	last    interface{ encodeWaiting() error }

	batch        *batch
	first        int64 // the number of batch's first row
	waitingBytes int64
	spare        []*batch
	call         call
	failure      error
}

// A batch is a column.Batch whose columns are the children of a struct.
type batch struct {
	root column.Vector
	view column.Batch
}

func (b *batch) rows() *column.Batch {
	b.view = column.Batch{Len: b.root.Len, Columns: b.root.Children}
	return &b.view
}

// A call is the state of a Write whose rows are checked by encoding them.
type call struct {
	isOpen      bool
	before      int // the rows that the batch had when it began
	room        int // and the room
	vetted      int // the rows of the batch in hand that are not the call's
	held        []*batch
	heldRows    int // of the call
	heldBytes   int64
	mayReencode bool
	dropped     bool // some rows after those held were checked, and not kept
}

// NewCollector returns a collector for s, which has passed [vec.CheckSchema].
func NewCollector(s column.Schema, o Options) *Collector {
	c := &Collector{options: o, root: rootSite(s), writers: map[reflect.Type]any{}}
	c.encoder = encoder{lossy: o.Lossy, milliseconds: o.TimeUnit == column.Millis}
	c.batch = new(batch)
	c.emptyBatch()
	return c
}

func (c *Collector) emptyBatch() {
	c.batch.root.Reset(&c.root.Type)
	c.room = batchBytes
}

// Failure returns the error, if any, that has cost the collector rows. It is then of no more use.
func (c *Collector) Failure() error { return c.failure }

func (c *Collector) fail(err error) error {
	if c.failure == nil {
		c.failure = err
	}
	return c.failure
}

// Size returns about the bytes of the rows that have not been emitted.
func (c *Collector) Size() int64 {
	if c.batch.root.Len == 0 {
		return c.waitingBytes
	}
	return c.waitingBytes + vec.Size(&c.batch.root)
}

// Flush emits the rows that the collector holds.
func (c *Collector) Flush() error {
	if c.encodeWaiting() != nil {
		return c.failure
	}
	return c.pass()
}

func (c *Collector) encodeWaiting() error {
	if c.last == nil {
		return c.failure
	}
	return c.fail(c.last.encodeWaiting())
}

// pass ends the batch, and begins another.
func (c *Collector) pass() (err error) {
	n := c.batch.root.Len
	switch {
	case c.call.isOpen:
		err = c.hold()
	case n > 0:
		err = c.emit(c.batch)
		c.emptyBatch()
	}
	c.first += int64(n)
	return err
}

var errPanicked = errors.New("an earlier call panicked while it stored rows")

func (c *Collector) emit(b *batch) error {
	if c.failure == nil {
		c.failure = errPanicked // which stays if Emit does not return
		c.failure = c.options.Emit(b.rows())
	}
	return c.failure
}

// begin opens a call. Until commit, abort can undo it.
func (c *Collector) begin(mayReencode bool) {
	n := c.batch.root.Len
	c.call = call{isOpen: true, before: n, room: c.room, vetted: n, held: c.call.held[:0], mayReencode: mayReencode}
}

func (c *Collector) vet() error {
	if c.options.Vet == nil || c.call.vetted == c.batch.root.Len {
		return nil
	}
	row, err := c.options.Vet(c.batch.rows(), c.call.vetted)
	return fault.AtRow(err, c.first+int64(row))
}

// hold keeps the rows of a full batch until the call ends. Past maxHeldBytes it drops them, if it may.
func (c *Collector) hold() error {
	if err := c.vet(); err != nil {
		return err
	}
	call := &c.call
	call.dropped = call.mayReencode && call.heldBytes >= maxHeldBytes
	if !call.dropped {
		call.heldRows += c.batch.root.Len - call.vetted
		call.heldBytes += vec.Size(&c.batch.root)
		call.vetted = 0
		call.held = append(call.held, c.detachBatch())
	}
	c.emptyBatch()
	return nil
}

// detachBatch returns the rows of the batch in memory that it no longer uses.
func (c *Collector) detachBatch() *batch {
	full := c.batch
	if n := len(c.spare); n > 0 {
		c.batch, c.spare = c.spare[n-1], c.spare[:n-1]
		return full
	}
	// A copy takes no more memory than the rows need, where a new batch would grow in steps.
	b := new(batch)
	b.root.Reset(&c.root.Type)
	vec.AppendRange(&b.root, &full.root, 0, full.root.Len, vec.Own)
	return b
}

// abort takes back the rows of the call, unless it has been committed.
func (c *Collector) abort() {
	call := &c.call
	if !call.isOpen {
		return
	}
	call.isOpen = false
	if len(call.held) > 0 {
		c.batch, call.held[0] = call.held[0], c.batch
	}
	truncate(&c.batch.root, call.before)
	c.room = call.room
	c.release()
}

// commit emits the batches that the call has held. If it has dropped any, the caller encodes
// the rows after those again.
func (c *Collector) commit() error {
	c.call.isOpen = false
	for _, b := range c.call.held {
		if c.emit(b) != nil {
			break
		}
	}
	if c.call.dropped {
		c.emptyBatch()
	}
	c.release()
	return c.failure
}

// release keeps the batches that were held for a later call, unless they were many.
func (c *Collector) release() {
	if c.call.heldBytes <= 2*maxHeldBytes {
		c.spare = append(c.spare, c.call.held...)
	}
	clear(c.call.held)
}

// truncate drops all but the first n slots of v, which may be half filled.
func truncate(v *column.Vector, n int) {
	v.Len, v.Valid = n, v.Valid[:min(len(v.Valid), vec.Words(n))]
	if len(v.Offsets) > 0 {
		v.Offsets, n = v.Offsets[:n+1], int(v.Offsets[n])
		v.Data = v.Data[:min(n, len(v.Data))]
	}
	for i := range v.Children {
		truncate(&v.Children[i], n)
	}
}
