package read

import (
	"errors"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/vec"
)

// Portable reports whether f's chunks and their bounds would mean the same in a
// plain file that names another writer and has the types' own orders.
func (f *File) Portable() bool {
	if f.Encrypted() || f.columns != len(f.leaves) || len(f.meta.ColumnOrders) != f.columns {
		return false
	}
	for i := range f.leaves {
		l := &f.leaves[i]
		// An audit finds only the flaws of what the reader trusts.
		if f.has(^(positionalIDs|bloomAfterFallback), l) || f.calendar.rebases(l.typ) {
			return false
		}
		if ordered, _ := f.trust(l); keepsBounds(l.typ) && (!ordered || f.meta.ColumnOrders[i].TypeOrder == nil) {
			return false
		}
	}
	return true
}

// keepsBounds reports whether a copy of a chunk has its bounds.
func keepsBounds(t *column.Type) bool {
	return !slices.Contains([]column.Kind{column.Null, column.WideTimestamp, column.Interval, column.Geometry, column.Geography}, t.Kind)
}

// LossyMark follows the commit in the created_by of a file whose text was not checked.
const LossyMark = "+lossy"

// Ours reports whether Colophon wrote all of f, or checked what it copied. The first
// release, which names no build, copied other writers' statistics unchecked.
func (f *File) Ours() bool {
	by := f.meta.CreatedBy.Value
	return f.writer.name == "colophon" && strings.Contains(by, " (build ") && !strings.HasSuffix(by, LossyMark+")")
}

// A PageFilter reports whether a data page may be copied. A simple page is not of a
// list or a map, and has no nulls or is its chunk's only one.
type PageFilter func(kind parquet.PageType, e parquet.Encoding, simple bool) bool

// Audit decodes a chunk, and reports whether it is fit to be copied: wanted accepts
// each data page, its text is valid, and every count and bound is right. Verify passes over what our own
// reader does not rely on, but other readers may rely on all of it.
func (f *File) Audit(index, leaf int, env *format.Env, wanted PageFilter) bool {
	g := &group{file: f, env: env, index: index, chunks: map[int]*chunk{}}
	return f.Rows(index) == 0 || g.verifyChunk(leaf, &auditor{wanted: wanted}) == nil
}

var errUnfit = errors.New("the chunk is not fit to be copied")

// An auditor adds Audit's checks to a verifier. A nil one adds none.
type auditor struct {
	wanted PageFilter
	// A bound that claims to be exact is unmet until some value equals it.
	minUnmet, maxUnmet bool
	// These are of the column index, if there is one.
	nullPages  []bool
	nullCounts []int64
	dictionary *column.Vector // whose text has been checked
	header     *boundsBuilder // the statistics in the current page's header, if it has any
}

func (a *auditor) start(v *verifier, s *parquet.Statistics) error {
	if a != nil && v.chunk.bloom.Offset > 0 && v.chunk.hasFlawedBloom() {
		return errUnfit
	}
	if a == nil || s == nil || s.MinValue == nil && s.MaxValue == nil || !keepsBounds(v.typ) {
		return nil
	}
	if v.statistics.Min.IsNull(0) { // malformed, NaN, or the wrong way round
		return errUnfit
	}
	a.minUnmet = s.IsMinValueExact != some(false)
	a.maxUnmet = s.IsMaxValueExact != some(false)
	return nil
}

func (a *auditor) readColumnIndex(v *verifier) error {
	if a == nil || v.chunk.columnIndex.Length <= 0 || !keepsBounds(v.typ) {
		return nil
	}
	if v.pageBounds == nil {
		return errUnfit
	}
	var x parquet.ColumnIndex
	return v.chunk.withIndex(v.env, v.chunk.columnIndex, crypt.ColumnIndex, &x, func() error {
		a.nullPages, a.nullCounts = x.NullPages, x.NullCounts
		if len(x.NullCounts) > 0 && len(x.NullCounts) != len(x.NullPages) {
			return errUnfit
		}
		return checkPageBounds(&x, v.pageBounds)
	})
}

// checkPageBounds wants bounds for each page that has values, in the order that x states.
func checkPageBounds(x *parquet.ColumnIndex, b *format.Bounds) error {
	compare, last := vec.Comparer(b.Min.Type), -1
	for page, allNull := range x.NullPages {
		if allNull {
			continue
		}
		if b.Min.IsNull(page) {
			return errUnfit
		}
		if last >= 0 {
			low, high := compare(&b.Min, page, &b.Min, last), compare(&b.Max, page, &b.Max, last)
			if x.BoundaryOrder == parquet.BoundaryOrderAscending && min(low, high) < 0 || x.BoundaryOrder == parquet.BoundaryOrderDescending && max(low, high) > 0 {
				return errUnfit
			}
		}
		last = page
	}
	return nil
}

// startPage takes in the header that v has just read.
func (a *auditor) startPage(v *verifier) {
	if a == nil {
		return
	}
	a.header = nil
	if s := v.pageStatistics(); s != nil && keepsBounds(v.typ) {
		a.header = v.chunk.file.newBoundsBuilder(pageBounds, v.chunk.index, 1)
		a.header.addStatistics(s, int64(v.values()))
	}
}

func (v *verifier) pageStatistics() *parquet.Statistics {
	if v.header.Type == parquet.PageTypeDataPage {
		return v.header.DataPageHeader.Statistics
	}
	return v.header.DataPageHeaderV2.Statistics
}

// step checks the extremes that v has just found, if it has found any.
func (a *auditor) step(v *verifier, found bool) error {
	if a == nil {
		return nil
	}
	if !a.hasValidText(&v.decoded) {
		return errUnfit
	}
	if b := v.statistics; found {
		a.minUnmet = a.minUnmet && b.compare(&v.extremes, 0, &b.Min, 0) != 0
		a.maxUnmet = a.maxUnmet && b.compare(&v.extremes, 1, &b.Max, 0) != 0
	}
	if a.header == nil {
		return nil
	}
	return a.header.Check(0, &v.extremes)
}

// hasValidText leaves it to the writer to refuse the row, or to store it under Lossy.
func (a *auditor) hasValidText(v *column.Vector) bool {
	if !vec.IsText(v.Type) || v.Len == 0 || v.Dict != nil && v.Dict == a.dictionary {
		return true
	}
	if v.Dict != nil {
		a.dictionary = v.Dict
		v = v.Dict
	}
	_, err := vec.CheckSlots(v, 0, false)
	return err == nil
}

// page checks the page that v has just decoded, which has so many nulls.
func (a *auditor) page(v *verifier, page int, nulls int64) error {
	if a == nil {
		return nil
	}
	simple := v.chunk.maxRep == 0 && (nulls == 0 || int64(v.values()) == v.chunk.values)
	right := a.wanted(v.header.Type, v.encoding, simple)
	if h := v.header.DataPageHeader; v.header.Type == parquet.PageTypeDataPage {
		right = right && (v.chunk.maxDef == 0 || h.DefinitionLevelEncoding == parquet.EncodingRLE) && (v.chunk.maxRep == 0 || h.RepetitionLevelEncoding == parquet.EncodingRLE)
	} else {
		right = right && int64(v.header.DataPageHeaderV2.NumNulls) == nulls
	}
	if page < len(a.nullPages) {
		right = right && a.nullPages[page] == (nulls == int64(v.values())) && (len(a.nullCounts) == 0 || a.nullCounts[page] == nulls)
	}
	if !right {
		return errUnfit
	}
	return nil
}

func (a *auditor) end() error {
	if a != nil && (a.minUnmet || a.maxUnmet) {
		return errUnfit
	}
	return nil
}
