package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// printStruct prints a struct and all that people use with it.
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
	p.printMethods(s)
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
		p.doc(&f.Decl, "")
		p.line("%s %s %s", p.name(&f.Decl), p.publicType(f), structTag(f))
	}
	if p.keepsUnknown(s) {
		p.line("\nunknown %s.Unknown", p.use(wirePath))
	}
	p.line("}\n")
}

// publicType is fieldType, but with a map anywhere in it the outermost slice has a
// name, and so the methods that read JSON objects.
func (p *printer) publicType(f *idl.Field) string {
	if f.Type.Kind == idl.Map {
		return fmt.Sprintf("%s.Map[%s, %s]", p.use(compactPath), p.goType(f.Type.Key), p.goType(f.Type.Elem))
	}
	for t := f.Type.Elem; t != nil; t = t.Elem {
		if t.Kind == idl.Map {
			return fmt.Sprintf("%s.List[%s]", p.use(compactPath), p.goType(f.Type.Elem))
		}
	}
	return p.fieldType(f)
}

// structTag returns the literal of f's tag: its go.tag, with a key for JSON if that has none.
func structTag(f *idl.Field) string {
	forJSON := f.Name
	if f.Optional {
		forJSON += ",omitzero"
	}
	var others string
	for _, tag := range f.Tags {
		if tag.Key == "json" {
			forJSON = tag.Value
		} else {
			others += fmt.Sprintf(" %s:%q", tag.Key, tag.Value)
		}
	}
	// To encoding/json an Optional is a struct, and so never empty.
	if options := strings.Split(forJSON, ",")[1:]; isOptional(f) && slices.Contains(options, "omitempty") && !slices.Contains(options, "omitzero") {
		forJSON += ",omitzero"
	}
	text := fmt.Sprintf("json:%q%s", forJSON, others)
	if strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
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

// printMethods prints the methods that people call. They leave the work to the struct's table.
func (p *printer) printMethods(s *idl.Struct) {
	name := p.name(&s.Decl)
	p.line("// Clone returns a copy of v that shares no memory with it.")
	p.line("func (v *%s) Clone() *%[1]s { return _table%[1]s.Clone(v).(*%[1]s) }\n", name)
	p.printEqual(s)
	p.line("// %s shows the fields that are present, under the IDL's names.", textMethod(s))
	if textMethod(s) == "String" {
		p.line("func (v %s) String() string { return _table%[1]s.Show(&v) }\n", name)
	} else {
		p.line("func (v %s) Format(f %s.State, _ rune) { fmt.Fprint(f, _table%[1]s.Show(&v)) }\n", name, p.use("fmt"))
	}
	if s.Exception {
		p.line("// Error shows the exception's name and fields.")
		p.line("func (v *%s) Error() string { return %q + _table%[1]s.Show(v) }\n", name, s.Name)
	}
}

// printEqual compares a struct with no containers in line, since the table's cost
// for each field would be most of the work.
func (p *printer) printEqual(s *idl.Struct) {
	name := p.name(&s.Decl)
	p.line("// Equal reports whether v and o have the same encoding, but for the order within maps and sets.")
	if slices.ContainsFunc(s.Fields, func(f *idl.Field) bool { return f.Type.IsContainer() }) {
		p.line("func (v *%s) Equal(o *%[1]s) bool { return _table%[1]s.Equal(v, o) }\n", name)
		return
	}
	p.line("func (v *%s) Equal(o *%[1]s) bool {\nif v == nil || o == nil {\nreturn v == o\n}", name)
	var terms []string
	for _, f := range s.Fields {
		terms = append(terms, p.equal(f))
	}
	if p.keepsUnknown(s) {
		terms = append(terms, "v.unknown.Equal(o.unknown)")
	}
	p.line("return %s\n}\n", cmp.Or(strings.Join(terms, " &&\n"), "true"))
}

// equal returns the condition that f, which is no container, is equal in v and o.
func (p *printer) equal(f *idl.Field) string {
	v, o := p.value("v", f), p.value("o", f)
	same := v + " == " + o
	switch {
	case p.pointer[f]:
		return v + ".Equal(" + o + ")"
	case f.Type.Kind == idl.StructKind:
		return v + ".Equal(&" + o + ")"
	case f.Type.Kind == idl.Double:
		same = fmt.Sprintf("%s.Float64bits(%s) == %[1]s.Float64bits(%[3]s)", p.use("math"), v, o)
	case f.Type.Kind == idl.Binary:
		same = fmt.Sprintf("%s.Equal(%s, %s)", p.use("bytes"), v, o)
	}
	switch {
	case isOptional(f):
		return fmt.Sprintf("%s == %s && (!%[1]s || %[3]s)", p.present("v", f), p.present("o", f), same)
	case f.Optional:
		return fmt.Sprintf("(%s == nil) == (%s == nil) && %s", v, o, same)
	}
	return same
}
