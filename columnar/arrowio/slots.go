package arrowio

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// slots are the places in an array that a vector's slots come from. Slices, dictionaries, runs
// and list views all come down to these.
//
// What lies under a null, at any level above, may be anything. So it is never looked at.
type slots struct {
	n     int
	from  int      // slot i is at from+i, or at from+index[i]
	index []int    // nil if the slots are neighbours, which lets a vector share their memory
	valid []uint64 // as in a vector; never changed, since members share it
}

func (s *slots) isNull(i int) bool { return len(s.valid) > 0 && s.valid[i>>6]&(1<<(i&63)) == 0 }

func (s *slots) at(i int) int {
	if s.index != nil {
		return s.from + s.index[i]
	}
	return s.from + i
}

// within returns s as places in data's buffers, and with data's nulls too.
func (s slots) within(data arrow.ArrayData) (slots, error) {
	if data.Offset() < 0 || !s.liesBelow(data.Len()) {
		return s, errMalformed
	}
	s.from += data.Offset()
	bitmap := buffer[byte](data, 0)
	if len(bitmap) == 0 || data.NullN() == 0 {
		return s, nil
	}
	if len(bitmap) < (end(data)+7)/8 {
		return s, errMalformed
	}
	own := make([]byte, 8*vec.Words(s.n))
	if s.index == nil {
		bitutil.CopyBitmap(bitmap, s.from, s.n, own, 0)
	}
	for i := range s.index {
		bitutil.SetBitTo(own, i, !s.isNull(i) && bitutil.BitIsSet(bitmap, s.at(i)))
	}
	valid := make([]uint64, vec.Words(s.n))
	for i := range valid {
		valid[i] = binary.LittleEndian.Uint64(own[8*i:])
		if len(s.valid) > 0 {
			valid[i] &= s.valid[i]
		}
	}
	s.valid = valid
	return s, nil
}

func (s *slots) liesBelow(length int) bool {
	if s.index == nil {
		return s.from >= 0 && s.from <= length && s.n <= length-s.from
	}
	for i := range s.n {
		if !s.isNull(i) && (s.at(i) < 0 || s.at(i) >= length) {
			return false
		}
	}
	return true
}

// end returns the place after data's last slot.
func end(data arrow.ArrayData) int { return data.Offset() + data.Len() }

// buffer returns one of data's buffers, which is empty if it is absent.
func buffer[T arrow.FixedWidthType | arrow.ViewHeader](data arrow.ArrayData, i int) []T {
	if i >= len(data.Buffers()) || data.Buffers()[i] == nil {
		return nil
	}
	return arrow.GetData[T](data.Buffers()[i].Bytes())
}

// slotBuffer returns a buffer that has a value for each slot, and some more.
func slotBuffer[T arrow.FixedWidthType | arrow.ViewHeader](data arrow.ArrayData, i, more int) ([]T, error) {
	values := buffer[T](data, i)
	if data.Len() > 0 && (end(data) < 0 || len(values)-more < end(data)) {
		return nil, errMalformed
	}
	return values, nil
}

// convertValues returns what convert makes of the slots' values, with zero for a null.
func convertValues[From arrow.FixedWidthType, To any](data arrow.ArrayData, s slots, convert func(From) (To, bool)) ([]To, error) {
	values, err := slotBuffer[From](data, 1, 0)
	if err != nil {
		return nil, err
	}
	out := make([]To, s.n)
	for i := range out {
		if s.isNull(i) {
			continue
		}
		var ok bool
		out[i], ok = convert(values[s.at(i)])
		if !ok {
			return nil, fault.Schema("the column's type does not hold the %v that is stored as %v", data.DataType(), values[s.at(i)])
		}
	}
	return out, nil
}

// integers returns the slots' values, which are of the integer type t.
func integers(t arrow.DataType, data arrow.ArrayData, s slots) ([]int, error) {
	switch t.ID() {
	case arrow.INT8:
		return convertValues(data, s, toInt[int8])
	case arrow.INT16:
		return convertValues(data, s, toInt[int16])
	case arrow.INT32:
		return convertValues(data, s, toInt[int32])
	case arrow.INT64:
		return convertValues(data, s, toInt[int64])
	case arrow.UINT8:
		return convertValues(data, s, toInt[uint8])
	case arrow.UINT16:
		return convertValues(data, s, toInt[uint16])
	case arrow.UINT32:
		return convertValues(data, s, toInt[uint32])
	case arrow.UINT64:
		return convertValues(data, s, toInt[uint64])
	}
	return nil, errMalformed
}

func toInt[T arrow.IntType | arrow.UintType](x T) (int, bool) { return int(x), T(int(x)) == x }

// listed returns the same slots with an index.
func (s slots) listed() slots {
	if s.index == nil {
		s.index = make([]int, s.n)
		for i := range s.index {
			s.index[i] = i
		}
	}
	return s
}
