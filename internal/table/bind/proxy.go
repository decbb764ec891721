package bind

import (
	"encoding/binary"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
)

// A proxy is a Go type that is bound in the place of another, and the conversions between them.
type proxy struct {
	typ      reflect.Type
	to, from func(dst, src reflect.Value) error // dst is zero
}

var (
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

// proxy returns nil if values of t need none here.
func (s site) proxy(t reflect.Type) *proxy {
	isInterval := s.Type.Kind == column.Interval || s.declared != nil && s.declared.Kind == column.Interval && s.Type.Kind == column.Binary
	switch {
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

func (e *encoder) proxied(p *proxy, t reflect.Type, s site) (adder, error) {
	hasNull := s.Nullable && (s.optional && !isRecord(t) || isNillable(t) || t.Kind() == reflect.Pointer)
	s.tag = tag{}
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
	s.tag = tag{}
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
