package write

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/version"
)

// A pageIndex is the stored form of a chunk's indexes. Either may be nil.
type pageIndex struct{ bounds, offsets []byte }

// A groupRecord is what is kept of a row group until the file ends. The group's chunks have
// the lengths of their indexes, but not yet the offsets.
type groupRecord struct {
	group   *parquet.RowGroup // of the last one; the others are encoded, which is several times smaller
	encoded []byte
	indexes pageIndex // of all its chunks, joined
}

func newFooter(y *layout, lossy bool) parquet.FileMetaData {
	mark := ""
	if lossy {
		mark = read.LossyMark
	}
	f := parquet.FileMetaData{Version: 1, Schema: y.elements, CreatedBy: compact.Some(version.CreatedBy(mark))}
	f.ColumnOrders = slices.Repeat([]parquet.ColumnOrder{{TypeOrder: &parquet.TypeDefinedOrder{}}}, len(y.leaves))
	return f
}

// setMetadata asks for the footer's key-value pairs, now that all the rows are stored.
func (w *Writer) setMetadata() error {
	if w.options.Metadata == nil {
		return nil
	}
	pairs, err := w.options.Metadata(w)
	for _, kv := range pairs {
		value := compact.Optional[string]{Value: kv.Value, Valid: !kv.NoValue}
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, parquet.KeyValue{Key: kv.Key, Value: value})
	}
	return err
}

// addGroup records a row group whose chunks have their places in the file.
func (w *Writer) addGroup(g *parquet.RowGroup, indexes []pageIndex) error {
	first := g.Columns[0].MetaData
	g.FileOffset = first.DictionaryPageOffset
	if !g.FileOffset.Valid {
		g.FileOffset = compact.Some(first.DataPageOffset)
	}
	g.TotalCompressedSize.Valid = true
	for _, c := range g.Columns {
		g.TotalByteSize += c.MetaData.TotalUncompressedSize
		g.TotalCompressedSize.Value += c.MetaData.TotalCompressedSize
	}
	if n := len(w.groups); n <= math.MaxInt16 {
		g.Ordinal = compact.Some(int16(n))
	}
	bounds, offsets := make([][]byte, len(indexes)), make([][]byte, len(indexes))
	for i, l := range w.layout.leaves {
		c := &g.Columns[i]
		m := c.MetaData
		l.hasNulls = l.hasNulls || m.Statistics != nil && m.Statistics.NullCount.Value > 0
		l.hasDeltas = l.hasDeltas || slices.ContainsFunc(m.Encodings, isDelta)
		bounds[i], offsets[i] = indexes[i].bounds, indexes[i].offsets
		c.ColumnIndexLength, c.OffsetIndexLength = lengthOf(bounds[i]), lengthOf(offsets[i])
		if err := w.encryptor.hide(c, l, len(w.groups)); err != nil {
			return err
		}
	}
	if err := w.encodeLastGroup(); err != nil {
		return err
	}
	joined := pageIndex{slices.Concat(bounds...), slices.Concat(offsets...)}
	w.groups = append(w.groups, groupRecord{group: g, indexes: joined})
	w.footer.NumRows += g.NumRows
	indexBytes := int64(len(joined.bounds) + len(joined.offsets))
	w.indexBytes += indexBytes
	return w.keep(recordBytes + indexBytes)
}

func lengthOf(index []byte) compact.Optional[int32] {
	return compact.Optional[int32]{Value: int32(len(index)), Valid: index != nil}
}

func (w *Writer) encodeLastGroup() error {
	if len(w.groups) == 0 {
		return nil
	}
	r := &w.groups[len(w.groups)-1]
	encoded, err := compact.Marshal(r.group)
	if err != nil {
		return err
	}
	r.group, r.encoded = nil, slices.Clone(encoded) // with no room to spare
	return w.keep(2 * int64(len(encoded)))          // the footer will be a copy
}

// writeFooter writes all column indexes and then all offset indexes, so that a reader gets
// those of a row group in one piece, and then the footer.
func (w *Writer) writeFooter() error {
	bounds := w.out.offset
	for _, r := range w.groups {
		w.out.write(r.indexes.bounds)
	}
	offsets := w.out.offset
	for _, r := range w.groups {
		w.out.write(r.indexes.offsets)
	}
	w.encryptor.announce(&w.footer)
	footer, err := w.encodeFooter(bounds, offsets)
	if err != nil {
		return err
	}
	footer, err = w.encryptor.protect(footer)
	if err != nil {
		return err
	}
	if int64(len(footer)) > math.MaxInt32 {
		return fault.Limit("the footer has %d bytes, and the most is 2 GiB", len(footer))
	}
	w.out.write(footer)
	w.out.write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), w.encryptor.magic()...))
	return nil
}

// encodeFooter encodes the footer with no row groups, and puts them in one at a time. The
// two kinds of indexes start at the given offsets.
func (w *Writer) encodeFooter(bounds, offsets int64) ([]byte, error) {
	rest, err := compact.Marshal(&w.footer)
	if err != nil {
		return nil, err
	}
	// The row groups are the last required field, so this ends in their empty list and a stop.
	front, err := compact.Marshal(&parquet.FileMetaData{Version: w.footer.Version, Schema: w.footer.Schema, NumRows: w.footer.NumRows})
	if err != nil {
		return nil, err
	}
	list := len(front) - 2
	size := len(rest)
	for _, r := range w.groups {
		size += len(r.encoded) + 2*binary.MaxVarintLen32*len(w.layout.leaves)
	}
	var header [16]byte
	footer := append(make([]byte, 0, size), rest[:list]...)
	footer = append(footer, header[:wire.PutList(header[:], 0, len(w.groups), wire.Struct)]...)

	decoder := compact.Decoder{MaxMemory: math.MaxInt64}
	var decoded parquet.RowGroup
	for _, r := range w.groups {
		g := r.group
		if g == nil {
			g = &decoded
			if _, err := decoder.Decode(r.encoded, g); err != nil {
				return nil, err
			}
		}
		for i := range g.Columns {
			c := &g.Columns[i]
			c.ColumnIndexOffset = place(&bounds, c.ColumnIndexLength)
			c.OffsetIndexOffset = place(&offsets, c.OffsetIndexLength)
		}
		footer, err = compact.Append(footer, g)
		if err != nil {
			return nil, err
		}
	}
	return append(footer, rest[list+1:]...), nil
}

// place returns the offset of the next index, if there is one, and moves past it.
func place(next *int64, length compact.Optional[int32]) compact.Optional[int64] {
	if !length.Valid {
		return compact.Optional[int64]{}
	}
	offset := *next
	*next += int64(length.Value)
	return compact.Some(offset)
}
