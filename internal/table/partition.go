package table

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
)

// A keyValue is one key=value folder in a file's path.
type keyValue struct {
	key, value string
	null       bool
}

// parsePartition reads the folders of a slash-separated path. If a key comes
// twice, the inner folder counts.
func parsePartition(path string) (all []keyValue) {
	for folder := range strings.SplitSeq(path, "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			kv := keyValue{unescape(key), unescape(value), value == "__HIVE_DEFAULT_PARTITION__"}
			all = append(slices.DeleteFunc(all, func(old keyValue) bool { return old.key == kv.key }), kv)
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

// partitionTypes gives a key the type int64 or date if that prints each of its
// values as the folder spells it, and otherwise string.
func partitionTypes(files []*File) map[string]column.Type {
	types := map[string]column.Type{}
	for _, f := range files {
		for _, kv := range f.partition {
			kind, old := kv.kind(), types[kv.key].Kind
			switch {
			case old == 0 || old == column.Null:
				types[kv.key] = column.Type{Kind: kind}
			case kind != old && kind != column.Null:
				types[kv.key] = column.Type{Kind: column.String}
			}
		}
	}
	return types
}

func (kv keyValue) kind() column.Kind {
	if kv.null {
		return column.Null
	}
	if n, err := strconv.ParseInt(kv.value, 10, 64); err == nil && strconv.FormatInt(n, 10) == kv.value {
		return column.Int64
	}
	if _, err := time.Parse(time.DateOnly, kv.value); err == nil {
		return column.Date
	}
	return column.String
}

// appendTo adds the value to a vector of a type from partitionTypes.
func (kv keyValue) appendTo(v *column.Vector) {
	switch {
	case kv.null:
		v.AppendNull()
	case v.Type.Kind == column.Int64:
		n, _ := strconv.ParseInt(kv.value, 10, 64)
		column.Append(v, n)
	case v.Type.Kind == column.Date:
		t, _ := time.Parse(time.DateOnly, kv.value)
		column.Append(v, int32(t.Unix()/86400))
	default:
		v.AppendString(kv.value)
	}
}
