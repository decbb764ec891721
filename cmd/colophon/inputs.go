package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/text/ingest"
)

// resolve tells text from tables among PATH operands. It opens streams and the URLs of files.
func (s *session) resolve(operands []string) (inputs []query.Input, err error) {
	if len(operands) == 0 || slices.Contains(operands, "") {
		return nil, usagef("PATH is missing")
	}
	for _, operand := range operands {
		resolve := s.resolveLocal
		if isStoreURL(operand) {
			resolve = s.resolveStored
		}
		found, err := resolve(operand, len(operands) > 1)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	for _, in := range inputs {
		if in.Text != nil && s.options.Keys != nil && !s.options.AllowPlain {
			return nil, usagef("%s is not encrypted, though --keys was given: --allow-plain reads it%s", in.Text.Name, s.keysHint)
		}
	}
	return inputs, nil
}

// resolveLocal expands a glob or a folder of text, and leaves any other to the table.
func (s *session) resolveLocal(pattern string, isOneOfSeveral bool) ([]query.Input, error) {
	files := []string{pattern}
	info, err := os.Stat(pattern)
	isFolder := err == nil && info.IsDir()
	if (err != nil || isFolder) && !isURL(pattern) && pattern != "-" {
		matches, _ := table.Matches(s.ctx, nil, pattern) // the table reports a bad pattern
		if texts := s.textFiles(pattern, matches); texts != nil {
			if isFolder {
				pattern = filepath.Join(pattern, "*")
			}
			files = texts
		} else if !isFolder && len(matches) > 0 && s.isMeantAsText(pattern) {
			files = matches
		}
	}
	return s.resolveFiles(filepath.Clean(pattern), files, isOneOfSeveral)
}

// textFiles returns the files in and below a pattern's matches, if all are named as CSV or all as JSON:
// among CSV, JSON is seldom rows. It looks at one of them first, so that a table's folders are not listed twice.
func (s *session) textFiles(pattern string, matches []string) []string {
	if len(matches) == 0 {
		return nil
	}
	format := ingest.FormatOfName(firstFile(matches[0]))
	if format == notText {
		return nil
	}
	files, err := table.List(s.ctx, nil, pattern)
	if err != nil || slices.ContainsFunc(files, func(name string) bool { return ingest.FormatOfName(name) != format }) {
		return nil
	}
	return files
}

// firstFile returns the first name at or below root that is neither a folder nor hidden, or "".
func firstFile(root string) string {
	if isRegular(root) {
		return root
	}
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		name := filepath.Join(root, entry.Name())
		if strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		if entry.IsDir() {
			name = firstFile(name)
		}
		if name != "" {
			return name
		}
	}
	return ""
}

// resolveStored takes what is in a store for a table, unless its name or --from says that it is text.
func (s *session) resolveStored(url string, isOneOfSeveral bool) ([]query.Input, error) {
	store, err := s.store(url)
	if err != nil {
		return nil, err
	}
	url = store.URL(".")
	if !s.isMeantAsText(url) {
		return []query.Input{{Location: table.Location{FS: store, Pattern: "."}}}, nil
	}
	matches, err := table.Matches(s.ctx, store, ".")
	if err == nil && len(matches) == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fault.InFile(err, url)
	}
	s.stores.note(store, matches)
	return s.resolveFiles(url, matches, isOneOfSeveral)
}

func (s *session) resolveFiles(pattern string, matches []string, isOneOfSeveral bool) (inputs []query.Input, err error) {
	for _, match := range matches {
		in, err := s.resolveFile(match, !isOneOfSeveral)
		if err != nil {
			return nil, err
		}
		if !isWebURL(match) {
			in.Folders = partitionFolders(pattern, match, isOneOfSeveral || s.options.Schema.Fields != nil)
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

// partitionFolders returns the folders above a match that may be its partition, as they are
// for a table: those from the pattern's first wildcard on, or else all.
func partitionFolders(pattern, match string, all bool) string {
	match = filepath.ToSlash(match)
	wildcard := strings.IndexAny(pattern, "*?[")
	switch {
	case all:
		return path.Dir(match)
	case wildcard < 0 || filepath.ToSlash(pattern) == match:
		return ""
	case !isURL(match):
		match = path.Clean(match)
	}
	above := strings.Count(filepath.ToSlash(pattern[:wildcard]), "/")
	steps := strings.SplitN(match, "/", above+1)
	return path.Dir(steps[len(steps)-1])
}

func (s *session) resolveFile(name string, isAlone bool) (in query.Input, err error) {
	if isStream(name) {
		return s.resolveStream(name, isAlone)
	}
	if isURL(name) {
		src, err := s.source(name)
		if err != nil {
			return in, err
		}
		format, err := s.sniff(src)
		return s.sourceInput(src, format), err
	}
	in.Pattern = name
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		return in, nil // it may be a glob
	}
	format, err := s.sniffFile(name, info)
	if format == notText || err != nil {
		return in, err
	}
	return s.textInput(name, format, info.Size(), func() (io.ReadCloser, error) { return os.Open(name) }), nil
}

func sourceName(src columnar.Source) string { return src.(interface{ Name() string }).Name() }

func (s *session) sniff(src columnar.Source) (format ingest.Format, err error) {
	head, err := io.ReadAll(io.NewSectionReader(src, 0, min(ingest.SniffBytes, src.Size())))
	return s.formatOf(sourceName(src), head), err
}

func (s *session) sniffFile(path string, info fs.FileInfo) (format ingest.Format, err error) {
	f, err := os.Open(path)
	if err != nil {
		return notText, err
	}
	defer f.Close()
	return s.sniff(namedSource{io.NewSectionReader(f, 0, info.Size()), path})
}

// resolveStream reads text as it comes if it is alone and its schema is given. Anything else may
// have to be read twice or out of order, and goes through a temporary file.
func (s *session) resolveStream(path string, isAlone bool) (in query.Input, err error) {
	name, r, err := s.stream(path)
	if err != nil {
		return in, err
	}
	head, err := io.ReadAll(io.LimitReader(r, ingest.SniffBytes))
	if err != nil {
		return in, fmt.Errorf("%s: %w", name, err)
	}
	r = io.MultiReader(bytes.NewReader(head), r)
	format := s.formatOf(name, head)
	if format != notText && s.schemaPath != "" && isAlone {
		return s.textInput(name, format, -1, func() (io.ReadCloser, error) { return io.NopCloser(r), nil }), nil
	}
	file, err := s.spool(name, r)
	if err != nil {
		return in, err
	}
	return s.sourceInput(file, format), nil
}

// filesOf returns what a table is made of.
func filesOf(t *columnar.Table) *table.Dataset { return (*table.Handle)(t).Dataset() }
