package read

import (
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
)

// An element is a node of the schema, as the file has it.
type element struct {
	name     string
	id       compact.Optional[int32]
	children int
	*form
}

// A form is all else that a SchemaElement says. Elements that agree share one.
type form struct {
	parquet.SchemaElement
	leaf    column.Type // if the element has no children
	leafErr error
}

func (f *form) is(r parquet.FieldRepetitionType) bool { return f.RepetitionType.Value == r }

func (f *form) isRepeated() bool { return f.is(parquet.FieldRepetitionTypeRepeated) }

// A formKey is the comparable part of a form.
type formKey struct {
	physical                 compact.Optional[parquet.Type]
	repetition               compact.Optional[parquet.FieldRepetitionType]
	converted                compact.Optional[parquet.ConvertedType]
	length, scale, precision compact.Optional[int32]
}

// An elementReader decodes the flattened schema, one element ahead.
type elementReader struct {
	scanner *footerScanner
	left    int     // elements not yet taken
	ahead   element // the first of them

	decoded parquet.SchemaElement
	names   strings.Builder
	lastKey formKey
	forms   map[formKey]*form
}

func (r *elementReader) decode(b []byte) (int, error) { return r.scanner.decoder.Decode(b, &r.decoded) }

func (r *elementReader) readAhead() error {
	const namesAtOnce = 32 << 10
	stored, err := r.scanner.step(r.decode)
	if err != nil {
		return err
	}
	e := &r.decoded
	if len(e.Name) > r.names.Cap()-r.names.Len() {
		size := max(len(e.Name), min(r.left, namesAtOnce/16)*16)
		if err := r.scanner.env.Take(int64(size)); err != nil {
			return err
		}
		r.names = strings.Builder{}
		r.names.Grow(size)
	}
	r.names.WriteString(e.Name)
	r.ahead.name = r.names.String()[r.names.Len()-len(e.Name):]
	r.ahead.id = e.FieldID
	r.ahead.children = int(e.NumChildren.Value)
	if r.ahead.children < 0 || r.ahead.children >= r.left {
		return fault.InColumn(fault.Corrupt("the group claims %d children", r.ahead.children), r.ahead.name)
	}
	key := formKey{e.Type, e.RepetitionType, e.ConvertedType, e.TypeLength, e.Scale, e.Precision}
	if key != r.lastKey {
		r.ahead.form, r.lastKey = r.forms[key], key
	}
	if r.ahead.form != nil && r.ahead.LogicalType.Equal(e.LogicalType) {
		return nil
	}
	const formSize = 512
	if err := r.scanner.env.Take(formSize + int64(len(stored))); err != nil {
		return err
	}
	e.Name = ""
	e.FieldID = compact.Optional[int32]{}
	e.NumChildren = compact.Optional[int32]{}
	f := &form{SchemaElement: *e.Clone()}
	f.leaf, f.leafErr = encoding.LeafType(&f.SchemaElement)
	if f.leafErr == nil {
		f.leaf.Origin = encoding.OriginOf(&f.leaf, &f.SchemaElement)
	}
	r.ahead.form, r.forms[key] = f, f
	return nil
}

func (r *elementReader) next() (e element, err error) {
	if r.left == 0 {
		return e, fault.Corrupt("the schema ends inside a group")
	}
	e = r.ahead
	r.left--
	if r.left > 0 {
		err = r.readAhead()
	}
	return e, err
}

// repeatsNext reports whether the next element is repeated.
func (r *elementReader) repeatsNext() bool { return r.left > 0 && r.ahead.isRepeated() }

func some[T any](v T) compact.Optional[T] { return compact.Some(v) }
