package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/text/ingest"
)

// An input is a table, or else text.
type input struct {
	table *columnar.Table
	text  ingest.Input
	size  int64 // of text; -1 if it is a stream
}

// openInputs opens the operands. Files of Parquet or CarbonData that stand side
// by side become one table, whose columns are the union of theirs.
func (c *conversion) openInputs(paths []string) error {
	var files []columnar.Source
	flush := func() error {
		if len(files) == 0 {
			return nil
		}
		t, err := c.openSources(files...)
		c.inputs, files = append(c.inputs, input{table: t}), nil
		return err
	}
	for _, path := range c.expandTextGlobs(paths) {
		in, file, err := c.openInput(path, len(paths) == 1)
		if err == nil && file == nil {
			err = flush()
			c.inputs = append(c.inputs, in)
		} else if err == nil {
			files = append(files, file)
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// openInput returns text or a table, or else one file of a table.
func (c *conversion) openInput(path string, alone bool) (in input, file columnar.Source, err error) {
	if isStream(path) {
		return c.openStream(path)
	}
	var format ingest.Format
	if isURL(path) {
		file, err = c.source(path)
		if err != nil {
			return in, nil, err
		}
		format, err = c.sniff(file)
		if format == notText || err != nil {
			return in, file, err
		}
		return c.sourceText(file, format), nil, nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		format, err = c.sniffFile(path, info)
		if err != nil {
			return in, nil, err
		} else if format != notText {
			return c.textInput(path, format, info.Size(), func() (io.ReadCloser, error) { return os.Open(path) }), nil, nil
		} else if !alone {
			file, err = c.source(path)
			return in, file, err
		}
	}
	in.table, err = c.open(path)
	return in, nil, err
}

func sourceName(src columnar.Source) string { return src.(interface{ Name() string }).Name() }

func (c *conversion) sniff(src columnar.Source) (format ingest.Format, err error) {
	head, err := io.ReadAll(io.NewSectionReader(src, 0, min(ingest.SniffBytes, src.Size())))
	return c.formatOf(sourceName(src), head), err
}

func (c *conversion) sniffFile(path string, info fs.FileInfo) (format ingest.Format, err error) {
	f, err := os.Open(path)
	if err != nil {
		return notText, err
	}
	defer f.Close()
	return c.sniff(namedSource{io.NewSectionReader(f, 0, info.Size()), path})
}

// openStream reads text as it comes if its schema is given. Anything else has to
// be read twice or out of order, and goes through a temporary file.
func (c *conversion) openStream(path string) (in input, file columnar.Source, err error) {
	name, r, err := c.stream(path)
	if err != nil {
		return in, nil, err
	}
	head, err := io.ReadAll(io.LimitReader(r, ingest.SniffBytes))
	if err != nil {
		return in, nil, fmt.Errorf("%s: %w", name, err)
	}
	r = io.MultiReader(bytes.NewReader(head), r)
	format := c.formatOf(name, head)
	if format != notText && c.schemaPath != "" {
		return c.textInput(name, format, -1, func() (io.ReadCloser, error) { return io.NopCloser(r), nil }), nil, nil
	}
	file, err = c.spool(name, r)
	if format == notText || err != nil {
		return in, file, err
	}
	return c.sourceText(file, format), nil, nil
}

// filesOf returns what a table is made of.
func filesOf(t *columnar.Table) *table.Dataset { return (*table.Handle)(t).Dataset() }
