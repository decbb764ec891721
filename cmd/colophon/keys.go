package main

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/colophon/colophon/columnar"
)

// maxSmallFile is the size limit of a file of keys or of schema text.
const maxSmallFile = 64 << 20

func readSmallFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSmallFile+1))
	if err == nil && len(data) > maxSmallFile {
		err = fmt.Errorf("the file is larger than %d MiB", maxSmallFile>>20)
	}
	return string(data), err
}

// readKeys reads the file that a flag names, or returns nil if it names none.
// No error quotes the file or its name, in case that is a key.
func readKeys(flag, path string) (*columnar.Keys, error) {
	if path == "" {
		return nil, nil
	}
	text, err := readSmallFile(path)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	keys, found := &columnar.Keys{}, false
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "kind") {
			continue
		}
		if err := addKey(keys, line); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", flag, i+1, err)
		}
		found = true
	}
	if !found {
		return nil, fmt.Errorf("%s: the file has no keys", flag)
	}
	return keys, nil
}

var keyLike = regexp.MustCompile(`(^|\s)[[:xdigit:]]{32,}(\s|$)`).MatchString

// addKey reads a kind, perhaps a column, and hex digits. Editors turn tabs into
// spaces, so either parts them.
func addKey(keys *columnar.Keys, line string) error {
	first, last := strings.IndexAny(line, "\t "), strings.LastIndexAny(line, "\t ")
	if first < 0 {
		return errors.New("expected a kind, a column and hex digits, with tabs between them")
	}
	kind, column := line[:first], strings.TrimSpace(line[first:last])
	secret, err := hex.DecodeString(line[last+1:])
	var earlier []byte
	switch {
	case kind != "footer_key" && kind != "column_key" && kind != "aad_prefix":
		return errors.New("the kind is not footer_key, column_key or aad_prefix")
	case err != nil:
		return errors.New("the last field is not pairs of hex digits")
	case kind != "aad_prefix" && len(secret) != 16 && len(secret) != 24 && len(secret) != 32:
		return fmt.Errorf("a key has 32, 48 or 64 hex digits, not %d", 2*len(secret))
	case (kind == "column_key") == (column == ""), strings.Contains(column, "\t"):
		return errors.New("a column_key names one column, and the other kinds name none")
	case keyLike(column): // later errors quote the column
		return errors.New("the column's name looks like a key")
	case kind == "footer_key":
		earlier, keys.Footer = keys.Footer, secret
	case kind == "aad_prefix":
		earlier, keys.AADPrefix = keys.AADPrefix, secret
	default:
		if keys.Columns == nil {
			keys.Columns = map[string][]byte{}
		}
		earlier, keys.Columns[column] = keys.Columns[column], secret
	}
	if earlier != nil {
		return fmt.Errorf("an earlier line has this %s", kind)
	}
	return nil
}
