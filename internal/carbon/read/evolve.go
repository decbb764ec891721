package read

import (
	"math"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// evolve gives each file's columns the names that the table now has for them,
// and notes the defaults of those that some file lacks. ALTER TABLE leaves old files
// alone, so columns are matched by id.
func (t *tableOpener) evolve(current *layout) (err error) {
	t.schema, t.defaults = current.schema, map[string]*column.Vector{}
	evolved := map[*layout]*layout{}
	for _, p := range t.parts {
		stored := p.File.layout
		if evolved[stored] == nil {
			evolved[stored], err = t.evolveLayout(stored, current)
		}
		if err != nil {
			return fault.InFile(err, p.Name)
		}
		p.File.layout = evolved[stored]
	}
	return nil
}

func (t *tableOpener) evolveLayout(stored, current *layout) (*layout, error) {
	byID := make(map[string]*node, len(stored.fields))
	for _, n := range stored.fields {
		byID[n.id] = n
	}
	l := &layout{entries: stored.entries, sortBy: stored.sortBy}
	for _, want := range current.fields {
		var err error
		switch have := byID[want.id]; {
		case have == nil:
			value := new(column.Vector)
			value.Reset(want.typ)
			err = appendDefault(value, current.entries[want.chunk].DefaultValue)
			t.defaults[want.path] = value
		default:
			n := *have
			n.typ, n.path = renamed(have, want), want.path
			l.fields = append(l.fields, &n)
		}
		if err != nil {
			return nil, fault.InColumn(err, want.path)
		}
	}
	if len(l.fields) == 0 {
		return nil, fault.Schema("none of the file's columns has an id that the table's schema knows")
	}
	l.present()
	return l, nil
}

// renamed returns the stored type, in which the members of structs have the names that
// they have now. One that has been dropped gets a name that no column can have.
func renamed(have, want *node) *column.Type {
	t := *have.typ
	if have.stored != want.stored || have.children == nil {
		return &t
	}
	if have.stored == carbondata.DataTypeMap {
		have, want = have.children[0], want.children[0]
	}
	t.Fields = slices.Clone(t.Fields)
	for i, child := range have.children {
		at := i
		if t.Kind == column.Struct {
			at = slices.IndexFunc(want.children, func(n *node) bool { return n.id == child.id })
			t.Fields[i].Name = "\x00" + strconv.Itoa(i)
		}
		if at >= 0 && t.Kind == column.Struct {
			t.Fields[i].Name = want.typ.Fields[at].Name
		}
		if at >= 0 {
			t.Fields[i].Type = *renamed(child, want.children[at])
		}
	}
	return &t
}

// appendDefault appends the default value of an added column, or null.
func appendDefault(v *column.Vector, value []byte) error {
	switch k := v.Type.Kind; {
	case value == nil || string(value) == encoding.NullMarker:
		v.AppendNull()
	case k == column.String:
		v.AppendBytes(value)
	case k == column.Decimal:
		return encoding.AppendScaled(v, value)
	case vec.IsPrimitive(v.Type):
		return scalar.Append(v, string(value))
	case k == column.Timestamp && len(value) == 8:
		column.Append(v, vec.SignedInt64(value)^math.MinInt64)
	case k == column.Date:
		key, err := strconv.ParseInt(string(value), 10, 32)
		if err != nil {
			return fault.Corrupt("the default value %q is not a date's key", value)
		}
		if key == encoding.NullDate {
			v.AppendNull()
		} else {
			column.Append(v, int32(key)-encoding.DateOffset)
		}
	default:
		return fault.Unsupported("a default value for an added column of type %v", v.Type)
	}
	return nil
}
