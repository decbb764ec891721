package wire

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// A Table describes a generated struct to code that serves all structs. What the
// generator fills in is static data; the rest is worked out at the first use.
type Table struct {
	Name  string // in the IDL
	Nil   any    // a nil pointer to the struct
	Union bool

	// Spec lists the fields in the order of the Go struct, separated by semicolons.
	// Each is its id, its requiredness (required, optional, default, or initial for
	// one that Default can set), its name, and its type in prefix notation:
	//
	//	1 required id i64; 2 optional tags map string set enum
	Spec string
	// Default gives field id of the struct v its default, and returns at least the
	// bytes that it allocated.
	Default func(v any, id int16) int64
	// Unknown finds the unknown fields of the struct v. It is nil if none are kept.
	Unknown func(v any) *Unknown

	// Plan is where the binary protocol keeps what it derives from the table.
	Plan atomic.Value

	once          sync.Once
	fields        []Member
	byID          []*Member
	unknownOffset uintptr // if Unknown is set
}

// Described is a generated struct, or a struct that embeds one.
type Described interface {
	// DescribeThrift returns the table, and the pointer to the struct that it describes.
	DescribeThrift() (*Table, any)
}

// A Member is one field of a [Table].
type Member struct {
	ID   int16
	Name string // in the IDL
	Type *Type
	Go   reflect.StructField

	Required, Optional bool // neither, for a field with no qualifier
	Initial            bool // if it is absent, Table.Default sets it
	Pointer            bool // the Go field points to the value
	Wrapped            bool // the Go field is a compact.Optional

	validOffset uintptr // within that
}

// A Type is the type of a value. A map is a slice of structs of a key and a value.
type Type struct {
	Code       byte // as on the wire; Bool for a bool
	Text, Enum bool // a Binary that is a string; an I32 that is an enum
	Key, Elem  *Type
	Table      *Table // of a struct, unless it was generated without one
	Go         reflect.Type

	stride      uintptr // of a container's elements in memory
	valueOffset uintptr // within a map's entry
}

// Fields returns the fields in the order of the IDL.
func (t *Table) Fields() []Member {
	t.once.Do(t.resolve)
	return t.fields
}

// ByID returns the fields in order of id.
func (t *Table) ByID() []*Member {
	t.once.Do(t.resolve)
	return t.byID
}

// Member returns the field numbered id, or nil.
func (t *Table) Member(id int16) *Member {
	fields := t.ByID()
	if len(fields) > 0 {
		// Most structs have no gaps between ids.
		i := int(id) - int(fields[0].ID)
		if uint(i) < uint(len(fields)) && fields[i].ID == id {
			return fields[i]
		}
	}
	i, ok := slices.BinarySearchFunc(fields, id, func(m *Member, id int16) int { return cmp.Compare(m.ID, id) })
	if !ok {
		return nil
	}
	return fields[i]
}

// Get returns m's value in the struct v, and whether it is present.
func (m *Member) Get(v reflect.Value) (reflect.Value, bool) {
	v = v.Field(m.Go.Index[0])
	switch {
	case m.Wrapped:
		return v.Field(0), v.Field(1).Bool()
	case m.Pointer:
		return v.Elem(), !v.IsNil()
	}
	return v, !m.Optional || !v.IsNil()
}

// Set makes m present in the addressable struct v, and returns its value, which
// is zero, to be filled in. An optional slice is absent for as long as it is nil.
func (m *Member) Set(v reflect.Value) reflect.Value {
	v = v.Field(m.Go.Index[0])
	v.SetZero()
	switch {
	case m.Wrapped:
		v.Field(1).SetBool(true)
		return v.Field(0)
	case m.Pointer:
		v.Set(reflect.New(m.Type.Go))
		return v.Elem()
	}
	return v
}

func (t *Table) resolve() {
	goType := reflect.TypeOf(t.Nil).Elem()
	if t.Unknown != nil {
		v := reflect.New(goType)
		t.unknownOffset = reflect.ValueOf(t.Unknown(v.Interface())).Pointer() - v.Pointer()
	}
	if t.Spec == "" {
		return
	}
	for i, spec := range strings.Split(t.Spec, ";") {
		words := strings.Fields(spec)
		id, _ := strconv.Atoi(words[0])
		m := Member{ID: int16(id), Name: words[2], Go: goType.Field(i)}
		m.Required = words[1] == "required"
		m.Optional = words[1] == "optional"
		m.Initial = words[1] == "initial"
		value := m.Go.Type
		m.Pointer = value.Kind() == reflect.Pointer
		m.Wrapped = m.Optional && value.Kind() == reflect.Struct
		if m.Pointer {
			value = value.Elem()
		} else if m.Wrapped {
			m.validOffset = value.Field(1).Offset
			value = value.Field(0).Type
		}
		m.Type, _ = parseType(words[3:], value)
		t.fields = append(t.fields, m)
	}
	for i := range t.fields {
		t.byID = append(t.byID, &t.fields[i])
	}
	slices.SortFunc(t.byID, func(a, b *Member) int { return cmp.Compare(a.ID, b.ID) })
}

// parseType reads one type from the front of words, and returns the rest.
func parseType(words []string, goType reflect.Type) (*Type, []string) {
	word, rest := words[0], words[1:]
	t := &Type{Go: goType, Code: byte(slices.Index(typeNames[:], word))}
	switch word {
	case "string":
		t.Code, t.Text = Binary, true
	case "enum":
		t.Code, t.Enum = I32, true
	case "list", "set":
		t.Elem, rest = parseType(rest, goType.Elem())
		t.stride = goType.Elem().Size()
	case "map":
		t.Key, rest = parseType(rest, goType.Elem().Field(0).Type)
		t.Elem, rest = parseType(rest, goType.Elem().Field(1).Type)
		t.stride = goType.Elem().Size()
		t.valueOffset = goType.Elem().Field(1).Offset
	case "struct":
		if v, ok := reflect.Zero(reflect.PointerTo(goType)).Interface().(Described); ok {
			t.Table, _ = v.DescribeThrift()
		}
	}
	if t.Code > UUID {
		panic(fmt.Sprintf("wire: a generated table has the type %q", word))
	}
	return t, rest
}
