package read

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// This file finds the rows of a leaf below a list or map, by their repetition levels.

func (l *leafReader) dropAhead() {
	l.ahead.Reset(l.chunk.maxRep)
	l.aheadAt = 0
}

// peek decodes repetition levels into l.ahead if it has no more, and returns how many it has.
// It has none where a row must end: at the end of the chunk or, if finishing, of a page in an index.
func (l *leafReader) peek(finishing bool) (int, error) {
	if l.aheadAt < l.ahead.Len() {
		return l.ahead.Len() - l.aheadAt, nil
	}
	fresh := l.left == 0
	if fresh {
		if l.index != nil && l.seen > 0 && l.row == l.index.ends[l.seen-1] && finishing || l.index == nil && l.levels == l.chunk.values {
			return 0, nil
		}
		if err := l.nextPage(); err != nil {
			return 0, err
		}
	}
	l.dropAhead()
	if _, err := l.reps.Levels(&l.ahead, min(l.left, levelsAtOnce)); err != nil {
		return 0, err
	}
	if fresh && !l.ahead.StartsRow(0) && (l.index != nil || l.row == 0) {
		return 0, errMidRow
	}
	return l.ahead.Len(), nil
}

// takeReps passes over up to n of the levels that peek found, short of the start of the
// row target, and returns how many.
func (l *leafReader) takeReps(n int, target int64) int {
	n, rows := l.ahead.CutRows(l.aheadAt, l.aheadAt+n, target-l.row)
	l.aheadAt += n
	l.row += rows
	return n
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
		if l.row > start && int64(l.rep.Len())*perLevel+int64(len(v.Data)) >= int64(maxBytes) {
			target = l.row
		}
		k, err := l.peek(l.row == target)
		if err != nil {
			return 0, err
		}
		if l.mixes(v) {
			target = l.row
		}
		k = min(k, max(1, maxBytes/int(perLevel)))
		if k > 0 {
			k, err = l.fit(k, max(maxBytes-len(v.Data), maxBytes/4))
			if err != nil {
				return 0, err
			}
		}
		k = l.takeReps(k, target)
		if k == 0 {
			return int(l.row - start), l.endRows(target)
		}
		if err := l.charge(int64(l.rep.Len()+k) * perLevel); err != nil {
			return 0, err
		}
		l.rep.AppendRange(&l.ahead, l.aheadAt-k, l.aheadAt)
		if err := l.takeValues(v, k); err != nil {
			return 0, err
		}
	}
}

func (l *leafReader) skipRepeated(target int64) error {
	for l.left > 0 || l.row < target || l.index == nil {
		k, err := l.peek(l.row == target)
		if err != nil {
			return err
		}
		k = l.takeReps(k, target)
		if k == 0 {
			break
		}
		if err := l.skipLevels(k); err != nil {
			return err
		}
	}
	return l.endRows(target)
}
