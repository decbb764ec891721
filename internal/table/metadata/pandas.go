package metadata

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// pandasKey holds a data frame's index, and the types and labels of its columns.
const pandasKey = "pandas"

type pandasClaims struct {
	first   *document
	common  object            // the members on which all the descriptions agree
	entries map[string]object // by column
	index   indexClaims
}

// pandasColumns returns the entries of the columns that the input has.
func (in *input) pandasColumns() map[string]object {
	if in.pandas == nil {
		return nil
	}
	entries := map[string]object{}
	for _, v := range member[[]any](in.pandas.object, "columns") {
		entry, _ := v.(object)
		name := cmp.Or(member[string](entry, "field_name"), member[string](entry, "name"))
		if entry != nil && in.has(name) {
			entries[name] = entry
		}
	}
	return entries
}

func isCategorical(entry object) bool { return entry["pandas_type"] == "categorical" }

// durationUnit returns an entry's type if that is a duration, and else "".
func durationUnit(entry object) string {
	if t := member[string](entry, "numpy_type"); strings.HasPrefix(t, "timedelta") {
		return t
	}
	return ""
}

// add follows that of types, which has refused columns whose meanings differ.
func (p *pandasClaims) add(out *Output, in *input, types *arrowClaims) error {
	if p.entries == nil {
		p.entries = map[string]object{}
	}
	err := p.index.add(out, in)
	if in.pandas != nil && p.first == nil {
		p.first = in.pandas
		p.common = maps.Clone(in.pandas.object)
	} else if in.pandas != nil {
		maps.DeleteFunc(p.common, func(key string, value any) bool { return !reflect.DeepEqual(value, in.pandas.object[key]) })
	}
	entries := in.pandasColumns()
	for _, f := range in.schema.Fields {
		n, wanted := out.nodes[keyOf(f.Name)]
		if !wanted || f.Type.Kind != n.Type.Kind {
			continue
		}
		entry := entries[f.Name]
		earlier, seen := p.entries[f.Name]
		if seen {
			claim := types.fields[n.Key]
			entry = mergeEntries(earlier, entry, n.Field, claim.meaning != "")
			if entry["pandas_type"] == "datetimetz" && claim.stated && claim.Type.Zone == "UTC" {
				entry = plainEntry(n.Field, entry) // an input that pandas did not write has another zone
			}
		}
		p.entries[f.Name] = entry
	}
	return err
}

// mergeEntries returns an entry that is true of the values of both. One that is nil
// leaves the type to the other, unless that is a categorical. sameMeaning says that
// if either is of durations, so is the other.
func mergeEntries(a, b object, f *column.Field, sameMeaning bool) object {
	if a == nil {
		a, b = b, a
	}
	switch {
	case reflect.DeepEqual(a, b), durationUnit(a) != "" && sameMeaning, b == nil && !isCategorical(a) && durationUnit(a) == "":
		return a
	case a["numpy_type"] == b["numpy_type"] && a["pandas_type"] == b["pandas_type"] && reflect.DeepEqual(a["metadata"], b["metadata"]):
		return a
	}
	entry := plainEntry(f, a)
	if isMasked(a) || isMasked(b) {
		mask(entry)
	}
	return entry
}

// plainEntry returns an entry that says no more of a column than its type does. It
// has the label of an old entry, which may be nil.
func plainEntry(f *column.Field, old object) object {
	entry := object{"name": f.Name, "field_name": f.Name, "pandas_type": "object", "numpy_type": "object", "metadata": nil}
	if label, ok := old["name"]; ok {
		entry["name"] = label
	}
	switch t := arrow.TypeOf(&f.Type); t.Kind {
	case arrow.Bool, arrow.Int, arrow.FloatingPoint:
		entry["pandas_type"], entry["numpy_type"] = f.Type.Kind.String(), f.Type.Kind.String()
	case arrow.Utf8:
		entry["pandas_type"] = "unicode"
	case arrow.Timestamp:
		entry["pandas_type"], entry["numpy_type"] = "datetime", fmt.Sprintf("datetime64[%s]", unitNames[t.Unit])
		if t.Zone != "" {
			entry["pandas_type"], entry["metadata"] = "datetimetz", object{"timezone": t.Zone}
		}
	}
	return entry
}

// maskedTypes are pandas' types that hold nulls, by the NumPy types that do not. With
// a null among them, those would be read as floats and lose digits.
var maskedTypes = map[string]string{
	"bool": "boolean", "int8": "Int8", "int16": "Int16", "int32": "Int32", "int64": "Int64",
	"uint8": "UInt8", "uint16": "UInt16", "uint32": "UInt32", "uint64": "UInt64",
}

func isMasked(entry object) bool {
	t := member[string](entry, "numpy_type")
	return t == "boolean" || strings.HasPrefix(t, "Int") || strings.HasPrefix(t, "UInt") || strings.HasSuffix(t, "[pyarrow]")
}

func mask(entry object) {
	if masked, ok := maskedTypes[member[string](entry, "numpy_type")]; ok && !isCategorical(entry) {
		entry["numpy_type"] = masked
	}
}

// result returns "" for a bare format.
func (p *pandasClaims) result(out *Output, o outcome) (string, error) {
	index, err := p.index.result(out, o)
	if err != nil || out.Bare {
		return "", err
	}
	all := maps.Clone(p.common)
	all["index_columns"] = index
	if !p.index.started {
		all["index_columns"] = p.first.object["index_columns"]
	}
	columns := []any{}
	for i := range out.Schema.Fields {
		f := &out.Schema.Fields[i]
		isLevel := slices.Contains(index, any(f.Name))
		_, wasLevel := p.index.labels[f.Name]
		entry := maps.Clone(p.entries[f.Name])
		leaf := out.nodes[keyOf(f.Name)].Leaf
		// fastparquet takes the last row group's dictionary for that of them all.
		if entry == nil || isCategorical(entry) && (leaf < 0 || !o.KeptCategories(leaf)) {
			entry = plainEntry(f, entry)
		}
		if isLevel && p.entries[f.Name] == nil {
			entry["name"] = p.index.labels[f.Name]
		}
		if !isLevel && p.index.started && (p.entries[f.Name] == nil || wasLevel) {
			// The name is now a label, and need not be of the labels' type.
			entry["name"] = f.Name
			delete(all, "column_indexes")
		}
		if leaf >= 0 && o.HasNulls(leaf) {
			mask(entry)
		}
		columns = append(columns, entry)
	}
	all["columns"] = columns
	if _, ok := all["column_indexes"]; !ok && p.first.object["column_indexes"] != nil {
		all["column_indexes"] = []any{}
	}
	if len(member[[]any](all, "partition_columns")) > 0 {
		all["partition_columns"] = []any{}
	}
	return p.first.rewrite(all), nil
}
