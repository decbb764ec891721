// Package idl reads Thrift IDL: it parses files, follows their includes, and
// resolves every name and constant. Of Go it knows only the namespace and the tags.
package idl

import (
	"fmt"
	"slices"
)

// Limits on the IDL, far above what real files bring.
const (
	// MaxNesting bounds types within types, constants within constants, and
	// chains of typedefs and of services.
	MaxNesting = 64
	// MaxIncludeDepth bounds a chain of includes.
	MaxIncludeDepth = 64
	// MaxTypeSize bounds the parts of one type once its typedefs are expanded.
	MaxTypeSize = 256
	// MaxValueSize bounds the parts of one constant once its references are expanded.
	MaxValueSize = 100_000
	// MaxExpansion bounds the parts that references, and the defaults of fields that are left
	// out, add to all the constants and defaults of a file. Each 16 bytes of a string count as a part too.
	MaxExpansion = 300_000
)

// A Pos is a place in a file. Lines and columns count from 1, columns in characters.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col) }

// Errorf returns an error that starts with the place.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", p, fmt.Sprintf(format, args...))
}

// A File is one IDL file. Its definitions are in the order of the text.
type File struct {
	Path      string
	Name      string // the base name less its extension: the prefix of its names elsewhere
	Namespace Decl   // for Go, or else for all languages; its Name is empty if there is none
	Includes  []*Include
	Typedefs  []*Typedef
	Enums     []*Enum
	Structs   []*Struct
	Consts    []*Const
	Services  []*Service
	Warnings  []string // about what is accepted but may be a mistake; each starts with its place

	names map[string]any // types and services
	// Constants have their own scope: one may share its name with a type.
	consts map[string]*Const
}

func (f *File) warnf(pos Pos, format string, args ...any) {
	warning := fmt.Sprintf("%s: warning: %s", pos, fmt.Sprintf(format, args...))
	if !slices.Contains(f.Warnings, warning) {
		f.Warnings = append(f.Warnings, warning)
	}
}

// An Include is an include statement.
type Include struct {
	Pos  Pos
	Path string
	File *File
}

// A Decl is what every named thing has.
type Decl struct {
	Name string
	Doc  string
	Pos  Pos
	File *File
}

// A Kind is the sort of a type.
type Kind int

// The kinds of type. Named is a name that is not resolved yet.
const (
	Named Kind = iota
	Bool
	I8
	I16
	I32
	I64
	Double
	String
	Binary
	UUID
	List
	Set
	Map
	EnumKind
	StructKind
)

var kindNames = [...]string{Bool: "bool", I8: "i8", I16: "i16", I32: "i32", I64: "i64", Double: "double",
	String: "string", Binary: "binary", UUID: "uuid", List: "list", Set: "set", Map: "map", EnumKind: "enum", StructKind: "struct"}

func (k Kind) String() string { return kindNames[k] }

// Wire returns the kind that k is sent as.
func (k Kind) Wire() Kind {
	switch k {
	case String:
		return Binary
	case EnumKind:
		return I32
	}
	return k
}

// A Type is a use of a type. Once resolved it describes the type behind any typedefs.
type Type struct {
	Kind      Kind
	Key, Elem *Type
	Enum      *Enum
	Struct    *Struct
	Typedef   *Typedef // the typedef that it was written as, if any

	name string
	pos  Pos
	size int
}

// IsContainer reports whether t is a list, set or map.
func (t *Type) IsContainer() bool { return t.Elem != nil }

// String spells t as IDL, without typedefs. A nil t is void.
func (t *Type) String() string {
	if t == nil {
		return "void"
	}
	switch t.Kind {
	case List, Set:
		return fmt.Sprintf("%s<%s>", t.Kind, t.Elem)
	case Map:
		return fmt.Sprintf("map<%s,%s>", t.Key, t.Elem)
	case EnumKind:
		return t.Enum.Name
	case StructKind:
		return t.Struct.Name
	}
	return t.Kind.String()
}

// A Typedef gives a type another name.
type Typedef struct {
	Decl
	Type *Type
}

// An Enum is a set of named numbers.
type Enum struct {
	Decl
	Values []*EnumValue
}

// An EnumValue is one name of an enum.
type EnumValue struct {
	Decl
	Value int32
}

// ByValue returns the first name of v, or nil.
func (e *Enum) ByValue(v int64) *EnumValue {
	for _, known := range e.Values {
		if int64(known.Value) == v {
			return known
		}
	}
	return nil
}

// byName returns the value of that name, or nil. e may be nil.
func (e *Enum) byName(name string) *EnumValue {
	for i := 0; e != nil && i < len(e.Values); i++ {
		if e.Values[i].Name == name {
			return e.Values[i]
		}
	}
	return nil
}

// A Struct is a struct, union or exception, or a method's arguments or result.
type Struct struct {
	Decl
	Union, Exception bool
	Fields           []*Field
}

// ByID returns the field numbered id, or nil.
func (s *Struct) ByID(id int16) *Field {
	for _, f := range s.Fields {
		if f.ID == id {
			return f
		}
	}
	return nil
}

// A Field is a field, a union's member, an argument or a declared exception.
type Field struct {
	Decl
	ID                 int16
	Required, Optional bool // neither, for a field with no qualifier
	Reference          bool // marked with &
	Type               *Type
	Default            *Value
	Tags               []Tag // from the annotation go.tag
}

// A Tag is one key of a Go struct tag, and its value.
type Tag struct{ Key, Value string }

// A Const is a named constant.
type Const struct {
	Decl
	Type  *Type
	Value *Value

	state resolution
}

// A Value is a constant. Once resolved, its type says which fields hold it.
type Value struct {
	Int    int64   // a bool, an integer or an enum
	Float  float64 // a double
	Text   string  // a string, a binary or a uuid
	Keys   []*Value
	Elems  []*Value // of a list or set; the values of a map's Keys or of a struct's Fields
	Fields []*Field

	excess int64 // what Int lacks of the number as written, which its type cannot hold
	form   valueForm
	pos    Pos
}

// A valueForm is how a value was written.
type valueForm int

const (
	intForm valueForm = iota
	floatForm
	stringForm
	nameForm
	listForm
	mapForm
)

// A Service is a set of methods.
type Service struct {
	Decl
	Base    *Service
	Methods []*Method // its own, without those of Base

	base token
}

// A Method is one call of a service.
type Method struct {
	Decl
	Oneway  bool
	Returns *Type // nil for void
	Args    *Struct
	Throws  []*Field
	// Result holds the returned value as field 0, and the Throws.
	Result *Struct
}

// AllMethods returns the methods of s and of the services that it extends.
func (s *Service) AllMethods() []*Method {
	if s == nil {
		return nil
	}
	return append(s.Base.AllMethods(), s.Methods...)
}
