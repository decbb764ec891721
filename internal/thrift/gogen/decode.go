package gogen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// A struct has two decoders. The quick one (see quick.go) starts, and leaves
// whatever it does not expect to the one printed here, decodeRest, which reads
// any valid input and explains any fault. The variable t is a field's tag: its
// id shifted left by 4, plus its type.

func (p *printer) decoderType() string { return "_decoder_" + stem(p.file) }

// printDecoder prints the type that holds this file's slabs.
func (p *printer) printDecoder() {
	p.line("type %s struct {\nwire.Input", p.decoderType())
	for _, elem := range slices.Sorted(maps.Keys(p.slabs)) {
		p.line("%s wire.Slab[%s]", p.slabs[elem], elem)
	}
	p.line("}\n\nvar _key_%s = wire.NewKey()", stem(p.file))
}

// slab returns the expression for the slab of the Go type elem.
func (p *printer) slab(elem string) string {
	if p.slabs[elem] == "" {
		name := "of" + exported(notInIdentifier.ReplaceAllString(elem, "_"))
		for slices.Contains(slices.Collect(maps.Values(p.slabs)), name) {
			name += "_"
		}
		p.slabs[elem] = name
	}
	return "d." + p.slabs[elem]
}

// slabOf returns the expression for the slab of a container's elements.
func (p *printer) slabOf(t *idl.Type) string { return p.slab(p.plainType(t)[len("[]"):]) }

func tag(f *idl.Field) string { return fmt.Sprintf("%d<<4|%s", f.ID, wireType(f.Type)) }

func (p *printer) printDecode(s *idl.Struct) {
	name := p.name(&s.Decl)
	p.line("var _layout%s = %s.Layout{Name: %q, Fields: []wire.Field{", name, p.use(wirePath), s.Name)
	for _, f := range byID(s) {
		p.line("{ID: %d, Type: %s, Name: %q},", f.ID, wireType(f.Type), f.Name)
	}
	p.line("}}\n")
	if p.wrapper[s] {
		p.printWrapperEntry(s)
	} else {
		p.printEntry(s)
		p.printQuick(s)
		p.printRest(s)
	}
	for _, f := range s.Fields {
		if hasReader(f) {
			p.printReader(s, f)
		}
	}
}

func (p *printer) printEntry(s *idl.Struct) {
	p.line(`// DecodeThrift is for package compact to call.
func (v *%s) DecodeThrift(r *wire.Reader, b []byte, p, depth int) int {
	if v == nil {
		return r.Nil(p)
	}
	d := wire.Use[%s](r, _key_%s)
	base := d.Open(r, b)
	if d.Fresh {
		*v = %[1]s{}
	}
	p = v.decode(d, base, p, depth)
	if p < 0 {
		*v = %[1]s{}
	}
	return p
}
`, p.name(&s.Decl), p.decoderType(), stem(p.file))
}

// isTracked reports whether f's absence needs an error or a default.
func isTracked(f *idl.Field) bool { return f.Required || isInitialized(f) }

// printRest prints the method that reads the fields after the one tagged t, or
// fails in that field if p is negative.
func (p *printer) printRest(s *idl.Struct) {
	p.line("func (v *%s) decodeRest(d *%s, t, p, depth int) int {\nb := d.Bytes", p.name(&s.Decl), p.decoderType())
	p.printLoop(s)
}

// printLoop prints the body of that method.
func (p *printer) printLoop(s *idl.Struct) {
	name, fields := p.name(&s.Decl), byID(s)
	if slices.ContainsFunc(fields, isTracked) {
		p.line("var has [%d]uint64\n_layout%s.Passed(t, has[:])", (len(fields)+63)/64, name)
	}
	p.line("for p >= 0 && depth > 0 {\nt, p = d.Next(b, p, t)\nswitch t {")
	for i, f := range fields {
		p.decodeField(f)
		if isOptional(f) {
			p.line("v.%s.Valid = true", p.name(&f.Decl))
		}
		if isTracked(f) {
			p.line("has[%d] |= 1 << %d", i/64, i%64)
		}
	}
	p.line("case wire.Stop:")
	p.decodeAbsent(s, fields)
	keep := "nil"
	if p.keepsUnknown(s) {
		keep = "&v.unknown"
	}
	p.line("return p\ndefault:\np = d.Other(b, p, t, depth, %s)\n}\n}", keep)
	p.line("return d.Fail(&_layout%s, t, p)\n}\n", name)
}

// decodeAbsent prints what follows the stop byte: checks, and defaults.
func (p *printer) decodeAbsent(s *idl.Struct, fields []*idl.Field) {
	layout := "&_layout" + p.name(&s.Decl)
	if s.Union {
		p.line("if n := v.members(); n != 1 {\nreturn d.Members(%s, n, p)\n}", layout)
	}
	required := make([]uint64, len(fields)/64+1)
	for i, f := range fields {
		if f.Required {
			required[i/64] |= 1 << (i % 64)
		} else if isInitialized(f) {
			p.line("if has[%d]&(1<<%d) == 0 {", i/64, i%64)
			if !isScalar(f.Type) {
				p.line("p = d.Charge(b, p, %d)\nif p < 0 {\nreturn d.Fail(%s, %s, p)\n}", p.weight(f.Default, f.Type), layout, tag(f))
			}
			p.line("%s = %s\n}", p.value("v", f), p.fieldLiteral(f.Default, f))
		}
	}
	for word, mask := range required {
		if mask != 0 {
			p.line("if x := ^has[%d] & %#x; x != 0 {\nreturn d.Missing(%s, %d, x, p)\n}", word, mask, layout, word*64)
		}
	}
}

// decodeField prints the case for f.
func (p *printer) decodeField(f *idl.Field) {
	x := p.value("v", f)
	if f.Type.Kind == idl.Bool {
		p.line("case %s, %d<<4|wire.False:\n%s = t&1 != 0", tag(f), f.ID, x)
		return
	}
	p.line("case %s:", tag(f))
	switch {
	case hasReader(f):
		p.line("p = v.read%s(d, d.Base(), p, depth)", p.name(&f.Decl))
	case p.pointer[f] && p.wrapped[f]:
		p.line("%s = new(%s)", x, p.goType(f.Type))
		p.line("p = %s", p.decodeCall(f.Type, x, "d.Base()", "p", 1))
	case p.pointer[f]:
		p.line("%s, p = %s.GrowOne(d.Reader, b, p)\nif p >= 0 {", x, p.slab(p.plainType(f.Type)))
		p.line("p = %s\n}", p.decodeCall(f.Type, x, "d.Base()", "p", 1))
	case f.Type.Kind == idl.StructKind:
		p.line("%s = %s{} // the field may come twice", x, p.goType(f.Type))
		p.line("p = %s", p.decodeCall(f.Type, x, "d.Base()", "p", 1))
	default:
		p.decodeLeaf(f.Type, x, "b")
	}
}

// decodeCall returns the call that reads the struct x, which is levels deeper.
func (p *printer) decodeCall(t *idl.Type, x, base, offset string, levels int) string {
	if t.Struct.File == p.file {
		return fmt.Sprintf("%s.decode(d, %s, %s, depth-%d)", x, base, offset, levels)
	}
	return fmt.Sprintf("%s.DecodeThrift(d.Reader, d.Bytes, %s, depth-%d)", x, offset, levels)
}

// listReaders name package wire's functions that read a whole list.
var listReaders = map[idl.Kind]string{idl.Bool: "Bools", idl.I32: "I32s", idl.EnumKind: "I32s", idl.I64: "I64s", idl.String: "Strings", idl.Binary: "Binaries"}

// isLeaf reports whether one call of package wire reads a t.
func isLeaf(t *idl.Type) bool {
	return t.Kind != idl.StructKind && t.Kind != idl.Map && (t.Elem == nil || listReaders[t.Elem.Kind] != "")
}

// hasReader reports whether f is a container with a method to read it.
func hasReader(f *idl.Field) bool { return f.Type.IsContainer() && !isLeaf(f.Type) }

// decodeLeaf prints the call that reads x from the slice b.
func (p *printer) decodeLeaf(t *idl.Type, x, b string) {
	switch t.Kind {
	case idl.List, idl.Set:
		p.line("%s, p = wire.Read%s(&d.Input, &%s, p)", x, listReaders[t.Elem.Kind], p.slabOf(t))
	case idl.EnumKind:
		p.line("*(*int32)(&%s), p = wire.ReadI32(%s, p)", x, b)
	case idl.String:
		p.line("%s, p = wire.ReadString(%s, p)", x, b)
	default:
		p.line("%s, p = wire.Read%s(%s, p)", x, wireTypes[t.Kind], b)
	}
}

// printReader prints the method that reads the container f, for both decoders.
func (p *printer) printReader(s *idl.Struct, f *idl.Field) {
	p.line("func (v *%s) read%s(d *%s, b wire.Base, p, depth int) int {", p.name(&s.Decl), p.name(&f.Decl), p.decoderType())
	p.decodeContainer(f.Type, p.value("v", f), 0, "p")
	p.line("return p\n}\n")
}

// decodePart prints code that reads x, which is within level containers of a
// field. On failure the code returns the expression failure.
func (p *printer) decodePart(t *idl.Type, x string, level int, failure string) {
	if t.IsContainer() {
		p.line("if depth <= %d {\np = d.TooDeep(p)\nreturn %s\n}", level, failure)
	}
	switch {
	case t.Kind == idl.StructKind:
		p.line("p = %s", p.decodeCall(t, x, "b", "p", level))
	case isLeaf(t):
		p.decodeLeaf(t, x, "d.Bytes")
	default:
		p.line("{")
		p.decodeContainer(t, x, level, failure)
		p.line("}")
		return
	}
	p.line("if p < 0 {\nreturn %s\n}", failure)
}

func (p *printer) decodeContainer(t *idl.Type, x string, level int, failure string) {
	s := fmt.Sprintf("s%d", level)
	i := index(level)
	slab := p.slabOf(t)
	p.line("var %s %s", s, p.plainType(t))
	if t.Kind == idl.Map {
		p.line("%s, p = %s.GrowMap(d.Reader, d.Bytes, p, %s, %s)\nif p < 0 {\nreturn %s\n}", s, slab, wireType(t.Key), wireType(t.Elem), failure)
	} else {
		p.line("if n := d.ShortList(b, p, %s); %s.Has(n) {\n%s, p = %[2]s.Take(n), p+1", wireType(t.Elem), slab, s)
		p.line("} else {\n%s, p = %s.GrowList(d.Reader, d.Bytes, p, %s)\nif p < 0 {\nreturn %s\n}\n}", s, slab, wireType(t.Elem), failure)
	}
	p.line("%s = %s\nfor %s := range %[2]s {", x, s, i)
	if t.Kind != idl.Map && t.Elem.Struct != nil && p.isFlat(t.Elem.Struct) {
		p.quickFlat(t.Elem.Struct, s+"["+i+"]", level)
	}
	failure = strings.Replace(failure, "p", "d.In("+i+", p)", 1)
	parts(t, s, i, func(t *idl.Type, x string) { p.decodePart(t, x, level+1, failure) })
	p.line("}")
}
