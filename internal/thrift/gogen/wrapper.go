package gogen

import "github.com/colophon/colophon/internal/thrift/idl"

// A wrapper is the struct of a method's arguments or result. A large service has
// hundreds, each of which is coded once in a call, so their code is made to be
// cheap to compile: it has no quick decoder, no slab for a single struct, and
// calls in place of inlined writers.

func (p *printer) openFunc() string { return "_open_" + stem(p.file) }

// printOpen prints the function with which this file's wrappers start to decode. It is
// too large for the compiler to inline.
func (p *printer) printOpen() {
	p.line(`
func %s(r *wire.Reader, b []byte) *%s {
	d := wire.Use[%[2]s](r, _key_%s)
	d.Open(r, b)
	return d
}`, p.openFunc(), p.decoderType(), stem(p.file))
}

func (p *printer) printWrapperEntry(s *idl.Struct) {
	p.line(`func (v *%s) DecodeThrift(r *wire.Reader, b []byte, p, depth int) int {
	*v = %[1]s{}
	d := %s(r, b)
	t := 0`, p.name(&s.Decl), p.openFunc())
	p.printLoop(s)
}

// encodeWrapper prints the body of a wrapper's EncodeThrift.
func (p *printer) encodeWrapper(s *idl.Struct) {
	p.encodeChecks(s)
	if len(s.Fields) > 0 {
		p.line("last := 0")
	}
	for _, f := range byID(s) {
		p.when(p.present("v", f), func() {
			x, typ := p.value("v", f), wireType(f.Type)
			if f.Type.Kind == idl.Bool {
				typ = "wire.BoolCode(" + x + ")"
			}
			p.line("b, p = wire.StartField(b, p, &last, %d, %s, %d)", f.ID, typ, fixedSize[f.Type.Kind])
			if f.Type.Kind != idl.Bool {
				p.encodeValue(f, f.Type, x, 0, 0)
			}
		})
	}
	p.line("return wire.EndStruct(b, p)\n}\n")
}

// oncePerCall returns the fields that are no containers, of wrappers and of the requests,
// responses and exceptions that wrappers hold directly and nothing else holds at all.
func oncePerCall(all []*idl.Struct, wrapper map[*idl.Struct]bool) map[*idl.Field]bool {
	direct, elsewhere := map[*idl.Struct]bool{}, map[*idl.Struct]bool{}
	var visit func(*idl.Type)
	visit = func(t *idl.Type) {
		if t != nil {
			elsewhere[t.Struct] = true
			visit(t.Key)
			visit(t.Elem)
		}
	}
	for _, s := range all {
		for _, f := range s.Fields {
			if wrapper[s] && f.Type.Struct != nil {
				direct[f.Type.Struct] = true
			} else {
				visit(f.Type)
			}
		}
	}
	fields := map[*idl.Field]bool{}
	for _, s := range all {
		for _, f := range s.Fields {
			fields[f] = !f.Type.IsContainer() && (wrapper[s] || direct[s] && !elsewhere[s])
		}
	}
	return fields
}

// binaryWriter names package wire's function that writes a binary or a string within f.
// Inlined, it saves a call, and costs the compiler a quarter of a megabyte.
func (p *printer) binaryWriter(f *idl.Field) string {
	if p.oncePerCall[f] {
		return "PutBinaryByCall"
	}
	return "PutBinary"
}
