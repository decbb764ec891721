package read

import (
	"math"
	"slices"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A columnGroup is flat columns that share one chunk, row by row. A record is a
// null bit for each member, a slot for each, and then the bytes of its strings.
// docs/carbondata.md has the layout.
type columnGroup struct {
	members []*node // in storage order; the first one's chunk holds them all
	slots   []int   // where each member's slot lies in a record
	lengths []int   // the slots that hold a length
	fixed   int     // the bytes of a record before its strings
}

// members returns how many columns share n's chunk.
func (n *node) members() int {
	if n.group == nil {
		return 1
	}
	return len(n.group.members)
}

// linkGroups ties together the top-level columns that the schema puts in groups.
func linkGroups(entries []carbondata.ColumnSchema, fields []*node) error {
	groups := map[int32]*columnGroup{}
	for _, n := range fields {
		e := &entries[n.chunk]
		switch marked := slices.Contains(e.Encoders, encoding.RowGroup); {
		case !marked && e.Columnar:
			continue
		case !marked:
			return fault.InColumn(fault.Unsupported("a column group in the layout of CarbonData 1.x"), n.path)
		case n.children != nil || e.Columnar || !e.ColumnGroupID.Valid:
			return fault.InColumn(fault.Corrupt("the column cannot be in a group"), n.path)
		}
		n.group = groups[e.ColumnGroupID.Value]
		if n.group == nil {
			n.group = new(columnGroup)
			groups[e.ColumnGroupID.Value] = n.group
		}
		n.member, n.group.members = len(n.group.members), append(n.group.members, n)
	}
	for _, g := range groups {
		g.fixed = (len(g.members) + 7) / 8
		for _, n := range g.members {
			width, isLength := encoding.SlotWidth(n.typ)
			g.slots = append(g.slots, g.fixed)
			if isLength {
				g.lengths = append(g.lengths, g.fixed)
			}
			g.fixed += width
		}
	}
	return nil
}

// recordPages lets the readers of a group's members decompress each page once.
type recordPages struct {
	mu sync.Mutex
	pager
	loaded []*recordPage // oldest first
}

// A recordPage is a decompressed page of records.
type recordPage struct {
	k, users int
	data     memory.Buffer
	starts   memory.Buffer // 4 bytes for each row
}

func (s *recordPages) close() {
	for _, p := range s.loaded {
		s.g.env.Free(&p.data)
		s.g.env.Free(&p.starts)
	}
	s.pager.close()
	delete(s.g.records, s.node.group)
}

// turn gives up the page old, which may be nil, and returns page k.
func (s *recordPages) turn(old *recordPage, k int) (*recordPage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old != nil {
		old.users--
	}
	held := int64(0)
	for _, p := range s.loaded {
		if p.k == k {
			p.users++
			return p, nil
		}
		held += int64(len(p.data.B))
	}
	// Some pages are kept for the readers that are a few batches behind.
	const keptBytes = 8 << 20
	idle := slices.IndexFunc(s.loaded, func(p *recordPage) bool { return p.users == 0 })
	var p *recordPage
	if idle >= 0 && held > min(keptBytes, s.g.env.Limit()/16) {
		p = s.loaded[idle]
		s.loaded = slices.Delete(s.loaded, idle, idle+1)
	} else {
		p = new(recordPage)
	}
	p.k, s.loaded = -1, append(s.loaded, p)
	if err := s.fill(p, k); err != nil {
		return nil, s.fail(err, k)
	}
	p.k, p.users = k, 1
	return p, nil
}

// fill decompresses page k, and finds its records.
func (s *recordPages) fill(p *recordPage, k int) error {
	if err := s.open(); err != nil {
		return err
	}
	rows, layout := int(s.chunk.ends[k]-s.chunk.start(k)), s.node.group
	if _, _, err := s.loadStored(k, rows, rows); err != nil {
		return err
	}
	p.data, s.plain = s.plain, p.data
	if err := s.g.env.Alloc(&p.starts, 4*int64(rows)); err != nil {
		return err
	}
	data, at := p.data.B, int64(0)
	for row := range rows {
		start := int(at)
		at += int64(layout.fixed)
		if at > int64(len(data)) {
			return errValuesShort
		}
		le.Store32(p.starts.B, 4*row, uint32(start))
		for _, slot := range layout.lengths {
			at += int64(le.Load32(data, start+slot))
		}
	}
	if at != int64(len(data)) {
		return fault.Corrupt("%d records take %d bytes, and the page has %d", rows, at, len(data))
	}
	return nil
}

// A memberReader reads one column of a group.
type memberReader struct {
	pages      *recordPages
	node       *node
	typ        *column.Type
	chunk      *chunk
	page       *recordPage
	row        int64
	start, end int64 // the rows of page
}

func (g *group) newMemberReader(n *node, t *column.Type, rows format.Ranges) *memberReader {
	pages := g.records[n.group]
	if pages == nil {
		pages = &recordPages{pager: pager{g: g, rows: rows, pageValues: pageValues{node: n.group.members[0]}}}
		if g.records == nil {
			g.records = map[*columnGroup]*recordPages{}
		}
		g.records[n.group], g.closers = pages, append(g.closers, pages)
	}
	return &memberReader{pages: pages, node: n, typ: t}
}

func (r *memberReader) Skip(n int64) error {
	r.row += n
	return nil
}

func (r *memberReader) Read(v *column.Vector, n, maxBytes int) (err error) {
	v.Reset(r.typ)
	for v.Len < n && (v.Len == 0 || len(v.Data) < maxBytes) {
		if r.row >= r.end {
			if err := r.seek(); err != nil {
				return err
			}
		}
		before, from := v.Len, int(r.row-r.start)
		if err := r.read(v, r.page.starts.B[4*from:][:4*min(n-v.Len, int(r.end-r.row))], maxBytes); err != nil {
			return fault.InColumn(r.pages.g.inPage(err, r.page.k), r.node.path)
		}
		r.row += int64(v.Len - before)
	}
	return nil
}

func (r *memberReader) seek() (err error) {
	if r.chunk == nil {
		r.pages.mu.Lock()
		err = r.pages.open()
		r.chunk = r.pages.chunk
		r.pages.mu.Unlock()
		if err != nil {
			return err
		}
	}
	k := r.chunk.pageOf(r.row)
	r.page, err = r.pages.turn(r.page, k)
	if err == nil {
		r.start, r.end = r.chunk.start(k), r.chunk.ends[k]
	}
	return err
}

// read appends the member's values from the records that start at starts.
func (r *memberReader) read(v *column.Vector, starts []byte, maxBytes int) error {
	switch vec.StorageOf(r.typ) {
	case vec.Bool:
		readMember(r, v, starts, func(x uint64) bool { return byte(x) != 0 })
	case vec.Int8:
		readMember(r, v, starts, func(x uint64) int8 { return int8(x) })
	case vec.Int16:
		readMember(r, v, starts, func(x uint64) int16 { return int16(x) })
	case vec.Int32:
		readMember(r, v, starts, func(x uint64) int32 { return int32(x) })
	case vec.Int64:
		readMember(r, v, starts, func(x uint64) int64 { return int64(x) })
	case vec.Float32:
		readMember(r, v, starts, func(x uint64) float32 { return math.Float32frombits(uint32(x)) })
	case vec.Float64:
		readMember(r, v, starts, math.Float64frombits)
	default:
		return r.readBytes(v, starts, maxBytes)
	}
	return nil
}

func readMember[T column.Value](r *memberReader, v *column.Vector, starts []byte, convert func(uint64) T) {
	first := v.Len
	data := r.page.data.B
	member := r.node.member
	dst, slot := column.Extend[T](v, len(starts)/4), r.node.group.slots[member]
	for i := range dst {
		at := int(le.Load32(starts, 4*i))
		dst[i] = convert(le.Load64(data, at+slot))
		if hasBit(data[at:], member) {
			dst[i] = convert(0)
			vec.SetNull(v, first+i)
		}
	}
}

func (r *memberReader) readBytes(v *column.Vector, starts []byte, maxBytes int) error {
	layout := r.node.group
	slot := layout.slots[r.node.member]
	for i := 0; i < len(starts) && (i == 0 || len(v.Data) < maxBytes); i += 4 {
		record := r.page.data.B[le.Load32(starts, i):]
		if hasBit(record, r.node.member) {
			v.AppendNull()
			continue
		}
		if r.typ.Kind == column.Decimal {
			v.AppendBytes(record[slot:][:encoding.WideDecimalBytes])
			continue
		}
		at := layout.fixed
		for _, earlier := range layout.lengths {
			if earlier == slot {
				break
			}
			at += int(le.Load32(record, earlier))
		}
		value := record[at:][:le.Load32(record, slot)]
		if len(value) > maxBytes {
			if err := r.pages.g.env.Fits(int64(len(v.Data)) + int64(len(value))); err != nil {
				return err
			}
		}
		v.AppendBytes(value)
	}
	return nil
}
