package encoding

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A Type is a type as a page's encoder_meta numbers them.
type Type uint8

const (
	TypeTimestamp Type = 2
	TypeBoolean   Type = 3
	TypeShort     Type = 4
	TypeInt       Type = 5
	TypeFloat     Type = 6
	TypeLong      Type = 7
	TypeDouble    Type = 8
	TypeDecimal   Type = 10
	TypeByte      Type = 14
	TypeBytes     Type = 15
	TypeInt24     Type = 16
	TypeOldLong   Type = 17
)

// The roles that an encoder_meta gives its column.
const (
	RoleDimension = 2
	RoleMeasure   = 4
	RoleStruct    = 5
	RoleArray     = 6
	RoleLeaf      = 7
	RoleVarchar   = 8
)

// Width returns the bytes of a value, or 0 if the type does not fix them.
func (t Type) Width() int {
	switch t {
	case TypeBoolean, TypeByte:
		return 1
	case TypeShort:
		return 2
	case TypeInt24:
		return 3
	case TypeInt, TypeFloat:
		return 4
	case TypeLong, TypeOldLong, TypeTimestamp, TypeDouble:
		return 8
	}
	return 0
}

func (t Type) IsFloat() bool { return t == TypeFloat || t == TypeDouble }

// An Meta says how a page's slots stand for values.
type Meta struct {
	Value, Storage Type
	Role           byte
	Digits         int32
	Max            []byte // as stored
}

// The fixed part of an encoder_meta, which follows the column's name.
const (
	metaStorageAt = 10
	metaDigitsAt  = 11
	MetaMaxAt     = 16
)

func ParseMeta(list [][]byte) (m Meta, err error) {
	if len(list) != 1 {
		return m, fault.Corrupt("%d entries of encoder metadata, not 1", len(list))
	}
	_, b, ok := CutLV16(list[0])
	ok = ok && len(b) >= MetaMaxAt
	if ok {
		m = Meta{Value: Type(b[0]), Role: b[1], Storage: Type(b[metaStorageAt]), Digits: int32(binary.BigEndian.Uint32(b[metaDigitsAt:]))}
		b = b[MetaMaxAt:]
		if m.Value == TypeDecimal {
			m.Max, _, ok = CutLV16(b)
		} else if ok = len(b) >= m.Value.Width(); ok {
			m.Max = b[:m.Value.Width()]
		}
	}
	if !ok {
		return m, fault.Corrupt("the encoder metadata is cut short")
	}
	return m, nil
}

// CutLV16 splits off a value that a 16-bit length precedes.
func CutLV16(b []byte) (value, rest []byte, ok bool) {
	if len(b) < 2 || len(b)-2 < int(binary.BigEndian.Uint16(b)) {
		return nil, nil, false
	}
	end := 2 + int(binary.BigEndian.Uint16(b))
	return b[2:end], b[end:], true
}

// Top returns the number that the slots of a delta page are taken from.
func (m *Meta) Top(t *column.Type, digits uint8) (int64, error) {
	var x float64
	switch m.Value {
	case TypeDecimal:
		b, err := Rescale(m.Max, t.Scale)
		return vec.SignedInt64(b), err
	case TypeFloat:
		x = float64(float32(PowersOfTen[digits]) * math.Float32frombits(binary.BigEndian.Uint32(m.Max)))
	case TypeDouble:
		x = PowersOfTen[digits] * math.Float64frombits(binary.BigEndian.Uint64(m.Max))
	default:
		return vec.SignedInt64(m.Max), nil
	}
	if !(math.Abs(x) < 1<<63) {
		return 0, fault.Corrupt("a delta page's maximum is %v", x)
	}
	return int64(x), nil
}
