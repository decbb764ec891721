package columnar

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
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
	old       *table.Replacement // nil unless the output is a folder that appears whole

	stream io.Writer // nil for a folder
	place  place     // nil for the caller's stream
	err    error     // of a failed write
}

// A place is a file or a folder that is yet to appear.
type place interface {
	Dir() string
	Commit() error
	Discard()
}

func (s *sink) File() (io.Writer, error) {
	if s.isPath {
		f, err := publish.NewFile(s.name, s.exclusive)
		if err != nil {
			return nil, err
		}
		s.stream, s.place = f, f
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

// startFolder gives out the place for its files. stored has those of their columns whose types are known.
func (s *sink) startFolder(out *folder.Writer, stored column.Schema) error {
	if !s.appends {
		d, err := s.newFolder(out.Replaceable)
		out.Start(d)
		return err
	}
	if err := table.CheckAppend(s.name, out.Keys, stored); err != nil {
		return err
	}
	feed, err := publish.NewFeed(s.name)
	if err != nil {
		return err
	}
	s.place = feed
	out.Start(feed)
	return nil
}

func (s *sink) newFolder(replaceable func(fs.DirEntry) bool) (*publish.Folder, error) {
	d, err := publish.NewFolder(s.name, s.exclusive, replaceable)
	if err != nil {
		return nil, err
	}
	s.old = &table.Replacement{Path: d.Path()}
	d.Guard = s.old.Check
	s.place = d
	return d, nil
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
	return s.place.Commit()
}

func (s *sink) discard() {
	if s.place != nil {
		s.place.Discard()
	}
}
