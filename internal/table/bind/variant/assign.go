package variant

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/colophon/colophon/internal/vec/scalar"
)

// Assign sets dst, which is zero, to x, which [Decode] returned. As in encoding/json, null leaves
// it zero, and a key that no field stands for is ignored. A value that would change is an error.
func Assign(dst reflect.Value, x any) error {
	src, t := reflect.ValueOf(x), dst.Type()
	switch k := t.Kind(); {
	case x == nil:
		return nil
	case src.Type().AssignableTo(t):
		dst.Set(src)
		return nil
	case k == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		dst.Set(reflect.New(t.Elem()))
		return Assign(dst.Elem(), x)
	}
	switch x := x.(type) {
	case []any:
		return assignArray(dst, x)
	case map[string]any:
		return assignObject(dst, x)
	case []byte:
		if t.Kind() == reflect.Array && t.Len() != len(x) {
			return misfit(dst, x)
		}
	case string:
		if id, ok := scalar.ParseUUID(x); ok && t.Kind() == reflect.Array {
			return Assign(dst, id[:])
		}
	}
	isNumber := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }
	if !src.CanConvert(t) || isNumber(src) != isNumber(dst) {
		return misfit(dst, x)
	}
	dst.Set(src.Convert(t))
	if isNumber(src) && exactly(src) != exactly(dst) {
		return misfit(dst, x)
	}
	return nil
}

// exactly returns the same text for numbers that are the same, whatever their types.
func exactly(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.Float() == math.Trunc(v.Float()):
		return strconv.FormatFloat(v.Float(), 'f', 0, 64)
	}
	return strconv.FormatFloat(v.Float(), 'g', -1, 64)
}

func misfit(dst reflect.Value, x any) error {
	return fmt.Errorf("the variant's %T %s does not fit the Go type %v", x, scalar.Quote(fmt.Sprint(x)), dst.Type())
}

func assignArray(dst reflect.Value, elements []any) error {
	switch {
	case dst.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), len(elements), len(elements)))
	case dst.Kind() != reflect.Array || dst.Len() != len(elements):
		return misfit(dst, elements)
	}
	for i, x := range elements {
		if err := Assign(dst.Index(i), x); err != nil {
			return err
		}
	}
	return nil
}

func assignObject(dst reflect.Value, members map[string]any) error {
	t := dst.Type()
	switch {
	case t.Kind() == reflect.Struct && !t.ConvertibleTo(timeType):
		for f, member := range dst.Fields() {
			if key, ok := keyOf(f); ok {
				if err := Assign(member, members[key]); err != nil {
					return err
				}
			}
		}
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		dst.Set(reflect.MakeMapWithSize(t, len(members)))
		for key, x := range members {
			member := reflect.New(t.Elem()).Elem()
			if err := Assign(member, x); err != nil {
				return err
			}
			dst.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), member)
		}
	default:
		return misfit(dst, members)
	}
	return nil
}
