// Package crypt is Parquet's modular encryption: finding keys, and sealing and
// opening the modules of a file.
package crypt

import (
	"strings"

	"github.com/colophon/colophon/internal/vec/colpath"
)

// Keys are the secrets of a file. The public type has the same fields.
type Keys struct {
	Footer    []byte
	Columns   map[string][]byte
	AADPrefix []byte
	Lookup    func(metadata []byte) ([]byte, error)
}

// Options say how to encrypt a file. The public type has the same fields.
type Options struct {
	Keys              *Keys
	FooterKeyMetadata []byte
	ColumnKeyMetadata map[string][]byte
	CTR               bool
	PlaintextFooter   bool
	WithholdAADPrefix bool
}

// ByPath returns the entry of m for a leaf: that of its dotted path in the file,
// or else of its logical path or the longest start of that.
func ByPath(m map[string][]byte, stored, logical []string) (value []byte, ok bool) {
	if value, ok = m[strings.Join(stored, ".")]; ok {
		return value, true
	}
	for n := len(logical); n > 0 && !ok; n-- {
		value, ok = m[colpath.Join(logical[:n]...)]
	}
	return value, ok
}

// Empty reports whether k, which may be nil, holds no secret and no way to find one.
func (k *Keys) Empty() bool {
	return k == nil || len(k.Footer)+len(k.Columns)+len(k.AADPrefix) == 0 && k.Lookup == nil
}
