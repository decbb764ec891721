package vec

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/big"
	"sync"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// DeniesValues reports whether a vector of t can hold values that t denies.
func DeniesValues(t *column.Type) bool {
	return t.Kind == column.Decimal || t.Kind == column.Time || t.Kind == column.Float16 || FixedLength(t) >= 0 || IsText(t)
}

// CheckSlots is the test of values that a [Checker] makes, for the slots from a given one on of
// a well-formed leaf with no dictionary. It returns the first that fails.
func CheckSlots(v *column.Vector, from int, lenient bool) (slot int, err error) {
	for i := firstBad(v.Type, v, from, lenient); i < v.Len; i = nextBad(v.Type, v, i+1, lenient) {
		if !v.IsNull(i) {
			return i, describeBad(v.Type, v, i)
		}
	}
	return 0, nil
}

func (c *Checker) isLenient(t *column.Type) bool {
	return c.Lenient || c.AnyTime && t.Kind == column.Time
}

// checkValues reports the first value that would be written and that its type denies.
func (c *Checker) checkValues(n *checkNode, first int64) error {
	t, v := &n.field.Type, n.v
	if v.Dict != nil {
		return c.checkDictionary(n, first)
	}
	for i := firstBad(t, v, 0, c.isLenient(t)); i < v.Len; i = nextBad(t, v, i+1, c.isLenient(t)) {
		if row, written := n.row(i); written && !v.IsNull(i) {
			return fault.AtRow(describeBad(t, v, i), first+int64(row))
		}
	}
	return nil
}

func (c *Checker) checkDictionary(n *checkNode, first int64) error {
	t, v, d := &n.field.Type, n.v, n.v.Dict
	id := dictionary{d, d.Len, len(d.Data), c.isLenient(t)}
	if id == n.good {
		return nil
	}
	if d.Dict != nil {
		return fault.Schema("the dictionary is itself dictionary-coded")
	}
	if err := checkShape(t, d); err != nil {
		return fault.Schema("in the dictionary: %w", err)
	}
	if NullCount(d) > 0 {
		return fault.Schema("the dictionary has a null")
	}
	var bad map[uint32]bool
	for i := firstBad(t, d, 0, c.isLenient(t)); i < d.Len; i = nextBad(t, d, i+1, c.isLenient(t)) {
		if bad == nil {
			bad = map[uint32]bool{}
		}
		bad[uint32(i)] = true
	}
	if bad == nil {
		n.good = id
		return nil
	}
	for i, code := range v.Codes {
		if !bad[code] || v.IsNull(i) {
			continue
		}
		if row, written := n.row(i); written {
			return fault.AtRow(describeBad(t, v, i), first+int64(row))
		}
	}
	return nil
}

// firstBad is nextBad with a short cut for text, which takes time for all the slots.
func firstBad(t *column.Type, v *column.Vector, from int, lenient bool) int {
	if !lenient && IsText(t) && t.Kind != column.JSON && allUTF8(v.Data, v.Offsets[from:]) {
		return v.Len
	}
	return nextBad(t, v, from, lenient)
}

// nextBad returns the first slot, starting at from, whose content t denies, or
// else v.Len. The slot may be null.
func nextBad(t *column.Type, v *column.Vector, from int, lenient bool) int {
	switch k := t.Kind; {
	case k == column.Decimal && t.Precision <= MaxInt64Precision:
		most := int64(math.Pow10(t.Precision)) - 1
		return nextOutside(column.Values[int64](*v), from, -most, most)
	case k == column.Decimal:
		return nextTooWide(v, from, decimalBounds(t.Precision))
	case k == column.Time && !lenient:
		return nextOutside(column.Values[int64](*v), from, 0, 86400*PerSecond(t.Unit))
	case k == column.Float16:
		for i, f := range column.Values[float32](*v)[from:] {
			if _, exact := ToFloat16(f); !exact {
				return from + i
			}
		}
	case k == column.WideTimestamp:
		return nextBadTimestamp(v, from)
	case FixedLength(t) >= 0:
		return nextOfOtherLength(v, from, FixedLength(t))
	case IsText(t) && !lenient:
		for i := from; i < v.Len; i++ {
			text := v.Bytes(i)
			if !utf8.Valid(text) || k == column.JSON && !v.IsNull(i) && !json.Valid(text) {
				return i
			}
		}
	}
	return v.Len
}

func describeBad(t *column.Type, v *column.Vector, i int) error {
	switch k := t.Kind; {
	case k == column.Decimal:
		return fault.Schema("the value has more digits than %v holds; give the column more in the schema (--schema)", t)
	case k == column.Time:
		return fault.Schema("%d %v is not a time of day", column.Values[int64](*v)[i], t.Unit)
	case k == column.Float16:
		return fault.Schema("float16 does not hold %v exactly", column.Values[float32](*v)[i])
	case k == column.JSON && utf8.Valid(v.Bytes(i)):
		return fault.Schema("the text is not JSON, and other programs would refuse the file: %v", json.Unmarshal(v.Bytes(i), new(json.RawMessage)))
	case IsText(t):
		return fault.Schema("the text is not UTF-8, and other programs would refuse the file; a binary column holds any bytes, and Lossy (--lossy) stores them as text")
	case len(v.Bytes(i)) == FixedLength(t):
		return fault.Schema("the timestamp's nanoseconds make a second or more")
	}
	return fault.Schema("the value has %d bytes, and %v needs %d", len(v.Bytes(i)), t, FixedLength(t))
}

func nextOutside(values []int64, from int, least, most int64) int {
	span := uint64(most - least)
	for i, x := range values[from:] {
		if uint64(x-least) > span {
			return from + i
		}
	}
	return len(values)
}

func nextOfOtherLength(v *column.Vector, from, length int) int {
	start := v.Offsets[from]
	for i, end := range v.Offsets[from+1:] {
		if int(end-start) != length {
			return from + i
		}
		start = end
	}
	return v.Len
}

func nextBadTimestamp(v *column.Vector, from int) int {
	data, start := v.Data, v.Offsets[from]
	for i, end := range v.Offsets[from+1:] {
		if end-start != 12 || binary.BigEndian.Uint32(data[start+8:end]) >= 1e9 {
			return from + i
		}
		start = end
	}
	return v.Len
}

// nextTooWide finds a decimal outside the bounds, which have the same length, of at least 8 bytes.
func nextTooWide(v *column.Vector, from int, bounds *[2][]byte) int {
	length := len(bounds[1])
	least := binary.BigEndian.Uint64(bounds[0]) + 1
	span := binary.BigEndian.Uint64(bounds[1]) - least
	offsets := v.Offsets
	for i := from; i < v.Len; i++ {
		i += surelyNarrow(v.Data, offsets[i:], length, least, span)
		if i == v.Len {
			break
		}
		b := v.Data[offsets[i]:offsets[i+1]]
		if CompareSigned(b, bounds[0]) < 0 || CompareSigned(b, bounds[1]) > 0 {
			return i
		}
	}
	return v.Len
}

// surelyNarrow counts the values that are shorter than length, or as long with their first
// 8 bytes in a range, up to the first that is neither.
func surelyNarrow(data []byte, offsets []int32, length int, least, span uint64) int {
	start := int(offsets[0])
	for i, end := range offsets[1:] {
		n := int(end) - start
		if n > length || n == length && binary.BigEndian.Uint64(data[start:end])-least >= span {
			return i
		}
		start = int(end)
	}
	return len(offsets) - 1
}

// allUTF8 reports whether every range of offsets is UTF-8, by testing them as one text
// and then that no slot starts inside a character.
func allUTF8(data []byte, offsets []int32) bool {
	end := offsets[len(offsets)-1]
	text := data[offsets[0]:end]
	for len(text) >= 32 && (binary.LittleEndian.Uint64(text)|binary.LittleEndian.Uint64(text[8:])|
		binary.LittleEndian.Uint64(text[16:])|binary.LittleEndian.Uint64(text[24:]))&0x8080808080808080 == 0 {
		text = text[32:]
	}
	for len(text) > 0 && text[0] < utf8.RuneSelf {
		text = text[1:]
	}
	if len(text) == 0 {
		return true
	}
	if !utf8.Valid(text) { // first, since it reads in order and so brings the text into the cache
		return false
	}
	for _, start := range offsets {
		if start < end && !utf8.RuneStart(data[start]) {
			return false
		}
	}
	return true
}

var decimalBoundsCache sync.Map // by precision

// decimalBounds returns the least and greatest unscaled values of a precision.
func decimalBounds(precision int) *[2][]byte {
	bounds, ok := decimalBoundsCache.Load(precision)
	if !ok {
		most := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(precision)), nil)
		most.Sub(most, big.NewInt(1))
		bounds = &[2][]byte{AppendSigned(nil, new(big.Int).Neg(most)), AppendSigned(nil, most)}
		decimalBoundsCache.Store(precision, bounds)
	}
	return bounds.(*[2][]byte)
}
