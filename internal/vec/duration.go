package vec

import "github.com/colophon/colophon/columnar/column"

// A Duration is the Origin of an int64 that counts time, and is how many of its units
// make a second. Parquet has no such type, so only Arrow's schema tells.
type Duration int64

// DurationOf returns the unit of t, or 0 if t is not a duration.
func DurationOf(t *column.Type) Duration {
	d, _ := t.Origin.(Duration)
	return d
}

func (d Duration) String() string { return "duration(" + d.Unit() + ")" }

// Unit returns its symbol, such as "ms".
func (d Duration) Unit() string {
	return map[Duration]string{1: "s", 1e3: "ms", 1e6: "us", 1e9: "ns"}[d]
}

// Numerals is the Origin of a string whose values all spell numbers, and lists them.
// A filter may compare such a column with a number.
type Numerals []string
