package read

import (
	"encoding/binary"

	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// readAhead is the most bytes of neighbouring pages that are read at once.
const readAhead = 128 << 10

// A pager fetches and decompresses the pages of one chunk, into memory that it reuses.
//
// raw holds whole pages from rawAt on, or nothing after a failed read. What a method
// returns lasts until the next page is loaded. A page is its values, its row ids and its
// runs, in that order, with the lengths that its DataChunk2 gives; Java encodes the runs
// last, so they are undone first.
type pager struct {
	g     *group
	chunk *chunk // nil until open
	rows  format.Ranges
	pageValues

	raw      memory.Buffer
	rawAt    int64 // the offset of raw in the file
	plain    memory.Buffer
	spare    memory.Buffer
	nullBits memory.Buffer
	order    memory.Buffer // 2 bytes for each stored value: its row
}

func (p *pager) open() (err error) {
	if p.chunk == nil {
		p.chunk, err = p.g.chunkOf(p.node)
		if err == nil {
			p.dict = p.chunk.dict
		}
	}
	return err
}

func (p *pager) close() {
	for _, buf := range [...]*memory.Buffer{&p.raw, &p.plain, &p.spare, &p.nullBits, &p.order} {
		p.g.env.Free(buf)
	}
}

// fail adds the place of page k to err.
func (p *pager) fail(err error, k int) error {
	if err == nil {
		return nil
	}
	return fault.AtOffset(fault.InColumn(p.g.inPage(err, k), p.node.path), p.chunk.pages[k].offset)
}

// fetch returns the stored bytes of page k. It reads the wanted pages after it too.
func (p *pager) fetch(k int) ([]byte, error) {
	c, pg := p.chunk, &p.chunk.pages[k]
	if pg.offset < p.rawAt || pg.offset+pg.length() > p.rawAt+int64(len(p.raw.B)) {
		end, most := pg.offset+pg.length(), min(readAhead, p.g.env.Limit()/int64(16*len(p.g.cached)))
		for k++; k < len(c.ends) && p.rows.Overlaps(c.start(k), c.ends[k]); k++ {
			next := c.pages[k].offset + c.pages[k].length()
			if next-pg.offset > most {
				break
			}
			end = next
		}
		if err := p.g.env.Alloc(&p.raw, end-pg.offset); err != nil {
			return nil, err
		}
		if err := p.g.env.ReadAt(p.raw.B, pg.offset); err != nil {
			p.raw.B = p.raw.B[:0]
			return nil, err
		}
		p.rawAt = pg.offset
	}
	return p.raw.B[pg.offset-p.rawAt:][:pg.length()], nil
}

// makeRoom gives dst the length that compressed data states.
func makeRoom(b *memory.Budget, dst *memory.Buffer, codec compress.Codec, src []byte) error {
	n, ok := compress.DecodedLen(codec, src)
	if !ok || n > compress.MaxDecodedLen(codec, len(src)) {
		return fault.Corrupt("%d bytes of %v data state no credible size", len(src), codec)
	}
	return b.Alloc(dst, n)
}

// inflate decompresses src into dst.
func inflate(b *memory.Budget, dst *memory.Buffer, codec compress.Codec, src []byte) error {
	if err := makeRoom(b, dst, codec, src); err != nil {
		return err
	}
	return compress.Decode(codec, dst.B, src)
}

// loadStored decompresses page k, which stands for count values, and leaves them
// in their stored order. It returns the page's row ids and runs. If only the
// first wanted values will be read, it may stop soon after them.
func (p *pager) loadStored(k, count, wanted int) (ids, runs []byte, err error) {
	pg, budget := &p.chunk.pages[k], p.g.env.Budget
	raw, err := p.fetch(k)
	if err != nil {
		return nil, nil, err
	}
	if err := encoding.CheckChecksum(p.g.env, raw, pg.crc, "page"); err != nil {
		return nil, nil, err
	}
	data, rest := raw[:pg.data], raw[pg.data:]
	ids, runs = rest[:pg.ids], rest[pg.ids:]
	if len(runs) > 0 {
		if err := checkRuns(runs, count); err != nil {
			return nil, nil, err
		}
		count = len(runs) / 4
	}
	if err := makeRoom(budget, &p.plain, pg.codec, data); err != nil {
		return nil, nil, err
	}
	size, least := int64(len(p.plain.B)), int64(count)*int64(pg.width)
	if size < least || size > least && pg.fixed() {
		return nil, nil, fault.Corrupt("%d bytes are not those of %d values", size, count)
	}
	front := size
	if wanted < count && len(ids)+len(runs) == 0 {
		front = size * int64(wanted) / int64(count)
		if !pg.fixed() {
			front = min(size, front+size/32+256) // a guess
		}
	}
	n, err := compress.DecodePrefix(pg.codec, p.plain.B, data, int(front))
	if err != nil {
		return nil, nil, err
	}
	p.pageValues = pageValues{page: pg, node: p.node, dict: p.dict, bytes: p.plain.B[:n], partial: n < len(p.plain.B), count: count}
	return ids, runs, nil
}

// load makes page k ready to be read in the order of its rows.
func (p *pager) load(k, count, wanted int) error {
	ids, runs, err := p.loadStored(k, count, wanted)
	if err == nil && len(runs) > 0 {
		err = p.expandRuns(runs, count)
	}
	if err == nil && len(ids) > 0 {
		err = p.unsort(ids)
	}
	if err == nil && p.nulls != nil {
		err = inflate(p.g.env.Budget, &p.nullBits, p.codec, p.nulls)
		p.nullSet = p.nullBits.B
	}
	return err
}

// swap makes the spare buffer the page's values.
func (p *pager) swap() {
	p.plain, p.spare = p.spare, p.plain
	p.bytes = p.plain.B
}

// runLength returns the count of run i. Its start is only a running total.
func runLength(runs []byte, i int) int { return int(binary.BigEndian.Uint16(runs[4*i+2:])) }

func checkRuns(runs []byte, rows int) error {
	total := int64(0)
	for i := range len(runs) / 4 {
		total += int64(runLength(runs, i))
	}
	if len(runs)%4 != 0 || total != int64(rows) {
		return fault.Corrupt("%d bytes of runs cover %d rows of %d", len(runs), total, rows)
	}
	return nil
}

// expandRuns repeats values of 3 or 4 bytes.
func (p *pager) expandRuns(runs []byte, rows int) error {
	width := p.width
	if err := p.g.env.Alloc(&p.spare, int64(rows)*int64(width)); err != nil {
		return err
	}
	dst := p.spare.B
	src := p.bytes
	at := 0
	for i := range p.count {
		value := uint64(le.Load32(src, i*width)) & (1<<(8*width) - 1)
		value |= value << (8 * width)
		end := at + runLength(runs, i)*width
		for ; at < end; at += 4 * width {
			le.Store64(dst, at, value)
			le.Store64(dst, at+2*width, value)
		}
		at = end
	}
	p.count = rows
	p.swap()
	return nil
}

// readIDs fills p.order from a page's row ids, which must name each row once.
func (p *pager) readIDs(ids []byte, rows int) error {
	entries, starts, ok := cutValue(ids, 4)
	if !ok || len(entries)%2 != 0 || len(starts)%2 != 0 {
		return fault.Corrupt("the row ids' length is wrong")
	}
	if err := p.g.env.Alloc(&p.order, 2*int64(rows)); err != nil {
		return err
	}
	var seen [encoding.MaxPageRows / 64]uint64
	n := 0
	for at := 0; at < len(entries); at += 2 {
		first := int(binary.BigEndian.Uint16(entries[at:]))
		last := first
		if len(starts) > 0 && 2*int(binary.BigEndian.Uint16(starts)) == at && at+2 < len(entries) {
			at, starts = at+2, starts[2:]
			last = int(binary.BigEndian.Uint16(entries[at:]))
		}
		for id := first; id <= last; id++ {
			if id >= rows || seen[id>>6]&(1<<(id&63)) != 0 {
				return fault.Corrupt("the row id %d is repeated, or past the page's %d rows", id, rows)
			}
			seen[id>>6] |= 1 << (id & 63)
			le.Store16(p.order.B, 2*n, uint16(id))
			n++
		}
	}
	if n != rows || len(starts) > 0 {
		return fault.Corrupt("the row ids cover %d rows of %d", n, rows)
	}
	return nil
}

// rowOf returns the row of the i-th value in sorted order, after readIDs.
func (p *pager) rowOf(i int) int { return int(binary.LittleEndian.Uint16(p.order.B[2*i:])) }

// unsort moves each value to the row that its id names.
func (p *pager) unsort(ids []byte) error {
	if err := p.readIDs(ids, p.count); err != nil {
		return err
	}
	if err := p.g.env.Alloc(&p.spare, int64(len(p.bytes))); err != nil {
		return err
	}
	dst, width := p.spare.B, p.width
	if p.fixed() {
		for i := range p.count {
			copy(dst[p.rowOf(i)*width:], p.bytes[i*width:][:width])
		}
		p.swap()
		return nil
	}
	// The null bits are not loaded yet, so their buffer can hold each row's place.
	if err := p.g.env.Alloc(&p.nullBits, 4*int64(p.count)); err != nil {
		return err
	}
	places, rest := p.nullBits.B, p.bytes
	for i := range p.count {
		value, after, ok := cutValue(rest, width)
		if !ok {
			return errValuesShort
		}
		le.Store32(places, 4*p.rowOf(i), uint32(width+len(value)))
		rest = after
	}
	total := uint32(0)
	for row := range p.count {
		size := le.Load32(places, 4*row)
		le.Store32(places, 4*row, total)
		total += size
	}
	for i, rest := 0, p.bytes; i < p.count; i++ {
		value, after, _ := cutValue(rest, width)
		copy(dst[le.Load32(places, 4*p.rowOf(i)):], rest[:width+len(value)])
		rest = after
	}
	p.swap()
	return nil
}
