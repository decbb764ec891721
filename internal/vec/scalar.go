package vec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/colophon/colophon/columnar/column"
)

// PerSecond returns how many of u make a second.
func PerSecond(u column.Unit) int64 {
	return [...]int64{column.Millis: 1e3, column.Micros: 1e6, column.Nanos: 1e9}[u]
}

// Ticks returns t in units since 1970, rounded down. It reports whether that
// is exact, and whether it fits an int64.
func Ticks(t time.Time, u column.Unit) (ticks int64, exact, fits bool) {
	per := PerSecond(u)
	sec := t.Unix()
	nanos := int64(t.Nanosecond())
	size := 1e9 / per
	hi, lo := bits.Mul64(uint64(sec), uint64(per))
	if sec < 0 {
		hi -= uint64(per)
	}
	lo, carry := bits.Add64(lo, uint64(nanos/size), 0)
	return int64(lo), nanos%size == 0, int64(hi+carry) == int64(lo)>>63
}

// AppendWideTimestamp appends the 12 bytes that hold t in a WideTimestamp vector.
func AppendWideTimestamp(dst []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(t.Unix())), uint32(t.Nanosecond()))
}

// FromFloat16 returns the value of a half-precision float, NaN payload included.
func FromFloat16(h uint16) float32 {
	sign := uint32(h>>15) << 31
	exponent := uint32(h >> 10 & 31)
	fraction := uint32(h & 1023)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 31:
		return math.Float32frombits(sign | 0xff<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+112)<<23 | fraction<<13)
}

// ToFloat16 returns the half-precision float nearest to f, and whether it is f.
func ToFloat16(f float32) (h uint16, exact bool) {
	b := math.Float32bits(f)
	h, b = uint16(b>>31)<<15, b&^(1<<31)
	switch abs := math.Float32frombits(b); {
	case b > 0xff<<23:
		h |= 31<<10 | uint16(b>>13&1023)
		if h&1023 == 0 {
			h |= 512
		}
		return h, true
	case abs >= 65520:
		h |= 31 << 10
	case abs < 0x1p-14:
		h |= uint16(math.RoundToEven(float64(abs) * 0x1p24))
	default:
		h |= uint16((b+0xfff+b>>13&1)>>13 - 112<<10)
	}
	return h, FromFloat16(h) == f
}
