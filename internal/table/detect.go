package table

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strings"

	carbonread "github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// How much of a file's end is read at once, in the hope that it holds the footer.
const (
	localTail  = 16 << 10
	remoteTail = 64 << 10
)

// isLocal reports whether reads of src cost little more than their bytes.
func isLocal(src fetch.Source) bool {
	switch src.(type) {
	case *bytes.Reader, *strings.Reader, *openFile:
		return true
	}
	return false
}

// A tailed input serves reads of the file's end, and of its start, from memory.
type tailed struct {
	format.Input
	head, tail []byte
}

func (t *tailed) ReadAt(p []byte, off int64) error {
	if err := format.CheckExtent(off, int64(len(p)), t.Size()); err != nil {
		return err
	}
	start := t.Size() - int64(len(t.tail))
	before := min(int64(len(p)), max(0, start-off))
	if before < int64(len(p)) {
		copy(p[before:], t.tail[off+before-start:])
	}
	known := copy(p[:before], t.head[min(off, int64(len(t.head))):])
	return t.Input.ReadAt(p[known:before], off+int64(known))
}

// readMetadata finds the file's format from its content, and opens it as that.
func (f *File) readMetadata(ctx context.Context, o *Options) error {
	src, local, err := f.Acquire()
	if err != nil {
		return err
	}
	defer f.Release()
	if src.Size() <= 0 {
		return fault.Corrupt("the file is empty")
	}
	budget, size := memory.NewBudget(o.MemoryLimit), int64(remoteTail)
	if local {
		size = localTail
	}
	in := &tailed{Input: &fetch.Direct{Ctx: ctx, Source: src, Counters: o.Counters}, tail: make([]byte, min(size, src.Size()))}
	if err := in.Input.ReadAt(in.tail, src.Size()-int64(len(in.tail))); err != nil {
		return err
	}
	env := &format.Env{Input: in, Budget: budget, SkipChecksums: o.SkipChecksums}
	if local {
		env.Reread = f.reread
	}
	if isParquetMagic(in.tail[max(0, len(in.tail)-4):]) {
		f.Stored, err = read.Open(env, o.Keys)
		return err
	}
	head := make([]byte, min(size/4, src.Size())) // CarbonData has its schema there
	if err := in.ReadAt(head, 0); err != nil {
		return err
	}
	in.head, head = head, head[:min(16, len(head))]
	switch {
	case isParquetMagic(head[:min(4, len(head))]):
		err = fault.AtOffset(fault.Corrupt("a Parquet file with no footer: it is truncated, or still being written"), src.Size())
	case carbonread.Sniff(head):
		f.Stored, err = openCarbon(env)
	default:
		err = cmp.Or(carbonread.RefuseOld(in), fault.AtOffset(fault.Corrupt("neither a Parquet nor a CarbonData file: it starts with %q", head), 0))
	}
	return err
}

func (f *File) reread(p []byte, off int64) error {
	src, _, err := f.Acquire()
	if err != nil {
		return err
	}
	defer f.Release()
	return (&fetch.Direct{Ctx: context.Background(), Source: src, Counters: new(fetch.Counters)}).ReadAt(p, off)
}

func isParquetMagic(b []byte) bool { return string(b) == "PAR1" || string(b) == "PARE" }

// An openFile is a file on disk, with the size that it had when first opened.
type openFile struct {
	*os.File
	size int64
}

func (f *openFile) Size() int64 { return f.size }
