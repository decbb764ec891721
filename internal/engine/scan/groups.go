package scan

import (
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A picker walks the groups that a query has to open, judging by metadata alone.
type picker struct {
	*plan
	listed []GroupID // nil means all
	at     GroupID   // the next one, if all

	// Without a filter, the rows to pass over and then to take; -1 means all.
	skip, take int64
	// resumeAt is the first row to give of the next group.
	resumeAt int64

	bounds     []*format.Bounds // of the filter's columns, in boundsPart
	boundsPart int
	checked    Part // the last that was found unchanged
}

// next returns a unit that is not yet open, or nil at the end.
func (k *picker) next() *unit {
	for k.take != 0 {
		before := *k
		id, ok := k.advance()
		if !ok {
			break
		}
		part := k.Parts[id.Part]
		rows := format.Range{End: part.Rows(id.Group)}
		rows.Start = min(k.skip, rows.End)
		k.skip -= rows.Start
		if k.take > 0 {
			rows.End = rows.Start + min(k.take, rows.End-rows.Start)
			k.take -= rows.End - rows.Start
		}
		rows.Start = max(rows.Start, k.resumeAt)
		k.resumeAt = 0
		if rows.Start >= rows.End {
			continue
		}
		if may, err := k.mayMatch(id); may || err != nil {
			return &unit{picker: before, part: part, index: id.Group, rows: format.Ranges{rows}, err: fault.InFile(err, part.Name())}
		}
		k.noteDone(rows.End - rows.Start)
	}
	return nil
}

func (k *picker) advance() (id GroupID, ok bool) {
	if k.listed != nil {
		if len(k.listed) == 0 {
			return id, false
		}
		id, k.listed = k.listed[0], k.listed[1:]
		return id, true
	}
	for ; k.at.Part < len(k.Parts); k.at = (GroupID{Part: k.at.Part + 1}) {
		id = k.at
		if id.Group < k.Parts[id.Part].Groups() {
			k.at.Group++
			return id, true
		}
	}
	return id, false
}

func (k *picker) mayMatch(id GroupID) (bool, error) {
	if k.checked != k.Parts[id.Part] {
		k.checked = k.Parts[id.Part]
		if err := k.checked.CheckUnchanged(); err != nil {
			return false, err
		}
	}
	if k.filter == nil {
		return true, nil
	}
	if k.bounds == nil || k.boundsPart != id.Part {
		k.bounds, k.boundsPart = make([]*format.Bounds, len(k.leaves)), id.Part
		for c, leaf := range k.leaves {
			if leaf < 0 {
				continue
			}
			var err error
			k.bounds[c], err = k.Parts[id.Part].Bounds(leaf)
			if err != nil {
				return false, err
			}
		}
	}
	return k.filter.MayMatch(k.bounds, id.Group), nil
}
