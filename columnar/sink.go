package columnar

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/folder"
)

// A sink is the format.Sink of a Writer: the caller's stream, or a path. It makes
// nothing until the driver says whether that is to be a file or a folder.
type sink struct {
	name      string
	isPath    bool
	appends   bool
	exclusive bool
	store     *objects.FS        // whose root is the output; nil for the disk
	ctx       context.Context    // of store's requests
	old       *table.Replacement // nil unless the output is a folder that appears whole

	stream io.Writer // nil for a folder
	place  place     // nil for the caller's stream
	err    error     // of a failed write
}

// A place is a file or a folder that is yet to appear.
type place interface {
	Dir() string
	Commit(context.Context) error
	// Discard's error tells what it has had to leave behind.
	Discard() error
}

// onDisk makes a place of one whose steps are too quick to cancel.
type onDisk struct {
	local interface {
		Dir() string
		Commit() error
		Discard()
	}
}

func (p onDisk) Dir() string                  { return p.local.Dir() }
func (p onDisk) Commit(context.Context) error { return p.local.Commit() }

func (p onDisk) Discard() error {
	p.local.Discard()
	return nil
}

func (s *sink) File() (io.Writer, error) {
	switch {
	case s.store != nil:
		o, err := objects.NewObject(s.ctx, s.store.Store, s.store.Root, s.exclusive)
		if err != nil {
			return nil, err
		}
		s.stream, s.place = o, o
	case s.isPath:
		f, err := publish.NewFile(s.name, s.exclusive)
		if err != nil {
			return nil, err
		}
		s.stream, s.place = f, onDisk{f}
	}
	return s, nil
}

func (s *sink) Folder(replaceable func(string) bool) (create format.Creator, single bool, err error) {
	if !s.isPath {
		return func(string) (io.WriteCloser, error) { return s, nil }, true, nil
	}
	d, err := s.newFolder(func(e fs.DirEntry) bool { return !e.IsDir() && replaceable(e.Name()) })
	return func(name string) (io.WriteCloser, error) { return d.Create(name) }, false, err
}

// startFolder gives out the place for its files. stored has their columns, as they will be read.
func (s *sink) startFolder(out *folder.Writer, stored column.Schema) error {
	if !s.appends {
		d, err := s.newFolder(out.Replaceable)
		out.Start(d)
		return err
	}
	if s.store != nil {
		if err := table.CheckAppend(s.ctx, s.store, ".", out.Keys, stored); err != nil {
			return err
		}
		feed := objects.NewFeed(s.ctx, s.store.Store, s.store.Root, table.IsIndex)
		s.place = feed
		out.Start(feed)
		return nil
	}
	if err := table.CheckAppend(context.Background(), nil, s.name, out.Keys, stored); err != nil {
		return err
	}
	feed, err := publish.NewFeed(s.name)
	if err != nil {
		return err
	}
	s.place = onDisk{feed}
	out.Start(feed)
	return nil
}

func (s *sink) newFolder(replaceable func(fs.DirEntry) bool) (folder.Place, error) {
	s.old = &table.Replacement{Path: s.name}
	if s.store != nil {
		d, err := objects.NewFolder(s.ctx, s.store.Store, s.store.Root, s.exclusive, objects.Rules{Replaceable: replaceable, IsIndex: table.IsIndex})
		if err != nil {
			return nil, err
		}
		d.Guard = s.old.Check
		s.place = d
		return d, nil
	}
	d, err := publish.NewFolder(s.name, s.exclusive, replaceable)
	if err != nil {
		return nil, err
	}
	s.old.Path = d.Path()
	d.Guard = s.old.Check
	s.place = onDisk{d}
	return d, nil
}

// sync waits for the files that a store's feed is publishing.
func (s *sink) sync() error {
	if feed, ok := s.place.(*objects.Feed); ok {
		return feed.Sync()
	}
	return nil
}

// Write holds the stream to the contract of io.Writer.
func (s *sink) Write(p []byte) (int, error) {
	n, err := s.stream.Write(p)
	if err == nil && n != len(p) {
		n, err = 0, io.ErrShortWrite
	}
	s.err = cmp.Or(s.err, err)
	return n, err
}

func (*sink) Close() error { return nil }

// dir returns the folder that the output is in, or "" for the caller's stream.
func (s *sink) dir() string {
	if s.place == nil {
		return ""
	}
	return s.place.Dir()
}

// commit puts the output in its place, unless ctx has ended.
func (s *sink) commit(ctx context.Context) error {
	if s.place == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.place.Commit(ctx)
}

// discard returns its cause, with a note of anything that is left behind.
func (s *sink) discard(cause error) error {
	if s.place == nil {
		return cause
	}
	if left := s.place.Discard(); left != nil {
		return fmt.Errorf("%w; %v", cause, left)
	}
	return cause
}
