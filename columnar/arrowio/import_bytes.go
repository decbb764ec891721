package arrowio

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/colophon/colophon/columnar/column"
)

// readBytes gives v its Offsets and Data.
func readBytes(v *column.Vector, data arrow.ArrayData, s slots) error {
	bytes := buffer[byte](data, 2)
	switch storageOf(data.DataType()).ID() {
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return readViews(v, data, s)
	case arrow.FIXED_SIZE_BINARY:
		bytes = buffer[byte](data, 1)
	case arrow.STRING, arrow.BINARY:
		if s.index == nil && s.n > 0 {
			return shareBytes(v, data, s)
		}
	}
	r, err := rangesOf(data, s, len(bytes))
	if err != nil {
		return err
	}
	size := int(r.offsets[s.n])
	v.Offsets = r.offsets
	if r.starts == nil {
		v.Data = slices.Clip(bytes[r.first:][:size])
		return nil
	}
	v.Data = make([]byte, size)
	for i, start := range r.starts {
		copy(v.Data[r.offsets[i]:r.offsets[i+1]], bytes[start:])
	}
	return nil
}

func shareBytes(v *column.Vector, data arrow.ArrayData, s slots) error {
	offsets, err := slotBuffer[int32](data, 1, 1)
	if err != nil {
		return err
	}
	offsets = slices.Clip(offsets[s.from:][:s.n+1])
	bytes := buffer[byte](data, 2)
	if offsets[0] < 0 || int(offsets[s.n]) > len(bytes) || !slices.IsSorted(offsets) {
		return errMalformed
	}
	v.Offsets, v.Data = offsets, slices.Clip(bytes[:offsets[s.n]])
	return nil
}

func readViews(v *column.Vector, data arrow.ArrayData, s slots) error {
	views, err := slotBuffer[arrow.ViewHeader](data, 1, 0)
	if err != nil {
		return err
	}
	v.Offsets = make([]int32, s.n+1)
	size := int64(0)
	for i := range s.n {
		if !s.isNull(i) {
			b, ok := viewed(data, &views[s.at(i)])
			if !ok {
				return errMalformed
			}
			size += int64(len(b))
		}
		v.Offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return errTooMany
	}
	v.Data = make([]byte, 0, size)
	for i := range s.n {
		if !s.isNull(i) {
			b, _ := viewed(data, &views[s.at(i)])
			v.Data = append(v.Data, b...)
		}
	}
	return nil
}

// viewed returns the bytes of a view, and false if they are not in data's buffers.
func viewed(data arrow.ArrayData, view *arrow.ViewHeader) ([]byte, bool) {
	const firstBuffer = 2 // after the bitmap and the views
	switch {
	case view.Len() < 0:
		return nil, false
	case view.IsInline():
		return view.InlineBytes(), true
	}
	index, start := int(view.BufferIndex()), int(view.BufferOffset())
	if index < 0 || index >= len(data.Buffers())-firstBuffer {
		return nil, false
	}
	bytes := buffer[byte](data, firstBuffer+index)
	if start < 0 || view.Len() > len(bytes)-start {
		return nil, false
	}
	return bytes[start:][:view.Len()], true
}
