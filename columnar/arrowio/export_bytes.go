package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

func (n *node) exportBytes(v *column.Vector, l *lease) (layout, error) {
	switch t := n.storage.(type) {
	case *arrow.DictionaryType:
		return n.exportDictionary(t, v, l)
	case *arrow.FixedSizeBinaryType:
		return exportFixed(v, t.ByteWidth, l)
	}
	offsets, data := v.Offsets, v.Data
	if v.Dict == nil {
		l.borrows = true
	} else {
		var err error
		offsets, data, err = expand(v, l)
		if err != nil {
			return layout{}, err
		}
	}
	values := memory.NewBufferBytes(data[:len(data):len(data)])
	switch n.storage.ID() {
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return layoutOf(widen(l, offsets), values), nil
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return layoutOf(views(offsets, data, l), values), nil
	}
	return layoutOf(bufferOf(l, offsets), values), nil
}

// views are never used again, since a short string lies in its view, and may be kept.
func views(offsets []int32, data []byte, l *lease) *memory.Buffer {
	out := make([]arrow.ViewHeader, len(offsets)-1)
	for i := range out {
		out[i].SetBytes(data[offsets[i]:offsets[i+1]])
		if !out[i].IsInline() {
			out[i].SetIndexOffset(0, offsets[i])
		}
	}
	return bufferOf(l, out)
}

// exportFixed makes room for the nulls, which in a vector have no bytes.
func exportFixed(v *column.Vector, width int, l *lease) (layout, error) {
	for i := range v.Len {
		if len(v.Bytes(i)) != width && !v.IsNull(i) {
			return layout{}, fault.Corrupt("a value of %v has %d bytes", v.Type, len(v.Bytes(i)))
		}
	}
	if v.Dict == nil && vec.NullCount(v) == 0 {
		l.borrows = true
		end := v.Offsets[v.Len]
		return layoutOf(memory.NewBufferBytes(v.Data[v.Offsets[0]:end:end])), nil
	}
	if err := l.spend(int64(v.Len) * int64(width)); err != nil {
		return layout{}, err
	}
	data := make([]byte, v.Len*width)
	for i := range v.Len {
		copy(data[i*width:], v.Bytes(i))
	}
	return layoutOf(memory.NewBufferBytes(data)), nil
}

// copySlack is the bytes that expand copies for any entry that is no longer.
const copySlack = 32

// expand returns the bytes that v's codes stand for.
func expand(v *column.Vector, l *lease) (offsets []int32, data []byte, err error) {
	offsets = allocate[int32](l, v.Len+1)
	offsets[0] = 0
	size := sumLengths(offsets[1:], v)
	if err := l.spend(size); err != nil {
		return nil, nil, err
	}
	entries := v.Dict.Data
	if len(entries) < v.Len { // then it pays to let even the last entries be copied with slack
		entries = allocate[byte](l, len(entries)+copySlack)
		copy(entries, v.Dict.Data)
	}
	data = make([]byte, size+copySlack)
	copyEntries(data, offsets, v.Codes, entries, v.Dict.Offsets)
	return offsets, data[:size], nil
}

// sumLengths fills ends with where each slot of v ends once expanded, and returns the last.
func sumLengths(ends []int32, v *column.Vector) (size int64) {
	starts, codes := v.Dict.Offsets, v.Codes[:len(ends)]
	if len(v.Valid) == 0 {
		for i, code := range codes {
			size += int64(starts[code+1] - starts[code])
			ends[i] = int32(size)
		}
		return size
	}
	valid := v.Valid
	for i, code := range codes {
		size += int64(starts[code+1]-starts[code]) & -int64(valid[i>>6]>>(i&63)&1)
		ends[i] = int32(size)
	}
	return size
}

// copyEntries fills dst, which has copySlack bytes to spare. What it copies past a slot's
// end, the next slot overwrites.
func copyEntries(dst []byte, offsets []int32, codes []uint32, entries []byte, starts []int32) {
	for i := 0; i < len(codes); i++ {
		i += copyShortEntries(dst, offsets[i:], codes[i:], entries, starts)
		if i < len(codes) {
			copy(dst[offsets[i]:offsets[i+1]], entries[starts[codes[i]]:])
		}
	}
}

// copyShortEntries returns how many it has copied. Making no calls keeps its state in registers.
func copyShortEntries(dst []byte, offsets []int32, codes []uint32, entries []byte, starts []int32) int {
	lastWithSlack := len(entries) - copySlack
	ends := offsets[1:][:len(codes)]
	at := int(offsets[0])
	for i, code := range codes {
		start, end := int(starts[code]), int(ends[i])
		if end-at > copySlack || start > lastWithSlack {
			return i
		}
		le.Copy16(dst, at, entries, start)
		le.Copy16(dst, at+16, entries, start+16)
		at = end
	}
	return len(codes)
}
