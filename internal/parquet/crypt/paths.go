// Package crypt is Parquet's modular encryption: finding keys, and sealing and
// opening the modules of a file.
package crypt

import (
	"strings"

	"github.com/colophon/colophon/internal/vec/colpath"
)

// ByPath returns the entry of m for a leaf: that of its dotted path in the file,
// or else of its logical path or the longest start of that.
func ByPath(m map[string][]byte, stored, logical []string) (value []byte, ok bool) {
	value, ok = m[strings.Join(stored, ".")]
	if ok {
		return value, true
	}
	for n := len(logical); n > 0 && !ok; n-- {
		value, ok = m[colpath.Join(logical[:n]...)]
	}
	return value, ok
}
