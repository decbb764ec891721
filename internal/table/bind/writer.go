package bind

import (
	"reflect"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A writer encodes values of T for a collector.
type writer[T any] struct {
	*Collector
	add         adder
	proof       *proof // nil if T has none
	runsMethods bool

	run      []T // copies of the rows that are yet to be encoded
	step     int // how many of them are encoded at a time
	mostRows int // of a batch
}

// Write adds all the rows, or fails and adds none, also if a method of theirs panics. It keeps
// nothing that they could change. An error numbers them from first, and leaves c usable
// unless it is the [Collector.Failure].
func Write[T any](c *Collector, rows []T, first int64) error {
	if c.failure != nil {
		return c.failure
	}
	w, ok := c.last.(*writer[T])
	if !ok {
		var err error
		w, err = turnTo[T](c)
		if err != nil {
			return err
		}
	}
	c.first = first - int64(c.batch.root.Len+len(w.run))
	size, fit := w.prove(rows)
	switch {
	case !fit:
		return w.checkAndAdd(rows, first)
	case len(w.run)+len(rows) < cap(w.run) && c.waitingBytes+size < batchBytes:
		w.run = append(w.run, rows...)
		c.waitingBytes += size
		return nil
	}
	return c.fail(w.addChecked(rows))
}

// turnTo makes the writer of T the one whose rows may wait.
func turnTo[T any](c *Collector) (*writer[T], error) {
	t := reflect.TypeFor[T]()
	w, ok := c.writers[t].(*writer[T])
	if !ok {
		c.runsMethods = false
		add, err := c.compile(t, c.root)
		if err != nil {
			return nil, err
		}
		w = &writer[T]{Collector: c, add: add, runsMethods: c.runsMethods, step: runLength(t)}
		if c.options.Vet == nil && !w.runsMethods {
			w.proof = c.encoder.prove(t, c.root)
		}
		w.mostRows = min(batchRows, int(batchBytes/(t.Size()+1)))
		w.run = make([]T, 0, w.step)
		c.writers[t] = w
	}
	err := c.encodeWaiting()
	c.last = w
	return w, err
}

// prove reports whether it has shown that all the rows fit, and returns about their size.
func (w *writer[T]) prove(rows []T) (total int64, fit bool) {
	// For a call of middling size, checking what has been encoded costs less.
	if w.proof == nil || len(rows) >= cap(w.run) && len(rows) <= 4*batchRows {
		return 0, false
	}
	const step = 64 // rows, which stay in the cache from one column to the next
	for done := 0; done < len(rows); done += step {
		size, fit := w.proof.test(rowsOf(rows[done:min(done+step, len(rows))]))
		if !fit {
			return 0, false
		}
		total += size
	}
	return total + int64(len(rows))*int64(reflect.TypeFor[T]().Size()), true
}

// addChecked adds rows that fit, after those that wait.
func (w *writer[T]) addChecked(rows []T) error {
	w.isChecked = true
	return w.encodeAll(rows)
}

func (w *writer[T]) encodeWaiting() error { return w.addChecked(nil) }

// checkAndAdd checks rows by encoding them. To bound its memory it may drop what it has encoded
// and do that again, but not if that would run the rows' methods again, which could then fail.
func (w *writer[T]) checkAndAdd(rows []T, first int64) error {
	c := w.Collector
	if err := c.fail(w.encodeWaiting()); err != nil {
		return err
	}
	c.begin(!w.runsMethods)
	defer c.abort()
	c.isChecked = false
	if err := w.encodeAll(rows); err != nil {
		return err
	}
	if err := c.vet(); err != nil {
		return err
	}
	if err := c.commit(); err != nil || !c.call.dropped {
		return err
	}
	c.first = first + int64(c.call.heldRows)
	return c.fail(w.addChecked(rows[c.call.heldRows:]))
}

// encodeAll moves the run, and then rows, into batches.
func (w *writer[T]) encodeAll(rows []T) error {
	used := min(len(w.run)+len(rows), cap(w.run))
	if used == 0 {
		return nil
	}
	defer func() { // also after a panic
		clear(w.run[:used])
		w.run = w.run[:0]
		w.waitingBytes = 0
	}()
	for len(w.run)+len(rows) > 0 {
		n := min(len(rows), cap(w.run)-len(w.run))
		w.run, rows = append(w.run, rows[:n]...), rows[n:]
		if err := w.encodeRun(); err != nil {
			return err
		}
		w.run = w.run[:0]
	}
	return nil
}

func (w *writer[T]) encodeRun() error {
	for done := 0; done < len(w.run); {
		root := &w.batch.root
		before, room := root.Len, w.room
		n := min(w.step, len(w.run)-done)
		m := w.add(root, rowsOf(w.run[done:done+n]), nil)
		switch {
		case m == nil:
			done += n
			if room-w.room < batchBytes/4 {
				w.step = min(2*w.step, cap(w.run))
			}
			if root.Len < w.mostRows && room <= batchBytes {
				continue
			}
		case m.err != errFull:
			return fault.AtRow(m.err, w.first+int64(m.slot))
		case room > batchBytes:
			return fault.AtRow(fault.Limit("the row is larger than 1.5 GiB"), w.first)
		default:
			truncate(root, before)
			if before == 0 {
				w.step, w.room = max(n/2, 1), batchBytes
				if n == 1 {
					w.room = maxRowBytes // for a batch of this row alone
				}
				continue
			}
		}
		if err := w.pass(); err != nil {
			return err
		}
	}
	return nil
}
