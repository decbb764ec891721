package gogen

import (
	"fmt"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// printStruct prints a struct and the methods that people call.
func (p *printer) printStruct(s *idl.Struct) {
	name := p.name(&s.Decl)
	keyword := "struct"
	if s.Union {
		keyword = "union"
	} else if s.Exception {
		keyword = "exception"
	}
	p.doc(&s.Decl, name+" is the "+keyword+" "+s.Name+".")
	if s.Union {
		p.line("//\n// Set exactly one member. After decoding none is set if the member is from a\n// newer IDL; that member is kept, and is encoded again.")
	}
	p.printFields(s, true)
	p.printDefaults(s)
	p.printClone(s)
	p.printEqual(s)
	p.printText(s)
}

func (p *printer) printFields(s *idl.Struct, public bool) {
	if len(s.Fields) == 0 && !p.keepsUnknown(s) {
		p.line("type %s struct{}\n", p.name(&s.Decl))
		return
	}
	p.line("type %s struct {", p.name(&s.Decl))
	for _, f := range s.Fields {
		if !public {
			p.line("%s %s", p.name(&f.Decl), p.fieldType(f))
			continue
		}
		tag := f.Name
		if f.Optional {
			tag += ",omitzero"
		}
		p.doc(&f.Decl, "")
		p.line("%s %s `json:%q`", p.name(&f.Decl), p.fieldType(f), tag)
	}
	if p.keepsUnknown(s) {
		p.line("\nunknown %s.Unknown", p.use(wirePath))
	}
	p.line("}\n")
}

func (p *printer) printDefaults(s *idl.Struct) {
	name := p.name(&s.Decl)
	if fields := initialized(s); len(fields) > 0 {
		p.line("// %s returns a new %s with the defaults of the fields that are always written.", p.names[nameKey{&s.Decl, asConstructor}], name)
		p.line("func %s() *%s {\nreturn &%[2]s{", p.names[nameKey{&s.Decl, asConstructor}], name)
		for _, f := range fields {
			p.line("%s: %s,", p.name(&f.Decl), p.fieldLiteral(f.Default, f))
		}
		p.line("}\n}\n")
	}
	for _, f := range s.Fields {
		if getter := p.names[nameKey{&f.Decl, asGetter}]; getter != "" {
			p.line("// %s returns %s, or its default if it is absent.", getter, p.name(&f.Decl))
			p.line("func (v *%s) %s() %s {", name, getter, p.valueType(f))
			p.line("if v != nil && %s {\nreturn %s\n}", p.present("v", f), p.value("v", f))
			p.line("return %s\n}\n", p.fieldLiteral(f.Default, f))
		}
	}
}

// parts calls visit for the element of the container x at index i, or for the
// key and the value of its entry.
func parts(t *idl.Type, x, i string, visit func(t *idl.Type, x string)) {
	x += "[" + i + "]"
	if t.Kind == idl.Map {
		visit(t.Key, x+".Key")
		x += ".Value"
	}
	visit(t.Elem, x)
}

// index names the loop variable for a container that is level deep in a field.
func index(level int) string { return fmt.Sprintf("i%d", level) }

// borrows reports whether a copy of a t can share memory with the original.
func borrows(t *idl.Type) bool { return t != nil && (!isScalar(t) || t.Kind == idl.String) }

func (p *printer) printClone(s *idl.Struct) {
	p.line("// Clone returns a copy of v that shares no memory with it.")
	p.line("func (v *%s) Clone() *%[1]s {\nif v == nil {\nreturn nil\n}\nc := *v", p.name(&s.Decl))
	for _, f := range s.Fields {
		if x := p.value("c", f); p.pointer[f] {
			p.line("%s = %[1]s.Clone()", x)
		} else {
			p.detach(f.Type, x, 0)
		}
	}
	if p.keepsUnknown(s) {
		p.line("c.unknown = c.unknown.Clone()")
	}
	p.line("return &c\n}\n")
}

// detach prints code that gives x memory of its own.
func (p *printer) detach(t *idl.Type, x string, level int) {
	switch {
	case t.Kind == idl.String:
		p.line("%s = %s.Clone(%[1]s)", x, p.use("strings"))
	case t.Kind == idl.StructKind:
		p.line("%s = *%[1]s.Clone()", x)
	case borrows(t):
		p.line("%s = %s.Clone(%[1]s)", x, p.use("slices"))
		if borrows(t.Key) || borrows(t.Elem) {
			p.line("for %s := range %s {", index(level), x)
			parts(t, x, index(level), func(t *idl.Type, x string) { p.detach(t, x, level+1) })
			p.line("}")
		}
	}
}

func (p *printer) printEqual(s *idl.Struct) {
	p.line("// Equal reports whether v and o have the same encoding.")
	p.line("func (v *%s) Equal(o *%[1]s) bool {\nif v == nil || o == nil {\nreturn v == o\n}", p.name(&s.Decl))
	var terms []string
	for _, f := range s.Fields {
		v, o := p.value("v", f), p.value("o", f)
		switch {
		case p.pointer[f]:
			terms = append(terms, v+".Equal("+o+")")
		case isOptional(f):
			terms = append(terms, fmt.Sprintf("%s == %s && (!%[1]s || %[3]s)", p.present("v", f), p.present("o", f), p.equal(f.Type, v, o)))
		case f.Optional:
			terms = append(terms, fmt.Sprintf("(%s == nil) == (%s == nil) && %s", v, o, p.equal(f.Type, v, o)))
		default:
			terms = append(terms, p.equal(f.Type, v, o))
		}
	}
	if p.keepsUnknown(s) {
		terms = append(terms, "v.unknown.Equal(o.unknown)")
	}
	if terms == nil {
		terms = []string{"true"}
	}
	p.line("return %s\n}\n", strings.Join(terms, " &&\n"))
}

// equal returns the condition that x and y are equal.
func (p *printer) equal(t *idl.Type, x, y string) string {
	switch {
	case t.Kind == idl.Double:
		return fmt.Sprintf("%s.Float64bits(%s) == %[1]s.Float64bits(%[3]s)", p.use("math"), x, y)
	case isScalar(t):
		return x + " == " + y
	case t.Kind == idl.Binary:
		return fmt.Sprintf("%s.Equal(%s, %s)", p.use("bytes"), x, y)
	case t.Kind == idl.StructKind:
		return x + ".Equal(&" + y + ")"
	case t.Kind != idl.Map && isScalar(t.Elem) && t.Elem.Kind != idl.Double:
		return fmt.Sprintf("%s.Equal(%s, %s)", p.use("slices"), x, y)
	}
	var each string
	if t.Kind == idl.Map {
		each = p.equal(t.Key, "x.Key", "y.Key") + " && " + p.equal(t.Elem, "x.Value", "y.Value")
	} else {
		each = p.equal(t.Elem, "x", "y")
	}
	return fmt.Sprintf("%s.EqualFunc(%s, %s, func(x, y %s) bool { return %s })", p.use("slices"), x, y, p.plainType(t)[len("[]"):], each)
}

// printText prints the methods that show a struct as text and as JSON.
func (p *printer) printText(s *idl.Struct) {
	name := p.name(&s.Decl)
	p.use(wirePath)
	if textMethod(s) == "String" {
		p.line("// String shows the fields that are present, under the IDL's names.")
		p.line("func (v %s) String() string { return wire.Text(v.print) }\n", name)
	} else {
		p.line("// Format shows the fields that are present, under the IDL's names.")
		p.line("func (v %s) Format(f %s.State, _ rune) { fmt.Fprint(f, wire.Text(v.print)) }\n", name, p.use("fmt"))
	}
	if s.Exception {
		p.line("// Error shows the exception's name and fields.")
		p.line("func (v *%s) Error() string { return %q + wire.Text(v.print) }\n", name, s.Name)
	}
	p.line("// MarshalJSON gives the fields that are present, under the IDL's names.")
	p.line("func (v %s) MarshalJSON() ([]byte, error) { return wire.JSON(v.print) }\n", name)
	p.line("func (v *%s) print(p *wire.Printer) {\np.Open('{')", name)
	for _, f := range s.Fields {
		p.when(p.present("v", f), func() { p.show(f.Type, fmt.Sprintf("p.Field(%q)", f.Name), p.value("v", f), 0) })
	}
	if p.keepsUnknown(s) {
		p.line("p.Unknown(v.unknown)")
	}
	p.line("p.Close('}')\n}\n")
}

var showMethods = [...]string{idl.Bool: "Bool", idl.I64: "Int", idl.Double: "Double", idl.String: "String",
	idl.Binary: "Binary", idl.UUID: "Name", idl.EnumKind: "Name", idl.StructKind: "Struct"}

// show prints code that shows x on the wire.Printer that the expression to gives.
func (p *printer) show(t *idl.Type, to, x string, level int) {
	switch {
	case t.IsContainer():
		i := index(level)
		p.line("%s.Open('[')\nfor %s := range %s {", to, i, x)
		x += "[" + i + "]"
		if t.Kind == idl.Map {
			p.line("p.Item().Open('{')")
			p.show(t.Key, `p.Field("key")`, x+".Key", level+1)
			p.show(t.Elem, `p.Field("value")`, x+".Value", level+1)
			p.line("p.Close('}')")
		} else {
			p.show(t.Elem, "p.Item()", x, level+1)
		}
		p.line("}\np.Close(']')")
	case t.Struct != nil && p.packageOf(t.Struct.File) == p.pkg:
		p.line("%s.print(%s)", x, to)
	case showMethods[t.Kind] == "":
		p.line("%s.Int(int64(%s))", to, x)
	default:
		p.line("%s.%s(%s)", to, showMethods[t.Kind], x)
	}
}
