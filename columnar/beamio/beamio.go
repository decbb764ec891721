// Package beamio reads and writes Parquet and CarbonData tables in Apache Beam pipelines.
//
// [Read] is a splittable DoFn over a table's row groups or blocklets. [Write] writes shards, and
// publishes one attempt of each. Both need [Register] to have been called for the type of the rows.
//
// A path is local, or a URL that remote.FS takes. Each worker finds its own credentials: none is
// put into the pipeline.
package beamio

import (
	"iter"
	"reflect"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/coder"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/colophon/colophon/internal/sys/fault"
)

// registered has a registration for each reflect.Type that Register has been given.
var registered sync.Map

type registration struct {
	codec codec
	err   error // why the type cannot be used
}

// Register prepares [Read] and [Write] for rows of the struct type T. Call it from an init
// function, so that workers do too.
//
// Beam's own coder for a struct would empty a big.Rat and turn an inner nil slice into an empty
// one. So T gets a coder that keeps every value, unless it has been given one already. If it
// cannot have that, Read and Write say why.
func Register[T any]() {
	t := reflect.TypeFor[T]()
	c, err := rowCodec(t)
	_, isKnown := registered.LoadOrStore(t, registration{c, err})
	if isKnown || err != nil {
		return
	}
	if coder.LookupCustomCoder(t) == nil {
		beam.RegisterCoder(t, encodeElement, decodeElement)
	}
	beam.RegisterType(t)
	// Not register.DoFn, whose generic code takes many seconds to compile for each T.
	beam.RegisterDoFn(new(planFn[T]))
	beam.RegisterDoFn(new(readFn[T]))
	beam.RegisterDoFn(new(writeFn[T]))
	beam.RegisterDoFn(new(longStringsFn[T]))
	beam.RegisterDoFn(new(assignFn[T]))
	register.Emitter1[T]()
}

func init() {
	beam.RegisterFunction(encodeElement)
	beam.RegisterFunction(decodeElement)
}

// codecOf returns the codec of a type that has been registered.
func codecOf(t reflect.Type) (codec, error) {
	r, ok := registered.Load(t)
	if !ok {
		return codec{}, fault.Schema("call beamio.Register[%v] from an init function", t)
	}
	return r.(registration).codec, r.(registration).err
}

func encodeElement(t reflect.Type, row beam.T) ([]byte, error) {
	c, err := codecOf(t)
	if err != nil {
		return nil, err
	}
	copied := reflect.New(t).Elem()
	copied.Set(reflect.ValueOf(row))
	return c.marshal(copied)
}

func decodeElement(t reflect.Type, data []byte) (beam.T, error) {
	c, err := codecOf(t)
	if err != nil {
		return nil, err
	}
	row := reflect.New(t).Elem()
	err = c.unmarshal(data, row)
	return row.Interface(), err
}

// values makes a sequence of the iterator that Beam gives for a key's values.
func values[T any](next func(*T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			var v T
			if !next(&v) || !yield(v) {
				return
			}
		}
	}
}
