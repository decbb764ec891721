package vec

import (
	"reflect"
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A Checker tests batches against a schema, so that no batch can make a writer
// panic or store a value that its type denies. It is not safe for concurrent use.
type Checker struct {
	// Lenient admits what a file may hold and a new one should not: text that is
	// not UTF-8 or not JSON, and a time of day outside the day.
	Lenient bool
	// AnyTime admits only the last, which is how fastparquet stores durations.
	AnyTime bool

	columns []checkNode
}

// A checkNode is one field of the schema, and its vector in the batch in hand.
type checkNode struct {
	field    *column.Field
	path     string
	parent   *checkNode
	children []checkNode
	v        *column.Vector
	good     dictionary // the last one that had no bad entry
}

// A dictionary is the identity of one.
type dictionary struct {
	v             *column.Vector
	entries, size int
	lenient       bool
}

// NewChecker returns a checker for s, which has passed [CheckSchema].
func NewChecker(s column.Schema) *Checker {
	return &Checker{columns: checkNodes(s.Fields, nil)}
}

func checkNodes(fields []column.Field, parent *checkNode) []checkNode {
	nodes := make([]checkNode, len(fields))
	for i := range nodes {
		n := &nodes[i]
		n.field = &fields[i]
		n.parent = parent
		n.path = fields[i].Name
		if parent != nil {
			n.path = parent.path
			if parent.field.Type.Kind != column.List {
				n.path += "." + fields[i].Name
			}
		}
		n.children = checkNodes(fields[i].Type.Fields, n)
	}
	return nodes
}

// Check reports the first thing that makes b unfit to be written. It numbers
// b's rows from first. A vector's own type need not agree about nullability.
func (c *Checker) Check(b *column.Batch, first int64) error {
	switch {
	case b == nil:
		return fault.Schema("the batch is nil")
	case len(b.Columns) != len(c.columns):
		return fault.Schema("the batch has %d columns, and the schema %d", len(b.Columns), len(c.columns))
	}
	for i := range c.columns {
		n, v := &c.columns[i], &b.Columns[i]
		if v.Len != b.Len {
			return fault.InColumn(fault.Schema("the vector has %d slots, but the batch's Len is %d", v.Len, b.Len), n.path)
		}
		if err := c.check(n, v, first); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) check(n *checkNode, v *column.Vector, first int64) error {
	n.v = v
	err := checkShape(&n.field.Type, v)
	if err == nil {
		err = n.checkNulls(first)
	}
	if err == nil {
		err = c.checkValues(n, first)
	}
	if err != nil {
		return fault.InColumn(err, n.path)
	}
	for i := range n.children {
		if err := c.check(&n.children[i], &v.Children[i], first); err != nil {
			return err
		}
	}
	return nil
}

// row returns the row that a slot belongs to, or false if a null or a gap above
// the slot keeps it from being written.
func (n *checkNode) row(slot int) (int, bool) {
	for p := n.parent; p != nil; p = p.parent {
		if v := p.v; v.Type.Kind != column.Struct {
			child := slot
			slot = sort.Search(v.Len+1, func(i int) bool { return int(v.Offsets[i]) > child }) - 1
			if slot < 0 || slot == v.Len {
				return 0, false
			}
		}
		if p.v.IsNull(slot) {
			return 0, false
		}
	}
	return slot, true
}

func (n *checkNode) checkNulls(first int64) error {
	v, onlyNulls := n.v, n.field.Type.Kind == column.Null
	if onlyNulls && NullCount(v) == v.Len || !onlyNulls && (n.field.Nullable || NullCount(v) == 0) {
		return nil
	}
	for i := range v.Len {
		if v.IsNull(i) == onlyNulls {
			continue
		}
		switch row, written := n.row(i); {
		case written && onlyNulls:
			return fault.AtRow(fault.Schema("a slot of the null type is not marked as null"), first+int64(row))
		case written:
			return fault.AtRow(fault.Schema("null in a column that is not nullable"), first+int64(row))
		}
	}
	return nil
}

// checkShape tests that v has the type t, and that its slices fit each other.
func checkShape(t *column.Type, v *column.Vector) error {
	switch {
	case v.Type == nil:
		return fault.Schema("the vector has no type")
	case v.Type != t && !sameLevel(t, v.Type):
		return fault.Schema("the vector is of %v, not %v", v.Type, t)
	case v.Len < 0:
		return fault.Schema("the vector has %d slots", v.Len)
	case len(v.Valid) > 0 && len(v.Valid) <= (v.Len-1)>>6:
		return fault.Schema("Valid has %d words for %d slots", len(v.Valid), v.Len)
	case len(v.Children) != len(t.Fields):
		return fault.Schema("the vector has %d children, not %d", len(v.Children), len(t.Fields))
	}
	storage := StorageOf(t)
	if v.Dict != nil && storage != Bytes {
		return fault.Schema("a vector of %v cannot have a dictionary", t)
	}
	switch storage {
	case None:
	case Struct:
		for i := range v.Children {
			if n := v.Children[i].Len; n != v.Len {
				return fault.Schema("the member %q has %d slots, and its struct %d", t.Fields[i].Name, n, v.Len)
			}
		}
	case List:
		return checkOffsets(v, min(v.Children[0].Len, v.Children[len(v.Children)-1].Len))
	case Bytes:
		if v.Dict != nil {
			return checkCodes(v)
		}
		return checkOffsets(v, len(v.Data))
	default:
		if v.Len > 0 && heldValues(v, storage) < v.Len {
			return fault.Schema("the vector's Len is %d, but it does not hold that many values of %v", v.Len, t)
		}
	}
	return nil
}

// sameLevel reports whether two types agree, but for the types of their fields.
func sameLevel(t, u *column.Type) bool {
	if t.Kind != u.Kind || t.Unit != u.Unit || t.UTC != u.UTC || t.Precision != u.Precision ||
		t.Scale != u.Scale || t.Length != u.Length || len(t.Fields) != len(u.Fields) {
		return false
	}
	for i := range t.Fields {
		if t.Kind == column.Struct && t.Fields[i].Name != u.Fields[i].Name {
			return false
		}
	}
	return true
}

var valuesField, _ = reflect.TypeFor[column.Vector]().FieldByName("values")

// GoKind returns the kind of the Go type that a storage from Bool to Float64 names.
func (s Storage) GoKind() reflect.Kind {
	return [Struct + 1]reflect.Kind{
		Bool: reflect.Bool, Int8: reflect.Int8, Int16: reflect.Int16, Int32: reflect.Int32, Int64: reflect.Int64,
		Uint8: reflect.Uint8, Uint16: reflect.Uint16, Uint32: reflect.Uint32, Uint64: reflect.Uint64,
		Float32: reflect.Float32, Float64: reflect.Float64,
	}[s]
}

// heldValues returns how many values column.Values could give without a panic.
func heldValues(v *column.Vector, s Storage) int {
	values := reflect.ValueOf(v).Elem().Field(valuesField.Index[0]).Elem()
	if !values.IsValid() || values.Type().Elem().Kind() != s.GoKind() {
		return 0
	}
	return values.Len()
}

func checkOffsets(v *column.Vector, limit int) error {
	o := v.Offsets
	if len(o)-1 != v.Len {
		return fault.Schema("Offsets has %d entries for %d slots, and needs one more than the slots", len(o), v.Len)
	}
	last := o[v.Len]
	signs := o[0]
	for ; len(o) > 4; o = o[4:] {
		signs |= o[1] | o[2] | o[3] | o[4] | (o[1] - o[0]) | (o[2] - o[1]) | (o[3] - o[2]) | (o[4] - o[3])
	}
	for ; len(o) > 1; o = o[1:] {
		signs |= o[1] | (o[1] - o[0])
	}
	if signs < 0 || int(last) > limit {
		return fault.Schema("Offsets must not fall, and must lie from 0 to %d", limit)
	}
	return nil
}

func checkCodes(v *column.Vector) error {
	if len(v.Codes) != v.Len {
		return fault.Schema("Codes has %d entries for %d slots", len(v.Codes), v.Len)
	}
	entries := uint32(max(v.Dict.Len, 0))
	for _, code := range v.Codes {
		if code >= entries {
			return fault.Schema("the code %d is outside a dictionary of %d entries", code, v.Dict.Len)
		}
	}
	return nil
}
