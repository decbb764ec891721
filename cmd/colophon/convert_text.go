package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar"
	carbonread "github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/text/ingest"
)

func (f *convertFlags) declareText(flags *flag.FlagSet) {
	o := &f.text
	choiceFlag(flags, &f.from, "from", "read every IN as this `format`: csv, or jsonl for any JSON (default: by its name, else by its first bytes)", "csv", "jsonl")
	fileFlag(flags, &f.schemaPath, "schema", "give OUT the schema in `file`, as the schema command prints it, and guess nothing about text")
	flags.Func("delimiter", "CSV: the `character` between cells, or tab (default: that of a sep= line, else of .tsv or .psv, else the comma, semicolon, tab or | in the header)", func(s string) error {
		if s == "tab" || s == `\t` {
			s = "\t"
		}
		r, size := utf8.DecodeRuneInString(s)
		o.Delimiter = s
		if size != len(s) || strings.ContainsRune("\x00\"\r\n\ufffd", r) {
			return errors.New("give one character that is not a quote or a line break, or tab")
		}
		return nil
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

// extension returns that of a name in lower case, looking past ".gz".
func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// delimiters has the extensions that imply one. Files named .csv have any.
var delimiters = map[string]string{".tsv": "\t", ".tab": "\t", ".psv": "|"}

// textFormat returns "csv" or "jsonl" if the name says so, and otherwise "".
func textFormat(name string) string {
	switch extension(name) {
	case ".csv", ".tsv", ".tab", ".psv":
		return "csv"
	case ".jsonl", ".ndjson", ".json":
		return "jsonl"
	}
	return ""
}

// sniffBytes is how much of an input's start tells its format.
const sniffBytes = 64

// jsonStart matches the start of an object, or of an array of them.
var jsonStart = regexp.MustCompile(`^\x{feff}?\s*(\{|\[\s*(\{|\]?\s*$))`)

// formatOf returns "csv" or "jsonl", or "" for Parquet and CarbonData.
func (c *conversion) formatOf(name string, head []byte) string {
	switch ext := filepath.Ext(name); {
	case c.from != "":
		return c.from
	case bytes.HasPrefix(head, []byte("PAR1\x15")), carbonread.StartsWithHeader(head):
		return ""
	case textFormat(name) != "":
		return textFormat(name)
	case ext == ".parquet" || ext == ".carbondata" || bytes.HasPrefix(head, []byte("PAR1")),
		bytes.HasPrefix(head, []byte("PARE")) && bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' }):
		return ""
	case jsonStart.Match(head):
		return "jsonl"
	}
	return "csv"
}

// expandTextGlobs does for a pattern of text files what Open does for tables.
func (c *conversion) expandTextGlobs(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		var matches []string
		if _, err := os.Lstat(pattern); err != nil && cmp.Or(c.from, textFormat(pattern)) != "" {
			matches, _ = filepath.Glob(pattern) // a bad pattern is a missing file
		}
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func (c *conversion) sourceText(src columnar.Source, format string) input {
	return c.textInput(sourceName(src), format, src.Size(), func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(src, 0, src.Size())), nil
	})
}

func (c *conversion) textInput(name, format string, size int64, open func() (io.ReadCloser, error)) input {
	text := ingest.Input{Name: name, JSON: format == "jsonl", Delimiter: delimiters[extension(name)]}
	text.Open = func() (io.ReadCloser, error) {
		file, err := open()
		if err != nil {
			return nil, err
		}
		var r io.Reader = countedReader{file, c}
		if strings.EqualFold(filepath.Ext(name), ".gz") {
			r, err = gzip.NewReader(r)
			if err != nil {
				file.Close()
				return nil, err
			}
		}
		return struct {
			io.Reader
			io.Closer
		}{r, file}, nil
	}
	return input{size: size, text: text}
}

// A countedReader counts the reads of text, for --stats and the progress line.
type countedReader struct {
	r io.Reader
	c *conversion
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	r.c.stats.Reads++
	r.c.stats.BytesRead += int64(n)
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

func (c *conversion) inferAndWrite(infer func(context.Context, []ingest.Input, ingest.Options) (*ingest.Plan, error)) error {
	c.track("finding types", nil)
	plan, err := infer(c.ctx, c.texts(), c.text)
	if err != nil {
		return err
	}
	return c.write(plan)
}

// writeInferred converts text that has no schema.
func (c *conversion) writeInferred() error {
	// The start of the text nearly always shows its types, which saves a pass. But
	// what has gone down a pipe cannot be taken back.
	if !c.streaming() {
		if err := c.inferAndWrite(ingest.Sample); !errors.Is(err, ingest.ErrSample) {
			return err
		}
		c.notices = nil
	}
	return c.inferAndWrite(ingest.Infer)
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
	if slices.ContainsFunc(texts, func(in ingest.Input) bool { return !in.JSON }) {
		return nil
	}
	csvOnly := []string{"delimiter", "skip", "no-header", "keep-blank-rows", "null", "decimal-mark"}
	return refuse(flags, csvOnly, "is for CSV, and no input is that")
}
