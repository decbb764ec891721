package write

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/vec"
)

// maxDigits is the most decimal places of a float that is stored as an integer.
const maxDigits = 5

var (
	valueTypes = map[column.Kind]encoding.Type{
		column.Bool: encoding.TypeBoolean, column.Int8: encoding.TypeByte, column.Int16: encoding.TypeShort, column.Int32: encoding.TypeInt, column.Int64: encoding.TypeLong,
		column.Timestamp: encoding.TypeTimestamp, column.Float32: encoding.TypeFloat, column.Float64: encoding.TypeDouble, column.Decimal: encoding.TypeDecimal,
	}
	slotTypes = [...]encoding.Type{1: encoding.TypeByte, 2: encoding.TypeShort, 3: encoding.TypeInt24, 4: encoding.TypeInt, 8: encoding.TypeLong}
)

// fit returns the narrowest slot that holds both numbers.
func fit(a, b int64) int {
	if width := bits.Len64(uint64(a^a>>63|(b^b>>63)))/8 + 1; width <= 4 {
		return width
	}
	return 8
}

// encodeNumbers chooses the narrowest lossless form that Java reads, and returns
// the values' span.
func (e *encoder) encodeNumbers(t *target, v *column.Vector, h *carbondata.DataChunk2) span {
	m := encoding.Meta{Value: valueTypes[t.typ.Kind], Role: encoding.RoleMeasure}
	if t.inner() {
		m.Role = encoding.RoleLeaf
	} else if t.dimension() {
		m.Role = encoding.RoleDimension
	}
	var kind carbondata.Encoding
	var all, bounds span // with the nulls as zeros, and as the bounds have it
	switch vec.StorageOf(&t.typ) {
	case vec.Float32:
		all, bounds, kind = encodeFloats[float32](e, v, &m)
	case vec.Float64:
		all, bounds, kind = encodeFloats[float64](e, v, &m)
	case vec.Bytes:
		bounds = bytesSpan(v)
		kind = carbondata.EncodingDirectCompress
		m.Storage = encoding.TypeDecimal
		all = bounds
		for i, width := 0, encoding.DecimalWidth(t.typ.Precision); i < v.Len; i++ {
			var digits []byte
			if !v.IsNull(i) {
				digits = v.Bytes(i)
			}
			e.plain = vec.AppendExtended(e.plain, digits, width)
		}
	default:
		all, bounds = e.integers(t, v)
		kind = e.encodeIntegers(t, all, &m)
	}
	h.Encoders, h.EncoderMeta = append(h.Encoders, kind), e.encoderMeta(t, m, t.limits(m.Value, all))
	return bounds
}

// limits returns the end of a page's encoder_meta: maximum, minimum and a dead slot.
func (t *target) limits(value encoding.Type, s span) []byte {
	b := make([]byte, 0, 48)
	switch value {
	case encoding.TypeDecimal:
		for _, d := range [][]byte{t.appendDecimal(nil, s.high, s.max), t.appendDecimal(nil, s.low, s.min), {0, 0}} {
			b = append(appendSigned(b, int64(len(d)), 2), d...)
		}
		return appendSigned(appendSigned(b, int64(t.typ.Scale), 4), int64(t.typ.Precision), 4)
	case encoding.TypeFloat:
		b = binary.BigEndian.AppendUint32(b, math.Float32bits(float32(s.most)))
		return append(binary.BigEndian.AppendUint32(b, math.Float32bits(float32(s.least))), 0, 0, 0, 0)
	case encoding.TypeDouble:
		s.high, s.low = int64(math.Float64bits(s.most)), int64(math.Float64bits(s.least))
	}
	return appendSigned(appendSigned(appendSigned(b, s.high, value.Width()), s.low, value.Width()), 0, 8)
}

// integers fills e.numbers from v, with 0 for null. It returns the span of those,
// and the span for t's bounds: only Java's dimensions need the zeros counted.
func (e *encoder) integers(t *target, v *column.Vector) (all, bounds span) {
	e.numbers = vec.Resize(e.numbers, v.Len)
	switch vec.StorageOf(v.Type) {
	case vec.Bool:
		for i, x := range column.Values[bool](*v) {
			e.numbers[i] = 0
			if x {
				e.numbers[i] = 1
			}
		}
	case vec.Int8:
		widenAll[int8](e.numbers, v)
	case vec.Int16:
		widenAll[int16](e.numbers, v)
	case vec.Int32:
		widenAll[int32](e.numbers, v)
	default:
		copy(e.numbers, column.Values[int64](*v))
	}
	hasNulls := vec.NullCount(v) > 0
	for i := 0; hasNulls && i < v.Len; i++ {
		if v.IsNull(i) {
			e.numbers[i] = 0
		}
	}
	all = integerSpan(e.numbers, nil)
	if hasNulls && !t.dimension() {
		return all, integerSpan(e.numbers, v)
	}
	return all, all
}

func widenAll[T encoding.Integer](dst []int64, v *column.Vector) {
	for i, x := range column.Values[T](*v) {
		dst[i] = int64(x)
	}
}

func (e *encoder) encodeIntegers(t *target, s span, m *encoding.Meta) carbondata.Encoding {
	width, kind := fit(s.low, s.high), carbondata.EncodingAdaptiveIntegral
	spread, isDecimal := s.high-s.low, m.Value == encoding.TypeDecimal
	switch {
	case spread >= 0 && fit(0, spread) < width && !(isDecimal && t.typ.Precision > 9):
		width, kind = fit(0, spread), carbondata.EncodingAdaptiveDeltaIntegral
		e.subtractFrom(s.high)
	case width == m.Value.Width() && !t.inner(): // Java reads a direct leaf as null
		kind = carbondata.EncodingDirectCompress
	}
	m.Storage = e.pack(width)
	return kind
}

func (e *encoder) subtractFrom(top int64) {
	for i, x := range e.numbers {
		e.numbers[i] = top - x
	}
}

// pack stores e.numbers in slots of that width, and returns their type.
func (e *encoder) pack(width int) encoding.Type {
	size := width * len(e.numbers)
	plain := vec.Resize(e.plain, size+8)
	if width == 3 {
		for i, x := range e.numbers {
			le.Store32(plain, 3*i, bits.ReverseBytes32(uint32(x)<<8))
		}
	} else {
		for i, x := range e.numbers {
			le.Store64(plain, width*i, uint64(x)) // the next slot overwrites the excess
		}
	}
	e.plain = plain[:size]
	return slotTypes[width]
}

// encodeFloats stores v as scaled integers if each of them gives its bits back.
func encodeFloats[T float32 | float64](e *encoder, v *column.Vector, m *encoding.Meta) (all, bounds span, kind carbondata.Encoding) {
	values, single := column.Values[T](*v), m.Value == encoding.TypeFloat
	bounds = floatSpan[T](v)
	all = bounds
	if vec.NullCount(v) > 0 {
		for i := range values {
			if v.IsNull(i) {
				values[i] = 0
			}
		}
		all.merge(span{set: true}, v.Type)
	}
	e.numbers = vec.Resize(e.numbers, len(values))
	digits, limit := 0, float64(math.MaxInt32)
	if single {
		digits, limit = 1, 1<<23 // so that Java may divide in either precision
	}
	for digits <= maxDigits && !scaleExactly(e.numbers, values, encoding.PowersOfTen[digits], limit) {
		digits++
	}
	if digits > maxDigits {
		for i, x := range values {
			e.numbers[i] = int64(math.Float64bits(float64(x)))
			if single {
				e.numbers[i] = int64(math.Float32bits(float32(x)))
			}
		}
		e.pack(m.Value.Width())
		m.Storage = m.Value
		return all, bounds, carbondata.EncodingDirectCompress
	}
	s := integerSpan(e.numbers, nil)
	width, top := fit(s.low, s.high), int64(encoding.PowersOfTen[digits]*all.most)
	m.Digits = int32(digits)
	switch {
	case digits == 0:
		kind = carbondata.EncodingAdaptiveIntegral
	case fit(top-s.high, top-s.low) < width && !single: // Java takes a FLOAT's top in less precision
		width, kind = fit(top-s.high, top-s.low), carbondata.EncodingAdaptiveDeltaFloating
		e.subtractFrom(top)
	default:
		kind = carbondata.EncodingAdaptiveFloating
	}
	m.Storage = e.pack(width)
	return all, bounds, kind
}

// scaleExactly multiplies the values by scale into dst, and reports whether they
// are within limit and dividing restores each one.
func scaleExactly[T float32 | float64](dst []int64, values []T, scale, limit float64) bool {
	for i, x := range values {
		scaled := math.RoundToEven(float64(x) * scale)
		if !(math.Abs(scaled) <= limit) || T(scaled/scale) != x || x == 0 && math.Signbit(float64(x)) {
			return false
		}
		dst[i] = int64(scaled)
	}
	return true
}
