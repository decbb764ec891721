package encoding

import (
	"math"
	"math/big"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// NullMarker is the value that stands for null in a page of bytes. A null
// string sorts as this text.
const NullMarker = "@NU#LL$!"

// Codes of a local dictionary as they are stored.
const (
	CodeBytes = 3
	NullCode  = 1
	FirstCode = 2
)

// A date is stored as a key: its day plus dateOffset, or nullDate.
const (
	DateOffset = 1<<30 - 1
	NullDate   = 1
)

var PowersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

const WideDecimalBytes = 16

// SlotWidth returns the bytes of a member's slot, and whether it holds a length.
func SlotWidth(t *column.Type) (width int, isLength bool) {
	switch storage := vec.StorageOf(t); {
	case storage != vec.Bytes:
		return storage.Width(), false
	case t.Kind == column.Decimal:
		return WideDecimalBytes, false
	}
	return 4, true
}

// IntegerBoundWidth returns the bytes in a bound of an integer or a timestamp.
func IntegerBoundWidth(t carbondata.DataType, dimension bool) int {
	switch {
	case t == carbondata.DataTypeByte || t == carbondata.DataTypeBoolean:
		return 1
	case t == carbondata.DataTypeShort && dimension:
		return 2
	case t == carbondata.DataTypeInt && dimension:
		return 4
	}
	return 8
}

// DecimalWidth returns the bytes in a slot of a decimal of over 18 digits: the
// fewest that hold the digits and a sign.
func DecimalWidth(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}

// Rescale returns the unscaled digits, at that scale, of a decimal stored as a
// byte of scale and then big-endian digits.
func Rescale(d []byte, scale int) ([]byte, error) {
	if len(d) < 2 || len(d) > 64 {
		return nil, fault.Corrupt("a decimal of %d bytes", len(d))
	}
	shift := scale - int(int8(d[0]))
	if shift == 0 || len(d) == 2 && d[1] == 0 {
		return d[1:], nil
	}
	x := vec.SetSigned(new(big.Int), d[1:])
	factor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(shift, -shift))), nil)
	if shift > 0 {
		x.Mul(x, factor)
	} else if _, rest := x.QuoRem(x, factor, new(big.Int)); rest.Sign() != 0 {
		return nil, fault.Corrupt("a decimal has more than %d digits after the point", scale)
	}
	return vec.AppendSigned(nil, x), nil
}

// AppendScaled appends a decimal in the form that rescale takes.
func AppendScaled(v *column.Vector, d []byte) error {
	digits, err := Rescale(d, v.Type.Scale)
	switch {
	case err != nil:
		return err
	case v.Type.Precision > vec.MaxInt64Precision:
		v.AppendBytes(digits)
	case len(digits) > 8:
		return fault.Corrupt("a value has more digits than %v", v.Type)
	default:
		column.Append(v, vec.SignedInt64(digits))
	}
	return nil
}
