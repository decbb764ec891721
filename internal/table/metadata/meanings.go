package metadata

import (
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// Meanings has what some files say of their values beyond the types, such as a geometry's
// reference system or the frequency of a pandas period. It leaves out the units of
// durations, which [MarkDurations] gives. Its keys are those of nodes.
type Meanings map[string][]string

// Of returns the meanings of a node, or "".
func (m Meanings) Of(n colpath.Node) string {
	return strings.Join(slices.Sorted(slices.Values(m[n.Key])), ", or ")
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
		if meaning != "" && !slices.Contains(m[n.Key], meaning) {
			m[n.Key] = append(m[n.Key], meaning)
		}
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
