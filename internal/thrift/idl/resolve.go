package idl

import "strings"

// A resolution is how far a constant has got.
type resolution int

const (
	unresolved resolution = iota
	resolving
	resolved
)

// A resolver binds the names of one file, whose includes are resolved already.
// It keeps the first error.
type resolver struct {
	file  *File
	err   error
	parts int // of the current constant

	references int // and defaults, that are being expanded
	expansion  int // see MaxExpansion
}

func (r *resolver) failf(pos Pos, format string, args ...any) {
	if r.err == nil {
		r.err = pos.Errorf(format, args...)
	}
}

func resolve(f *File) error {
	r := resolver{file: f}
	for _, step := range []func(){r.declare, r.types, r.services, r.values} {
		step()
		if r.err != nil {
			break
		}
	}
	return r.err
}

// A scope finds names that are declared twice.
type scope map[string]Pos

func (r *resolver) unique(s scope, d Decl) {
	if first, ok := s[d.Name]; ok {
		if first.Line > d.Pos.Line {
			first, d.Pos = d.Pos, first
		}
		r.failf(d.Pos, "%s is already declared on line %d", d.Name, first.Line)
	}
	s[d.Name] = d.Pos
}

func (r *resolver) declare() {
	f := r.file
	f.names, f.consts = map[string]any{}, map[string]*Const{}
	types, consts := scope{}, scope{}
	add := func(d Decl, def any) {
		if _, ok := builtins[d.Name]; ok {
			r.failf(d.Pos, "%s is a type of Thrift's own", d.Name)
		}
		r.unique(types, d)
		f.names[d.Name] = def
	}
	for _, t := range f.Typedefs {
		add(t.Decl, t)
	}
	for _, e := range f.Enums {
		add(e.Decl, e)
		values := scope{}
		for _, v := range e.Values {
			r.unique(values, v.Decl)
		}
	}
	for _, s := range f.Structs {
		add(s.Decl, s)
	}
	for _, s := range f.Services {
		add(s.Decl, s)
	}
	for _, c := range f.Consts {
		r.unique(consts, c.Decl)
		f.consts[c.Name] = c
	}
}

// lookup tries a name in f, then less its prefix in each include that has the prefix.
func lookup[T comparable](f *File, name string, in func(*File, string) T) T {
	var none T
	found := in(f, name)
	for _, inc := range f.Includes {
		if rest, ok := strings.CutPrefix(name, inc.File.Name+"."); ok && found == none {
			found = in(inc.File, rest)
		}
	}
	return found
}

// Lookup returns the *Typedef, *Enum, *Struct or *Service that name means in f, or nil.
func (f *File) Lookup(name string) any {
	return lookup(f, name, func(f *File, name string) any { return f.names[name] })
}

// Type returns the type that name means in f, or nil.
func (f *File) Type(name string) *Type {
	switch def := f.Lookup(name).(type) {
	case *Enum:
		return &Type{Kind: EnumKind, Enum: def}
	case *Struct:
		return &Type{Kind: StructKind, Struct: def}
	case *Typedef:
		return def.Type
	}
	return nil
}

// allStructs returns f's structs, and the arguments and results of its methods.
func (f *File) allStructs() []*Struct {
	all := append([]*Struct(nil), f.Structs...)
	for _, s := range f.Services {
		for _, m := range s.Methods {
			all = append(all, m.Args, m.Result)
		}
	}
	return all
}

func (r *resolver) types() {
	for _, t := range r.file.Typedefs {
		r.typ(t.Type, 0)
	}
	for _, c := range r.file.Consts {
		r.typ(c.Type, 0)
	}
	for _, s := range r.file.allStructs() {
		names, ids := scope{}, map[int16]*Field{}
		for _, f := range s.Fields {
			r.typ(f.Type, 0)
			r.unique(names, f.Decl)
			r.checkTags(f)
			if other := ids[f.ID]; other != nil {
				r.failf(f.Pos, "%s has id %d, which %s has already", f.Name, f.ID, other.Name)
			}
			ids[f.ID] = f
		}
	}
}

func (r *resolver) typ(t *Type, depth int) {
	if t.size > 0 || r.err != nil {
		return
	}
	if depth > MaxNesting {
		r.failf(t.pos, "%s is defined by itself, or through more than %d typedefs and containers", t.name, MaxNesting)
		return
	}
	size := 1
	for _, part := range []*Type{t.Key, t.Elem} {
		if part != nil {
			r.typ(part, depth+1)
			size += part.size
		}
	}
	if t.Kind == Named {
		switch def := r.file.Lookup(t.name).(type) {
		case *Enum:
			t.Kind, t.Enum = EnumKind, def
		case *Struct:
			t.Kind, t.Struct = StructKind, def
		case *Typedef:
			r.typ(def.Type, depth+1)
			name, pos := t.name, t.pos
			*t = *def.Type
			t.name, t.pos = name, pos
			t.Typedef = def
			size = t.size
		case *Service:
			r.failf(t.pos, "%s is a service, not a type", t.name)
		default:
			r.failf(t.pos, "unknown type %s%s", t.name, r.hint(t.name))
		}
	}
	t.size = size
	if size > MaxTypeSize {
		r.failf(t.pos, "this type has more than %d parts once its typedefs are expanded", MaxTypeSize)
	}
}

// hint guesses what was meant by an unknown name.
func (r *resolver) hint(name string) string {
	prefix, _, qualified := strings.Cut(name, ".")
	for _, inc := range r.file.Includes {
		if inc.File.names[name] != nil {
			return "; write " + inc.File.Name + "." + name
		}
		qualified = qualified && inc.File.Name != prefix
	}
	if qualified {
		return "; this file does not include " + prefix + ".thrift"
	}
	return ""
}

func (r *resolver) services() {
	for _, s := range r.file.Services {
		if s.base.text != "" {
			base, _ := r.file.Lookup(s.base.text).(*Service)
			if base == nil {
				r.failf(s.base.pos, "unknown service %s%s", s.base.text, r.hint(s.base.text))
			}
			s.Base = base
		}
	}
	for _, s := range r.file.Services {
		for base, depth := s, 0; base != nil; base, depth = base.Base, depth+1 {
			if depth > MaxNesting {
				r.failf(s.Pos, "%s extends itself, or more than %d services", s.Name, MaxNesting)
				return
			}
		}
		r.methods(s)
	}
}

func (r *resolver) methods(s *Service) {
	seen := map[string]*Method{}
	for _, m := range s.AllMethods() {
		if first := seen[m.Name]; first != nil {
			r.failf(m.Pos, "method %s is already declared at %s", m.Name, first.Pos)
		}
		seen[m.Name] = m
		for _, f := range m.Throws {
			if f.Type.Struct == nil || !f.Type.Struct.Exception {
				r.failf(f.Pos, "%s throws %s, which is not an exception", m.Name, f.Type)
			}
		}
	}
}
