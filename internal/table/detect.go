package table

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// isLocal reports whether reads of src cost little more than their bytes.
func isLocal(src fetch.Source) bool {
	switch src.(type) {
	case *bytes.Reader, *strings.Reader, Copy:
		return true
	}
	return false
}

// A Copy is a source in memory or in a temporary file, which stands for the file of that name.
// Its reads are not counted.
type Copy struct {
	*io.SectionReader
	Of string
}

// Name returns c.Of.
func (c Copy) Name() string { return c.Of }

// ReadAtContext implements fetch.ContextReader.
func (c Copy) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	fetch.CountsOwnRequests(ctx)
	return c.ReadAt(p, off)
}

// An endsInput keeps both ends of a file, where the formats have their metadata. The
// start is read when it is first needed, so it is for one goroutine, unlike other inputs.
type endsInput struct {
	format.Input
	fetch.Ends
	tailBytes int64
}

func (in *endsInput) ReadAt(p []byte, off int64) error {
	if err := format.CheckExtent(off, int64(len(p)), in.Size()); err != nil {
		return err
	}
	if off == 0 && in.Head == nil && int64(len(p)) <= in.tailBytes/4 {
		head := make([]byte, min(in.tailBytes/4, in.Size()))
		if err := in.Input.ReadAt(in.Fill(head, 0, in.Size())); err != nil {
			return err
		}
		in.Head = head
	}
	return in.Input.ReadAt(in.Fill(p, off, in.Size()))
}

var spareTails = sync.Pool{New: func() any { return new([]byte) }}

// withEnds reads the end of a file, which every format needs, into buf's memory.
func withEnds(direct format.Input, local bool, buf *[]byte) (*endsInput, error) {
	in := &endsInput{Input: direct, tailBytes: fetch.RemoteTail}
	if local {
		in.tailBytes = fetch.LocalTail
	}
	*buf = vec.Resize(*buf, int(min(in.tailBytes, direct.Size())))
	in.Tail = *buf
	return in, direct.ReadAt(in.Tail, direct.Size()-int64(len(in.Tail)))
}

// Sniff returns the driver of a file's format, or nil if none knows it.
func Sniff(in format.Input) (format.Driver, error) {
	for _, d := range Drivers {
		if found, err := d.Sniff(in); found || err != nil {
			return d, err
		}
	}
	return nil, nil
}

func unknownFormat(in format.Input) error {
	head := make([]byte, min(16, in.Size()))
	if err := in.ReadAt(head, 0); err != nil {
		return err
	}
	var names []string
	for _, d := range Drivers {
		names = append(names, "a "+d.Name())
	}
	return fault.AtOffset(fault.Corrupt("neither %s file: it starts with %q", strings.Join(names, " nor "), head), 0)
}

// readMetadata finds the file's format from its content, and opens it as that.
func (f *File) readMetadata(ctx context.Context, o *Options) error {
	src, local, err := f.Acquire(ctx)
	if err != nil {
		return err
	}
	defer f.Release()
	if src.Size() == 0 && f.mayBeEmpty {
		return nil // Spark skips such a file
	}
	if src.Size() <= 0 {
		return fault.Corrupt("the file is empty")
	}
	tail := spareTails.Get().(*[]byte)
	defer spareTails.Put(tail)
	in, err := withEnds(&fetch.Direct{Ctx: ctx, Source: src, Counters: o.Counters}, local, tail)
	if err != nil {
		return err
	}
	driver, err := Sniff(in)
	if err != nil {
		return err
	}
	if driver == nil && f.mayBeOther && !hasExtension(f.name) {
		return nil
	}
	if driver == nil {
		return unknownFormat(in)
	}
	env := &format.Env{Input: in, Budget: memory.NewBudget(o.MemoryLimit), SkipChecksums: o.SkipChecksums}
	if local {
		env.Reread = f.reread
	}
	f.size = in.Size()
	f.digest = digestOf(in.Size(), xxhash.Sum64(in.Tail[max(0, len(in.Tail)-fetch.LocalTail):]), nil)
	f.Stored, err = driver.Open(env, format.OpenOptions{Keys: o.Keys})
	return err
}

func (f *File) reread(p []byte, off int64) error {
	src, _, err := f.Acquire(context.Background())
	if err != nil {
		return err
	}
	defer f.Release()
	return (&fetch.Direct{Ctx: context.Background(), Source: src, Counters: new(fetch.Counters)}).ReadAt(p, off)
}

// LooksLikeTable reports whether a file that has this name and start is meant to be of
// one of the formats, and not text. A magic alone may be the start of a word, so
// a control byte must come right after it.
func LooksLikeTable(name string, head []byte) bool {
	isControl := func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }
	// The zeros keep the end of head from being taken for that of a file.
	front := bytes.NewReader(append(slices.Clip(head), make([]byte, 16)...))
	driver, _ := Sniff(&fetch.Direct{Ctx: context.Background(), Source: front, Counters: new(fetch.Counters)})
	return driver != nil && (len(head) <= 4 || bytes.ContainsFunc(head[:min(len(head), 8)], isControl)) ||
		hasExtension(name) || hasRole(name, format.Record)
}

func hasExtension(name string) bool {
	return slices.ContainsFunc(Drivers, func(d format.Driver) bool { return d.Extension() == filepath.Ext(name) })
}
