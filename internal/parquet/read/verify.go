package read

import (
	"cmp"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

func (g *group) Verify() error {
	magic := make([]byte, magicSize)
	if err := g.env.ReadAt(magic, 0); err != nil {
		return err
	}
	if string(magic) != "PAR1" && string(magic) != "PARE" {
		return fault.AtOffset(fault.Corrupt("the file starts with %q, not with Parquet's magic", magic), 0)
	}
	for leaf := range g.file.leaves {
		if g.file.leaves[leaf].element != nil {
			if err := g.verifyChunk(leaf, nil); err != nil {
				return err
			}
		}
	}
	columns, _ := format.Whole(g.file.schema.Fields, 0)
	for i := range columns {
		if vec.Nested(columns[i].Type) {
			if err := g.verifyNesting(&columns[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// verifyBytes is about the most that Verify decodes at once.
func (g *group) verifyBytes() int { return int(max(1, min(1<<20, g.env.Limit()/64))) }

// verifyNesting checks that the leaves of a column agree with each other.
func (g *group) verifyNesting(p *format.Projection) error {
	defer g.Close()
	left := g.file.Rows(g.index)
	r, err := g.Column(p, format.Ranges{}.Add(0, left))
	for v := new(column.Vector); left > 0 && err == nil; left -= int64(v.Len) {
		err = r.Read(v, int(min(left, levelsAtOnce)), g.verifyBytes())
	}
	return err
}

// A verifier compares the pages of a chunk with all that describes them.
type verifier struct {
	*leafReader
	maxBytes   int
	statistics *boundsBuilder // of the chunk
	nullCount  int64          // that those state, or -1
	offsets    *offsetIndex
	pageBounds *format.Bounds
	filter     bloom.Filter
	// hasDictionary says whether the filter has all the entries, once that is known.
	hasDictionary compact.Optional[bool]
	auditor       *auditor

	nulls    int64
	decoded  column.Vector
	extremes column.Vector // of decoded: the least, the greatest, and a null if it has any
}

// verifyChunk also makes the further checks of a, unless that is nil.
func (g *group) verifyChunk(leaf int, a *auditor) error {
	defer g.Close()
	l, err := g.newLeafReader(&format.Projection{Leaf: leaf, Type: g.file.leaves[leaf].typ}, nil)
	if err != nil {
		return err
	}
	v := &verifier{leafReader: l, maxBytes: g.verifyBytes(), statistics: g.file.newBoundsBuilder(otherRules, leaf, 1), nullCount: -1, auditor: a}
	err = g.file.withMeta(g.index, leaf, func(c *parquet.ColumnChunk, _ *crypt.Key) error {
		s := c.MetaData.Statistics
		v.statistics.addStatistics(s, c.MetaData.NumValues)
		if s != nil && s.NullCount.Valid && v.statistics.countsNulls {
			v.nullCount = s.NullCount.Value
		}
		return a.start(v, s)
	})
	if err != nil {
		return err
	}
	w := window{env: g.env}
	defer w.close()
	if err := v.readIndexes(&w); err != nil {
		return l.chunk.wrap(err)
	}
	if err := a.readColumnIndex(v); err != nil {
		return err
	}
	for l.levels < l.chunk.values {
		if err := v.page(); err != nil {
			return l.locate(err)
		}
	}
	return l.locate(cmp.Or(v.totals(), a.end()))
}

func (v *verifier) readIndexes(w *window) (err error) {
	c := v.chunk
	v.offsets, err = c.readOffsetIndex(v.env)
	if err != nil {
		return err
	}
	v.pageBounds, err = c.readColumnIndex(v.env, v.offsets)
	if err != nil {
		return err
	}
	e, err := c.bloomHeader(w)
	if err == nil && e.Length > 0 {
		v.filter, err = c.readBloom(w, e)
	}
	return err
}

func (v *verifier) totals() error {
	switch c := v.chunk; {
	case v.row != c.rows:
		return fault.Corrupt("the chunk has %d rows, and its row group %d", v.row, c.rows)
	case v.offsets != nil && v.seen != len(v.offsets.ends):
		return fault.Corrupt("the chunk has %d data pages, and its offset index %d", v.seen, len(v.offsets.ends))
	case c.maxRep == 0 && v.nullCount >= 0 && v.nullCount != v.nulls:
		return fault.Corrupt("the chunk has %d nulls, and its statistics say %d", v.nulls, v.nullCount)
	}
	return nil
}

func (v *verifier) page() error {
	if err := v.nextHeader(); err != nil {
		return err
	}
	page := v.seen - 1
	firstRow := v.row
	firstNull := v.nulls
	if x := v.offsets; x != nil && (page >= len(x.ends) || x.offsets[page] != v.at || x.firstRow(page) != v.row || v.at+int64(x.sizes[page]) < v.next) {
		return errIndexLies
	}
	v.auditor.startPage(v)
	if err := v.load(); err != nil {
		return err
	}
	if v.chunk.allCoded && !isCoded(v.encoding) && v.left > 0 {
		return fault.Corrupt("the metadata says that every page uses the dictionary, and this one is %v", v.encoding)
	}
	for v.left > 0 {
		if err := v.step(page); err != nil {
			return err
		}
	}
	if h := v.header.DataPageHeaderV2; v.header.Type == parquet.PageTypeDataPageV2 {
		switch {
		case int64(h.NumRows) != v.row-firstRow:
			return fault.Corrupt("the page has %d rows, and its header says %d", v.row-firstRow, h.NumRows)
		case v.chunk.maxRep == 0 && int64(h.NumNulls) != v.nulls-firstNull && h.NumNulls != -1: // parquet-java's unknown
			return fault.Corrupt("the page has %d nulls, and its header says %d", v.nulls-firstNull, h.NumNulls)
		}
	}
	return v.auditor.page(v, page, v.nulls-firstNull)
}

// step checks the next levels of a page, and their values.
func (v *verifier) step(page int) error {
	n, err := v.fit(min(v.left, levelsAtOnce), v.maxBytes)
	if err != nil {
		return err
	}
	rows := int64(n)
	if v.chunk.maxRep > 0 {
		v.rep.Reset(v.chunk.maxRep)
		if _, err := v.reps.Levels(&v.rep, n); err != nil {
			return err
		}
		if v.left == v.values() && !v.rep.StartsRow(0) && (v.offsets != nil || v.row == 0) {
			return errMidRow
		}
		_, rows = v.rep.CutRows(0, n, rows)
	}
	v.row += rows
	v.def.Reset(v.chunk.maxDef)
	present, err := v.takeDefs(n)
	v.decoded.Reset(v.typ)
	if err == nil {
		err = v.read(&v.decoded, present)
	}
	if err != nil {
		return err
	}
	v.nulls += int64(n - present)
	if v.filter != nil && present > 0 && !(isCoded(v.encoding) && v.filterHasDictionary()) && !v.filterHas(&v.decoded) {
		return fault.Corrupt("the Bloom filter lacks a value of the chunk")
	}
	v.extremes.Reset(v.typ)
	least, greatest := vec.Extremes(&v.decoded)
	if least >= 0 {
		vec.AppendRange(&v.extremes, &v.decoded, least, least+1, vec.Own)
		vec.AppendRange(&v.extremes, &v.decoded, greatest, greatest+1, vec.Own)
	} else if present > 0 {
		vec.AppendRange(&v.extremes, &v.decoded, 0, 1, vec.Own) // a NaN, which is not a null
	}
	if present < n && v.chunk.maxRep == 0 { // writers differ on the nulls of a list
		v.extremes.AppendNull()
	}
	if v.pageBounds != nil {
		if err := v.pageBounds.Check(page, &v.extremes); err != nil {
			return fault.Corrupt("in the column index, %v", err)
		}
	}
	return cmp.Or(v.statistics.Check(0, &v.extremes), v.auditor.step(v, least >= 0))
}

func (v *verifier) filterHas(values *column.Vector) bool {
	for i := range values.Len {
		if hash, ok := v.chunk.hash(values, i); ok && !vec.IsNaN(values, i) && !v.filter.MayContain(hash) {
			return false
		}
	}
	return true
}

// filterHasDictionary saves testing each coded value. A filter may rightly lack an
// entry that no row uses.
func (v *verifier) filterHasDictionary() bool {
	if !v.hasDictionary.Valid {
		v.hasDictionary = some(v.dict != nil && v.dict.Len == v.dict.entries && v.filterHas(&v.dict.Vector))
	}
	return v.hasDictionary.Value
}
