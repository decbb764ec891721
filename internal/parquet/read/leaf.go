package read

import (
	"bytes"
	"slices"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// levelsAtOnce is how many levels are decoded ahead of the rows that need them.
const levelsAtOnce = 4096

// A leafReader reads a chunk by rows. Alone, it is the [format.Reader] of a
// top-level leaf.
type leafReader struct {
	dataPage
	typ    *column.Type
	wanted format.Ranges // the rows that will be asked for
	index  *offsetIndex  // if only some are, and the chunk has one
	begun  bool
	row    int64 // rows begun so far
	levels int64 // in the pages so far, unless there is an index

	// The levels of the rows that fill read last. def is empty if the leaf is not
	// repeated and they have no nulls.
	def, rep []uint8
	ahead    []uint8 // the page's next repetition levels, within aheadBuf
	aheadBuf []uint8
	charged  int64
}

var leafReaders = sync.Pool{New: func() any { return new(leafReader) }}

func newLeafReader(c *chunk, env *format.Env, t *column.Type, wanted format.Ranges) *leafReader {
	l := leafReaders.Get().(*leafReader)
	l.open(c, env)
	l.typ = t
	l.wanted = wanted
	l.index = nil
	l.begun = false
	l.row = 0
	l.levels = 0
	l.ahead = nil
	return l
}

func (l *leafReader) close() {
	l.env.Release(l.charged)
	l.dataPage.close()
	if l.charged > 1<<20 {
		l.def, l.rep = nil, nil
	}
	l.charged = 0
	leafReaders.Put(l)
}

// locate adds the current page's place to err.
func (l *leafReader) locate(err error) error {
	if err == nil {
		return nil
	}
	if l.index != nil {
		err = l.chunk.blameIndex(err)
	}
	return l.chunk.wrap(fault.AtOffset(err, l.at))
}

func (l *leafReader) begin() (err error) {
	if l.begun {
		return nil
	}
	c := l.chunk
	l.begun = true
	if l.wanted.Count() < c.rows {
		l.index, err = c.usableOffsetIndex(l.env)
	}
	if l.index != nil {
		l.dictionaryEnd = l.index.offsets[0]
		if c.wantsFew(l.wanted) {
			l.expected = int(min(l.wanted.Count(), allEntries))
		}
	}
	return err
}

// nextHeader moves to the header of the next data page.
func (l *leafReader) nextHeader() (err error) {
	if l.index != nil {
		return l.nextIndexed()
	}
	for {
		if err := l.advance(); err != nil {
			return err
		}
		switch {
		case l.isData():
			l.levels += int64(l.values())
			if l.levels > l.chunk.values {
				return fault.Corrupt("the pages hold more than the chunk's %d values", l.chunk.values)
			}
			return nil
		case l.header.Type != parquet.PageTypeDictionaryPage:
		case l.at != l.chunk.start:
			return fault.Corrupt("a dictionary page is not the chunk's first")
		default:
			l.dict, err = l.chunk.readDictionary(&l.pages, allEntries)
			if err != nil {
				return err
			}
		}
	}
}

var (
	errIndexLies = fault.Corrupt("the offset index does not agree with the page")
	errMidRow    = fault.Corrupt("a page starts in the middle of a row")
)

func (l *leafReader) nextIndexed() error {
	x, page := l.index, l.seen
	if page == len(x.ends) || l.row != x.firstRow(page) {
		return errIndexLies
	}
	l.next, l.limit = x.offsets[page], x.offsets[page]+int64(x.sizes[page])
	l.at = l.next
	if _, err := l.window.read(l.next, l.limit-l.next, 0); err != nil {
		return err
	}
	if err := l.advance(); err != nil {
		return err
	}
	if !l.isData() || l.chunk.maxRep == 0 && int64(l.values()) != x.ends[page]-l.row {
		return errIndexLies
	}
	return nil
}

// nextPage loads the next data page that is not empty.
func (l *leafReader) nextPage() error {
	for {
		if err := l.nextHeader(); err != nil {
			return err
		}
		if l.values() > 0 {
			return l.load()
		}
	}
}

// takeDefs passes over n definition levels, and returns how many have a value.
// It appends them to l.def, unless they all do and lazy is set.
func (l *leafReader) takeDefs(n int, lazy bool) (present int, err error) {
	top := l.chunk.maxDef
	l.left -= n
	if top == 0 || lazy && l.defs.TakeRun(top, n) {
		return n, nil
	}
	start := len(l.def)
	l.def = slices.Grow(l.def, n)[:start+n]
	err = l.defs.Levels(l.def[start:], top)
	return bytes.Count(l.def[start:], []byte{top}), err
}

// fill resets v to the values, without nulls, of up to n rows, and l.def and
// l.rep to their levels. It returns the number of rows.
func (l *leafReader) fill(v *column.Vector, n, maxBytes int) (rows int, err error) {
	v.Reset(l.typ)
	l.def, l.rep = l.def[:0], l.rep[:0]
	err = l.begin()
	switch {
	case err != nil:
	case l.chunk.maxRep == 0:
		rows, err = l.fillFlat(v, n, maxBytes)
	default:
		rows, err = l.fillRepeated(v, n, maxBytes)
	}
	return rows, l.locate(err)
}

func (l *leafReader) fillFlat(v *column.Vector, n, maxBytes int) (rows int, err error) {
	for rows < n && (rows == 0 || len(v.Data) < maxBytes) {
		if l.left == 0 {
			if err := l.nextPage(); err != nil {
				return 0, err
			}
		}
		if l.mixes(v) {
			break
		}
		k, err := l.fit(min(n-rows, l.left), maxBytes-len(v.Data))
		if err != nil {
			return 0, err
		}
		lazy := len(l.def) == 0
		present, err := l.takeDefs(k, lazy)
		if err == nil {
			err = l.read(v, present)
		}
		if err != nil {
			return 0, err
		}
		switch {
		case lazy && present == k:
			l.def = l.def[:0]
		case lazy && rows > 0:
			l.def = slices.Grow(l.def, rows)[:rows+k]
			copy(l.def[rows:], l.def[:k])
			encoding.Fill(l.def[:rows], l.chunk.maxDef)
		}
		rows, l.row = rows+k, l.row+int64(k)
	}
	return rows, nil
}

// peek returns the next repetition levels, or none where a row must end: at the
// end of the chunk or, if finishing, of a page in an index.
func (l *leafReader) peek(finishing bool) ([]uint8, error) {
	if len(l.ahead) > 0 {
		return l.ahead, nil
	}
	fresh := l.left == 0
	if fresh {
		if l.index != nil && l.seen > 0 && l.row == l.index.ends[l.seen-1] && finishing || l.index == nil && l.levels == l.chunk.values {
			return nil, nil
		}
		if err := l.nextPage(); err != nil {
			return nil, err
		}
	}
	l.aheadBuf = vec.Resize(l.aheadBuf, min(l.left, levelsAtOnce))
	if err := l.reps.Levels(l.aheadBuf, l.chunk.maxRep); err != nil {
		return nil, err
	}
	l.ahead = l.aheadBuf
	if fresh && l.ahead[0] != 0 && (l.index != nil || l.row == 0) {
		return nil, errMidRow
	}
	return l.ahead, nil
}

// cutRows returns how many of the levels come before the start of row number n
// among them, and how many rows those start.
func cutRows(rep []uint8, n int64) (levels int, rows int64) {
	if all := int64(bytes.Count(rep, []byte{0})); all <= n {
		return len(rep), all
	}
	for ; rows < n || rep[levels] != 0; levels++ {
		rows += int64(level(rep[levels] == 0))
	}
	return levels, rows
}

// endRows checks the state after the rows up to target.
func (l *leafReader) endRows(target int64) error {
	switch {
	case l.row < target:
		return fault.Corrupt("the chunk has %d rows, and its row group %d", l.row, l.chunk.rows)
	case l.index != nil && l.seen > 0 && l.row+int64(level(l.left > 0)) > l.index.ends[l.seen-1]:
		return errIndexLies
	case l.row == l.chunk.rows && l.left > 0:
		return fault.Corrupt("the chunk has more than its row group's %d rows", l.row)
	}
	return nil
}

func (l *leafReader) fillRepeated(v *column.Vector, n, maxBytes int) (int, error) {
	start, target := l.row, l.row+int64(n)
	perLevel := int64(2 + max(4, l.storage.Width()) + 4*int(l.chunk.maxRep))
	for {
		if l.row > start && int64(len(l.rep))*perLevel+int64(len(v.Data)) >= int64(maxBytes) {
			target = l.row
		}
		rep, err := l.peek(l.row == target)
		if err != nil {
			return 0, err
		}
		if l.mixes(v) {
			target = l.row
		}
		k := min(len(rep), max(1, maxBytes/int(perLevel)))
		if k > 0 {
			k, err = l.fit(k, max(maxBytes-len(v.Data), maxBytes/4))
			if err != nil {
				return 0, err
			}
		}
		k, rows := cutRows(rep[:k], target-l.row)
		if k == 0 {
			return int(l.row - start), l.endRows(target)
		}
		if err := l.charge(int64(len(l.rep)+k) * perLevel); err != nil {
			return 0, err
		}
		l.rep = append(l.rep, rep[:k]...)
		l.ahead = rep[k:]
		l.row += rows
		present, err := l.takeDefs(k, false)
		if err == nil {
			err = l.read(v, present)
		}
		if err != nil {
			return 0, err
		}
	}
}

// charge counts the most memory that levels have needed against the budget.
func (l *leafReader) charge(size int64) (err error) {
	if size > l.charged {
		err = l.env.Fits(size)
		if err == nil {
			err = l.env.Take(size - l.charged)
		}
		if err == nil {
			l.charged = size
		}
	}
	return err
}

// Read implements [format.Reader].
func (l *leafReader) Read(v *column.Vector, n, maxBytes int) error {
	_, err := l.fill(v, n, maxBytes)
	if err == nil && len(l.def) > 0 {
		spread(v, l.def, 0, l.chunk.maxDef)
	}
	return err
}

// Skip implements [format.Reader].
func (l *leafReader) Skip(n int64) error {
	target := l.row + n
	err := l.begin()
	if x := l.index; x != nil {
		if page := x.pageOf(target); page >= l.seen {
			l.seen = page
			l.row = x.firstRow(page)
			l.left = 0
			l.ahead = nil
		}
	}
	switch {
	case err != nil:
	case l.chunk.maxRep == 0:
		err = l.skipFlat(target)
	default:
		err = l.skipRepeated(target)
	}
	return l.locate(err)
}

// skipLevels passes over n definition levels and their values.
func (l *leafReader) skipLevels(n int) error {
	for n > 0 {
		k := min(n, levelsAtOnce)
		l.def = l.def[:0]
		present, err := l.takeDefs(k, true)
		if err != nil {
			return err
		}
		l.skipped, n = l.skipped+present, n-k
	}
	return nil
}

func (l *leafReader) skipFlat(target int64) (err error) {
	for l.row < target && err == nil {
		if n := target - l.row; n < int64(l.left) {
			l.row = target
			return l.skipLevels(int(n))
		}
		l.row, l.left = l.row+int64(l.left), 0
		if l.row == target {
			break
		}
		err = l.nextHeader()
		if err == nil {
			l.left = l.values()
			if int64(l.left) > target-l.row {
				err = l.load()
			}
		}
	}
	return err
}

func (l *leafReader) skipRepeated(target int64) error {
	for l.left > 0 || l.row < target || l.index == nil {
		rep, err := l.peek(l.row == target)
		if err != nil {
			return err
		}
		k, rows := cutRows(rep, target-l.row)
		if k == 0 {
			break
		}
		l.ahead, l.row = rep[k:], l.row+rows
		if err := l.skipLevels(k); err != nil {
			return err
		}
	}
	return l.endRows(target)
}
