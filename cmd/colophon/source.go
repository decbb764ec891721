package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/sys/tempfile"
)

var errStdinTwice = usagef("standard input can be read only once")

// isStream reports whether path is "-" or a pipe, which can be read only once.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// source opens one file, a URL, or standard input for "-", until the command returns.
func (s *session) source(path string) (columnar.Source, error) {
	if isStoreURL(path) {
		return s.openObject(path)
	}
	if isURL(path) {
		f, err := remote.Open(s.ctx, path, nil)
		if err != nil {
			return nil, err
		}
		s.cleanup = append(s.cleanup, f.Close)
		return f, nil
	}
	if isStream(path) {
		name, r, err := s.stream(path)
		if err != nil {
			return nil, err
		}
		return s.spool(name, r)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s.cleanup = append(s.cleanup, f.Close)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return namedSource{io.NewSectionReader(f, 0, info.Size()), path}, nil
}

// stream opens a pipe, or standard input for "-". Nothing interrupts a read of a
// terminal, so a goroutine reads, and Ctrl-C ends only the wait for it.
func (s *session) stream(path string) (name string, _ io.Reader, err error) {
	name, in := "standard input", s.stdin
	if path == "-" && s.readStdin {
		return "", nil, errStdinTwice
	}
	s.readStdin = s.readStdin || path == "-"
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		name = path
		in = f
		s.cleanup = append(s.cleanup, f.Close)
	}
	r, w := io.Pipe()
	s.cleanup = append(s.cleanup, r.Close)
	context.AfterFunc(s.ctx, func() { w.CloseWithError(s.ctx.Err()) })
	go func() {
		_, err := io.Copy(w, in)
		w.CloseWithError(err)
	}()
	return name, r, nil
}

type namedSource struct {
	*io.SectionReader
	name string
}

func (n namedSource) Name() string { return n.name }

// spool copies a stream to a temporary file, so that it can be read in any order.
func (s *session) spool(name string, r io.Reader) (columnar.Source, error) {
	copied, err := s.newSpool().Add(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return namedSource{copied, name}, nil
}

// newSpool returns one that is closed when the command returns.
func (s *session) newSpool() *tempfile.Spool {
	spool := new(tempfile.Spool)
	s.cleanup = append(s.cleanup, spool.Close)
	return spool
}
