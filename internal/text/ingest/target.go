package ingest

import (
	"fmt"
	"math"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A target is a field of a plan's schema.
type target struct {
	*column.Field
	path   string
	key    string // its name and a colon, in JSON
	leaves int
	// guess is what inference saw of the field, or nil if the schema was given.
	guess    *guess
	bytes    bool  // an empty string is a value
	anyText  bool  // every string is a value, as it stands
	spelling kinds // its decimal mark and date order, where they are known
	mark     byte  // the decimal mark that a number may have without changing the guess, or 0

	isExact   bool // a float that may not round
	isVariant bool
	children  []*target
	index     map[string]int // of a struct's children
}

func rootTarget(s column.Schema, seen *shape, o *Options) *target {
	return newTarget(&column.Field{Type: column.Type{Kind: column.Struct, Fields: s.Fields}}, "", seen, o)
}

func newTarget(f *column.Field, path string, seen *shape, o *Options) *target {
	t := &target{Field: f, path: path, leaves: format.Leaves(&f.Type), spelling: o.spelling()}
	t.key = string(text.AppendJSONString(nil, []byte(f.Name))) + ":"
	t.isExact = o.Borrowed && seen == nil && vec.IsFloat(&f.Type)
	if seen != nil {
		t.guess, t.spelling = &seen.guess, seen.kinds&(marks|orders)|t.spelling&orders
	}
	if t.spelling&commaMark != 0 {
		t.mark = ','
	} else if t.spelling&pointMark != 0 || seen == nil {
		t.mark = '.'
	}
	switch f.Type.Kind {
	case column.String, column.Enum:
		t.bytes, t.anyText = true, seen == nil || seen.settled()
	case column.Binary, column.BSON, column.Geometry, column.Geography:
		t.bytes = true
	case column.Struct:
		t.isVariant = f.Type.IsVariant()
		t.index = make(map[string]int, len(f.Type.Fields))
	}
	for i := range f.Type.Fields {
		child, below := &f.Type.Fields[i], path
		if t.index != nil {
			t.index[child.Name] = i
		}
		if f.Type.Kind != column.List {
			below = colpath.Append(path, child.Name)
		}
		t.children = append(t.children, newTarget(child, below, seen.child(f.Type.Kind, child.Name), o))
	}
	return t
}

// has reports whether t is a struct with that member.
func (t *target) has(name string) bool {
	_, ok := t.index[name]
	return ok
}

// unknown is the error for a name that the struct t lacks.
func (t *target) unknown(name string) error {
	if t.guess != nil {
		return fault.InColumn(ErrSample, colpath.Append(t.path, name))
	}
	return fault.InColumn(fault.Schema("the schema has no such column"), colpath.Append(t.path, name))
}

func (t *target) appendNull(v *column.Vector) error {
	if !t.Nullable {
		return fault.InColumn(fault.Schema("there is no value, and the column cannot be null"), t.path)
	}
	v.AppendNull()
	return nil
}

// appendText appends s to a leaf. The decimal mark is for CSV's cells alone.
func (t *target) appendText(v *column.Vector, s string, isCell bool) error {
	k := t.Type.Kind
	isNumber := isCell && vec.IsNumber(&t.Type)
	usual, ok := s, true
	switch {
	case isNumber && t.spelling&marks != 0:
		usual, ok = scalar.RespellNumber(s, t.mark)
		ok = ok || !strings.Contains(s, ".") // such as NaN
	case isNumber && vec.IsInteger(&t.Type):
		ok = !scalar.IsGroup(s, '.') // 1.000 may be one or a thousand
	case t.spelling&orders != 0 && (k == column.Date || k == column.Timestamp || k == column.WideTimestamp):
		usual, _ = scalar.RespellDate(s, t.spelling&monthFirst != 0)
	}
	if !ok {
		return fmt.Errorf("%w%s", t.misfit(s), advice(guessCell(s).kinds, s))
	}
	err := scalar.Append(v, usual)
	if err != nil && s != "" && (isCell || usual[0]-'0' <= 9) && guessNumber(usual).kinds == 0 {
		return fmt.Errorf("%w%s", err, advice(guessCell(s).kinds&^t.spelling, s))
	}
	if err == nil && t.isExact && isRounded(v, usual) {
		return t.misfit(s)
	}
	return err
}

// isRounded reports whether the last float of v has lost digits of the number s.
func isRounded(v *column.Vector, s string) bool {
	if v.Type.Kind == column.Float64 {
		n, isFinite := scalar.ParseNumber(s)
		return isFinite && !n.IsFloat(s)
	}
	written, _ := scalar.ParseFloat(s, 64)
	printed, _ := scalar.ParseFloat(string(scalar.Format(v)(nil, v.Len-1)), 64)
	return written != printed && written != float64(column.Values[float32](*v)[v.Len-1]) && !math.IsNaN(written)
}
