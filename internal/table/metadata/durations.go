package metadata

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

var durationUnits = [...]vec.Duration{arrow.Second: 1, arrow.Millisecond: 1e3, arrow.Microsecond: 1e6, arrow.Nanosecond: 1e9}

// ArrowSchema returns the text of a file's Arrow schema, or "".
func ArrowSchema(f format.File) string {
	for _, kv := range f.Metadata() {
		if kv.Key == arrow.Key {
			return kv.Value
		}
	}
	return ""
}

// DurationPairs returns the footer's pairs that give the durations of s their units, if it has any.
func DurationPairs(s column.Schema) map[string]string {
	out := &Output{Schema: s, nodes: colpath.Index(s)}
	fields := new(arrowClaims).children(out, outcome{}, colpath.Root(s))
	if !slices.ContainsFunc(fields, hasDuration) {
		return nil
	}
	return map[string]string{arrow.Key: (&arrow.Schema{Fields: fields}).Encode()}
}

// MarkDurations returns s with a [vec.Duration] for the Origin of each int64 that an
// Arrow schema calls a duration, unless it has one. It does not change s.
func MarkDurations(s column.Schema, arrowSchema string) column.Schema {
	decoded, _ := arrow.Decode(arrowSchema)
	if decoded == nil || !slices.ContainsFunc(decoded.Fields, hasDuration) {
		return s
	}
	s.Fields = vec.CloneFields(s.Fields)
	fields := (&input{schema: s, arrow: decoded}).arrowFields()
	for n := range colpath.Walk(s) {
		f := fields[n.Key]
		isBare := n.Type.Kind == column.Int64 && vec.DurationOf(&n.Type) == 0
		if f != nil && f.Type.Kind == arrow.Duration && isBare && uint(f.Type.Unit) < uint(len(durationUnits)) {
			n.Type.Origin = durationUnits[f.Type.Unit]
		}
	}
	return s
}

func hasDuration(f arrow.Field) bool {
	return f.Type.Kind == arrow.Duration || slices.ContainsFunc(f.Children, hasDuration)
}

// restated returns what f says of values of one type, once they are cast to another. It
// returns nil if that is nothing.
func restated(f *arrow.Field, from, to *column.Type) *arrow.Field {
	if f == nil {
		return nil
	}
	cast := *f
	switch unit := vec.DurationOf(to); {
	case unit != 0 && f.Type.Kind == arrow.Duration:
		cast.Type.Unit = int32(slices.Index(durationUnits[:], unit))
	case arrow.TypeOf(from) == arrow.TypeOf(to):
	case from.Kind == column.Timestamp && f.Type.Kind == arrow.Timestamp && from.UTC == to.UTC:
		cast.Type.Unit = arrow.TypeOf(to).Unit
	default:
		return nil
	}
	return &cast
}
