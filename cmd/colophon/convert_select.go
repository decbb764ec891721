package main

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/text"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

func (f *convertFlags) writesText() bool { return f.to == "csv" || f.to == "jsonl" }

func (c *conversion) toTerminal() bool { return c.terminal && (c.out == "-" || c.out == "/dev/stdout") }

// textExtension returns that of a name in lower case, and whether .gz follows it.
func textExtension(name string) (extension string, isGzip bool) {
	name, isGzip = strings.CutSuffix(strings.ToLower(name), ".gz")
	return filepath.Ext(name), isGzip
}

// settleText is settleOutput where the name or --to says that OUT is text.
func (f *convertFlags) settleText(flags *flag.FlagSet, out string, isFolder bool) error {
	extension, _ := textExtension(out)
	named := map[ingest.Format]string{ingest.CSV: "csv", ingest.JSON: "jsonl"}[ingest.FormatOfName(out)]
	switch {
	case isFolder:
		return usagef("OUT is a folder, and text goes into one file")
	case f.to == "" && extension == ".json":
		return usagef("OUT ends in .json, but convert writes JSON Lines; name it .jsonl, or give --to jsonl")
	case f.to == "":
		f.to = named
	case named != "" && named != f.to, slices.Contains([]string{".parquet", ".carbondata"}, extension):
		return usagef("OUT ends in %s, and --to is %s", extension, f.to)
	}
	return refuse(flags, tablesOnly, "is for Parquet or CarbonData, and OUT is text")
}

// writeSelection writes the rows and columns that the flags choose of the only input, which
// is first given the schema if that has fields.
func (c *conversion) writeSelection(schema column.Schema) (err error) {
	t := c.inputs[0].table
	c.inheritMetadata()
	if schema.Fields != nil {
		t, err = c.present(t, schema)
	}
	if err != nil {
		return err
	}
	if err := c.query.Where.Check(t.Schema()); err != nil { // the writer's error would name OUT
		return err
	}
	c.query.Columns = c.columns
	schema, err = t.Select(c.columns)
	if err != nil {
		return err
	}
	if err := c.checkKeysAreKept(schema); err != nil {
		return err
	}
	if c.writesText() {
		c.tellMeanings(t, schema)
		batches := t.Batches(c.ctx, c.query)
		if c.writer.SortBy != nil {
			batches, err = c.sorted(schema, batches)
		}
		if err != nil {
			return err
		}
		return c.writeText(schema, batches)
	}
	w, err := c.create(schema)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.WriteQuery(c.ctx, t, c.query); err != nil {
		return err
	}
	return c.finish(w)
}

// tellMeanings says what the chosen values stand for, where text has no place for that.
func (c *conversion) tellMeanings(t *columnar.Table, chosen column.Schema) {
	meanings := filesOf(t).Meanings()
	timed := colpath.Index(filesOf(t).Timed())
	for n := range colpath.Walk(chosen) {
		meaning := meanings.Of(n)
		if d := vec.DurationOf(new(timed[n.Key].Type)); d != 0 {
			meaning = "counts of a " + d.String()
		}
		if meaning != "" {
			c.notices.Add(fmt.Sprintf("column %s: the values are %.200s, which text does not say", n.Path, meaning))
		}
	}
}

// checkKeysAreKept refuses to sort or partition by a column that is not among those of --columns.
func (c *conversion) checkKeysAreKept(kept column.Schema) error {
	for _, key := range slices.Concat(c.writer.SortBy, c.writer.PartitionBy) {
		_, asGiven := colpath.Find(kept, key)
		name := key
		if colon := strings.LastIndexByte(key, ':'); colon >= 0 {
			name = key[:colon]
		}
		_, withoutDirection := colpath.Find(kept, name)
		if c.columns != nil && asGiven != nil && withoutDirection != nil {
			return usagef("--columns leaves out %s, by which OUT is to be sorted or partitioned", name)
		}
	}
	return nil
}

// sorted returns the rows in the order of --sort-by. They pass through Parquet in an encrypted temporary file.
func (c *conversion) sorted(schema column.Schema, batches iter.Seq2[*column.Batch, error]) (iter.Seq2[*column.Batch, error], error) {
	file, err := c.newSpool().AddWritten(func(w io.Writer) error { return c.writeSorted(w, schema, batches) })
	if err != nil {
		return nil, err
	}
	t, err := columnar.OpenSources(c.ctx, &columnar.Options{MemoryLimit: c.options.MemoryLimit, Concurrency: c.options.Concurrency}, namedSource{file, c.out})
	if err != nil {
		return nil, err
	}
	c.cleanup = append(c.cleanup, t.Close)
	return t.Batches(c.ctx, columnar.Query{}), nil
}

func (c *conversion) writeSorted(out io.Writer, schema column.Schema, batches iter.Seq2[*column.Batch, error]) error {
	w, err := columnar.NewWriter(out, schema, &columnar.WriterOptions{
		SortBy: c.writer.SortBy, Lossy: c.writer.Lossy, MemoryLimit: c.writer.MemoryLimit, Concurrency: c.writer.Concurrency,
	})
	if err != nil {
		return err
	}
	defer w.Abort()
	for b, err := range batches {
		if err == nil {
			err = w.WriteBatch(b)
		}
		if err != nil {
			return err
		}
	}
	return w.CloseContext(c.ctx)
}

// writeText has OUT appear whole or not at all.
func (c *conversion) writeText(schema column.Schema, batches iter.Seq2[*column.Batch, error]) (err error) {
	print := func(w io.Writer) error { return c.printText(w, schema, batches) }
	switch {
	case c.out == "-":
		return print(c.stdout)
	case c.outStore != nil:
		err = c.publishObject(print)
	default:
		err = c.publishFile(print)
	}
	if errors.Is(err, fs.ErrExist) && !c.overwrite {
		return c.errExists()
	}
	return fault.InFile(err, c.out)
}

func (c *conversion) publishObject(print func(io.Writer) error) error {
	object, err := objects.NewObject(c.ctx, c.outStore.Store, c.outStore.Root, !c.overwrite)
	if err != nil {
		return err
	}
	err = print(object)
	if err == nil {
		err = object.Commit(c.ctx)
	}
	if err != nil {
		return errors.Join(err, object.Discard())
	}
	return nil
}

func (c *conversion) publishFile(print func(io.Writer) error) error {
	file, err := publish.NewFile(c.out, !c.overwrite)
	if err != nil {
		return err
	}
	err = print(file)
	if err == nil {
		err = c.ctx.Err()
	}
	if err == nil {
		err = file.Commit()
	}
	if err != nil {
		file.Discard()
	}
	return err
}

func (c *conversion) printText(w io.Writer, schema column.Schema, batches iter.Seq2[*column.Batch, error]) error {
	_, isGzip := textExtension(c.out)
	o := &text.WriteOptions{Terminal: c.toTerminal(), Concurrency: c.options.Concurrency}
	if c.to == "csv" {
		o.Format = text.CSV
		o.Delimiter = ingest.DelimiterOfName(c.out)
	}
	if o.Terminal {
		c.progress.end()
	}
	if !c.writer.Lossy {
		batches = wellFormed(schema, batches)
	}
	if !isGzip {
		return text.Write(w, schema, batches, o)
	}
	packed := gzip.NewWriter(w)
	if err := text.Write(packed, schema, batches, o); err != nil {
		return err
	}
	return packed.Close()
}

// wellFormed ends the batches at a value that printing would change, such as text that is not UTF-8.
func wellFormed(schema column.Schema, batches iter.Seq2[*column.Batch, error]) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		checker := vec.NewChecker(schema)
		checker.AnyTime = true
		var rows int64
		for b, err := range batches {
			if err == nil {
				err = checker.Check(b, rows)
				rows += int64(b.Len)
			}
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}
