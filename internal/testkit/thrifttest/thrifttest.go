// Package thrifttest makes values of generated structs for tests.
package thrifttest

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/colophon/colophon/compact"
)

// New returns a new zero struct of v's type.
func New(v compact.Struct) compact.Struct {
	return reflect.New(reflect.TypeOf(v).Elem()).Interface().(compact.Struct)
}

// Equal calls a's Equal method.
func Equal(a, b compact.Struct) bool {
	return reflect.ValueOf(a).MethodByName("Equal").Call([]reflect.Value{reflect.ValueOf(b)})[0].Bool()
}

// Clone calls v's Clone method.
func Clone(v compact.Struct) compact.Struct {
	return reflect.ValueOf(v).MethodByName("Clone").Call(nil)[0].Interface().(compact.Struct)
}

// Random returns a seeded value of v's type that can be encoded.
func Random(seed int, v compact.Struct) compact.Struct {
	v = New(v)
	f := filler{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), left: 400}
	f.fill(reflect.ValueOf(v).Elem())
	return v
}

type filler struct {
	*rand.Rand
	left int // values, after which only what must be there is filled
}

// length favours the lengths around which an encoding changes.
func (f *filler) length() int {
	if f.left <= 0 {
		return 0
	}
	return []int{0, 1, 1, 2, 2, 3, 3, 4, 7, 8, 9, 14, 15, 16, 17, 33, 127, 128}[f.IntN(18)]
}

func (f *filler) bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(f.Uint32())
	}
	return b
}

func (f *filler) fill(v reflect.Value) {
	f.left--
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(f.IntN(2) == 0)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		bits := v.Type().Bits()
		x := []int64{int64(f.Uint64()), f.Int64(), f.Int64(), math.MinInt64, math.MaxInt64}[f.IntN(5)]
		v.SetInt(x >> (64 - bits + []int{0, f.IntN(bits), f.IntN(bits), bits - 6}[f.IntN(4)]))
	case reflect.Float64:
		v.SetFloat(f.NormFloat64())
	case reflect.String:
		v.SetString(strings.Map(func(r rune) rune { return ' ' + r%95 }, string(f.bytes(f.length()))))
	case reflect.Array:
		reflect.Copy(v, reflect.ValueOf(f.bytes(v.Len())))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			v.SetBytes(f.bytes(f.length()))
			return
		}
		n := f.length()
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			f.fill(v.Index(i))
		}
	case reflect.Struct:
		f.fillStruct(v)
	}
}

func (f *filler) fillStruct(v reflect.Value) {
	t := v.Type()
	if strings.HasPrefix(t.Name(), "Optional[") {
		f.fill(v.Field(0))
		v.Field(1).SetBool(true)
		return
	}
	if n := t.NumField() - 1; n > 0 && !t.Field(n).IsExported() { // a union
		f.fill(v.Field(f.IntN(n)))
		return
	}
	for i := range t.NumField() {
		if !strings.HasSuffix(t.Field(i).Tag.Get("json"), ",omitzero") || f.left > 0 && f.IntN(3) > 0 {
			f.fill(v.Field(i))
		}
	}
}

// Within returns a zero value of each root, and of every struct that they can hold.
func Within(roots ...compact.Struct) (all []compact.Struct) {
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		switch {
		case seen[t]:
		case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
			visit(t.Elem())
		case t.Kind() == reflect.Struct:
			seen[t] = true
			if v, ok := reflect.New(t).Interface().(compact.Struct); ok {
				all = append(all, v)
			}
			for field := range t.Fields() {
				visit(field.Type)
			}
		}
	}
	for _, root := range roots {
		visit(reflect.TypeOf(root))
	}
	return all
}
