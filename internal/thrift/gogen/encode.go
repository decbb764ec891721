package gogen

import (
	"fmt"
	"strconv"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// An encoder reserves room for the worst case of everything of fixed size, and
// reserves what is left of that again after each part of unknown size.

// fixedSize is the room that a value needs before any part of unknown size.
var fixedSize = [...]int{idl.Bool: 1, idl.I8: 1, idl.I16: 4, idl.I32: 5, idl.EnumKind: 5, idl.I64: 10, idl.Double: 8,
	idl.String: 17, idl.Binary: 17, idl.UUID: 16, idl.List: 11, idl.Set: 11, idl.Map: 11, idl.StructKind: 0}

const maxFieldHeader = 4

func (p *printer) printEncode(s *idl.Struct) {
	name, fields := p.name(&s.Decl), byID(s)
	if s.Union {
		p.line("func (v *%s) members() int {\nn := v.unknown.Len()", name)
		for _, f := range s.Fields {
			p.line("if %s {\nn++\n}", p.present("v", f))
		}
		p.line("return n\n}\n")
	}
	p.line("// EncodeThrift is for package compact to call.")
	p.line("func (v *%s) EncodeThrift(b []byte, p, depth int) (_ []byte, _ int, err error) {", name)
	if p.wrapper[s] {
		p.encodeWrapper(s)
		return
	}
	p.line("if v == nil {\nreturn nil, 0, wire.ErrNil\n}")
	if p.recursive[s] {
		p.line("if depth <= 0 {\nreturn nil, 0, wire.ErrCycle\n}")
	}
	p.encodeChecks(s)
	room := 1
	for _, f := range fields {
		room += maxFieldHeader + fixedSize[f.Type.Kind]
	}
	p.reserve(room)

	// A header holds the distance from the last id written. That is a constant
	// after a field that is always written, and otherwise the variable last.
	headers := len(fields)
	if p.keepsUnknown(s) {
		headers++
	}
	uncertain := func(i int) bool { return !s.Union && i+1 < headers && p.present("v", fields[i]) != "" }
	for i := range fields {
		if uncertain(i) {
			p.line("last := 0")
			break
		}
	}
	last := "0"
	lowest, highest := 0, 0 // the bounds of last
	for i, f := range fields {
		id := int(f.ID)
		room -= maxFieldHeader + fixedSize[f.Type.Kind]
		p.when(p.present("v", f), func() {
			p.encodeField(f, last, id-highest > 0 && id-lowest <= 15, room)
			if uncertain(i) || uncertain(i+1) {
				p.line("last = %d", id)
			}
		})
		if uncertain(i) {
			last = "last"
			lowest, highest = min(lowest, id), max(highest, id)
		} else if !s.Union {
			last = strconv.Itoa(id)
			lowest, highest = id, id
		}
	}
	if p.keepsUnknown(s) {
		p.line("b, p = v.unknown.Put(b, p, %s)", last)
	}
	p.line("return b, wire.PutByte(b, p, wire.Stop), nil\n}\n")
}

// encodeChecks prints the tests that v can be encoded at all.
func (p *printer) encodeChecks(s *idl.Struct) {
	if s.Union {
		p.line("if n := v.members(); n != 1 {\nreturn nil, 0, wire.Members(&_layout%s, n)\n}", p.name(&s.Decl))
	}
	for _, f := range s.Fields {
		if f.Required && p.pointer[f] {
			p.line("if %s == nil {\nreturn nil, 0, wire.Within(%q, nil)\n}", p.value("v", f), f.Name)
		}
	}
}

func (p *printer) reserve(n int) {
	if n > 0 {
		p.line("b = wire.Reserve(b, p, %d)", n)
	}
}

// encodeField prints the code for f, whose header is sure to be one byte if short.
func (p *printer) encodeField(f *idl.Field, last string, short bool, room int) {
	x, typ := p.value("v", f), wireType(f.Type)
	if f.Type.Kind == idl.Bool {
		typ = "wire.BoolCode(" + x + ")"
	}
	if from, err := strconv.Atoi(last); !short {
		p.line("p = wire.PutField(b, p, %s, %d, %s)", last, f.ID, typ)
	} else if err == nil {
		p.line("p = wire.PutByte(b, p, %d<<4|%s)", int(f.ID)-from, typ)
	} else {
		p.line("p = wire.PutByte(b, p, byte(%d-last)<<4|%s)", f.ID, typ)
	}
	if f.Type.Kind != idl.Bool {
		p.encodeValue(f, f.Type, x, 0, room)
	}
}

// encodeValue prints code that writes x, a part of field f. The code may count
// on x's fixedSize plus room, and leaves room.
func (p *printer) encodeValue(f *idl.Field, t *idl.Type, x string, level, room int) {
	switch t.Kind {
	case idl.Bool:
		p.line("p = wire.PutByte(b, p, wire.BoolCode(%s))", x)
	case idl.I8:
		p.line("p = wire.PutByte(b, p, byte(%s))", x)
	case idl.EnumKind:
		p.line("p = wire.PutEnum(b, p, int32(%s))", x)
	case idl.I16, idl.I32:
		p.line("p = wire.PutInt(b, p, int64(%s))", x)
	case idl.I64:
		p.line("p = wire.PutInt(b, p, %s)", x)
	case idl.Double, idl.UUID:
		p.line("p = wire.Put%s(b, p, %s)", wireTypes[t.Kind], x)
	case idl.Binary, idl.String:
		p.line("b, p = wire.%s(b, p, %s, %d)", p.binaryWriter(f), x, room)
	case idl.StructKind:
		if p.fallible[t.Struct] {
			p.line("b, p, err = %s.EncodeThrift(b, p, depth-1)\nif err != nil {\nreturn nil, 0, wire.Within(%q, err)\n}", x, f.Name)
		} else {
			p.line("b, p, _ = %s.EncodeThrift(b, p, 0)", x)
		}
		p.reserve(room)
	default:
		p.encodeContainer(f, t, x, level, room)
	}
}

func (p *printer) encodeContainer(f *idl.Field, t *idl.Type, x string, level, room int) {
	s, i := fmt.Sprintf("s%d", level), index(level)
	if level > 0 || p.present("v", f) == "" {
		p.line("{")
		defer p.line("}")
	}
	p.line("%s := %s", s, x)
	if t.Kind == idl.Map {
		p.line("p = wire.PutMap(b, p, len(%s), %s, %s)", s, wireType(t.Key), wireType(t.Elem))
	} else {
		p.line("p = wire.PutList(b, p, len(%s), %s)", s, wireType(t.Elem))
	}
	each := 0
	parts(t, s, i, func(t *idl.Type, _ string) { each += fixedSize[t.Kind] })
	switch {
	case t.Kind != idl.Map && t.Elem.Struct != nil && p.isFlat(t.Elem.Struct):
		p.encodeFlat(t.Elem.Struct, s, room)
	case t.Kind != idl.Map && t.Elem.Kind.Wire() == idl.Binary:
		p.line("if len(%s) == 1 {\nb = wire.Reserve(b, p, %d)", s, each+room)
		p.encodeValue(f, t.Elem, s+"[0]", level+1, room)
		p.line("} else {\nb, p = wire.PutBinaries(b, p, %s, %d)\n}", s, room)
	case borrows(t.Key) || borrows(t.Elem):
		p.line("for %s := range %s {", i, s)
		parts(t, s, i, func(t *idl.Type, x string) {
			p.reserve(fixedSize[t.Kind])
			p.encodeValue(f, t, x, level+1, 0)
		})
		p.line("}")
		p.reserve(room)
	default:
		p.line("b = wire.Reserve(b, p, len(%s)*%d+%d)", s, each, room)
		if write := listWriters[t.Elem.Kind]; write != "" && t.Kind != idl.Map {
			p.line("if len(%s) >= 8 {\np = wire.Put%s(b, p, %[1]s)\n} else {", s, write)
			defer p.line("}")
		}
		p.line("for %s := range %s {", i, s)
		parts(t, s, i, func(t *idl.Type, x string) { p.encodeValue(f, t, x, level+1, 0) })
		p.line("}")
	}
}

// listWriters name package wire's functions that write many elements at a time.
var listWriters = map[idl.Kind]string{idl.Bool: "Bools", idl.I16: "Ints", idl.I32: "Ints", idl.I64: "Ints", idl.EnumKind: "Ints"}

// encodeFlat prints a loop that writes a list of a flat struct without calls.
func (p *printer) encodeFlat(s *idl.Struct, list string, room int) {
	each := 1
	for _, f := range s.Fields {
		each += 1 + fixedSize[f.Type.Kind]
	}
	p.line("b = wire.Reserve(b, p, len(%s)*%d+%d)\nfor i := range %[1]s {\ne := &%[1]s[i]", list, each, room)
	last := 0
	for _, f := range byID(s) {
		p.line("p = wire.PutByte(b, p, %d<<4|%s)", int(f.ID)-last, wireType(f.Type))
		p.encodeValue(f, f.Type, p.value("e", f), 0, 0)
		last = int(f.ID)
	}
	p.line("p = wire.PutByte(b, p, wire.Stop)\n}")
}
