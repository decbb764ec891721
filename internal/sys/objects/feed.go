package objects

import (
	"context"

	"github.com/colophon/colophon/internal/sys/publish"
)

// A Feed adds objects to a folder. Each appears soon after it is closed, and by the end of Sync.
type Feed struct {
	output
	key     string
	isIndex func(name string) bool
}

// NewFeed returns a feed in which an index appears only after all that was closed before it.
func NewFeed(ctx context.Context, s Store, key string, isIndex func(name string) bool) *Feed {
	d := &Feed{key: key, isIndex: isIndex}
	d.start(ctx, s, func() { _ = d.Discard() })
	return d
}

// Create starts an object, under a name that no other writer takes.
func (d *Feed) Create(name string) (publish.Part, error) {
	if err := publish.CheckName(name); err != nil {
		return nil, err
	}
	w := d.newWriter(keyOf(d.key, name), false)
	w.closed = func() error {
		if d.isIndex(name) {
			if err := d.Sync(); err != nil {
				return err
			}
		}
		return w.publish()
	}
	return w, nil
}

// Commit waits for the objects that have been closed.
func (d *Feed) Commit(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { d.fail(ctx.Err()) })()
	if err := d.Sync(); err != nil {
		return err
	}
	d.finish()
	return nil
}

// Discard aborts the objects that have not appeared.
func (d *Feed) Discard() error { return d.discard(nil) }
