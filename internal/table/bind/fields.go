package bind

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A field is a field of a Go struct, perhaps of one embedded in it, and its tag.
type field struct {
	goName string
	typ    reflect.Type
	index  []int
	offset uintptr

	name         string
	allowMissing bool
	group        string // the name in the parquet tag of an embedded struct that holds it or a field that it hides
	// unlisted says that the field is left out of schemas, as xitongsys does to one with no tag.
	unlisted bool
	tag
}

var fieldCache sync.Map // of []field, by reflect.Type

// fieldsOf returns the fields of a struct that stand for columns.
func fieldsOf(t reflect.Type) ([]field, error) {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]field), nil
	}
	all, err := appendFields(nil, t, field{})
	if err != nil {
		return nil, err
	}
	// As in Go, a field hides those of its name that are embedded more deeply.
	shallowest := map[string]*field{}
	for i := range all {
		if f, other := &all[i], shallowest[all[i].name]; other == nil || len(f.index) < len(other.index) {
			shallowest[f.name] = f
		}
	}
	for _, f := range all {
		shallowest[f.name].group = cmp.Or(shallowest[f.name].group, f.group)
	}
	var fields []field
	for i := range all {
		switch f, other := &all[i], shallowest[all[i].name]; {
		case f == other:
			fields = append(fields, *f)
		case len(f.index) == len(other.index):
			return nil, fault.Schema("the fields %s and %s both name the column %q", other.goName, f.goName, f.name)
		}
	}
	if len(fields) == 0 && t.NumField() > 0 {
		return nil, fault.Schema("%v has no exported field that stands for a column", t)
	}
	fieldCache.Store(t, fields)
	return fields, nil
}

// commonDialect returns the dialect that holds for the fields of a struct that have no tag.
func commonDialect(t reflect.Type, outer dialect) dialect {
	common := outer
	for f := range t.Fields() {
		if _, ok := f.Tag.Lookup("column"); ok {
			return colophon
		}
		common = cmp.Or(dialectOf(f.Tag), common)
	}
	return common
}

func isSkipped(tags reflect.StructTag) bool {
	if own, ok := tags.Lookup("column"); ok {
		return own == "-"
	}
	name, _, _ := strings.Cut(tags.Get("parquet"), ",")
	return name == "-" && tags.Get("parquet") != "-,"
}

func appendFields(all []field, t reflect.Type, outer field) ([]field, error) {
	common := commonDialect(t, outer.dialect)
	for sf := range t.Fields() {
		if isSkipped(sf.Tag) {
			continue
		}
		f := field{
			goName: strings.TrimPrefix(t.Name()+"."+sf.Name, "."), typ: sf.Type,
			index: slices.Concat(outer.index, sf.Index), offset: outer.offset + sf.Offset, group: outer.group,
		}
		err := f.parseTags(sf.Tag)
		if err != nil {
			return nil, err
		}
		own, tagged := sf.Tag.Lookup("column")
		if !tagged && f.dialect == colophon {
			f.dialect = common
			f.unlisted = common == xitongsys
			f.allowMissing = f.unlisted
		}
		// parquet-go takes an embedded struct's fields whatever its tag says.
		isNamed := f.name != "" && (f.dialect != parquetGo || own != "" && own[0] != ',')
		switch {
		case sf.Anonymous && !isNamed && isRecord(sf.Type):
			f.group = cmp.Or(f.group, f.name)
			all, err = appendFields(all, sf.Type, f)
		case sf.Anonymous && f.name == "" && sf.Type.Kind() == reflect.Pointer && isRecord(sf.Type.Elem()):
			err = fault.Schema("the embedded pointer %s needs a tag that names it as a column, or the tag \"-\"", f.goName)
		case !sf.IsExported() && tagged:
			err = fault.Schema("the field %s has a column tag, but is not exported", f.goName)
		case !sf.IsExported() && sf.Anonymous && sf.Type.Kind() == reflect.Struct && hasText(sf.Type):
			err = fault.Schema("the embedded field %s is a value, but is not exported; export its type, or give it the tag \"-\"", f.goName)
		case sf.IsExported():
			f.name = cmp.Or(f.name, sf.Name)
			all = append(all, f)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// A pair is a Go field and the member of a struct column that it stands for.
type pair struct {
	field  *field
	member int
	site   site
}

// pairFields matches a Go struct with a struct column: by name, or else by the
// one name that differs only in case. If partial, any field may go unmatched.
func pairFields(t reflect.Type, s site, partial bool) ([]pair, error) {
	fields, err := fieldsOf(t)
	if err != nil {
		return nil, fault.InColumn(err, s.path)
	}
	members := s.Type.Fields
	exact, folded := map[string][]int{}, map[string][]int{}
	for i := range members {
		exact[members[i].Name] = append(exact[members[i].Name], i)
	}
	for i := range members {
		if name := members[i].Name; !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			folded[strings.ToLower(name)] = append(folded[strings.ToLower(name)], i)
		}
	}
	var pairs []pair
	for i := range fields {
		f := &fields[i]
		found := exact[f.name]
		if found == nil {
			found = folded[strings.ToLower(f.name)]
			delete(folded, strings.ToLower(f.name))
		}
		// The first release stored such a struct as a column, and another may have the field's name.
		isGrouped := f.group != "" && exact[f.group] != nil && members[exact[f.group][0]].Type.Kind == column.Struct
		switch {
		case isGrouped && !slices.ContainsFunc(fields, func(other field) bool { return other.name == f.group }):
			return nil, s.child(exact[f.group][0]).errorf("a parquet tag does not make an embedded struct a column; for its fields to be in this one, add the tag `column:%q`", f.group)
		case len(found) == 1:
			child := s.child(found[0])
			child.tag = f.tag
			pairs = append(pairs, pair{f, found[0], child})
		case len(found) > 1:
			return nil, s.errorf("%d columns could be the %q of the field %s", len(found), f.name, f.goName)
		case !f.allowMissing && !partial:
			_, err := colpath.Resolve(column.Schema{Fields: members}, []string{f.name})
			if err == nil {
				err = fault.Schema("another field has the column %q", f.name)
			}
			return nil, fault.InColumn(fault.Schema("the field %s lacks the tag option allowmissing, and there is %w", f.goName, err), colpath.Append(s.path, f.name))
		}
	}
	return pairs, nil
}

// HasDuration reports whether a time.Duration can be reached from a value of type t.
func HasDuration(t reflect.Type) bool { return reaches(t, map[reflect.Type]bool{}) }

func reaches(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t == durationType {
		return t == durationType
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return reaches(t.Elem(), seen)
	case reflect.Map:
		return reaches(t.Key(), seen) || reaches(t.Elem(), seen)
	case reflect.Struct:
		for i := 0; i < t.NumField() && !isTime(t); i++ {
			if reaches(t.Field(i).Type, seen) {
				return true
			}
		}
	}
	return false
}
