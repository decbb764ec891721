package columnar

import (
	"cmp"
	"context"
	"io"

	"github.com/colophon/colophon/internal/sys/publish"
)

// A sink is the format.Sink of a Writer: the caller's stream, or a path. It makes
// nothing until the driver says whether that is to be a file or a folder.
type sink struct {
	name      string
	isPath    bool
	exclusive bool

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

func (s *sink) Folder(replaceable func(string) bool) (create func(string) (io.WriteCloser, error), single bool, err error) {
	if !s.isPath {
		return func(string) (io.WriteCloser, error) { return s, nil }, true, nil
	}
	folder, err := publish.NewFolder(s.name, s.exclusive, replaceable)
	if err != nil {
		return nil, false, err
	}
	s.place = folder
	return folder.Create, false, nil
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
