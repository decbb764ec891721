package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/describe"
	"github.com/colophon/colophon/internal/text"
)

var metaCommand = &command{
	name:     "meta",
	operands: "PATH...",
	summary:  "print how each file is stored, and what would improve it",
	details:  "A summary and advice come first, then each column's share of the bytes, and then the chunks if there are few. CarbonData's index files are listed too.",
	examples: []string{
		"colophon meta trips.parquet",
		"colophon meta trips.parquet --json | jq '.[0].metadata.row_groups[0]'",
	},
	setup: func(s *session, flags *flag.FlagSet) func([]string) error {
		all := flags.Bool("all", false, "print every column, chunk and key-value pair, however many there are")
		return s.inspection(flags, "print a JSON array that has all the stored metadata of each file", func(f *describe.File, r *report) error {
			if r.json {
				return r.add(f)
			}
			if *all {
				return f.PrintMeta(s.ctx, r.next(), math.MaxInt)
			}
			return f.PrintMeta(s.ctx, r.next(), unaskedChunks/r.files)
		})
	},
}

// unaskedChunks is the most that meta lists without --all, in all its files.
const unaskedChunks = 200

var pagesCommand = &command{
	name:     "pages",
	operands: "PATH...",
	summary:  "print every page's header",
	examples: []string{
		"colophon pages trips.parquet",
		"colophon pages trips.parquet --json | jq '.[].header.compressed_page_size'",
	},
	setup: func(s *session, flags *flag.FlagSet) func([]string) error {
		return s.inspection(flags, "print a JSON array that has each page's place and whole header", func(f *describe.File, r *report) error {
			locked := func(err error) { r.incomplete = cmp.Or(r.incomplete, err) }
			switch {
			case r.json:
				return f.Pages(s.ctx, func(p *describe.Page) error { return r.add(p) }, locked)
			case isIndexFile(f.Name):
				return nil
			}
			return f.PrintPages(s.ctx, r.next(), locked)
		})
	},
}

// A report is the output of meta or pages: sections of text, or a JSON array.
type report struct {
	w            *bufio.Writer
	json         bool
	files, items int
	incomplete   error // why something was left out
}

// next starts a section or an element.
func (r *report) next() io.Writer {
	r.items++
	switch {
	case r.json && r.items == 1:
		r.w.WriteByte('[')
	case r.json:
		r.w.WriteByte(',')
	case r.items > 1:
		r.w.WriteByte('\n')
	}
	return r.w
}

func (r *report) add(v any) error {
	data, err := json.Marshal(v)
	if err == nil { // what json leaves of the control characters, in JSON's own escapes
		_, err = r.next().Write(text.AppendPrintable(nil, data))
	}
	return err
}

func (r *report) end() {
	if r.json && r.items == 0 {
		r.next()
	}
	if r.json {
		r.w.WriteString("]\n")
	}
}

// inspection declares the flags of meta or pages, and returns what runs show on each file.
func (s *session) inspection(flags *flag.FlagSet, jsonUsage string, show func(*describe.File, *report) error) func([]string) error {
	r := &report{w: bufio.NewWriter(s.stdout)}
	s.openFlags(flags)
	flags.BoolVar(&r.json, "json", false, jsonUsage)
	return func(args []string) error {
		defer r.w.Flush()
		paths, err := s.listAll(args)
		r.files = len(paths)
		for i := 0; err == nil && i < len(paths); i++ {
			err = s.inspect(paths[i], func(f *describe.File) error { return show(f, r) })
		}
		if err != nil {
			return err
		}
		r.end()
		return r.incomplete
	}
}

func (s *session) listAll(operands []string) (paths []string, err error) {
	if len(operands) == 0 {
		return nil, usagef("PATH is missing")
	}
	if i := slices.Index(operands, "-"); i >= 0 && slices.Contains(operands[i+1:], "-") {
		return nil, errStdinTwice
	}
	for _, path := range operands {
		files := []string{path}
		if !isWebURL(path) && !isStream(path) && !isRegular(path) {
			files, err = s.list(path)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, files...)
	}
	return paths, nil
}

// inspect opens one file for the length of use.
func (s *session) inspect(path string, use func(*describe.File) error) error {
	own := &session{ctx: s.ctx, stdin: s.stdin, remote: s.remote, stores: s.stores}
	defer own.close()
	src, err := own.source(path)
	if err != nil {
		return err
	}
	open := describe.Open
	if isIndexFile(path) {
		open = describe.OpenIndex
	}
	f, err := open(s.ctx, src, &s.options)
	if errors.Is(err, columnar.ErrCorrupt) && hasTextName(path) {
		return fmt.Errorf("%w\ntext has no footer and no pages; 'colophon schema' shows its columns", err)
	}
	if err != nil {
		return err
	}
	f.Width = s.width
	return use(f)
}

func isIndexFile(path string) bool { return strings.HasPrefix(filepath.Ext(path), ".carbonindex") }

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
