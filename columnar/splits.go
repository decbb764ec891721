package columnar

import (
	"context"

	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
)

// A Split is one row group or blocklet: a unit of work that encoding/json or
// encoding/gob can send to another process, which opens the same path and
// gives the split to [Query.Within].
type Split struct {
	File  string `json:"file"`
	Group int    `json:"group"` // within the file
	Rows  int64  `json:"rows"`
	// Fingerprint, unless it is empty, makes the scan fail if the file has changed since.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Within returns q restricted to the splits. Unlike a nil [Query.Splits], none means no rows.
func (q Query) Within(splits []Split) Query {
	q.Splits = append([]Split{}, splits...)
	return q
}

// Splits returns parts of the table that hold each of its rows exactly once. If
// [Options.Schema] has put off reading a footer and that fails, scanning them fails too.
func (t *Table) Splits() []Split {
	splits := []Split{}
	data, err := t.loaded()
	if err != nil {
		for _, f := range t.data().Files {
			splits = append(splits, Split{File: f.Name(), Group: -1})
		}
		return splits
	}
	for _, id := range data.Groups() {
		splits = append(splits, splitOf(data.Files[id.Part], id.Group))
	}
	return splits
}

func splitOf(f *table.File, group int) Split {
	return Split{File: f.Name(), Group: group, Rows: f.Rows(group), Fingerprint: f.Fingerprint()}
}

// partsFor returns the files that a query can need, and its splits as groups of those.
func (t *Table) partsFor(ctx context.Context, q Query, counters *fetch.Counters) (*table.Dataset, []scan.GroupID, error) {
	if q.Splits == nil {
		data, err := t.data().For(ctx, q.Where.cond, counters)
		return data, nil, err
	}
	names := make([]string, len(q.Splits))
	for i, s := range q.Splits {
		names[i] = s.File
	}
	data, err := t.data().Named(ctx, names, counters)
	if err != nil {
		return nil, nil, err
	}
	groups := make([]scan.GroupID, len(q.Splits))
	for i, s := range q.Splits {
		part, ok := data.Find(s.File)
		if !ok {
			return nil, nil, fault.InFile(fault.Schema("a split names this file, which the table lacks"), s.File)
		}
		switch f := data.Files[part]; {
		case s.Group < 0 || s.Group >= f.Groups() || f.Rows(s.Group) != s.Rows:
			return nil, nil, fault.InFile(fault.Schema("there is no group %d of %d rows: the file has changed since it was split", s.Group, s.Rows), s.File)
		case s.Fingerprint != "" && s.Fingerprint != f.Fingerprint():
			return nil, nil, fault.InFile(fault.Schema("the file has changed since it was split"), s.File)
		}
		groups[i] = scan.GroupID{Part: part, Group: s.Group}
	}
	return data, groups, nil
}
