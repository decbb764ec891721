package text

import (
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// jsonVariant shows the stored form of a value that does not decode. A caller that is to
// refuse those calls [variant.Check] first.
func jsonVariant(v *column.Vector) scalar.Formatter {
	r := variant.NewReader(v.Type)
	return func(dst []byte, i int) []byte {
		x, err := r.Read(v, i)
		if err != nil {
			return jsonObject(v.Type.Fields, v.Children)(dst, i)
		}
		return AppendVariant(dst, x)
	}
}

// AppendVariant appends x as JSON, with each primitive as a column of its type is printed.
// The exception is a decimal, which is a number: no schema says what a string would mean.
func AppendVariant(dst []byte, x *variant.Value) []byte {
	switch k := x.Kind; {
	case k == column.Struct, k == column.List:
		return appendItems(dst, x)
	case k == column.Null:
		return append(dst, "null"...)
	case k == column.String:
		return AppendJSONString(dst, x.Bytes)
	case k == column.Bool:
		return strconv.AppendBool(dst, x.Bits != 0)
	case x.IsInteger():
		return strconv.AppendInt(dst, x.Bits, 10)
	case k == column.Float64:
		return appendJSONFloat(dst, x.Float(), 64)
	case k == column.Float32:
		return appendJSONFloat(dst, x.Float(), 32)
	case k == column.Decimal:
		return x.AppendText(dst)
	}
	return append(x.AppendText(append(dst, '"')), '"')
}

func appendItems(dst []byte, x *variant.Value) []byte {
	brackets := "[]"
	if x.Kind == column.Struct {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range x.Items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if x.Kind == column.Struct {
			dst = append(AppendJSONString(dst, x.Items[i].Key), ':')
		}
		dst = AppendVariant(dst, &x.Items[i])
	}
	return append(dst, brackets[1])
}
