package columnar

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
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
	read      map[string]bool // the tags of the appended files whose rows WriteTable has taken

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

// startFolder gives out the place for its files.
func (s *sink) startFolder(out *folder.Writer) error {
	if !s.appends {
		d, err := s.newFolder(out.Replaceable)
		out.Start(d)
		return err
	}
	if err := table.CheckAppend(s.name, out.Keys); err != nil {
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
	d.Guard = s.guard
	s.place = d
	return d, nil
}

// noteRead records that the output has the rows of a file.
func (s *sink) noteRead(path string) {
	if s.read == nil {
		s.read = map[string]bool{}
	}
	s.read[folder.AppendedTag(filepath.Base(path))] = true
}

// guard keeps a compaction from deleting what a service has published since its table was opened.
func (s *sink) guard(name string) error {
	if tag := folder.AppendedTag(name); tag != "" && !s.read[tag] {
		return fault.New(fs.ErrExist, "replacing the folder would delete %s, which Append published and whose rows the output lacks; "+
			"to add to a folder use Append, and to drop its rows delete it", name)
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
	return s.place.Commit()
}

func (s *sink) discard() {
	if s.place != nil {
		s.place.Discard()
	}
}
