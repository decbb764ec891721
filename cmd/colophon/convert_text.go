package main

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/text/ingest"
)

func (c *conversion) declareText(flags *flag.FlagSet) {
	o := &c.text
	choiceFlag(flags, &c.from, "from", "read every IN as this `format`: csv, or jsonl for any JSON (default: by its name, else by its first bytes)", "csv", "jsonl")
	fileFlag(flags, &c.schemaPath, "schema", "give OUT the schema in `file`, as the schema command prints it, and guess nothing about text")
	flags.Func("delimiter", "CSV: the `character` between cells, or tab (default: that of a sep= line, else of .tsv or .psv, else the comma, semicolon, tab or | in the header)", func(s string) error {
		if s == "tab" || s == `\t` {
			s = "\t"
		}
		o.Delimiter = s
		if s == "" {
			return errors.New("give one character, or tab")
		}
		return o.Check()
	})
	o.Skip = -1
	countFlag(flags, &o.Skip, "skip", 0, "CSV: the table starts after `n` lines (default: after a title, if there plainly is one)")
	flags.BoolVar(&o.NoHeader, "no-header", false, "CSV: the first row is data")
	flags.BoolVar(&o.KeepBlankRows, "keep-blank-rows", false, "CSV: read a row of empty cells as a row of nulls, as --schema always does")
	flags.Func("null", "CSV: read a cell with this `text`, such as NA, and no quotes as null; may repeat", func(s string) error {
		o.Nulls = append(o.Nulls, strings.TrimSpace(s))
		return nil
	})
	choiceFlag(flags, &o.DateOrder, "date-order", "read dates such as 03/04/2025 in this `order`: dmy or mdy", "dmy", "mdy")
	choiceFlag(flags, &o.DecimalMark, "decimal-mark", "CSV: the `mark` before a fraction: '.' reads 1,234.5 and ',' reads 1.234,5", ".", ",")
}

// formatOf returns the format of text, or notText.
func (c *conversion) formatOf(name string, head []byte) ingest.Format {
	switch {
	case c.from == "csv":
		return ingest.CSV
	case c.from != "":
		return ingest.JSON
	case table.LooksLikeTable(name, head):
		return notText
	}
	return ingest.FormatOf(name, string(head))
}

const notText = ingest.Auto

func hasTextName(name string) bool { return ingest.FormatOfName(name) != notText }

// expandTextGlobs does for a pattern of text files what Open does for tables.
func (c *conversion) expandTextGlobs(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		var matches []string
		if _, err := os.Lstat(pattern); err != nil && (c.from != "" || hasTextName(pattern)) {
			matches, _ = filepath.Glob(pattern) // a bad pattern is a missing file
		}
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func (c *conversion) sourceText(src columnar.Source, format ingest.Format) *input {
	const requestBytes = 8 << 20
	return c.textInput(sourceName(src), format, src.Size(), func() (io.ReadCloser, error) {
		return io.NopCloser(bufio.NewReaderSize(io.NewSectionReader(src, 0, src.Size()), int(min(src.Size(), requestBytes)))), nil
	})
}

func (c *conversion) textInput(name string, format ingest.Format, size int64, open func() (io.ReadCloser, error)) *input {
	counted := func() (io.ReadCloser, error) {
		file, err := open()
		return countedReader{file, c, !isURL(name)}, err
	}
	return &input{size: size, text: ingest.Input{Name: name, Format: format, Open: counted}}
}

// A countedReader counts the reads of text, for --stats and the progress line.
type countedReader struct {
	io.ReadCloser
	c       *conversion
	isLocal bool // or else its requests are counted
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.isLocal {
		r.c.traffic.AddRead(n)
	}
	r.c.textRead.Add(int64(n))
	return n, err
}

func (c *conversion) texts() (texts []ingest.Input) {
	for _, in := range c.inputs {
		if in.table == nil {
			texts = append(texts, in.text)
		}
	}
	return texts
}

// checkTextFlags refuses a flag that is for a kind of text that no input has.
func (c *conversion) checkTextFlags(flags *flag.FlagSet) error {
	texts := c.texts()
	if len(texts) == 0 {
		if err := refuse(flags, []string{"date-order"}, "is for CSV and JSON Lines, and no input is that"); err != nil {
			return err
		}
	}
	if c.from != "" && len(texts) == 0 {
		return usagef("--from is for files of text, and no input is that")
	}
	if slices.ContainsFunc(texts, func(in ingest.Input) bool { return in.Format == ingest.CSV }) {
		return nil
	}
	csvOnly := []string{"delimiter", "skip", "no-header", "keep-blank-rows", "null", "decimal-mark"}
	return refuse(flags, csvOnly, "is for CSV, and no input is that")
}
