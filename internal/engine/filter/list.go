package filter

import (
	"math/big"
	"reflect"
)

// A list is a slice of integers or strings that followed "in". It may have millions, which
// as literals would take twenty times the memory.
type list struct {
	integers []int64
	texts    []string
}

func isList(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && !isBytes(v)
}

// pack copies a list whose elements are plain signed integers or strings.
func pack(v reflect.Value) (o operand, ok bool) {
	element := reflect.Zero(v.Type().Elem())
	o.list = new(list)
	switch {
	case reflect.PointerTo(element.Type()).NumMethod() > 0: // such as a time.Duration or a driver.Valuer
		return o, false
	case element.CanInt():
		o.kind = numberLiteral
		o.list.integers = make([]int64, v.Len())
		for i := range o.list.integers {
			o.list.integers[i] = v.Index(i).Int()
		}
	case element.Kind() == reflect.String:
		o.kind = stringLiteral
		o.list.texts = make([]string, v.Len())
		for i := range o.list.texts {
			o.list.texts[i] = v.Index(i).String()
		}
	default:
		return o, false
	}
	return o, true
}

// count returns the number of operands.
func (s *syntax) count() (n int) {
	for _, v := range s.values {
		if v.list == nil {
			n++
		} else {
			n += len(v.list.integers) + len(v.list.texts)
		}
	}
	return n
}

// operands yields the values, with each list spread. A number lasts until the next.
func (s *syntax) operands(yield func(operand) bool) {
	var number big.Rat
	for _, v := range s.values {
		l := v.list
		v.list = nil
		if l == nil {
			if !yield(v) {
				return
			}
			continue
		}
		for i := range len(l.integers) + len(l.texts) {
			if v.kind == numberLiteral {
				v.number = number.SetInt64(l.integers[i])
			} else {
				v.text = l.texts[i]
			}
			if !yield(v) {
				return
			}
		}
	}
}
