package folder

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/scalar"
)

const (
	maxNameBytes = 255 // of a folder, in common file systems
	// maxSpelledBytes is more than any value takes that is not text.
	maxSpelledBytes = 64
)

// A Layout divides a table's columns into those that name folders and those that files store.
type Layout struct {
	Keys, Stored column.Schema

	whole  column.Schema
	keys   []key
	stored []int // the position of each in the table
}

// A key is a partition column.
type key struct {
	column int
	name   string
}

// NewLayout checks that the columns named by can partition a table.
func NewLayout(s column.Schema, by []string) (*Layout, error) {
	l := &Layout{whole: s}
	for _, path := range by {
		route, err := colpath.Find(s, path)
		if err != nil {
			return nil, err
		}
		f := s.Fields[route[0]]
		k := key{column: route[0], name: f.Name}
		if err := l.checkKey(s, k); err != nil {
			return nil, fault.InColumn(err, path)
		}
		l.keys = append(l.keys, k)
		l.Keys.Fields = append(l.Keys.Fields, column.Field{Name: f.Name, Type: f.Type, Nullable: true})
	}
	for i, f := range s.Fields {
		if l.Keys.Index(f.Name) < 0 {
			l.stored = append(l.stored, i)
			l.Stored.Fields = append(l.Stored.Fields, f)
		}
	}
	if len(l.stored) == 0 {
		return nil, fault.Schema("every column is a partition key, which leaves none for the files")
	}
	return l, nil
}

func (l *Layout) checkKey(s column.Schema, k key) error {
	t := &s.Fields[k.column].Type
	isTwin := func(f column.Field) bool { return f.Name != k.name && strings.EqualFold(f.Name, k.name) }
	others := []column.Kind{column.Bool, column.String, column.Enum, column.UUID, column.Date, column.Timestamp, column.WideTimestamp, column.Null}
	switch {
	case vec.Nested(t):
		return fault.Schema("a partition key cannot be a %v, or a part of one", t.Kind)
	case vec.DurationOf(t) != 0:
		return fault.Schema("a partition key cannot be a duration, since a folder's name has no unit")
	case !vec.IsInteger(t) && !vec.IsFloat(t) && (t.Kind != column.Decimal || t.Precision > 38) && !slices.Contains(others, t.Kind):
		return fault.Schema("a partition key cannot be of type %v", t)
	case l.Keys.Index(k.name) >= 0:
		return fault.Schema("the partition keys name this column twice")
	case slices.ContainsFunc(s.Fields, isTwin):
		return fault.Schema("another column has this name in another case, and readers ignore the case of partition keys")
	case k.name == "" || len(k.name) >= maxNameBytes-maxSpelledBytes:
		return fault.Schema("the name of a partition key takes from 1 to %d bytes", maxNameBytes-maxSpelledBytes-1)
	case k.name[0] == '.' || k.name[0] == '_':
		return fault.Schema("the name of a partition key cannot start with %c, since pyarrow passes over such folders", k.name[0])
	case string(appendEscaped(nil, k.name)) != k.name:
		return fault.Schema("the name of a partition key cannot have a character that needs escaping, since DuckDB and Polars do not undo that")
	}
	return nil
}

// IsKey reports whether a path names a partition key.
func (l *Layout) IsKey(path string) bool {
	_, err := colpath.Find(l.Keys, path)
	return err == nil
}

// project makes dst the stored columns of b, without copying their values.
func (l *Layout) project(dst, b *column.Batch) *column.Batch {
	dst.Len = b.Len
	dst.Columns = dst.Columns[:0]
	for _, i := range l.stored {
		dst.Columns = append(dst.Columns, b.Columns[i])
	}
	return dst
}

// check finds the first value that no folder's name can hold. Under lossy, an empty string is null.
func (l *Layout) check(b *column.Batch, from int, lossy bool) (row int, err error) {
	for _, k := range l.keys {
		v := &b.Columns[k.column]
		if !vec.IsText(v.Type) && !vec.IsTemporal(v.Type) && v.Type.Kind != column.WideTimestamp {
			continue
		}
		for row := from; row < b.Len; row++ {
			if v.IsNull(row) {
				continue
			}
			if err := k.check(v, row, lossy); err != nil {
				return row, fault.InColumn(err, k.name)
			}
		}
	}
	return 0, nil
}

func (k *key) check(v *column.Vector, row int, lossy bool) error {
	if !vec.IsText(v.Type) {
		const first, end = -62135596800, 253402300800
		if seconds := v.Time(row).Unix(); seconds < first || seconds >= end {
			return fault.Schema("a partition's year must be from 1 to 9999")
		}
		return nil
	}
	value := v.Bytes(row)
	room := maxNameBytes - len(k.name) - 1
	switch {
	case (len(value) == 0 || string(value) == metadata.NullPartition) && !lossy:
		return fault.Schema("a partition's folder cannot tell %q from null; Lossy (--lossy) stores null", value)
	case 3*len(value) > room && len(appendValue(nil, v, row)) > room:
		return fault.Schema("the value %s is too long for the name of a partition's folder, which takes %d bytes", scalar.Quote(string(value)), maxNameBytes)
	}
	return nil
}

// folderOf returns the folders of a row, each followed by a slash. For a nil b all values are null.
func (l *Layout) folderOf(b *column.Batch, row int) string {
	var path []byte
	for _, k := range l.keys {
		path = append(append(path, k.name...), '=')
		if b == nil {
			path = append(path, metadata.NullPartition...)
		} else {
			path = appendValue(path, &b.Columns[k.column], row)
		}
		path = append(path, '/')
	}
	return string(path)
}

func appendValue(dst []byte, v *column.Vector, row int) []byte {
	var value string
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
	case vec.IsText(v.Type):
		value = string(v.Bytes(row))
	case kind == column.Timestamp || kind == column.WideTimestamp:
		value = v.Time(row).Format("2006-01-02 15:04:05.999999999")
		if v.Type.UTC {
			value += "Z" // or Spark would take it for a time in its session's zone
		}
	default:
		value = string(scalar.Format(v)(nil, row))
	}
	switch {
	case value == "":
		return append(dst, metadata.NullPartition...)
	case strings.EqualFold(value, "null"): // which DuckDB writes for null
		return append(appendByte(dst, value[0]), value[1:]...)
	case strings.HasSuffix(value, "._COPYING_"), strings.HasSuffix(value, "_$folder$"), isWindows && value[len(value)-1] == '.':
		// Readers pass over Hadoop's markers, and Windows drops a last dot.
		return appendByte(appendEscaped(dst, value[:len(value)-1]), value[len(value)-1])
	}
	return appendEscaped(dst, value)
}

const isWindows = runtime.GOOS == "windows"

// appendEscaped escapes the characters that Spark does, and bytes that are not UTF-8.
func appendEscaped(dst []byte, s string) []byte {
	isValid := utf8.ValidString(s)
	for _, c := range []byte(s) {
		special := c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 || isWindows && strings.IndexByte(" <>|", c) >= 0
		if special || c >= utf8.RuneSelf && !isValid {
			dst = appendByte(dst, c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func appendByte(dst []byte, c byte) []byte { return fmt.Appendf(dst, "%%%02X", c) }

// spellKeys appends to data the keys of some rows as bytes, which are equal only for equal
// values, and to offsets where each row's end.
func (l *Layout) spellKeys(data []byte, offsets []int32, b *column.Batch, from, to int) ([]byte, []int32) {
	spellers := make([]scalar.Formatter, len(l.keys))
	for i, k := range l.keys {
		spellers[i] = spellerOf(&b.Columns[k.column])
	}
	for row := from; row < to; row++ {
		for i, k := range l.keys {
			start := len(data)
			if !b.Columns[k.column].IsNull(row) {
				data = spellers[i](data, row)
			}
			data = append(data, byte(len(data)-start)) // check has kept it below 256
		}
		offsets = append(offsets, int32(len(data)))
	}
	return data, offsets
}

func spellerOf(v *column.Vector) scalar.Formatter {
	switch vec.StorageOf(v.Type) {
	case vec.Int32:
		values := column.Values[int32](*v)
		return func(dst []byte, i int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(values[i])) }
	case vec.Int64:
		values := column.Values[int64](*v)
		return func(dst []byte, i int) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(values[i])) }
	case vec.Bytes:
		if v.Type.Kind != column.Decimal { // which may have any number of sign bytes
			return func(dst []byte, i int) []byte { return append(dst, v.Bytes(i)...) }
		}
	}
	return scalar.Format(v)
}
