package bind

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// naturalVariant returns x in the Go types that columns have in an interface.
func naturalVariant(x *variant.Value) any {
	switch x.Kind {
	case column.Struct:
		members := make(map[string]any, len(x.Items))
		for i := range x.Items {
			members[string(x.Items[i].Key)] = naturalVariant(&x.Items[i])
		}
		return members
	case column.List:
		elements := make([]any, len(x.Items))
		for i := range x.Items {
			elements[i] = naturalVariant(&x.Items[i])
		}
		return elements
	case column.Bool:
		return x.Bits != 0
	case column.Int8:
		return int8(x.Bits)
	case column.Int16:
		return int16(x.Bits)
	case column.Int32:
		return int32(x.Bits)
	case column.Int64:
		return x.Bits
	case column.Float32:
		return float32(x.Float())
	case column.Float64:
		return x.Float()
	case column.Decimal, column.UUID:
		return string(x.AppendText(nil))
	case column.String:
		return string(x.Bytes)
	case column.Binary:
		return append([]byte{}, x.Bytes...)
	case column.Time:
		return time.Duration(x.Bits) * time.Microsecond
	case column.Date:
		return time.Unix(x.Bits*86400, 0).UTC()
	case column.Timestamp:
		if x.Unit == column.Micros {
			return time.UnixMicro(x.Bits).UTC()
		}
		return time.Unix(0, x.Bits).UTC()
	}
	return nil
}

// assignVariant sets dst, which is zero, to x. A value that would change is an error.
func assignVariant(dst reflect.Value, x *variant.Value) error {
	t := dst.Type()
	_, _, isOptional := optionalParts(t)
	isNested := x.Kind == column.Struct || x.Kind == column.List
	switch k := t.Kind(); {
	case t == rawMessageType:
		dst.SetBytes(text.AppendVariant(nil, x))
	case x.Kind == column.Null && (isNillable(t) || k == reflect.Pointer || isOptional):
	case isAny(t):
		dst.Set(reflect.ValueOf(naturalVariant(x)))
	case k == reflect.Pointer && unwrap(t).Kind() != reflect.Pointer:
		dst.Set(reflect.New(t.Elem()))
		return assignVariant(dst.Elem(), x)
	case isOptional:
		dst.Field(1).SetBool(true)
		return assignVariant(dst.Field(0), x)
	case !isTime(t) && has(t, jsonParserType):
		return dst.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(text.AppendVariant(nil, x))
	case x.Kind == column.Null:
		return variantMisfit(t, x)
	case x.Kind == column.List && (k == reflect.Slice || k == reflect.Array && t.Len() == len(x.Items)):
		return assignElements(dst, x)
	case x.Kind == column.Struct && k == reflect.Map && t.Key().Kind() == reflect.String:
		return assignEntries(dst, x)
	case x.Kind == column.Struct && isRecord(t):
		return assignFields(dst, x)
	case isNested:
		return variantMisfit(t, x)
	case parsesVariant(t, x):
		return dst.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(x.AppendText(nil))
	case !assignPrimitive(dst, x):
		return variantMisfit(t, x)
	}
	return nil
}

// parsesVariant is goesAsText for a primitive.
func parsesVariant(t reflect.Type, x *variant.Value) bool {
	return has(t, parserType) && (x.Kind == column.String || !isTime(t) && goesAsText(t, &column.Type{Kind: x.Kind}))
}

func variantMisfit(t reflect.Type, x *variant.Value) error {
	return fmt.Errorf("the variant's %v %s does not fit the Go type %v", x.Kind, scalar.Quote(string(text.AppendVariant(nil, x))), t)
}

func assignElements(dst reflect.Value, x *variant.Value) error {
	if dst.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(dst.Type(), len(x.Items), len(x.Items)))
	}
	for i := range x.Items {
		if err := assignVariant(dst.Index(i), &x.Items[i]); err != nil {
			return err
		}
	}
	return nil
}

func assignEntries(dst reflect.Value, x *variant.Value) error {
	t := dst.Type()
	dst.Set(reflect.MakeMapWithSize(t, len(x.Items)))
	key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
	for i := range x.Items {
		key.SetString(string(x.Items[i].Key))
		value.SetZero()
		if err := assignVariant(value, &x.Items[i]); err != nil {
			return err
		}
		dst.SetMapIndex(key, value)
	}
	return nil
}

// assignFields matches by key, or else by a key that differs only in case and is no other
// field's. A field that the object lacks stays zero, and other keys are ignored.
func assignFields(dst reflect.Value, x *variant.Value) error {
	fields := variantFields(dst.Type())
	for _, f := range fields {
		i, found := slices.BinarySearchFunc(x.Items, f.key, func(m variant.Value, key []byte) int { return bytes.Compare(m.Key, key) })
		if !found {
			i = slices.IndexFunc(x.Items, func(m variant.Value) bool {
				return bytes.EqualFold(m.Key, f.key) && !slices.ContainsFunc(fields, func(other variantField) bool { return bytes.Equal(other.key, m.Key) })
			})
		}
		if i < 0 {
			continue
		}
		field, err := reach(dst, f.index)
		if err == nil {
			err = assignVariant(field, &x.Items[i])
		}
		if err != nil {
			return fmt.Errorf("key %s: %w", scalar.Quote(string(x.Items[i].Key)), err)
		}
	}
	return nil
}

// reach returns a nested field, and makes the embedded structs on the way to it.
func reach(v reflect.Value, index []int) (reflect.Value, error) {
	for _, i := range index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return v, fmt.Errorf("the embedded %v is not exported, so it cannot be set", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return v, nil
}

// assignPrimitive reports whether dst holds x.
func assignPrimitive(dst reflect.Value, x *variant.Value) bool {
	t, own := dst.Type(), &column.Type{Kind: x.Kind}
	switch k := t.Kind(); {
	case vec.IsNumber(own) && (k != reflect.String || t == jsonNumberType):
		return assignNumber(dst, x)
	case x.Kind == column.Bool && k == reflect.Bool:
		dst.SetBool(x.Bits != 0)
	case holdsInstants(own) && isTime(t), x.Kind == column.Time && t == durationType:
		dst.Set(reflect.ValueOf(naturalVariant(x)).Convert(t))
	case k == reflect.String && spelled(own):
		dst.SetString(string(x.AppendText(nil)))
	case !holdsBytes(own), t == jsonNumberType:
		return false
	case k == reflect.String:
		dst.SetString(string(x.Bytes))
	case isBytes(t) && k == reflect.Slice:
		dst.SetBytes(append([]byte{}, x.Bytes...))
	case isBytes(t) && t.Len() == len(x.Bytes):
		copy(dst.Bytes(), x.Bytes)
	default:
		return false
	}
	return true
}

// assignNumber reports whether dst holds x exactly. A float holds a decimal that it prints as.
func assignNumber(dst reflect.Value, x *variant.Value) bool {
	switch {
	case x.IsInteger() && dst.CanInt():
		dst.SetInt(x.Bits)
		return dst.Int() == x.Bits
	case dst.Kind() == reflect.String:
		dst.SetString(string(x.AppendText(nil)))
		return json.Valid([]byte(dst.String()))
	}
	var exact *big.Rat
	switch x.Kind {
	case column.Float32, column.Float64:
		if dst.CanFloat() {
			dst.SetFloat(x.Float())
			return dst.Float() == x.Float() || math.IsNaN(x.Float())
		}
		exact = new(big.Rat).SetFloat64(x.Float())
	default:
		exact = x.Exact()
	}
	switch {
	case exact == nil:
	case dst.CanFloat():
		f, _ := exact.Float64()
		dst.SetFloat(f)
		held := new(big.Rat).SetFloat64(dst.Float())
		if x.Kind == column.Decimal && held != nil && held.Cmp(exact) != 0 {
			held.SetString(strconv.FormatFloat(dst.Float(), 'e', -1, dst.Type().Bits()))
		}
		return held != nil && held.Cmp(exact) == 0
	case dst.CanInt() && exact.IsInt() && exact.Num().IsInt64():
		dst.SetInt(exact.Num().Int64())
		return dst.Int() == exact.Num().Int64()
	case dst.CanUint() && exact.IsInt() && exact.Num().IsUint64():
		dst.SetUint(exact.Num().Uint64())
		return dst.Uint() == exact.Num().Uint64()
	}
	return false
}
