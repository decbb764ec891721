package main

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/text/ingest"
)

// textFlags declares the flags that say how text is read.
func (s *session) textFlags(flags *flag.FlagSet) {
	o := &s.text
	choiceFlag(flags, &s.from, "from", "read every input as this `format`: csv, or jsonl for any JSON (default: by its name, else by its first bytes)", "csv", "jsonl")
	flags.Func("delimiter", "CSV: the `character` between the cells of an input, or tab (default: that of a sep= line, else of .tsv or .psv, else the comma, semicolon, tab or | in the header)", func(value string) error {
		if value == "tab" || value == `\t` {
			value = "\t"
		}
		o.Delimiter = value
		if value == "" {
			return errors.New("give one character, or tab")
		}
		return o.Check()
	})
	o.Skip = -1
	countFlag(flags, &o.Skip, "skip", 0, "CSV: the table starts after `n` lines (default: after a title, if there plainly is one)")
	flags.BoolVar(&o.NoHeader, "no-header", false, "CSV: the first row is data")
	flags.BoolVar(&o.KeepBlankRows, "keep-blank-rows", false, "CSV: read a row of empty cells as a row of nulls, as --schema always does")
	flags.Func("null", "CSV: read a cell with this `text`, such as NA, and no quotes as null; may repeat", func(value string) error {
		o.Nulls = append(o.Nulls, strings.TrimSpace(value))
		return nil
	})
	choiceFlag(flags, &o.DateOrder, "date-order", "read dates such as 03/04/2025 in this `order`: dmy or mdy", "dmy", "mdy")
	choiceFlag(flags, &o.DecimalMark, "decimal-mark", "CSV: the `mark` before a fraction: '.' reads 1,234.5 and ',' reads 1.234,5", ".", ",")
}

// formatOf returns the format of text, or notText.
func (s *session) formatOf(name string, head []byte) ingest.Format {
	switch {
	case s.from == "csv":
		return ingest.CSV
	case s.from != "":
		return ingest.JSON
	case table.LooksLikeTable(name, head), len(head) == 0 && !hasTextName(name) && s.schemaPath == "":
		return notText
	}
	return ingest.FormatOf(name, string(head))
}

const notText = ingest.Auto

func hasTextName(name string) bool { return ingest.FormatOfName(name) != notText }

func (s *session) isMeantAsText(name string) bool { return s.from != "" || hasTextName(name) }

func (s *session) textOptions() ingest.Options {
	o := s.text
	o.Concurrency = s.threads()
	o.Notice = s.notices.Add
	return o
}

// sourceInput returns text of that format, or for notText a file of a table.
func (s *session) sourceInput(src columnar.Source, format ingest.Format) query.Input {
	if format == notText {
		return query.Input{Location: table.Location{Source: src}}
	}
	const requestBytes = 8 << 20
	return s.textInput(sourceName(src), format, src.Size(), func() (io.ReadCloser, error) {
		return io.NopCloser(bufio.NewReaderSize(io.NewSectionReader(src, 0, src.Size()), int(min(src.Size(), requestBytes)))), nil
	})
}

func (s *session) textInput(name string, format ingest.Format, size int64, open func() (io.ReadCloser, error)) query.Input {
	text := &ingest.Input{Name: name, Format: format}
	text.Open = func() (io.ReadCloser, error) {
		file, err := open()
		return countedReader{file, s, !isURL(name)}, err
	}
	if s.textSizes == nil {
		s.textSizes = map[*ingest.Input]int64{}
	}
	s.textSizes[text] = size
	return query.Input{Text: text}
}

// A countedReader counts the reads of text, for --stats and the progress line.
type countedReader struct {
	io.ReadCloser
	s       *session
	isLocal bool // or else its requests are counted
}

func (r countedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.isLocal {
		r.s.traffic.AddRead(n)
	}
	r.s.textRead.Add(int64(n))
	return n, err
}

// measureText starts a pass over the inputs' text. The share that has been read is -1 if that is unknown.
func (s *session) measureText(inputs []query.Input) (share func() float64) {
	var total int64
	isKnown := true
	for _, in := range inputs {
		total += s.textSizes[in.Text]
		isKnown = isKnown && s.textSizes[in.Text] >= 0
	}
	s.textRead.Store(0)
	return func() float64 {
		if !isKnown || total == 0 {
			return -1
		}
		return float64(s.textRead.Load()) / float64(total)
	}
}

// checkTextFlags refuses a flag that is for a kind of text that no input has.
func (s *session) checkTextFlags() error {
	for text := range s.textSizes {
		if text.Format == ingest.CSV {
			return nil
		}
	}
	if s.textSizes == nil {
		if s.from != "" {
			return usagef("--from is for files of text, and no input is that")
		}
		if err := refuse(s.flags, []string{"date-order"}, "is for CSV and JSON Lines, and no input is that"); err != nil {
			return err
		}
	}
	csvOnly := []string{"delimiter", "skip", "no-header", "keep-blank-rows", "null", "decimal-mark"}
	return refuse(s.flags, csvOnly, "is for CSV, and no input is that")
}
