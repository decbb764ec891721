package arrowio

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
)

// A dictionary is a copy of a scan's, which all the records of a row group share.
type dictionary struct {
	of   *column.Vector
	data *array.Data // never released, since its memory is the garbage collector's
}

func (n *node) exportDictionary(t *arrow.DictionaryType, v *column.Vector, l *lease) (layout, error) {
	bits := t.IndexType.(arrow.FixedWidthDataType).BitWidth()
	most := int64(math.MaxInt64) >> (64 - bits)
	if arrow.IsUnsignedInteger(t.IndexType.ID()) && bits < 64 {
		most = 2*most + 1
	}
	codes, entries := v.Codes, v.Dict
	if entries == nil || int64(entries.Len-1) > most {
		codes, entries = encode(v, l)
		if int64(entries.Len-1) > most {
			return layout{}, errTooLarge
		}
	}
	d := n.dictionary.Load()
	if d == nil || d.of != entries {
		offsets := memory.NewBufferBytes(arrow.GetBytes(slices.Clone(entries.Offsets)))
		data := memory.NewBufferBytes(slices.Clone(entries.Data))
		d = &dictionary{entries, layoutOf(offsets, data).newData(t.ValueType, entries.Len, nil, 0)}
		n.dictionary.Store(d)
	}
	var indexes *memory.Buffer
	switch bits {
	case 8:
		indexes = convertCodes[uint8](codes, l)
	case 16:
		indexes = convertCodes[uint16](codes, l)
	case 32:
		indexes = borrow(l, codes)
	default:
		indexes = convertCodes[uint64](codes, l)
	}
	return layout{buffers: []*memory.Buffer{indexes}, dictionary: d.data}, nil
}

// encode makes a dictionary of the values that v has.
func encode(v *column.Vector, l *lease) (codes []uint32, entries *column.Vector) {
	entries = new(column.Vector)
	entries.Reset(v.Type)
	codes = allocate[uint32](l, v.Len)
	clear(codes)
	seen := map[string]uint32{}
	for i := range codes {
		if v.IsNull(i) {
			continue
		}
		value := v.Bytes(i)
		code, ok := seen[string(value)]
		if !ok {
			code = uint32(entries.Len)
			seen[string(value)] = code
			entries.AppendBytes(value)
		}
		codes[i] = code
	}
	return codes, entries
}

func convertCodes[T uint8 | uint16 | uint64](codes []uint32, l *lease) *memory.Buffer {
	out := allocate[T](l, len(codes))
	for i, code := range codes {
		out[i] = T(code)
	}
	return bufferOf(l, out)
}
