package ingest

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// shareSpellings gives the ambiguous columns of one CSV file the decimal mark and
// the date order on which its other columns agree.
func (s *shape) shareSpellings(delimiter string) {
	var seen kinds
	for _, m := range s.members {
		if !m.settled() {
			seen |= m.kinds
		}
	}
	// Spreadsheets write semicolons where the comma is the decimal mark.
	if seen&(commaMark|commaGroup) == 0 && delimiter != ";" {
		seen |= pointMark
	}
	for _, both := range []kinds{marks, orders} {
		if seen.all(both) {
			seen &^= both
		}
	}
	for _, m := range s.members {
		// Between commas, "1,2" may be a list: too little to make 1.500 a thousand times more.
		doubtful := delimiter == "," && seen&commaMark != 0 && m.kinds&pointGroup != 0
		if m.kinds.ambiguous() && m.kinds&spaced == 0 && !doubtful {
			m.spell(seen)
		}
		if m.kinds.ambiguous() {
			m.kinds |= unresolved
		}
	}
}

// borrowsSpelling reports whether a column of one file has its decimal mark or its date
// order only from the other files.
func (s *shape) borrowsSpelling(all *shape) bool {
	return slices.ContainsFunc(s.members, func(m *shape) bool {
		whole := all.member(m.name)
		return !whole.settled() && whole.kinds&^m.kinds&(marks|orders) != 0
	})
}

// A schemaBuilder turns shapes into fields.
type schemaBuilder struct {
	*Options
	typed, text kinds // of the columns that got a type, and of those that nearly did
}

func (b *schemaBuilder) fields(s *shape, path string) (fields []column.Field) {
	for _, m := range s.members {
		if !m.optional || m.kinds != 0 {
			fields = append(fields, b.field(m, m.name, colpath.Append(path, m.name)))
		}
	}
	return fields
}

func (b *schemaBuilder) field(s *shape, name, path string) column.Field {
	f := column.Field{Name: name, Nullable: true}
	switch k := s.kinds & valueKinds; {
	case k == arrays:
		f.Type = column.Type{Kind: column.List, Fields: []column.Field{b.field(s.element, "element", path)}}
	case k == objects && s.value != nil:
		key := column.Field{Name: "key", Type: column.Type{Kind: column.String}}
		f.Type = column.Type{Kind: column.Map, Fields: []column.Field{key, b.field(s.value, "value", colpath.Append(path, "value"))}}
	case k == objects && len(s.members) > 0:
		f.Type = column.Type{Kind: column.Struct, Fields: b.fields(s, path)}
	case k&(arrays|objects) != 0:
		f.Type.Kind = column.JSON
		if k != objects {
			b.notice("column %s is kept as JSON text: its values are of several kinds", path)
		}
	default:
		f.Type = s.scalarType()
		if f.Type.Kind != column.String {
			b.typed |= s.kinds
		} else if 2*s.words <= s.values && s.kinds&codes == 0 && k&^nonFinite != 0 {
			b.text |= s.kinds
			b.notice("column %s stays text: %s", path, s.culprit)
		}
	}
	return f
}

// advice names the flag that would make a value of text with those traits, if there is one.
func advice(k kinds, text string) string {
	switch {
	case k&nullWords != 0:
		return "; --null '" + text + "' reads it as null, where it has no quotes"
	case k&needsMark != 0:
		return "; --decimal-mark . or --decimal-mark , says how to read it"
	case k&commaMark != 0:
		return "; --decimal-mark , reads it as a number"
	case k&pointMark != 0:
		return "; --decimal-mark . reads it as a number"
	case k&eitherOrder != 0:
		return "; --date-order dmy or --date-order mdy reads it as a date"
	case k&dayFirst != 0:
		return "; --date-order dmy reads it as a date"
	case k&monthFirst != 0:
		return "; --date-order mdy reads it as a date"
	case k&oddDates != 0:
		return "; --date-order reads dates such as 03/04/2025 and 3.4.2025 2:05 PM, with four digits for the year"
	}
	return ""
}

// checkFlag speaks up if a flag has read no column. That is an error if one with
// those traits stays text, since the flag must have been meant for it.
func (b *schemaBuilder) checkFlag(flag, value string, traits kinds) error {
	switch {
	case b.typed.all(spellings[value]):
	case b.text&traits != 0:
		return fault.Schema("no column can be read with %s %s", flag, value)
	default:
		b.notice("%s %s changed nothing: no column is written so", flag, value)
	}
	return nil
}
