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
	fetch.Ends
}

func (t *tailed) ReadAt(p []byte, off int64) error {
	if err := format.CheckExtent(off, int64(len(p)), t.Size()); err != nil {
		return err
	}
	return t.Input.ReadAt(t.Fill(p, off, t.Size()))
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
	budget, size := memory.NewBudget(o.MemoryLimit), int64(fetch.RemoteTail)
	if local {
		size = fetch.LocalTail
	}
	in := &tailed{Input: &fetch.Direct{Ctx: ctx, Source: src, Counters: o.Counters}, Ends: fetch.Ends{Tail: make([]byte, min(size, src.Size()))}}
	if err := in.Input.ReadAt(in.Tail, src.Size()-int64(len(in.Tail))); err != nil {
		return err
	}
	env := &format.Env{Input: in, Budget: budget, SkipChecksums: o.SkipChecksums}
	if local {
		env.Reread = f.reread
	}
	if isParquetMagic(in.Tail[max(0, len(in.Tail)-4):]) {
		f.Stored, err = read.Open(env, o.Keys)
		return err
	}
	head := make([]byte, min(size/4, src.Size())) // CarbonData has its schema there
	if err := in.ReadAt(head, 0); err != nil {
		return err
	}
	in.Head, head = head, head[:min(16, len(head))]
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
