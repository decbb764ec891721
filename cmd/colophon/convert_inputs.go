package main

import (
	"bytes"
	"cmp"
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
	size  int64    // of text; -1 if it is a stream
	urls  []string // of a table in a store
}

// openInputs opens the operands. Local tables that stand side by side become one, as do
// those in one store, and web URLs and streams.
func (c *conversion) openInputs(operands []string) error {
	operands = c.expandTextGlobs(operands)
	stored, err := c.locateAll(operands)
	if err != nil {
		return err
	}
	var paths []string
	var sources []columnar.Source
	flush := func() (err error) {
		var t *columnar.Table
		switch {
		case paths != nil && stored.isSeveral:
			t, err = c.keep(columnar.OpenFS(c.ctx, table.Several{Patterns: paths}, ".", &c.options))
		case paths != nil:
			t, err = c.openPaths(paths...)
		case sources != nil:
			t, err = c.openSources(sources...)
		default:
			return nil
		}
		c.inputs = append(c.inputs, input{table: t})
		paths, sources = nil, nil
		return err
	}
	for i, path := range operands {
		if isStoreURL(path) {
			if err := cmp.Or(flush(), c.addStoreInput(stored, i)); err != nil {
				return err
			}
			continue
		}
		text, src, err := c.openInput(path)
		if err == nil && (text != nil || src != nil && paths != nil || src == nil && sources != nil) {
			err = flush()
		}
		switch {
		case err != nil:
			return err
		case text != nil:
			c.inputs = append(c.inputs, *text)
		case src != nil:
			sources = append(sources, src)
		default:
			paths = append(paths, path)
		}
	}
	return flush()
}

// openInput returns text, or a file of a table that has no path, or else neither.
func (c *conversion) openInput(path string) (text *input, src columnar.Source, err error) {
	if isStream(path) {
		return c.openStream(path)
	}
	if isURL(path) {
		src, err = c.source(path)
		if err != nil {
			return nil, nil, err
		}
		format, err := c.sniff(src)
		if format == notText || err != nil {
			return nil, src, err
		}
		return c.sourceText(src, format), nil, nil
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return nil, nil, nil // it may be a glob
	}
	format, err := c.sniffFile(path, info)
	if format == notText || err != nil {
		return nil, nil, err
	}
	return c.textInput(path, format, info.Size(), func() (io.ReadCloser, error) { return os.Open(path) }), nil, nil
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
func (c *conversion) openStream(path string) (in *input, file columnar.Source, err error) {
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
