package read

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// A flaw is a set of things that a writer gets wrong.
type flaw uint16

const (
	chunkBounds flaw = 1 << iota
	pageBounds
	nullCounts
	offsetIndexes
	bloomFilters
	bloomAfterFallback // the filter has only the dictionary's values
	v2Uncompressed     // a V2 page says that it is not compressed, and is
	chunkSizes         // they leave out the dictionary's header
	zeroChecksums      // 0 stands for none
	positionalIDs      // the field ids only count the fields

	otherRules // its statistics follow rules of its own, so Verify does not check them

	allBounds  = chunkBounds | pageBounds
	otherOrder = allBounds | otherRules
)

// A quirk is a flaw of some writer's releases, in some columns.
type quirk struct {
	writer  string // what created_by starts with, up to " version "
	fixed   string // the first release without it, or "" for none
	flaw    flaw
	columns func(*File, *leaf) bool // nil for all
}

const (
	arrow2    = "Arrow2 - Native Rust implementation of Arrow"
	arrowCpp  = "parquet-cpp-arrow"
	oldCpp    = "parquet-cpp" // up to Arrow 3
	arrowGo   = "parquet-go"  // and xitongsys/parquet-go, whose version is "latest"
	parquetGo = "github.com/parquet-go/parquet-go"
	parquetJl = "Parquet.jl"
	segmentio = "github.com/segmentio/parquet-go"
)

// knownQuirks has each with its source. A writer that names no version counts as its first.
// Bounds of bytes and of unsigned numbers need no entry if the file has no column orders.
var knownQuirks = []quirk{
	{"parquet-mr", "1.2.9", chunkSizes, nil},                     // PARQUET-816
	{"parquet-mr", "1.10", otherOrder, isUnsigned},               // PARQUET-686, PARQUET-251
	{oldCpp, "1.3", otherOrder, isUnsigned},                      // PARQUET-686
	{oldCpp, "", otherOrder, isDecimalBytes},                     // PARQUET-1655
	{oldCpp, "", allBounds | nullCounts, isCategorical},          // as Arrow 4, below
	{oldCpp, "", v2Uncompressed, nil},                            // ARROW-10353
	{oldCpp, "", positionalIDs, nil},                             // PARQUET-1798
	{arrowCpp, "4", otherOrder, isDecimalBytes},                  // PARQUET-1655
	{arrowCpp, "5", positionalIDs, nil},                          // PARQUET-1798
	{arrowCpp, "6", nullCounts, isCategorical},                   // ARROW-12513
	{arrowCpp, "6", nullCounts, isRepeated},                      // PARQUET-2067
	{arrowCpp, "11", allBounds, isCategorical},                   // apache/arrow#15042
	{"parquet-rs", "5", nullCounts, nil},                         // apache/arrow-rs#307
	{"parquet-rs", "18", allBounds, nil},                         // apache/arrow-rs#2022
	{"parquet-rs", "23", otherOrder, isDecimalBytes},             // apache/arrow-rs#1621
	{"parquet-rs", "29", bloomFilters, isBytes},                  // apache/arrow-rs#3284
	{"parquet-rs", "", allBounds, isVaryingDecimal},              // apache/arrow-rs#10860, #11073
	{"Polars", "", chunkBounds, isBytes},                         // pola-rs/polars#25886, #29347, #25986; from 2.2 it has another name
	{"Polars", "", allBounds, isUnsignedNumber},                  // pola-rs/polars#16766
	{"Polars", "", nullCounts, nil},                              // pola-rs/polars#29321
	{arrow2, "", chunkBounds, nil},                               // jorgecarleitao/parquet2#217
	{arrow2, "", nullCounts, nil},                                // jorgecarleitao/arrow2#1414: it counts the nulls of a dictionary's entries
	{"DuckDB", "0.10.3", nullCounts, nil},                        // seen in its files: they add up over row groups; 1.1.0 still names no version
	{arrowGo, "1", otherOrder | nullCounts | offsetIndexes, nil}, // xitongsys: its sizes leave out the headers
	{arrowGo, "", otherOrder, isFloat16},                         // its page bounds are too narrow
	{arrowGo, "18.1", allBounds, isUnsignedNumber},               // apache/arrow-go#210
	{arrowGo, "18.7", allBounds, isBytes},                        // apache/arrow-go#917
	{arrowGo, "18.9", bloomFilters, isCategorical},               // apache/arrow-go#1164
	{arrowGo, "18.9", offsetIndexes, isRepeated},                 // apache/arrow-go#1075
	{segmentio, "", allBounds, isBytesOrFloat},                   // as parquet-go, below
	{segmentio, "", nullCounts, nil},                             // likewise
	{parquetGo, "0.20", nullCounts, nil},                         // parquet-go/parquet-go#92
	{parquetGo, "0.21", allBounds, isBytes},                      // its commits 19a74d2 and f46f641
	{parquetGo, "0.28", chunkBounds, isFloat},                    // parquet-go/parquet-go#459
	{parquetGo, "0.32.1", allBounds, isDecimalBytes},             // parquet-go/parquet-go#595
	{parquetGo, "", bloomAfterFallback, nil},                     // its flushFilterPages
	{"ClickHouse", "25.8", allBounds, isDecimalBytes},            // ClickHouse/ClickHouse#83754
	{"ClickHouse", "25.8", offsetIndexes, isRepeated},            // ClickHouse/ClickHouse#75654
	{"fastparquet-python", "", chunkBounds, isPandasCategorical}, // its write_column goes by the order of the categories
	{"hyparquet", "", allBounds, isDecimalOrDate},                // hyparam/hyparquet-writer#38
	{"@dsnp/parquetjs", "", bloomFilters, nil},                   // its xxhasher.ts hashes a value's text
	{parquetJl, "", zeroChecksums, nil},                          // seen in its files
}

func isRepeated(_ *File, l *leaf) bool { return l.maxRep > 0 }
func isFloat(_ *File, l *leaf) bool    { return vec.IsFloat(l.typ) }
func isFloat16(_ *File, l *leaf) bool  { return l.typ.Kind == column.Float16 }

func isBytes(_ *File, l *leaf) bool { return physicalTypes[l.element.Type.Value].Kind == column.Binary }

func isBytesOrFloat(f *File, l *leaf) bool   { return isBytes(f, l) || isFloat(f, l) }
func isUnsignedNumber(_ *File, l *leaf) bool { return vec.IsInteger(l.typ) && !vec.IsSigned(l.typ) }
func isUnsigned(f *File, l *leaf) bool       { return isBytes(f, l) || isUnsignedNumber(f, l) }
func isDecimalBytes(f *File, l *leaf) bool   { return l.typ.Kind == column.Decimal && isBytes(f, l) }

func isVaryingDecimal(_ *File, l *leaf) bool {
	return l.typ.Kind == column.Decimal && l.element.Type.Value == parquet.TypeByteArray
}

func isDecimalOrDate(_ *File, l *leaf) bool {
	return l.typ.Kind == column.Decimal || l.typ.Kind == column.Date
}

// isCategorical reports whether a leaf may have been written from an Arrow dictionary
// array. Without Arrow's schema, any may.
func isCategorical(f *File, l *leaf) bool {
	if l.element.Type.Value != parquet.TypeByteArray && f.writer.name != arrowGo {
		return false // Arrow C++ first expands the others
	}
	s := f.writer.arrowSchema()
	return s == nil || len(s.Fields) != len(f.schema.Fields) || hasDictionary(s.Fields[l.field])
}

func hasDictionary(f arrow.Field) bool {
	return f.Dictionary != nil || slices.ContainsFunc(f.Children, hasDictionary)
}

func isPandasCategorical(f *File, _ *leaf) bool {
	pandas, _ := f.lookUp("pandas")
	return strings.Contains(pandas, `"categorical"`)
}

// A writer is the program that made a file.
type writer struct {
	name        string
	version     version
	quirks      []quirk
	arrowSchema func() *arrow.Schema
}

// A version is zero where it has no number.
type version [3]int

func parseVersion(text string) (v version) {
	text = strings.TrimPrefix(text, "v")
	for i := range v {
		rest := strings.TrimLeft(text, "0123456789")
		if rest != text { // an error would be allocated
			v[i], _ = strconv.Atoi(text[:len(text)-len(rest)])
		}
		text = strings.TrimPrefix(rest, ".")
	}
	return v
}

func (v version) before(release string) bool {
	later := parseVersion(release)
	return slices.Compare(v[:], later[:]) < 0
}

// identifyWriter reads a created_by such as "parquet-mr version 1.8.1 (build 4aba4da)".
func (f *File) identifyWriter() {
	name, release, _ := strings.Cut(f.meta.CreatedBy.Value, " version ")
	if rest, ok := strings.CutPrefix(name, parquetJl+" "); ok {
		name, release = parquetJl, rest
	}
	w := &f.writer
	w.name, w.version = name, parseVersion(release)
	for _, q := range knownQuirks {
		if name == q.writer && (q.fixed == "" || w.version.before(q.fixed)) {
			w.quirks = append(w.quirks, q)
		}
	}
	if w.quirks != nil {
		w.arrowSchema = sync.OnceValue(func() *arrow.Schema {
			text, _ := f.lookUp(arrow.Key)
			s, _ := arrow.Decode(text)
			return s
		})
	}
}

// has reports whether the file may have any of those flaws in a stored leaf.
func (f *File) has(flaws flaw, l *leaf) bool {
	for i := range f.writer.quirks {
		if q := &f.writer.quirks[i]; q.flaw&flaws != 0 && (q.columns == nil || q.columns(f, l)) {
			return true
		}
	}
	return false
}

// HasPositionalIDs implements [format.Numbered].
func (f *File) HasPositionalIDs() bool { return f.has(positionalIDs, nil) }

func (f *File) lookUp(key string) (value string, found bool) {
	for _, kv := range f.meta.KeyValueMetadata {
		if kv.Key == key {
			return kv.Value.Value, true
		}
	}
	return "", false
}
