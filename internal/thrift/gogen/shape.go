package gogen

import (
	"cmp"
	"slices"

	"github.com/colophon/colophon/internal/thrift/idl"
)

// shapes holds what follows from how structs contain one another.
type shapes struct {
	pointer     map[*idl.Field]bool
	recursive   map[*idl.Struct]bool
	fallible    map[*idl.Struct]bool // some value of it cannot be encoded
	wrapper     map[*idl.Struct]bool // see wrapper.go
	wrapped     map[*idl.Field]bool  // the fields of wrappers
	oncePerCall map[*idl.Field]bool
}

func newShapes(files []*idl.File) shapes {
	sh := shapes{
		pointer:   map[*idl.Field]bool{},
		recursive: map[*idl.Struct]bool{},
		fallible:  map[*idl.Struct]bool{},
		wrapper:   map[*idl.Struct]bool{},
		wrapped:   map[*idl.Field]bool{},
	}
	var all []*idl.Struct
	for _, file := range files {
		all = append(all, file.Structs...)
		for _, service := range file.Services {
			for _, m := range service.Methods {
				all = append(all, m.Args, m.Result)
				sh.wrapper[m.Args] = true
				sh.wrapper[m.Result] = true
				for _, f := range m.Args.Fields {
					sh.pointer[f] = f.Type.Kind == idl.StructKind
				}
			}
		}
	}
	sh.oncePerCall = oncePerCall(all, sh.wrapper)
	byValue := func(f *idl.Field) bool { return f.Type.Kind == idl.StructKind && f.Required && !f.Reference }
	always := func(*idl.Field) bool { return true }
	for _, s := range all {
		for _, f := range s.Fields {
			sh.wrapped[f] = sh.wrapper[s]
			if to := f.Type.Struct; to != nil && (!byValue(f) || to == s || reachable(to, byValue)[s]) {
				sh.pointer[f] = true
			}
		}
		sh.recursive[s] = reachable(s, always)[s]
	}
	fails := func(s *idl.Struct) bool { return s.Union || sh.recursive[s] || sh.requiresPointer(s) }
	for _, s := range all {
		sh.fallible[s] = fails(s)
		for inner := range reachable(s, always) {
			sh.fallible[s] = sh.fallible[s] || fails(inner)
		}
	}
	return sh
}

// reachable returns the structs within s, through the fields that follow accepts.
func reachable(s *idl.Struct, follow func(*idl.Field) bool) map[*idl.Struct]bool {
	seen := map[*idl.Struct]bool{}
	var visit func(*idl.Type)
	visit = func(t *idl.Type) {
		switch {
		case t == nil:
		case t.Struct == nil:
			visit(t.Key)
			visit(t.Elem)
		case !seen[t.Struct]:
			seen[t.Struct] = true
			for _, f := range t.Struct.Fields {
				if follow(f) {
					visit(f.Type)
				}
			}
		}
	}
	for _, f := range s.Fields {
		if follow(f) {
			visit(f.Type)
		}
	}
	return seen
}

func (sh shapes) requiresPointer(s *idl.Struct) bool {
	return slices.ContainsFunc(s.Fields, func(f *idl.Field) bool { return f.Required && sh.pointer[f] })
}

// isScalar reports whether an optional t is a compact.Optional.
func isScalar(t *idl.Type) bool {
	return !t.IsContainer() && t.Kind != idl.Binary && t.Kind != idl.StructKind
}

// isInitialized reports whether f is always written, and has a default that is not
// Go's zero value.
func isInitialized(f *idl.Field) bool {
	d := f.Default
	return !f.Optional && d != nil && (f.Type.Struct != nil || d.Int != 0 || d.Float != 0 || d.Text != "" || len(d.Elems) > 0)
}

func initialized(s *idl.Struct) []*idl.Field {
	return slices.DeleteFunc(slices.Clone(s.Fields), func(f *idl.Field) bool { return !isInitialized(f) })
}

func byID(s *idl.Struct) []*idl.Field {
	return slices.SortedFunc(slices.Values(s.Fields), func(a, b *idl.Field) int { return cmp.Compare(a.ID, b.ID) })
}

// wireTypes are the names of package wire's type codes.
var wireTypes = [...]string{idl.Bool: "Bool", idl.I8: "I8", idl.I16: "I16", idl.I32: "I32", idl.I64: "I64",
	idl.Double: "Double", idl.String: "Binary", idl.Binary: "Binary", idl.UUID: "UUID", idl.List: "List", idl.Set: "Set",
	idl.Map: "Map", idl.EnumKind: "I32", idl.StructKind: "Struct"}

func wireType(t *idl.Type) string { return "wire." + wireTypes[t.Kind] }
