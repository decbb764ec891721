package rpc

import (
	"context"
	"reflect"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
)

// A Handler runs a method on its decoded arguments. A declared exception is part
// of the result, where [Thrown] finds it. Any other error voids the result, and
// reaches the client as an [ApplicationError].
type Handler = func(ctx context.Context, args compact.Struct) (result compact.Struct, err error)

// Wrap returns a processor with the handlers that middleware makes from those of
// p. It is given each method's name, with its service's if p is multiplexed.
func (p Processor) Wrap(middleware func(method string, next Handler) Handler) Processor {
	wrapped := make(Processor, len(p))
	for name, m := range p {
		m.Handle = middleware(name, m.Handle)
		wrapped[name] = m
	}
	return wrapped
}

// Thrown returns the declared exception in a method's result, or nil. It is for
// middleware: a [Handler] and a [Caller] both return nil as the error of a method
// that throws.
func Thrown(result compact.Struct) error {
	v := reflect.ValueOf(result)
	if v.Kind() != reflect.Pointer || v.Elem().Kind() != reflect.Struct {
		return nil
	}
	v = v.Elem()
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		if !field.IsExported() || value.Kind() != reflect.Pointer || value.IsNil() || isReturned(result, field) {
			continue
		}
		if e, ok := reflect.TypeAssert[error](value); ok {
			return e
		}
	}
	return nil
}

// isReturned reports whether a field of a result is what the method returns,
// which may have the type of an exception too.
func isReturned(result compact.Struct, field reflect.StructField) bool {
	if d, ok := result.(wire.Described); ok {
		table, _ := d.DescribeThrift()
		return field.Index[0] == 0 && table.Member(0) != nil
	}
	return field.Name == "Success"
}
