package bind

import (
	"cmp"
	"encoding/binary"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/bind/variant"
)

// A proxy is a Go type that is bound in the place of another, and the conversions between them.
type proxy struct {
	typ      reflect.Type
	to, from func(dst, src reflect.Value) error // dst is zero
}

// rawVariant is the columns of a VARIANT.
type rawVariant struct{ Metadata, Value []byte }

var (
	variantProxy = &proxy{
		typ: reflect.TypeFor[rawVariant](),
		to: func(dst, src reflect.Value) (err error) {
			raw := dst.Addr().Interface().(*rawVariant)
			raw.Metadata, raw.Value, err = variant.Encode(src)
			return err
		},
		from: func(dst, src reflect.Value) error {
			raw := src.Addr().Interface().(*rawVariant)
			x, err := variant.Decode(raw.Metadata, raw.Value)
			return cmp.Or(err, variant.Assign(dst, x))
		},
	}
	intervalProxy = &proxy{
		typ: reflect.TypeFor[[12]byte](),
		to: func(dst, src reflect.Value) error {
			_, err := binary.Encode(dst.Bytes(), binary.LittleEndian, src.Interface())
			return err
		},
		from: func(dst, src reflect.Value) error {
			_, err := binary.Decode(src.Bytes(), binary.LittleEndian, dst.Addr().Interface())
			return err
		},
	}
	timeProxy = &proxy{
		typ: timeType,
		to: func(dst, src reflect.Value) error {
			dst.Set(src.Field(0))
			return nil
		},
		from: func(dst, src reflect.Value) error {
			dst.Field(0).Set(src)
			return nil
		},
	}
	// intervalType is the shape of parquet-go's Interval.
	intervalType = reflect.TypeFor[struct{ Months, Days, Milliseconds uint32 }]()
)

// variantType returns the type of a VARIANT that is not shredded.
func variantType() column.Type {
	return column.Type{
		Kind:   column.Struct,
		Fields: []column.Field{{Name: "metadata", Type: column.Type{Kind: column.Binary}}, {Name: "value", Type: column.Type{Kind: column.Binary}}},
		Origin: &parquet.SchemaElement{LogicalType: &parquet.LogicalType{Variant: &parquet.VariantType{}}, NumChildren: compact.Some(int32(2))},
	}
}

// proxy returns nil if values of t need none here.
func (s site) proxy(t reflect.Type) *proxy {
	isVariant := s.isVariant && column.Schema{Fields: s.Type.Fields}.Index("metadata") >= 0
	isInterval := s.Type.Kind == column.Interval || s.declared != nil && s.declared.Kind == column.Interval && s.Type.Kind == column.Binary
	switch {
	case isVariant && !isRawVariant(t):
		return variantProxy
	case isInterval && t.Kind() == reflect.Struct && t.ConvertibleTo(intervalType):
		return intervalProxy
	case holdsInstants(&s.Type) && wrapsTime(t):
		return timeProxy
	}
	return nil
}

// wrapsTime reports whether t only embeds a time.Time, and has no Value method to say more.
func wrapsTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Anonymous && t.Field(0).Type == timeType && !has(t, valuerType)
}

func isRawVariant(t reflect.Type) bool { return unwrap(t).ConvertibleTo(variantProxy.typ) }

// forProxy returns the site that a proxy is bound to.
func (s site) forProxy() (site, error) {
	if s.isVariant && len(s.Type.Fields) > 2 {
		return s, fault.InColumn(fault.Unsupported("the option variant does not take a VARIANT that is shredded; bind its members"), s.path)
	}
	s.tag = tag{}
	return s, nil
}

func (e *encoder) proxied(p *proxy, t reflect.Type, s site) (adder, error) {
	hasNull := s.Nullable && (s.optional && !isRecord(t) || isNillable(t) || t.Kind() == reflect.Pointer)
	s, err := s.forProxy()
	if err != nil {
		return nil, err
	}
	add, err := e.compile(p.typ, s)
	var values scratch
	proxied := func(v *column.Vector, src cells, nulls []bool) *mismatch {
		proxies := values.take(p.typ, src.n)
		for i := range src.n {
			values.all.Index(i).SetZero()
			if isNull(nulls, i) {
				continue
			}
			if err := p.to(values.all.Index(i), src.value(i, t)); err != nil {
				return s.mismatch(v.Len+i, "%w", err)
			}
		}
		return add(v, proxies, nulls)
	}
	if hasNull {
		return nullIfZero(proxied, t), err
	}
	return proxied, err
}

func (d decoder) proxied(p *proxy, t reflect.Type, s site) (filler, error) {
	s, err := s.forProxy()
	if err != nil {
		return nil, err
	}
	fill, err := d.compile(p.typ, s)
	var values scratch
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		if m := fill(values.take(p.typ, dst.n), v, from, v); m != nil {
			return m
		}
		for i := range dst.n {
			cell := dst.value(i, t)
			cell.SetZero()
			if v.IsNull(from + i) {
				continue
			}
			if err := p.from(cell, values.all.Index(i)); err != nil {
				return s.mismatch(from+i, "%w", err)
			}
		}
		return nil
	}, err
}
