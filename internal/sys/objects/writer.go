package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/sys/publish"
)

const (
	// An output has this many parts' worth of bytes on their way, in however many requests.
	partsInFlight = 8
	// cleanUpTime bounds the requests that undo an output, which go on when its context has ended.
	cleanUpTime = 30 * time.Second
)

// An output is the uploads of one file or folder. They run behind their writers, and the first
// failure ends them all.
//
// Invariant: no request starts once ctx has ended, so after that and running.Wait the uploads are at rest.
type output struct {
	store   Store
	ctx     context.Context
	fail    context.CancelCauseFunc
	running sync.WaitGroup

	mu       sync.Mutex
	freed    sync.Cond
	requests int
	bytes    int // in those
	open     map[*Writer]bool
	spare    [][]byte
	doubt    error // an ErrInDoubt, which an earlier failure must not hide

	discarding sync.Once
	untrack    func()
	leftovers  error // of discard
}

func (o *output) start(ctx context.Context, s Store, discard func()) {
	o.store = s
	o.ctx, o.fail = context.WithCancelCause(ctx)
	o.freed.L = &o.mu
	o.open = map[*Writer]bool{}
	o.untrack = publish.Track(discard)
}

// Dir returns "", since there is no place for temporary files beside the output.
func (o *output) Dir() string { return "" }

// send runs a request of so many bytes in the background, once there is room for it.
func (o *output) send(bytes int, request func() error) error {
	traits := o.store.Traits()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.requests >= traits.Requests || o.requests > 1 && o.bytes+bytes > partsInFlight*traits.PartBytes {
		o.freed.Wait()
	}
	if o.ctx.Err() != nil {
		return cmp.Or(o.doubt, context.Cause(o.ctx))
	}
	o.requests++
	o.bytes += bytes
	o.running.Go(func() {
		err := request()
		if err != nil {
			o.fail(err)
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		if errors.Is(err, ErrInDoubt) {
			o.doubt = err
		}
		o.requests--
		o.bytes -= bytes
		o.freed.Broadcast()
	})
	return nil
}

// Sync waits for the requests that have been sent, and returns the first failure.
func (o *output) Sync() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.requests > 0 {
		o.freed.Wait()
	}
	return cmp.Or(o.doubt, context.Cause(o.ctx))
}

// finish ends an output that has been published.
func (o *output) finish() {
	o.discarding.Do(func() {
		o.fail(fs.ErrClosed)
		o.untrack()
	})
}

// discard aborts the uploads that are not complete, and then calls undo. It returns when that is
// done, also to a second caller.
func (o *output) discard(undo func(context.Context) error) error {
	o.discarding.Do(func() {
		defer o.untrack()
		o.mu.Lock()
		o.fail(fs.ErrClosed)
		o.mu.Unlock()
		o.running.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(o.ctx), cleanUpTime)
		defer cancel()
		o.mu.Lock()
		var open []*Writer
		for w := range o.open {
			open = append(open, w)
		}
		o.mu.Unlock()
		failures := make([]error, len(open))
		_ = parallel.Each(len(open), o.store.Traits().Requests, func(i int) error {
			failures[i] = open[i].upload.Abort(ctx)
			return nil
		})
		if err := cmp.Or(failures...); err != nil {
			o.leftovers = fmt.Errorf("an unfinished upload, which readers do not see, is left in the store: %v", err)
		}
		if undo != nil {
			o.leftovers = errors.Join(undo(ctx), o.leftovers)
		}
	})
	return o.leftovers
}

// A Writer makes one object of an output. One goroutine uses it at a time.
type Writer struct {
	out    *output
	key    string
	upload Upload
	closed func() error // what Close does

	buf     []byte
	parts   int           // that have been sent
	started chan struct{} // closed when Start has ended
	last    chan struct{} // closed when the last part has, and all before it
}

func (o *output) newWriter(key string, exclusive bool) *Writer {
	w := &Writer{out: o, key: key, upload: o.store.Upload(key, exclusive)}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.open[w] = true
	return w
}

// partBytes returns the size of the next part. Some stores want all parts alike, so the size is
// kept for four tenths of them. Then it doubles with each tenth, which makes room for 13 times as much.
func (w *Writer) partBytes() int {
	traits := w.out.store.Traits()
	return int(min(int64(traits.PartBytes)<<max(0, w.parts/(traits.MostParts/10)-3), 1<<30))
}

func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) {
		if len(w.buf) == w.partBytes() {
			if err := w.sendPart(); err != nil {
				return n, err
			}
			w.buf = w.out.buffer(w.partBytes())
		}
		more := min(len(p)-n, w.partBytes()-len(w.buf))
		w.buf = append(w.buf, p[n:n+more]...)
		n += more
	}
	return n, context.Cause(w.out.ctx)
}

// buffer returns an empty one that has room for a part.
func (o *output) buffer(size int) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.spare) > 0 {
		b := o.spare[len(o.spare)-1]
		o.spare = o.spare[:len(o.spare)-1]
		if cap(b) >= size {
			return b[:0]
		}
	}
	return make([]byte, 0, size)
}

func (o *output) recycle(b []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.spare) < 2 {
		o.spare = append(o.spare, b)
	}
}

func (w *Writer) sendPart() error {
	o, traits := w.out, w.out.store.Traits()
	if w.parts == traits.MostParts {
		return fault.Limit("the object needs more than %d parts; set FileBytes (--file-size), or a larger PartBytes", w.parts)
	}
	index, data, previous, done := w.parts, w.buf, w.last, make(chan struct{})
	if index == 0 {
		w.started = make(chan struct{})
	}
	w.parts++
	w.buf = nil
	w.last = done
	return o.send(len(data), func() (err error) {
		// What waits for this part must find the output failed.
		step := func(do func() error) {
			if err == nil && o.ctx.Err() == nil {
				err = w.named(do())
			}
			if err != nil {
				o.fail(err)
			}
		}
		defer close(done)
		if index == 0 {
			step(func() error { return w.upload.Start(o.ctx) })
			close(w.started)
		}
		<-w.started
		if index > 0 && traits.RealFolders {
			<-previous
		}
		step(func() error { return w.upload.Part(o.ctx, index, data) })
		if o.ctx.Err() == nil { // or else the transport may still be reading it
			o.recycle(data)
		}
		if index > 0 {
			<-previous
		}
		return err
	})
}

func (w *Writer) named(err error) error { return fault.InFile(err, urlOf(w.out.store, w.key)) }

// publish has the object appear, in the background.
func (w *Writer) publish() error {
	o := w.out
	if w.parts > 0 && len(w.buf) > 0 {
		if err := w.sendPart(); err != nil {
			return err
		}
	}
	data := w.buf
	w.buf = nil
	return o.send(len(data), func() (err error) {
		if w.parts > 0 {
			<-w.last
		}
		switch {
		case o.ctx.Err() != nil:
			return nil
		case w.parts == 0:
			err = w.upload.Put(o.ctx, data)
		default:
			err = w.upload.Complete(o.ctx, w.parts)
		}
		if err == nil {
			o.mu.Lock()
			defer o.mu.Unlock()
			delete(o.open, w)
		}
		return w.named(err)
	})
}

// Release returns the bytes that wait for the rest of a part.
func (w *Writer) Release() int64 { return int64(cap(w.buf)) }

// Close says that the object is complete.
func (w *Writer) Close() error { return w.closed() }
