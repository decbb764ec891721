package variant

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A group is a struct of "value" and "typed_value": a whole variant, a shredded member or a
// shredded element. The numbers are positions among its fields, or -1.
type group struct {
	metadata, value, typed int
	// parts are the one group of a typed list, or those of a typed struct in the order of their keys.
	parts []group

	key      []byte // of a member
	position int    // of a member, in the typed struct
}

// CheckType reports what keeps t from storing variants.
func CheckType(t *column.Type) error {
	_, err := newLayout(t)
	return err
}

func newLayout(t *column.Type) (group, error) {
	g, err := newGroup(t, true)
	if err == nil && g.metadata < 0 {
		err = errors.New("has no metadata")
	}
	if err != nil {
		return g, fault.Corrupt("the VARIANT %w", err)
	}
	return g, nil
}

// newGroup finds the fields by name, as the specification asks.
func newGroup(t *column.Type, isRoot bool) (g group, err error) {
	g = group{metadata: -1, value: -1, typed: -1}
	for i := range t.Fields {
		f := &t.Fields[i]
		isBinary := f.Type.Kind == column.Binary
		switch {
		case t.Kind != column.Struct:
		case f.Name == "metadata" && isBinary && isRoot && g.metadata < 0:
			g.metadata = i
		case f.Name == "value" && isBinary && g.value < 0:
			g.value = i
		case f.Name == "typed_value" && g.typed < 0:
			g.typed = i
			g.parts, err = newParts(&f.Type)
		default:
			err = fmt.Errorf("cannot have the field %.200s", f)
		}
		if err != nil {
			return g, err
		}
	}
	if g.value < 0 && g.typed < 0 {
		return g, fmt.Errorf("has %.200s in place of value and typed_value", t)
	}
	return g, nil
}

func newParts(typed *column.Type) (parts []group, err error) {
	if typed.Kind != column.Struct && typed.Kind != column.List {
		if primitiveID(typed.Kind, typed.Unit, typed.UTC) < 0 || typed.Precision > MaxDigits {
			return nil, fmt.Errorf("cannot be shredded as %.200s", typed)
		}
		return nil, nil
	}
	parts = make([]group, len(typed.Fields))
	for i := range parts {
		parts[i], err = newGroup(&typed.Fields[i].Type, false)
		if err != nil {
			return nil, err
		}
		parts[i].key, parts[i].position = []byte(typed.Fields[i].Name), i
	}
	slices.SortFunc(parts, func(a, b group) int { return bytes.Compare(a.key, b.key) })
	for i := 1; i < len(parts); i++ {
		if bytes.Equal(parts[i-1].key, parts[i].key) {
			return nil, fmt.Errorf("shreds the key %.200q twice", parts[i].key)
		}
	}
	return parts, nil
}

// shreds reports whether an object's key has a group of its own.
func (g *group) shreds(key []byte) bool {
	_, found := slices.BinarySearchFunc(g.parts, key, func(p group, key []byte) int { return bytes.Compare(p.key, key) })
	return found
}

// Within reports whether t is a variant, or has one at some depth.
func Within(t *column.Type) bool {
	return t.IsVariant() || vec.Nested(t) && slices.ContainsFunc(t.Fields, func(f column.Field) bool { return Within(&f.Type) })
}
