package table

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A keyValue is one key=value folder in a file's path. Keys ignore case, as in Spark.
type keyValue struct {
	key, value string
	null       bool
}

// parsePartition reads the folders of a slash-separated path. If a key comes
// twice, the inner folder counts.
func parsePartition(path string) (all []keyValue) {
	for folder := range strings.SplitSeq(path, "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			isNull := value == metadata.NullPartition || value == "NULL" // Hive's and DuckDB's
			kv := keyValue{unescape(key), unescape(value), isNull}
			all = append(slices.DeleteFunc(all, func(old keyValue) bool { return strings.EqualFold(old.key, kv.key) }), kv)
		}
	}
	return all
}

// unescape undoes %XX. A name that has a bare % was never escaped.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// indexOfKey returns the position of the column that a key names, or -1.
func indexOfKey(s column.Schema, key string) int {
	if at := s.Index(key); at >= 0 {
		return at
	}
	return slices.IndexFunc(s.Fields, func(f column.Field) bool { return strings.EqualFold(f.Name, key) })
}

// folderOf returns the file's folder for a key, or nil.
func (f *File) folderOf(key string) *keyValue {
	for i := range f.partition {
		if strings.EqualFold(f.partition[i].key, key) {
			return &f.partition[i]
		}
	}
	return nil
}

// appendTo adds the value to v, or fails if v's type does not hold it.
func (kv *keyValue) appendTo(v *column.Vector) error {
	switch {
	case kv.null:
		v.AppendNull()
	case v.Type.Kind == column.String || v.Type.Kind == column.Binary:
		v.AppendString(kv.value)
	case vec.Nested(v.Type) || scalar.Append(v, kv.value) != nil:
		return fault.InColumn(fault.Schema("the folder's value %s is no %v", scalar.Quote(kv.value), v.Type), kv.key)
	}
	return nil
}

// inferKeys returns a column for each key of the files, spelled as it first is.
func inferKeys(files []*File) (keys column.Schema) {
	var values []map[string]bool
	for _, f := range files {
		for _, kv := range f.partition {
			at := indexOfKey(keys, kv.key)
			if at < 0 {
				at = len(values)
				keys.Fields = append(keys.Fields, column.Field{Name: kv.key, Nullable: true})
				values = append(values, map[string]bool{})
			}
			if !kv.null {
				values[at][kv.value] = true
			}
		}
	}
	for i := range keys.Fields {
		keys.Fields[i].Type = keyType(slices.Sorted(maps.Keys(values[i])))
	}
	return keys
}

// keyType returns the type that Spark would infer for the values, with two differences.
// Integers have 64 bits. Numbers that a type would not print as they are written, such as
// 09 and 1.10, stay strings that also compare as numbers.
func keyType(values []string) column.Type {
	t := column.Type{Kind: column.Null}
	for i, value := range values {
		own, ok := typeOfValue(value), true
		if i > 0 {
			own, ok = cast.Wider(t, own)
		}
		t = own
		if !ok || t.Kind == column.String {
			t = column.Type{Kind: column.String}
			break
		}
	}
	isInexact := func(value string) bool { return len(value) > 15 && typeOfValue(value).Kind == column.Int64 }
	if t.Kind == column.Float64 && slices.ContainsFunc(values, isInexact) {
		t.Kind = column.String
	}
	if t.Kind == column.String && !slices.ContainsFunc(values, func(value string) bool { return !numeral.MatchString(value) }) {
		t.Origin = vec.Numerals(values)
	}
	return t
}

var (
	numeral      = regexp.MustCompile(`^-?\d{1,100}(\.\d{1,100})?([eE][-+]?\d{1,2})?$`)
	largeInteger = regexp.MustCompile(`^-?[1-9]\d{18,37}$`)
	javaDouble   = regexp.MustCompile(`^(-?[1-9]\.(0|\d{0,16}[1-9])E-?[1-9]\d?|NaN|-?Infinity)$`)
	hiveTime     = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{1,6}0{0,3})?$`)
)

func typeOfValue(value string) column.Type {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil && strconv.FormatInt(n, 10) == value {
		return column.Type{Kind: column.Int64}
	}
	if _, err := time.Parse(time.DateOnly, value); err == nil {
		return column.Type{Kind: column.Date}
	}
	x, isFloat := scalar.ParseFloat(value, 64)
	switch {
	case largeInteger.MatchString(value):
		return column.Type{Kind: column.Decimal, Precision: len(strings.TrimPrefix(value, "-"))}
	case isFloat && string(scalar.AppendFloat(nil, x, 64)) == value, javaDouble.MatchString(value):
		return column.Type{Kind: column.Float64}
	case hiveTime.MatchString(value):
		if _, ok := scalar.ParseTimestamp(value); ok {
			return column.Type{Kind: column.Timestamp, Unit: column.Micros}
		}
	}
	return column.Type{Kind: column.String}
}

// adoptStored gives a key that some file also stores that column's name and, if every
// folder has a value of it, its type.
func adoptStored(keys column.Schema, files []*File) column.Schema {
	keys.Fields = slices.Clone(keys.Fields)
	for i := range keys.Fields {
		key := &keys.Fields[i]
		at := slices.IndexFunc(files, func(f *File) bool { return indexOfKey(f.ownSchema(), key.Name) >= 0 })
		if at < 0 {
			continue
		}
		own := files[at].ownSchema()
		stored := own.Fields[indexOfKey(own, key.Name)]
		key.Name, key.Type.Origin = stored.Name, nil
		if holdsFolders(&stored.Type, key.Name, files) {
			key.Type = stored.Type
		}
	}
	return keys
}

// adoptStated gives a key the type that the footers of the loaded files say it was written with,
// if those types go together and every folder has a value of it.
func adoptStated(keys column.Schema, loaded, all []*File) column.Schema {
	if len(keys.Fields) == 0 {
		return keys
	}
	stated := metadata.PartitionTypes{}
	for _, f := range loaded {
		if f.declared.Fields == nil { // or else its catalog has the types
			stated.Add(f.Stored)
		}
	}
	keys.Fields = slices.Clone(keys.Fields)
	for i := range keys.Fields {
		key := &keys.Fields[i]
		t, ok := stated.Of(key.Name)
		if ok && !t.Equal(key.Type) && holdsFolders(&t, key.Name, all) {
			key.Type = t
		}
	}
	return keys
}

// holdsFolders reports whether all the values that the files' folders have for a key are of a type.
func holdsFolders(t *column.Type, key string, files []*File) bool {
	var scratch column.Vector
	scratch.Reset(t)
	return !slices.ContainsFunc(files, func(f *File) bool {
		kv := f.folderOf(key)
		return kv != nil && kv.appendTo(&scratch) != nil
	})
}
