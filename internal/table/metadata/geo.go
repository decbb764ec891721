package metadata

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// geoKey holds GeoParquet's description of the geometry columns.
const geoKey = "geo"

type geoClaims struct {
	first   *document
	version string
	columns map[string]*geoColumn // by name
	// undescribed has the keys of the columns that some input has rows of, with
	// no description.
	undescribed map[string]bool
}

type geoColumn struct {
	claims object // nil if the inputs are at odds
}

// geoColumns returns the descriptions of the columns that the input has.
func (in *input) geoColumns() map[string]object {
	if in.geo == nil {
		return nil
	}
	columns := map[string]object{}
	for name, v := range member[object](in.geo.object, "columns") {
		claims, ok := v.(object)
		if ok && in.has(name) {
			columns[name] = claims
		}
	}
	return columns
}

// WKBColumns returns the positions of the binary columns of s that a file describes as geometries.
func WKBColumns(file format.File, s column.Schema) (positions []int) {
	if !slices.ContainsFunc(s.Fields, func(f column.Field) bool { return f.Type.Kind == column.Binary }) {
		return nil
	}
	described := inputOf(file).geoColumns()
	for i, f := range s.Fields {
		if f.Type.Kind == column.Binary && member[string](described[f.Name], "encoding") == "WKB" {
			positions = append(positions, i)
		}
	}
	return positions
}

func (g *geoClaims) add(out *Output, in *input) (err error) {
	if g.columns == nil {
		g.columns = map[string]*geoColumn{}
		g.undescribed = map[string]bool{}
	}
	if in.geo != nil {
		g.first = cmp.Or(g.first, in.geo)
		g.version = max(g.version, member[string](in.geo.object, "version"))
	}
	described := in.geoColumns()
	for _, f := range in.schema.Fields {
		claims, ok := described[f.Name]
		c := g.columns[f.Name]
		switch {
		case !ok:
			g.undescribed[f.Name] = g.undescribed[f.Name] || f.Type.Kind != column.Null
		case c == nil:
			c = &geoColumn{maps.Clone(claims)}
			g.columns[f.Name] = c
		case c.claims != nil:
			err = cmp.Or(err, c.merge(out, f.Name, claims, "an earlier input"))
		}
		// Parquet's own geometry types have their reference system in the schema.
		if c != nil && g.undescribed[f.Name] && f.Type.Kind != column.Geometry && f.Type.Kind != column.Geography {
			c.claims = nil
			err = cmp.Or(err, out.refuse(colpath.Join(f.Name), "only some of the inputs say that the column is geometry, and in which reference system"))
		}
	}
	return err
}

// essentials returns the claims without which coordinates mean something else.
func essentials(claims object) [4]string {
	crs, stated := claims["crs"]
	if !stated {
		crs = defaultCRS
	}
	return [...]string{
		"the reference system " + crsName(crs),
		"the encoding " + member[string](claims, "encoding"),
		cmp.Or(member[string](claims, "edges"), "planar") + " edges",
		"the epoch " + encode(claims["epoch"]),
	}
}

func (c *geoColumn) merge(out *Output, name string, claims object, earlier string) error {
	ours, theirs := essentials(claims), essentials(c.claims)
	for i := range ours {
		if ours[i] != theirs[i] {
			c.claims = nil
			return out.refuse(colpath.Join(name), "the geometry has %.200s here, but %.200s in %s", ours[i], theirs[i], earlier)
		}
	}
	for key, value := range c.claims {
		switch key {
		case "crs", "edges":
		case "geometry_types":
			c.claims[key] = joinTypes(member[[]any](c.claims, key), member[[]any](claims, key))
		case "bbox":
			c.claims[key] = joinBoxes(member[[]any](c.claims, key), member[[]any](claims, key))
			if member[[]any](c.claims, key) == nil {
				delete(c.claims, key)
			}
		default:
			if !reflect.DeepEqual(value, claims[key]) {
				delete(c.claims, key)
			}
		}
	}
	return nil
}

// joinTypes returns the union of two lists of geometry types. An empty one means any.
func joinTypes(a, b []any) []any {
	if len(a) == 0 || len(b) == 0 {
		return []any{}
	}
	for _, t := range b {
		if !slices.ContainsFunc(a, func(u any) bool { return reflect.DeepEqual(t, u) }) {
			a = append(slices.Clip(a), t)
		}
	}
	return a
}

// joinBoxes returns the box around two, or nil if they have other dimensions or one
// crosses the antimeridian. A box is its minimums, and then its maximums.
func joinBoxes(a, b []any) []any {
	if len(a) != len(b) || len(a) < 4 || len(a)%2 != 0 {
		return nil
	}
	number := func(v any) float64 {
		n, _ := v.(json.Number)
		if f, err := n.Float64(); err == nil {
			return f
		}
		return math.NaN()
	}
	box := slices.Clone(a)
	for low := range len(a) / 2 {
		high := low + len(a)/2
		if !(number(a[low]) <= number(a[high]) && number(b[low]) <= number(b[high])) {
			return nil
		}
		if number(b[low]) < number(a[low]) {
			box[low] = b[low]
		}
		if number(b[high]) > number(a[high]) {
			box[high] = b[high]
		}
	}
	return box
}

// result returns "" if no column is left to describe.
func (g *geoClaims) result(out *Output, o outcome) string {
	columns := object{}
	for name, c := range g.columns {
		n, wanted := out.nodes[keyOf(name)]
		if !wanted || c.claims == nil {
			continue
		}
		claims := maps.Clone(c.claims)
		isUnknown := o.unvouched || g.undescribed[name]
		if isUnknown || out.filtered {
			claims["geometry_types"] = []any{}
			delete(claims, "bbox")
		}
		if isUnknown {
			delete(claims, "orientation")
		}
		if isUnknown || out.projected && !out.hasCovering(member[object](claims, "covering")) {
			delete(claims, "covering")
		}
		if o.Storage != nil && out.hides(n, o) {
			delete(claims, "bbox")
		}
		columns[name] = claims
	}
	if len(columns) == 0 {
		return ""
	}
	all := maps.Clone(g.first.object)
	all["columns"] = columns
	if g.version != "" {
		all["version"] = g.version
	}
	if columns[member[string](all, "primary_column")] == nil {
		all["primary_column"] = slices.Min(slices.Collect(maps.Keys(columns)))
	}
	return g.first.rewrite(all)
}

// hasCovering reports whether the output has all the columns that hold a geometry's box.
func (out *Output) hasCovering(covering object) bool {
	for _, path := range member[object](covering, "bbox") {
		steps, _ := path.([]any)
		key := ""
		for _, step := range steps {
			name, _ := step.(string)
			key += keyOf(name)
		}
		if _, ok := out.nodes[key]; !ok {
			return false
		}
	}
	return true
}

// hides reports whether the footer would give away something of an encrypted leaf
// at or below n.
func (out *Output) hides(n colpath.Node, o outcome) bool {
	for i := range n.Type.Fields {
		if out.hides(out.nodes[n.Child(i).Key], o) {
			return true
		}
	}
	return n.Leaf >= 0 && o.Hides(n.Leaf)
}
