package gogen

import (
	"fmt"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

func (p *printer) printService(s *idl.Service) {
	name := p.name(&s.Decl)
	p.use(rpcPath)
	p.doc(&s.Decl, name+" is the service "+s.Name+".")
	p.line("type %s interface {", name)
	if s.Base != nil {
		p.line("%s", p.qualified(&s.Base.Decl, asType))
	}
	for _, m := range s.Methods {
		p.methodDoc(m, "")
		p.line("%s", p.signature(m, "%s, error", "error"))
	}
	p.line("}\n")
	p.printClient(s)
	p.printProcessor(s)
	for _, m := range s.Methods {
		p.printFields(m.Args, false)
		if !m.Oneway {
			p.printFields(m.Result, false)
		}
	}
}

func (p *printer) methodDoc(m *idl.Method, fallback string) {
	p.doc(&m.Decl, fallback)
	var notes []string
	if m.Oneway {
		notes = append(notes, "It is oneway: the caller gets no reply.")
	}
	if len(m.Throws) > 0 {
		var thrown []string
		for _, f := range m.Throws {
			thrown = append(thrown, p.valueType(f))
		}
		notes = append(notes, "Its declared errors are "+strings.Join(thrown, ", ")+".")
	}
	for _, note := range notes {
		if m.Doc != "" || fallback != "" {
			p.line("//")
		}
		p.line("// %s", note)
	}
}

// signature spells a method, given the forms of its results with a value and without.
func (p *printer) signature(m *idl.Method, withValue, void string) string {
	params := []string{"ctx " + p.use("context") + ".Context"}
	for _, f := range m.Args.Fields {
		params = append(params, p.names[nameKey{&f.Decl, asParam}]+" "+p.valueType(f))
	}
	results := void
	if m.Returns != nil {
		results = fmt.Sprintf(withValue, p.valueType(m.Result.Fields[0]))
	}
	return fmt.Sprintf("%s(%s) (%s)", p.name(&m.Decl), strings.Join(params, ", "), results)
}

func (p *printer) printClient(s *idl.Service) {
	client, constructor := p.names[nameKey{&s.Decl, asClient}], p.names[nameKey{&s.Decl, asConstructor}]
	fields, base := "caller rpc.Caller", ""
	if s.Base != nil {
		// Embedded under its own name, the base client could hide a method.
		p.line("type _base%s = %s\n", client, p.qualified(&s.Base.Decl, asClient))
		fields, base = "*_base"+client+"\n"+fields, p.qualified(&s.Base.Decl, asConstructor)+"(caller), "
	}
	p.line("// %s implements [%s] by calling a server.\ntype %[1]s struct {\n%[3]s\n}\n", client, p.name(&s.Decl), fields)
	p.line("var _ %s = (*%s)(nil)\n", p.name(&s.Decl), client)
	p.line("// %s returns a client that sends its calls through caller.", constructor)
	p.line("func %s(caller rpc.Caller) *%s {\nreturn &%[2]s{%scaller}\n}\n", constructor, client, base)
	for _, m := range s.Methods {
		p.methodDoc(m, p.name(&m.Decl)+" calls "+m.Name+".")
		p.line("func (c *%s) %s {", client, p.signature(m, "_ %s, err error", "err error"))
		p.printCall(m)
		p.line("}\n")
	}
}

func (p *printer) printCall(m *idl.Method) {
	var params []string
	for _, f := range m.Args.Fields {
		params = append(params, p.names[nameKey{&f.Decl, asParam}])
	}
	call := fmt.Sprintf("c.caller.Call(ctx, %q, &%s{%s}, ", m.Name, p.name(&m.Args.Decl), strings.Join(params, ", "))
	if m.Oneway {
		p.line("return %snil)", call)
		return
	}
	p.line("var result %s\nerr = %s&result)\nswitch {\ncase err != nil:", p.name(&m.Result.Decl), call)
	for _, f := range m.Throws {
		p.line("case %s:\nerr = %s", p.present("result", f), p.value("result", f))
	}
	if m.Returns == nil {
		p.line("}\nreturn err")
		return
	}
	success := m.Result.Fields[0]
	p.line("case %s:\nreturn %s, nil", p.present("result", success), p.value("result", success))
	p.line("default:\nerr = &rpc.ApplicationError{Kind: rpc.MissingResult, Message: %q}\n}\nreturn", m.Name+" returned no result")
}

func (p *printer) printProcessor(s *idl.Service) {
	name := p.names[nameKey{&s.Decl, asProcessor}]
	p.line("// %s returns the processor that answers a server's calls with h.", name)
	p.line("func %s(h %s) rpc.Processor {", name, p.name(&s.Decl))
	if s.Base != nil {
		p.line("p := %s(h)", p.qualified(&s.Base.Decl, asProcessor))
	} else {
		p.line("p := rpc.Processor{}")
	}
	for _, m := range s.Methods {
		p.line("p[%q] = rpc.Method{", m.Name)
		if m.Oneway {
			p.line("Oneway: true,")
		}
		p.line("NewArgs: func() %s.Struct { return new(%s) },", p.use(compactPath), p.name(&m.Args.Decl))
		p.line("Handle: func(ctx context.Context, s compact.Struct) (compact.Struct, error) {")
		p.printHandle(m)
		p.line("},\n}")
	}
	p.line("return p\n}\n")
}

func (p *printer) printHandle(m *idl.Method) {
	args := []string{"ctx"}
	if len(m.Args.Fields) > 0 {
		p.line("args := s.(*%s)", p.name(&m.Args.Decl))
	}
	for _, f := range m.Args.Fields {
		args = append(args, p.value("args", f))
	}
	call, result := fmt.Sprintf("h.%s(%s)", p.name(&m.Decl), strings.Join(args, ", ")), p.name(&m.Result.Decl)
	if m.Oneway {
		p.line("return nil, %s", call)
		return
	}
	if m.Returns == nil {
		p.line("err := %s", call)
	} else {
		p.line("v, err := %s", call)
	}
	for _, f := range m.Throws {
		p.line("if e, ok := %s.AsType[%s](err); ok && e != nil {\nreturn &%s{%s: e}, nil\n}", p.use("errors"), p.valueType(f), result, p.name(&f.Decl))
	}
	if m.Returns == nil {
		p.line("return &%s{}, err", result)
		return
	}
	success, value := m.Result.Fields[0], "v"
	if isOptional(success) {
		value = "compact.Some(v)"
	} else if !p.pointer[success] {
		p.line("if v == nil {\nv = %s{}\n}", p.goType(m.Returns))
	}
	p.line("return &%s{%s: %s}, err", result, p.name(&success.Decl), value)
}
