package metadata

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// Meanings has what some files say of their values beyond the types, such as a geometry's
// reference system or the frequency of a pandas period. It leaves out the units of
// durations, which [MarkDurations] gives. Its keys are those of nodes.
type Meanings map[string][]run

// A run is neighbouring rows that have one meaning, which may be "".
type run struct {
	meaning string
	rows    int64
}

// NoMeaning is the wording for values of which the files say nothing more.
const NoMeaning = "of no further type"

// Of returns the meaning of a node, or "". If the files differ, it says which rows have which.
func (m Meanings) Of(n colpath.Node) string {
	runs := m[n.Key]
	if len(runs) == 1 {
		return runs[0].meaning
	}
	var parts []string
	for _, r := range runs {
		parts = append(parts, fmt.Sprintf("%s (rows: %d)", cmp.Or(r.meaning, NoMeaning), r.rows))
	}
	return strings.Join(parts, ", then ")
}

func (m Meanings) extend(key string, next run) {
	runs := m[key]
	switch last := len(runs) - 1; {
	case last < 0, runs[last].rows == 0: // a file with no rows has a say only while there is no other
		m[key] = []run{next}
	case runs[last].meaning == next.meaning:
		runs[last].rows += next.rows
	case next.rows > 0:
		m[key] = append(runs, next)
	}
}

// Add takes in one file.
func (m Meanings) Add(f format.File) {
	in := inputOf(f)
	stated := in.arrowFields()
	geo := in.geoColumns()
	for n := range colpath.Walk(in.schema) {
		var claims object
		if n.Key == keyOf(n.Name) {
			claims = geo[n.Name]
		}
		meaning := ""
		switch field := stated[n.Key]; {
		case n.Type.Kind == column.Geometry, n.Type.Kind == column.Geography:
			meaning = annotation(&n.Type)
			if meaning == "" {
				meaning = "in " + defaultCRS
			}
		case claims != nil:
			meaning = geometryMeaning(claims)
		case field != nil && field.Type.Kind != arrow.Duration:
			meaning = meaningOf(n, field, false)
		}
		m.extend(n.Key, run{meaning, in.rows})
	}
}

// geometryMeaning words GeoParquet's claims as [annotation] does Parquet's.
func geometryMeaning(claims object) string {
	ours, usual := essentials(claims), essentials(object{"encoding": "WKB"})
	meaning := "in " + strings.TrimPrefix(ours[0], "the reference system ")
	for i := 1; i < len(ours); i++ {
		if ours[i] != usual[i] {
			meaning += " with " + ours[i]
		}
	}
	return meaning
}
