package gogen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

func (p *printer) printConst(c *idl.Const) {
	name := p.names[nameKey{&c.Decl, asConst}]
	p.doc(&c.Decl, name+" is the constant "+c.Name+".")
	if isScalar(c.Type) && c.Type.Kind != idl.UUID {
		p.line("const %s %s = %s\n", name, p.goType(c.Type), p.literal(c.Value, c.Type))
	} else {
		p.line("var %s = %s\n", name, p.literal(c.Value, c.Type))
	}
}

// literal returns a Go expression for v. Nothing of the IDL's text is pasted.
func (p *printer) literal(v *idl.Value, t *idl.Type) string {
	var parts []string
	switch t.Kind {
	case idl.Bool:
		return strconv.FormatBool(v.Int != 0)
	case idl.I8, idl.I16, idl.I32, idl.I64:
		return strconv.FormatInt(v.Int, 10)
	case idl.Double:
		return strconv.FormatFloat(v.Float, 'g', -1, 64)
	case idl.String:
		return strconv.Quote(v.Text)
	case idl.Binary:
		return "[]byte(" + strconv.Quote(v.Text) + ")"
	case idl.EnumKind:
		if known := t.Enum.ByValue(v.Int); known != nil {
			return p.qualified(&known.Decl, asEnumValue)
		}
		return strconv.FormatInt(v.Int, 10)
	case idl.UUID:
		id, _ := v.UUID()
		for _, c := range id {
			parts = append(parts, fmt.Sprintf("%#02x", c))
		}
	case idl.List, idl.Set:
		for _, elem := range v.Elems {
			parts = append(parts, p.literal(elem, t.Elem))
		}
	case idl.Map:
		for i, key := range v.Keys {
			parts = append(parts, "{Key: "+p.literal(key, t.Key)+", Value: "+p.literal(v.Elems[i], t.Elem)+"}")
		}
	case idl.StructKind:
		for i, f := range v.Fields {
			text := p.fieldLiteral(v.Elems[i], f)
			if isOptional(f) {
				text = fmt.Sprintf("%s.Some[%s](%s)", p.use(compactPath), p.goType(f.Type), text)
			}
			parts = append(parts, p.name(&f.Decl)+": "+text)
		}
	}
	if text := strings.Join(parts, ", "); len(text) <= 100 {
		return p.goType(t) + "{" + text + "}"
	}
	return p.goType(t) + "{\n" + strings.Join(parts, ",\n") + ",\n}"
}

// fieldLiteral returns an expression of f's valueType.
func (p *printer) fieldLiteral(v *idl.Value, f *idl.Field) string {
	if p.pointer[f] {
		return "&" + p.literal(v, f.Type)
	}
	return p.literal(v, f.Type)
}

// weight returns at least the bytes that evaluating v's literal allocates.
func (p *printer) weight(v *idl.Value, t *idl.Type) int64 {
	n := p.size(t, map[*idl.Struct]int64{}) + int64(len(v.Text))
	for i, elem := range v.Elems {
		switch t.Kind {
		case idl.StructKind:
			n += p.weight(elem, v.Fields[i].Type)
		case idl.Map:
			n += p.weight(v.Keys[i], t.Key) + p.weight(elem, t.Elem)
		default:
			n += p.weight(elem, t.Elem)
		}
	}
	return n
}

// size returns at least the size of t in Go.
func (p *printer) size(t *idl.Type, known map[*idl.Struct]int64) int64 {
	const largestField = 24
	s := t.Struct
	if s == nil {
		return largestField
	}
	if known[s] == 0 {
		n := int64(largestField)
		for _, f := range s.Fields {
			if p.pointer[f] {
				n += largestField
			} else {
				n += p.size(f.Type, known)
			}
		}
		known[s] = min(n, 1<<40)
	}
	return known[s]
}

func (p *printer) printEnum(e *idl.Enum) {
	name := p.name(&e.Decl)
	p.doc(&e.Decl, name+" is the enum "+e.Name+".")
	p.line("type %s int32\n", name)
	if len(e.Values) > 0 {
		p.line("// The values of %s. Others decode and encode too.\nconst (", name)
		for _, v := range e.Values {
			p.doc(&v.Decl, "")
			p.line("%s %s = %d", p.names[nameKey{&v.Decl, asEnumValue}], name, v.Value)
		}
		p.line(")\n")
	}
	p.line("var _enum%s = %s.Enum{", name, p.use(wirePath))
	for _, v := range e.Values {
		p.line("{Value: %d, Name: %q},", v.Value, v.Name)
	}
	p.line(`}

// String returns the IDL's name for v, or its digits.
func (v %[1]s) String() string { return _enum%[1]s.Name(int32(v)) }

// MarshalText returns what String returns.
func (v %[1]s) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what String returns.
func (v *%[1]s) UnmarshalText(text []byte) error { return _enum%[1]s.Parse(text, (*int32)(v)) }

// UnmarshalJSON reads what String returns, or a number.
func (v *%[1]s) UnmarshalJSON(text []byte) error { return _enum%[1]s.ParseJSON(text, (*int32)(v)) }
`, name)
}
