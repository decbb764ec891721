package bind

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/text"
)

// A dialect is the library that a field is tagged for. It decides what the lack of an option means.
type dialect uint8

const (
	colophon dialect = iota
	parquetGo
	xitongsys
)

// A tag is what a field's tags say of its column, or of a part of that.
type tag struct {
	dialect  dialect
	declared *column.Type // what the column is, or nil
	hasID    bool
	id       int32

	notNull  bool
	optional bool // the column is nullable, and null is the zero value
	list     bool // a slice is a LIST, even one of bytes
	repeated bool // a slice is a bare repeated field
	marshals bool // even an interface, or a type with a text form, goes through encoding/json
	// raw says that values are as Parquet stores them: a decimal, a UUID or an INT96 is
	// its bytes, and an unsigned integer has the bits of a signed one.
	raw       bool
	rawLength int // of a decimal's bytes; 0 if it varies

	parts [2]*tag // of a list's elements, or of a map's keys and values; nil if nothing is said
}

// part returns the tag of field i of a list or a map.
func (g *tag) part(kind column.Kind, i int) tag {
	switch {
	case g.declared != nil && g.declared.Kind == kind:
		return tag{declared: &g.declared.Fields[i].Type}
	case g.parts[i] != nil:
		return *g.parts[i]
	}
	return tag{dialect: g.dialect}
}

// dialectOf returns the dialect of a field's parquet tag, or colophon if it has none.
func dialectOf(tags reflect.StructTag) dialect {
	text := tags.Get("parquet")
	first, _, _ := strings.Cut(text, ",")
	key, _, isPair := strings.Cut(first, "=")
	switch {
	case isPair && isXitongsysKey(key):
		return xitongsys
	case text != "" && text != "-", tags.Get("parquet-key") != "", tags.Get("parquet-value") != "", tags.Get("parquet-element") != "":
		return parquetGo
	}
	return colophon
}

// parseTags reads a field's parquet tags, and then its column tag, which has the last word.
// A column tag that gives both a name and a type has the only word.
func (f *field) parseTags(tags reflect.StructTag) (err error) {
	own := field{goName: f.goName}
	if err := own.parseColumnTag(tags.Get("column")); err != nil {
		return err
	}
	switch d := dialectOf(tags); {
	case own.name != "" && own.declared != nil:
	case d == parquetGo:
		err = f.parseParquetGo(tags)
	case d == xitongsys:
		err = f.parseXitongsys(tags.Get("parquet"))
	}
	if err != nil {
		return fault.Schema("in the parquet tag of %s, %w", f.goName, err)
	}
	if own.declared != nil {
		f.tag = tag{optional: f.optional, hasID: f.hasID, id: f.id}
	}
	return f.parseColumnTag(tags.Get("column"))
}

func (f *field) parseColumnTag(tag string) error {
	name, options, _ := strings.Cut(tag, ",")
	if name := strings.TrimSpace(name); name != "" {
		f.name = name
	}
	for options != "" {
		var option string
		option, options = cutOption(options)
		id, isID := strings.CutPrefix(option, "id=")
		switch {
		case option == "":
		case option == "allowmissing":
			f.allowMissing = true
		case option == "notnull":
			f.notNull = true
		case isID:
			if !f.setID(id) {
				return fault.Schema("in the tag of %s, %q is not a field id", f.goName, id)
			}
		default:
			s, err := text.ParseSchema("x: " + option)
			if err != nil || f.declared != nil {
				return fault.Schema("in the tag of %s, %q is not allowmissing, notnull, id=N or the field's one type, such as decimal(9, 2)", f.goName, option)
			}
			f.declared = &s.Fields[0].Type
			f.notNull = f.notNull || !s.Fields[0].Nullable
		}
	}
	return nil
}

// setID reports whether digits are a field id.
func (g *tag) setID(digits string) bool {
	n, err := strconv.ParseInt(digits, 10, 32)
	g.hasID, g.id = true, int32(n)
	return err == nil
}

// cutOption cuts at the first comma that is outside brackets.
func cutOption(s string) (option, rest string) {
	depth := 0
	for i, c := range s {
		switch {
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>':
			depth--
		case c == ',' && depth == 0:
			return strings.TrimSpace(s[:i]), s[i+1:]
		}
	}
	return strings.TrimSpace(s), ""
}
