package arrowio

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/metadata"
	stored "github.com/colophon/colophon/internal/vec/arrow"
)

// A hint is what ARROW:schema says of a field. It comes from a file, so it only chooses among the
// Arrow types that hold the column's values. The zero value says nothing.
type hint = stored.Field

// exporterOf returns the exporter of some of a table's columns. Its schema does not depend on
// which rows are read, so all the splits of a table have the same.
func exporterOf(data *table.Dataset, columns []string) (*exporter, error) {
	engine := data.Table
	if len(data.Parts) == 0 { // a declared schema has put off reading the footers
		s, err := engine.Project(columns)
		if err != nil {
			return nil, err
		}
		return newExporter(s, new(stored.Schema), nil)
	}
	engine.Schema = data.Timed()
	s, err := engine.Project(columns)
	if err != nil {
		return nil, err
	}
	return newExporter(s, hintsOfFiles(s, data.Files), data.Metadata())
}

// hintsOfFiles returns what the files' Arrow schemas agree on, as a merge of them would store it.
func hintsOfFiles(s column.Schema, files []*table.File) *stored.Schema {
	var distinct []format.File
	hasHints := false
	for _, f := range files {
		hasHints = hasHints || metadata.ArrowSchema(f.Stored) != ""
		if len(distinct) == 0 || !saysTheSame(distinct[len(distinct)-1], f.Stored) {
			distinct = append(distinct, f.Stored)
		}
	}
	if !hasHints {
		return new(stored.Schema)
	}
	m := metadata.NewMerger(metadata.Output{Schema: s, Lossy: true})
	for _, f := range distinct {
		if _, err := m.Add(withoutOtherPairs{f}); err != nil {
			return new(stored.Schema)
		}
	}
	return hintsOf(m)
}

// saysTheSame reports whether next would add nothing to what a merger knows from f.
func saysTheSame(f, next format.File) bool {
	hasRows := f.Groups() > 0 && f.Rows(0) > 0
	return hasRows && metadata.ArrowSchema(f) == metadata.ArrowSchema(next) && f.Schema().Equal(next.Schema())
}

// hintsOf returns a field for each column of m's output, or none.
func hintsOf(m *metadata.Merger) *stored.Schema {
	pairs, _ := m.Pairs(0, unchanged{}) // an error leaves the columns their plain types
	for _, pair := range pairs {
		if pair.Key != stored.Key {
			continue
		}
		if hints, err := stored.Decode(pair.Value); err == nil {
			return hints
		}
	}
	return new(stored.Schema)
}

// withoutOtherPairs spares a merger the descriptions that do not bear on types.
type withoutOtherPairs struct{ format.File }

func (f withoutOtherPairs) Metadata() []format.KeyValue {
	return []format.KeyValue{{Key: stored.Key, Value: metadata.ArrowSchema(f.File)}}
}

// unchanged tells a merger that the values are stored as they were.
type unchanged struct{}

func (unchanged) KeptCategories(int) bool { return true }
func (unchanged) HasNulls(int) bool       { return false }
func (unchanged) HasDeltas(int) bool      { return false }
func (unchanged) Hides(int) bool          { return false }
