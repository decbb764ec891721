package write

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// windowBytes is the most that is read at once, and so the longest page header.
const windowBytes = 8 << 20

// A window reads a chunk from front to back.
type window struct {
	buffer, ahead []byte // ahead has been read, and starts at offset
	offset, end   int64
}

// refill reads on, keeping what is ahead.
func (c *copier) refill() error {
	w := &c.window
	kept, size := len(w.ahead), int(min(w.end-w.offset, windowBytes))
	if kept == size {
		return fault.Corrupt("a page runs past the end of its chunk")
	}
	old := w.ahead
	w.buffer = vec.Resize(w.buffer, size)
	copy(w.buffer, old)
	w.ahead = w.buffer
	return c.ReadAt(w.buffer[kept:], w.offset+int64(kept))
}

// pass moves n bytes to the output, and returns their checksum.
func (c *copier) pass(n int) (sum uint32, err error) {
	for w := &c.window; n > 0; {
		if len(w.ahead) == 0 {
			if err := c.refill(); err != nil {
				return 0, err
			}
		}
		part := w.ahead[:min(n, len(w.ahead))]
		c.w.out.write(part)
		sum = crc32.Update(sum, crc32.IEEETable, part)
		w.ahead, w.offset, n = w.ahead[len(part):], w.offset+int64(len(part)), n-len(part)
	}
	return sum, nil
}

// page copies a page, checking its checksum, and lists its encoding in m. It returns
// how many values it has, or -1 if it is not a data page.
func (c *copier) page(d *compact.Decoder, m *parquet.ColumnMetaData) (values int64, isDictionary bool, err error) {
	var h parquet.PageHeader
	n, err := d.Decode(c.window.ahead, &h)
	for ; errors.Is(err, io.ErrUnexpectedEOF); n, err = d.Decode(c.window.ahead, &h) {
		if err := c.refill(); err != nil {
			return 0, false, err
		}
	}
	switch values = -1; {
	case err != nil:
		return 0, false, fault.Corrupt("page header: %v", err)
	case h.CompressedPageSize < 0:
		return 0, false, fault.Corrupt("a page claims %d bytes", h.CompressedPageSize)
	case h.Type == parquet.PageTypeDataPage && h.DataPageHeader != nil:
		values = int64(h.DataPageHeader.NumValues)
		countPage(m, h.Type, h.DataPageHeader.Encoding)
	case h.Type == parquet.PageTypeDataPageV2 && h.DataPageHeaderV2 != nil:
		values = int64(h.DataPageHeaderV2.NumValues)
		countPage(m, h.Type, h.DataPageHeaderV2.Encoding)
	case h.Type == parquet.PageTypeDictionaryPage && h.DictionaryPageHeader != nil:
		countPage(m, h.Type, h.DictionaryPageHeader.Encoding)
	}
	if _, err := c.pass(n); err != nil {
		return 0, false, err
	}
	sum, err := c.pass(int(h.CompressedPageSize))
	if err == nil && h.CRC.Valid && !c.SkipChecksums && sum != uint32(h.CRC.Value) {
		err = fault.Corrupt("the page's checksum is wrong")
	}
	return values, h.Type == parquet.PageTypeDictionaryPage, err
}

// pages copies a chunk's pages and gives m their encodings and new offsets. It returns where the
// data pages were, and how far they have moved.
func (c *copier) pages(m *parquet.ColumnMetaData) (pages []format.Extent, shift int64, err error) {
	start := m.DataPageOffset
	if d := m.DictionaryPageOffset.Value; d > 0 && (d < start || start == 0) {
		start = d
	}
	if err := format.CheckExtent(start, m.TotalCompressedSize, c.Size()); err != nil {
		return nil, 0, err
	}
	w := &c.window
	w.ahead, w.offset, w.end = nil, start, start+m.TotalCompressedSize
	shift, m.DictionaryPageOffset = c.w.out.offset-start, compact.Optional[int64]{}
	m.Encodings, m.EncodingStats = []parquet.Encoding{parquet.EncodingRLE}, nil
	var d compact.Decoder
	var total int64
	for total < m.NumValues && w.offset < w.end {
		at := w.offset
		values, isDictionary, err := c.page(&d, m)
		switch {
		case err != nil:
			return nil, 0, fault.AtOffset(err, at)
		case isDictionary && at == start:
			m.DictionaryPageOffset = compact.Some(at + shift)
		case values >= 0:
			pages, total = append(pages, format.Extent{Offset: at, Length: w.offset - at}), total+values
		}
	}
	if total != m.NumValues {
		return nil, 0, fault.AtOffset(fault.Corrupt("the chunk claims %d values, and its pages %d", m.NumValues, total), start)
	}
	m.DataPageOffset, m.TotalCompressedSize = pages[0].Offset+shift, w.offset-start
	return pages, shift, nil
}
