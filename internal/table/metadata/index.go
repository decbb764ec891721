package metadata

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Range is a level of a pandas index that is not stored: row i has the label
// Start + i*Step. pandas makes one of any evenly spaced column that becomes an index.
type Range struct {
	// Column is the name under which pandas would store the labels.
	Column      string
	Start, Step int64
	// Named says that the labels are data. Without a name they only number the rows.
	Named bool
}

// A level is one level of a file's index: a column, or else a range.
type level struct {
	stored string // the column's name, or ""
	Range
	stated object // the range as the file has it
}

// levels returns those of the input's index.
func (in *input) levels() (levels []level) {
	if in.pandas == nil || in.rows == 0 {
		return nil
	}
	for i, v := range member[[]any](in.pandas.object, "index_columns") {
		if name, ok := v.(string); ok && in.has(name) {
			levels = append(levels, level{stored: name})
			continue
		}
		stated, _ := v.(object)
		start, errStart := member[json.Number](stated, "start").Int64()
		stop, errStop := member[json.Number](stated, "stop").Int64()
		step, errStep := member[json.Number](stated, "step").Int64()
		// pandas passes over a range that does not have a label for each row.
		if cmp.Or(errStart, errStop, errStep) != nil || rangeLength(start, stop, step) != uint64(in.rows) {
			continue
		}
		r := Range{Column: fmt.Sprint(stated["name"]), Start: start, Step: step, Named: stated["name"] != nil}
		if !r.Named || in.has(r.Column) {
			r.Column = fmt.Sprintf("__index_level_%d__", i)
		}
		levels = append(levels, level{Range: r, stated: stated})
	}
	return levels
}

func rangeLength(start, stop, step int64) uint64 {
	switch {
	case step > 0 && start < stop:
		return (uint64(stop-start)-1)/uint64(step) + 1
	case step < 0 && start > stop:
		return (uint64(start-stop)-1)/uint64(-step) + 1
	}
	return 0
}

// Ranges returns the levels of a file's pandas index that no column holds.
func Ranges(f format.File) (ranges []Range) {
	if !slices.ContainsFunc(f.Metadata(), func(kv format.KeyValue) bool { return kv.Key == pandasKey || kv.Key == arrow.Key }) {
		return nil
	}
	for _, l := range inputOf(f).levels() {
		if l.stored == "" {
			ranges = append(ranges, l.Range)
		}
	}
	return ranges
}

// indexClaims follow the index through the inputs that have rows.
type indexClaims struct {
	started  bool
	levels   []level
	rows     int64
	broken   bool           // the inputs' levels differ, or their ranges do not join
	unstored string         // the column of some named range that is not a column of the output
	labels   map[string]any // the names of the levels that some input has in each column
}

func (x *indexClaims) add(out *Output, in *input) error {
	if in.rows == 0 {
		return nil
	}
	levels := in.levels()
	if !x.started {
		x.labels = map[string]any{}
	}
	for i, l := range levels {
		n, inOutput := out.nodes[keyOf(l.Column)]
		switch {
		case l.stored != "":
			x.labels[l.stored] = l.stored
		case inOutput && n.Type.Kind == column.Int64 && !in.has(l.Column):
			levels[i] = level{stored: l.Column}
			x.labels[l.Column] = l.stated["name"]
		case l.Named:
			x.unstored = l.Column
		}
	}
	if !x.started {
		x.started, x.levels = true, levels
	}
	x.broken = x.broken || !slices.EqualFunc(x.levels, levels, func(a, b level) bool {
		return a.stored == b.stored && a.Column == b.Column && a.Named == b.Named && b.Start == a.Start+x.rows*a.Step && (b.Step == a.Step || in.rows == 1)
	})
	x.rows += in.rows
	return x.check(out, x.broken || out.Sorted || out.Bare)
}

func (x *indexClaims) check(out *Output, rangesLost bool) error {
	if !rangesLost || x.unstored == "" || out.projected {
		return nil
	}
	return out.refuse(colpath.Join(x.unstored), "an input has this pandas index only as a range, which is not true of the output: the schema needs it as an int64")
}

// result returns the output's index_columns.
func (x *indexClaims) result(out *Output, o outcome) ([]any, error) {
	rangesLost := x.broken || out.Sorted || o.unvouched
	index := []any{}
	for _, l := range x.levels {
		switch {
		case x.broken, out.Keys.Index(l.stored) >= 0: // a partition key comes back as a column
		case l.stored != "" && out.Schema.Index(l.stored) < 0: // it was not chosen
		case l.stored != "":
			// pandas would read an index of integers that has gained a null as floats.
			if n := out.nodes[keyOf(l.stored)]; !o.unvouched || o.Storage == nil || n.Leaf < 0 || !o.HasNulls(n.Leaf) {
				index = append(index, l.stored)
			}
		case !rangesLost:
			stated := maps.Clone(l.stated)
			stop, _ := member[json.Number](stated, "stop").Int64()
			if rangeLength(l.Start, stop, l.Step) != uint64(o.rows) {
				stated["stop"] = json.Number(strconv.FormatInt(l.Start+o.rows*l.Step, 10))
			}
			index = append(index, stated)
		case !l.Named && l.Start == 0 && l.Step == 1 && !o.unvouched:
			// This numbers the rows, in whatever order they are.
			index = append(index, object{"kind": "range", "name": nil, "start": json.Number("0"), "step": json.Number("1"), "stop": json.Number(strconv.FormatInt(o.rows, 10))})
		}
	}
	return index, x.check(out, rangesLost)
}
