package gogen

import (
	"fmt"
	"slices"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// The quick decoder expects what encoders write: known fields in order of id,
// under one-byte headers. It is a straight line of tests, one for each field.
// Nothing rare rejoins that line, so the compiler keeps its variables in
// registers. At anything else it hands the rest of the struct to decodeRest.
//
// Before each field p is at its header and below d.End, which lets package wire's
// Quick functions read without bounds checks. The tag t is the header's byte plus
// a constant.

func (p *printer) printQuick(s *idl.Struct) {
	name, fields := p.name(&s.Decl), byID(s)
	p.line("func (v *%s) decode(d *%s, b wire.Base, p, depth int) int {\nif !d.Fresh {\n*v = %[1]s{}\n}", name, p.decoderType())
	if len(fields) > 0 && fields[0].ID <= 0 { // these have long headers
		p.line("return v.decodeRest(d, 0, p, depth)\n}\n")
		return
	}
	p.line("if depth <= 0 || uint(p) >= d.End {\nreturn v.decodeRest(d, 0, p, depth)\n}\nt := b.Peek(p)")
	for i, f := range fields {
		match := "t == " + tag(f)
		if f.Type.Kind == idl.Bool {
			match = fmt.Sprintf("%s || t == %d<<4|wire.False", match, f.ID)
		}
		p.line("if %s {", match)
		p.quickField(f)
		if isOptional(f) {
			p.line("v.%s.Valid = true", p.name(&f.Decl))
		}
		p.line("t = b.Peek(p) + %d<<4", f.ID)
		if later := fields[i+1:]; s.Union || len(later) > 1 && !slices.ContainsFunc(later, isTracked) {
			p.line("if t == %d<<4 {\nreturn p + 1\n}", f.ID)
		}
		if s.Union {
			p.line(handOver)
		}
		if isTracked(f) {
			p.line("} else {\n" + handOver)
		}
		p.line("}")
	}
	if !s.Union {
		p.line("if t&15 == wire.Stop {\nreturn p + 1\n}")
	}
	p.line(handOver + "\n}\n")
}

// handOver leaves the current field, and all after it, to decodeRest.
const handOver = "return v.decodeRest(d, t-b.Peek(p), p, depth)"

// quickField prints the code that reads f's value and moves p past it.
func (p *printer) quickField(f *idl.Field) {
	x, t := p.value("v", f), f.Type
	switch {
	case p.pointer[f]:
		slab := p.slab(p.plainType(t))
		p.line("if !%s.HasOne() {\n%s\n}\ne := %[1]s.TakeOne()\n%[3]s = e", slab, handOver, x)
		p.line("p = %s", p.decodeCall(t, "e", "b", "p+1", 1))
	case t.Kind == idl.StructKind:
		p.line("p = %s", p.decodeCall(t, x, "b", "p+1", 1))
	case hasReader(f):
		p.line("p = v.read%s(d, b, p+1, depth)", p.name(&f.Decl))
	case t.IsContainer() && quickLists[listReaders[t.Elem.Kind]]:
		p.line("%s, p = wire.Quick%s(&d.Input, &%s, b, p+1)", x, listReaders[t.Elem.Kind], p.slabOf(t))
	case t.IsContainer():
		p.line("p++")
		p.decodeLeaf(t, x, "")
	default:
		read, ok, value := p.quickRead(t, "p+1")
		p.line("x, q := %s\nif !(%s) {\n%s\n}\n%s, p = %s, q", read, ok, handOver, x, value)
		return
	}
	p.line("if uint(p) >= d.End {\nreturn v.decodeRest(d, %s, p, depth)\n}", tag(f))
}

// quickLists are the list readers that package wire has a Quick form of.
var quickLists = map[string]bool{"I32s": true, "I64s": true, "Strings": true}

// quickRead returns an expression that reads x and the next offset q from the given
// offset, the condition under which they are good, and the t that they stand for.
func (p *printer) quickRead(t *idl.Type, at string) (read, ok, value string) {
	const room = "uint(q) < d.End"
	switch t.Kind {
	case idl.Bool:
		return "t&1 != 0, " + at, room, "x"
	case idl.EnumKind:
		return "b.Peek(" + at + "), " + at + "+1", "x&0x81 == 0 && " + room, p.goType(t) + "(x >> 1)"
	case idl.String:
		return "b.Length(" + at + ")", "x < 0x80 && " + room, "b.String(x, q)"
	case idl.Binary:
		return "b.Length(" + at + ")", "x < 0x80 && " + room, "b.Binary(x, q)"
	}
	return "b." + wireTypes[t.Kind] + "(" + at + ")", room, "x"
}

// isFlat reports whether s is a few integers that are always written, under
// one-byte headers.
func (p *printer) isFlat(s *idl.Struct) bool {
	last := 0
	for _, f := range byID(s) {
		if delta := int(f.ID) - last; f.Optional || delta < 1 || delta > 15 || f.Type.Kind.Wire() != idl.I32 && f.Type.Kind != idl.I64 {
			return false
		}
		last = int(f.ID)
	}
	return len(s.Fields) > 0 && len(s.Fields) <= 4 && !p.keepsUnknown(s)
}

// quickFlat prints, in a loop over a list, the code that reads the element x
// without a call and continues, if it is just what an encoder writes.
func (p *printer) quickFlat(s *idl.Struct, x string, level int) {
	p.line("if q := p; depth > %d && uint(q) < d.End {\ne := &%s", level+1, x)
	last := int16(0)
	for _, f := range byID(s) {
		p.line("if b.Peek(q) == %d<<4|%s {", f.ID-last, wireType(f.Type))
		read, ok, value := p.quickRead(f.Type, "q+1")
		p.line("if x, q := %s; %s {\n%s = %s", read, ok, p.value("e", f), value)
		last = f.ID
	}
	p.line("if b.Peek(q) == wire.Stop {\np = q + 1\ncontinue")
	for range 2*len(s.Fields) + 2 {
		p.line("}")
	}
}
