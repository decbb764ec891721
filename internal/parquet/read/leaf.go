package read

import (
	"math/bits"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
)

// levelsAtOnce is how many levels are decoded ahead of the rows that need them.
const levelsAtOnce = 4096

// A leafReader reads a chunk by rows. Alone, it is the [format.Reader] of a
// top-level leaf.
type leafReader struct {
	dataPage
	typ      *column.Type
	wanted   format.Ranges   // the rows that will be asked for
	index    *offsetIndex    // if only some are, and the chunk has one
	adjacent *adjacentChunks // nil unless the chunk is small
	begun    bool
	row      int64 // rows begun so far
	levels   int64 // in the pages so far, unless there is an index

	// The levels of the rows that fill read last. rep is empty if the leaf is not repeated.
	def, rep encoding.Levels
	// The page's next repetition levels are those of ahead from aheadAt on.
	ahead   encoding.Levels
	aheadAt int
	charged int64
}

var leafReaders = sync.Pool{New: func() any { return new(leafReader) }}

// readerSize returns about the memory that c and a leafReader hold, besides pages and decoders.
func (c *chunk) readerSize() int64 {
	const structs, plane = 1536, levelsAtOnce/8 + 64
	return structs + plane*int64(bits.Len8(c.maxDef)+2*bits.Len8(c.maxRep))
}

func newLeafReader(c *chunk, env *format.Env, t *column.Type, wanted format.Ranges) *leafReader {
	l := leafReaders.Get().(*leafReader)
	l.open(c, env)
	l.typ = t
	l.wanted = wanted
	l.index = nil
	l.adjacent = nil
	l.begun = false
	l.row = 0
	l.levels = 0
	l.dropAhead()
	return l
}

func (l *leafReader) close() {
	l.env.Release(l.charged)
	l.dataPage.close()
	if l.charged > 1<<20 {
		l.def, l.rep = encoding.Levels{}, encoding.Levels{}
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

// takeDefs appends n definition levels to l.def, and returns how many have a value.
func (l *leafReader) takeDefs(n int) (present int, err error) {
	l.left -= n
	return l.defs.Levels(&l.def, n)
}

// takeValues is takeDefs, and appends the values to v.
func (l *leafReader) takeValues(v *column.Vector, n int) error {
	present, err := l.takeDefs(n)
	if err != nil {
		return err
	}
	return l.read(v, present)
}

// fill resets v to the values, without nulls, of up to n rows, and l.def and
// l.rep to their levels. It returns the number of rows.
func (l *leafReader) fill(v *column.Vector, n, maxBytes int) (rows int, err error) {
	v.Reset(l.typ)
	l.def.Reset(l.chunk.maxDef)
	l.rep.Reset(l.chunk.maxRep)
	err = l.begin()
	switch {
	case err != nil:
	case l.chunk.maxRep == 0:
		rows, err = l.fillFlat(v, n, maxBytes)
	default:
		rows, err = l.fillRepeated(v, n, maxBytes)
	}
	if l.row == l.chunk.rows && l.left == 0 {
		l.release() // the other columns may take long yet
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
		if err := l.takeValues(v, k); err != nil {
			return 0, err
		}
		rows, l.row = rows+k, l.row+int64(k)
	}
	return rows, nil
}

// charge counts the most memory that levels and staged values have needed against the budget.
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
	rows, err := l.fill(v, n, maxBytes)
	if err == nil && v.Len < rows {
		spread(v, l.def.AtLeast(v.Valid, int(l.chunk.maxDef)), rows)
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
			l.dropAhead()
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
		l.def.Reset(l.chunk.maxDef)
		present, err := l.takeDefs(k)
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
