package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// printTable prints the wire.Table of s. It is constant data, so it costs the
// compiler little and the start of a program nothing.
func (p *printer) printTable(s *idl.Struct) {
	name := p.name(&s.Decl)
	p.line("var _table%s = %s.Table{Name: %q, Nil: (*%[1]s)(nil),", name, p.use(wirePath), s.Name)
	if s.Union {
		p.line("Union: true,")
	}
	var specs []string
	for _, f := range s.Fields {
		specs = append(specs, fmt.Sprintf("%d %s %s %s", f.ID, requiredness(f), f.Name, typeSpec(f.Type)))
	}
	p.line("Spec: %q,", strings.Join(specs, "; "))
	defaulted := slices.DeleteFunc(initialized(s), func(f *idl.Field) bool { return f.Required })
	if len(defaulted) > 0 {
		p.line("Default: func(s any, i int16) int64 {\nv := s.(*%s)\nswitch i {", name)
		for _, f := range defaulted {
			p.line("case %d:\n%s = %s", f.ID, p.value("v", f), p.fieldLiteral(f.Default, f))
			if !isScalar(f.Type) {
				p.line("return %d", p.weight(f.Default, f.Type))
			}
		}
		p.line("}\nreturn 0\n},")
	}
	if p.keepsUnknown(s) {
		p.line("Unknown: func(v any) *wire.Unknown { return &v.(*%s).unknown },", name)
	}
	p.line("}\n\n// DescribeThrift is for package compact to call.")
	p.line("func (v *%s) DescribeThrift() (*wire.Table, any) { return &_table%[1]s, v }\n", name)
}

func requiredness(f *idl.Field) string {
	switch {
	case f.Required:
		return "required"
	case f.Optional:
		return "optional"
	case isInitialized(f):
		return "initial"
	}
	return "default"
}

// typeSpec spells t in prefix notation.
func typeSpec(t *idl.Type) string {
	spec := t.Kind.String()
	for _, part := range []*idl.Type{t.Key, t.Elem} {
		if part != nil {
			spec += " " + typeSpec(part)
		}
	}
	return spec
}
