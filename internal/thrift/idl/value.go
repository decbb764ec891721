package idl

import (
	"encoding/hex"
	"slices"
	"strings"
)

func (r *resolver) values() {
	for _, c := range r.file.Consts {
		r.parts = 0
		r.constant(c, 0)
	}
	for _, s := range r.file.allStructs() {
		for _, f := range s.Fields {
			if f.Default != nil {
				r.parts = 0
				f.Default = r.value(f.Default, f.Type, 0)
			}
		}
	}
}

func (r *resolver) constant(c *Const, depth int) {
	switch c.state {
	case resolving:
		r.failf(c.Pos, "%s is defined by itself", c.Name)
	case unresolved:
		c.state = resolving
		c.Value = r.value(c.Value, c.Type, depth)
		c.state = resolved
	}
}

var formNames = [...]string{intForm: "an integer", floatForm: "a fraction", stringForm: "a string", listForm: "a list", mapForm: "a map"}

var intBits = map[Kind]int{I8: 8, I16: 16, I32: 32, I64: 64, EnumKind: 32}

// value returns v as a value of type t, with no names left in it. The result
// can be given to value again, as happens when one constant refers to another.
func (r *resolver) value(v *Value, t *Type, depth int) *Value {
	out := &Value{form: v.form, pos: v.pos, Int: v.Int + v.excess, Float: v.Float, Text: v.Text}
	r.parts++
	if r.parts > MaxValueSize || depth > MaxNesting {
		r.failf(v.pos, "this constant has more than %d parts or %d levels once its references are expanded", MaxValueSize, MaxNesting)
	}
	if r.references > 0 {
		r.expansion += 1 + len(v.Text)/16
	}
	if r.expansion > MaxExpansion {
		r.failf(v.pos, "references and defaults expand to more than %d parts in all", MaxExpansion)
	}
	switch bits := intBits[t.Kind]; {
	case r.err != nil:
	case v.form == nameForm:
		return r.reference(v, t, depth)
	case v.form == intForm && t.Kind == Bool:
		if out.Int != 0 {
			out.Int = 1
		}
	case v.form == intForm && t.Kind == Double:
		out.form, out.Float = floatForm, float64(out.Int)
	case v.form == intForm && bits > 0:
		// Apache's compiler takes any integer, and C++ and Java then keep its low bits.
		written := out.Int
		out.Int = written << (64 - bits) >> (64 - bits)
		out.excess = written - out.Int
		if out.excess != 0 && t.Kind == EnumKind {
			r.failf(v.pos, "%d does not fit in %s", written, t)
		} else if out.excess != 0 && out.Int != v.Int {
			r.file.warnf(v.pos, "%d does not fit in %s, and becomes %d", written, t, out.Int)
		}
	case v.form == floatForm && t.Kind == Double:
	case v.form == stringForm && (t.Kind == String || t.Kind == Binary):
	case v.form == stringForm && t.Kind == UUID:
		if _, ok := out.UUID(); !ok {
			r.failf(v.pos, "%q is not a uuid", v.Text)
		}
	case v.form >= listForm && t.IsContainer() && (len(v.Elems) == 0 || (v.form == mapForm) == (t.Kind == Map)):
		for _, key := range v.Keys {
			out.Keys = append(out.Keys, r.value(key, t.Key, depth+1))
		}
		for _, elem := range v.Elems {
			out.Elems = append(out.Elems, r.value(elem, t.Elem, depth+1))
		}
	case v.form == mapForm && t.Kind == StructKind:
		r.structValue(v, out, t.Struct, depth)
	default:
		r.failf(v.pos, "%s is not a value of type %s", formNames[v.form], t)
	}
	return out
}

// UUID returns the bytes of a uuid constant.
func (v *Value) UUID() ([]byte, bool) {
	b, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(v.Text, "{}"), "-", ""))
	return b, err == nil && len(b) == 16
}

func (r *resolver) structValue(v, out *Value, s *Struct, depth int) {
	given := map[*Field]bool{}
	for i, key := range v.Keys {
		at := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.Name == key.Text })
		if at < 0 {
			r.failf(key.pos, "%s has no field %q", s.Name, key.Text)
			return
		}
		f := s.Fields[at]
		if given[f] {
			r.failf(key.pos, "field %s is given twice", f.Name)
		}
		given[f] = true
		out.Keys, out.Fields = append(out.Keys, key), append(out.Fields, f)
		out.Elems = append(out.Elems, r.value(v.Elems[i], f.Type, depth+1))
	}
	if s.Union && len(out.Fields) > 1 {
		r.failf(v.pos, "union %s is given %d members, not one", s.Name, len(out.Fields))
	}
	if s.Union {
		return
	}
	// A field that is always written takes its default. That may be resolved
	// already or not; either serves.
	for _, f := range s.Fields {
		if f.Default != nil && !f.Optional && !given[f] {
			key := &Value{form: stringForm, pos: v.pos, Text: f.Name}
			out.Keys, out.Fields = append(out.Keys, key), append(out.Fields, f)
			out.Elems = append(out.Elems, r.expand(*f.Default, v.pos, f.Type, depth+1))
		}
	}
}

// expand is value for a copy, to stand at pos, of something that is written elsewhere.
func (r *resolver) expand(v Value, pos Pos, t *Type, depth int) *Value {
	v.pos = pos
	r.references++
	defer func() { r.references-- }()
	return r.value(&v, t, depth)
}

// reference resolves the name of a constant or of an enum's value.
func (r *resolver) reference(v *Value, t *Type, depth int) *Value {
	if c := lookup(r.file, v.Text, func(f *File, name string) *Const { return f.consts[name] }); c != nil {
		r.constant(c, depth+1)
		if r.err != nil {
			return v
		}
		return r.expand(*c.Value, v.pos, t, depth)
	}
	enum, name := t.Enum, v.Text
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		switch def := r.file.Lookup(name[:dot]).(type) {
		case *Enum:
			enum = def
		case *Typedef:
			enum = def.Type.Enum
		}
		name = name[dot+1:]
	}
	known := enum.byName(name)
	if known == nil { // Apache's compiler ignores the prefix
		enum, known = t.Enum, t.Enum.byName(name)
	}
	if t.Enum != nil && enum != t.Enum {
		r.failf(v.pos, "%s is not a value of %s", v.Text, t)
	} else if known != nil {
		return r.value(&Value{form: intForm, pos: v.pos, Int: int64(known.Value)}, t, depth)
	}
	r.failf(v.pos, "unknown constant %s", v.Text)
	return v
}
