package metadata

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// Keys of a field's metadata.
const (
	extensionName     = "ARROW:extension:name"
	extensionMetadata = "ARROW:extension:metadata"
	fieldID           = "PARQUET:field_id"
	polarsEnum        = "_PL_ENUM_VALUES" // and later versions, which add a digit
)

type arrowClaims struct {
	first    *input            // that has an Arrow schema
	fields   map[string]*claim // by the key of a node
	embedded map[string]string // the pairs that all the inputs have in that schema alone
	present  map[string]int    // how many inputs have each node
	inputs   int
}

// A claim is what the inputs that have a field say of it.
type claim struct {
	arrow.Field        // its Children are those of one input, and give only names
	meaning     string // see meaningOf
	stated      bool   // some input has it in an Arrow schema
	isDisputed  bool   // the inputs differ in its meaning, so it has none
}

func lookUp(pairs []arrow.Pair, key string) string {
	if i := slices.IndexFunc(pairs, func(p arrow.Pair) bool { return p.Key == key }); i >= 0 {
		return pairs[i].Value
	}
	return ""
}

// arrowFields returns the fields of the input's Arrow schema, by the keys of their
// nodes. It passes over a field whose type cannot be stored as its column is.
func (in *input) arrowFields() map[string]*arrow.Field {
	fields := map[string]*arrow.Field{}
	var visit func(n colpath.Node, f *arrow.Field)
	visit = func(n colpath.Node, f *arrow.Field) {
		if f.Type.Kind == arrow.RunEndEncoded && len(f.Children) == 2 {
			f = &f.Children[1]
		}
		children := f.Children
		if f.Type.Kind == arrow.Map && len(children) == 1 {
			children = children[0].Children
		}
		if !suits(f.Type, arrow.TypeOf(&n.Type)) {
			return
		}
		fields[n.Key] = f
		byName := map[string]*arrow.Field{}
		for i := range children {
			byName[children[i].Name] = &children[i]
		}
		for i, field := range n.Type.Fields {
			child := byName[field.Name]
			if n.Type.Kind != column.Struct && i < len(children) {
				child = &children[i]
			}
			if child != nil {
				visit(n.Child(i), child)
			}
		}
	}
	if in.arrow != nil {
		visit(colpath.Root(in.schema), &arrow.Field{Type: arrow.Type{Kind: arrow.Struct}, Children: in.arrow.Fields})
	}
	return fields
}

// suits reports whether some writer stores values of a type as those of plain.
func suits(t, plain arrow.Type) bool {
	among := func(kinds ...arrow.Kind) bool { return slices.Contains(kinds, t.Kind) }
	switch plain.Kind {
	case arrow.Int:
		return t == plain || plain.Width >= 32 && among(arrow.Duration, arrow.Timestamp, arrow.Time, arrow.Date)
	case arrow.Utf8, arrow.Binary:
		return among(arrow.Utf8, arrow.LargeUtf8, arrow.Utf8View, arrow.Binary, arrow.LargeBinary, arrow.BinaryView)
	case arrow.FixedSizeBinary:
		return t == plain || t.Kind == arrow.Interval || t.Kind == arrow.Int && t.Width/8 == plain.Width
	case arrow.Decimal:
		return t.Kind == plain.Kind && t.Precision == plain.Precision && t.Scale == plain.Scale
	case arrow.FloatingPoint:
		return t == plain
	case arrow.List:
		return t.IsList()
	}
	return t.Kind == plain.Kind
}

// meaningOf says what the values of a node are, if only its Arrow field tells.
func meaningOf(n colpath.Node, f *arrow.Field, describedByGeo bool) string {
	switch name := lookUp(f.Metadata, extensionName); {
	case name == "":
	case n.Type.Kind == column.UUID, n.Type.Kind == column.JSON, n.Type.Kind == column.Geometry, n.Type.Kind == column.Geography:
	case logicalType(&n.Type).Variant != nil:
	case describedByGeo && strings.HasPrefix(name, "geoarrow."):
	default:
		return "of the Arrow extension " + name + lookUp(f.Metadata, extensionMetadata)
	}
	if f.Type.Kind == arrow.Int && n.Type.Kind == column.FixedBinary {
		return fmt.Sprintf("%s integers of %d bits", [...]string{"unsigned", "signed"}[f.Type.Flag&1], f.Type.Width)
	}
	if arrow.TypeOf(&n.Type).Kind != arrow.Int {
		return ""
	}
	what := map[arrow.Kind]string{arrow.Duration: "durations", arrow.Timestamp: "timestamps", arrow.Time: "times", arrow.Date: "dates"}[f.Type.Kind]
	if what == "" {
		return ""
	}
	return what + " in " + cmp.Or(unitNames[f.Type.Unit], "an unknown unit")
}

var unitNames = map[int32]string{arrow.Second: "s", arrow.Millisecond: "ms", arrow.Microsecond: "us", arrow.Nanosecond: "ns"}

func (a *arrowClaims) add(out *Output, in *input) (err error) {
	if a.inputs == 0 {
		a.fields = map[string]*claim{}
		a.present = map[string]int{}
	}
	a.addEmbedded(in)
	a.inputs++
	if a.first == nil && in.arrow != nil {
		a.first = in
	}
	stated := in.arrowFields()
	geo := in.geoColumns()
	pandas := in.pandasColumns()
	for n := range colpath.Walk(in.schema) {
		target, wanted := out.nodes[n.Key]
		if !wanted || n.Type.Kind != target.Type.Kind {
			continue
		}
		c := &claim{Field: arrow.Field{Type: arrow.TypeOf(&target.Type)}}
		if f := restated(stated[n.Key], &n.Type, &target.Type); f != nil {
			c = &claim{Field: *f, meaning: meaningOf(n, f, n.Key == keyOf(n.Name) && geo[n.Name] != nil), stated: true}
		}
		// fastparquet writes no Arrow schema, and stores durations as times of day.
		if unit := durationUnit(pandas[n.Name]); unit != "" && c.meaning == "" && n.Key == keyOf(n.Name) {
			c.meaning = "pandas' " + unit
			if n.Type.Kind == column.Time {
				c.meaning = "pandas' durations"
			}
		}
		if out.Bare && c.meaning != "" {
			err = cmp.Or(err, out.refuse(n.Path, "the values are %.200s, which the output's format cannot say", c.meaning))
		}
		if earlier := a.fields[n.Key]; earlier != nil {
			err = cmp.Or(err, earlier.merge(out, target, c))
		} else {
			a.fields[n.Key] = c
		}
		a.present[n.Key]++
	}
	return err
}

func (a *arrowClaims) addEmbedded(in *input) {
	own := map[string]string{}
	if in.arrow != nil {
		for _, p := range in.arrow.Metadata {
			if _, inFooter := in.pairs[p.Key]; !inFooter && !describes(p.Key) {
				own[p.Key] = p.Value
			}
		}
	}
	if a.inputs == 0 {
		a.embedded = own
	}
	maps.DeleteFunc(a.embedded, func(key, value string) bool {
		other, ok := own[key]
		return !ok || other != value
	})
}

// merge leaves in c what is true of the values of both.
func (c *claim) merge(out *Output, n colpath.Node, next *claim) error {
	plain := arrow.TypeOf(&n.Type)
	if c.meaning != next.meaning {
		err := out.refuse(n.Path, "the values are %.200s here, but %.200s in an earlier input", cmp.Or(next.meaning, NoMeaning), cmp.Or(c.meaning, NoMeaning))
		*c = claim{Field: arrow.Field{Type: plain}, stated: true, isDisputed: true}
		return err
	}
	isWide := n.Type.Kind == column.WideTimestamp
	switch {
	case c.Type == next.Type:
	case isWide && c.stated && next.stated && (c.Type.Zone == "") != (next.Type.Zone == ""):
		c.Type = plain
		return out.refuse(n.Path, "the timestamps have a zone in only some of the inputs")
	case isWide && c.stated && next.stated && c.Type.Zone != next.Type.Zone:
		c.Type = arrow.Type{Kind: plain.Kind, Unit: plain.Unit, Zone: "UTC"}
	case (isWide || n.Type.UTC && n.Type.Kind == column.Timestamp) && (c.Type.Zone == next.Type.Zone || c.stated != next.stated):
		// A zone only says how to show an instant, so an input that names none can take it.
		if next.stated {
			c.Type.Zone = next.Type.Zone
		}
		c.Type = arrow.Type{Kind: plain.Kind, Unit: plain.Unit, Zone: cmp.Or(c.Type.Zone, plain.Zone)}
	case c.meaning != "" && plain.Kind == arrow.Int:
		c.Type.Zone = "UTC" // the rest is in the meaning
	default:
		c.Type = plain
	}
	if c.Dictionary == nil || next.Dictionary == nil {
		c.Dictionary = nil
	} else if *c.Dictionary != *next.Dictionary {
		c.Dictionary = &arrow.Dictionary{Index: arrow.Int32, Ordered: c.Dictionary.Ordered && next.Dictionary.Ordered}
	}
	c.stated = c.stated || next.stated
	sameExtension := lookUp(c.Metadata, extensionMetadata) == lookUp(next.Metadata, extensionMetadata)
	c.keepPairs(func(p arrow.Pair) bool {
		return slices.Contains(next.Metadata, p) && (p.Key != extensionName || sameExtension)
	})
	return nil
}

// keepPairs filters the field's metadata, which it shares with an input.
func (c *claim) keepPairs(keep func(arrow.Pair) bool) {
	var kept []arrow.Pair
	for _, p := range c.Metadata {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	c.Metadata = kept
}

// result returns "" for a bare format. footer has the output's other pairs.
func (a *arrowClaims) result(out *Output, o outcome, footer map[string]format.KeyValue) string {
	if out.Bare {
		return ""
	}
	s := &arrow.Schema{Fields: a.children(out, o, colpath.Root(out.Schema)), Metadata: a.pairs(footer)}
	if reflect.DeepEqual(s, a.first.arrow) {
		return a.first.pairs[arrow.Key].Value
	}
	return s.Encode()
}

// pairs returns those to embed. Arrow's readers show these, and not the footer's.
func (a *arrowClaims) pairs(footer map[string]format.KeyValue) (pairs []arrow.Pair) {
	rest := maps.Clone(footer)
	delete(rest, arrow.Key)
	for _, p := range a.first.arrow.Metadata {
		if kv, ok := rest[p.Key]; ok {
			pairs = append(pairs, arrow.Pair{Key: p.Key, Value: kv.Value})
		} else if _, ok := a.embedded[p.Key]; ok {
			pairs = append(pairs, p)
		}
		delete(rest, p.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		if rest[key] != a.first.pairs[key] || a.inputs > 1 {
			pairs = append(pairs, arrow.Pair{Key: key, Value: rest[key].Value})
		}
	}
	return pairs
}

func (a *arrowClaims) children(out *Output, o outcome, parent colpath.Node) (fields []arrow.Field) {
	for i := range parent.Type.Fields {
		fields = append(fields, a.field(out, o, out.nodes[parent.Child(i).Key], parent.Type.Kind == column.Struct))
	}
	return fields
}

func (a *arrowClaims) field(out *Output, o outcome, n colpath.Node, named bool) arrow.Field {
	plain := arrow.TypeOf(&n.Type)
	c := *cmp.Or(a.fields[n.Key], &claim{Field: arrow.Field{Type: plain}})
	if named || c.Name == "" {
		c.Name = n.Name
	}
	c.Nullable = n.Nullable
	if unit := vec.DurationOf(&n.Type); unit != 0 && c.Type == plain && !c.isDisputed {
		c.Type = arrow.Type{Kind: arrow.Duration, Unit: int32(slices.Index(durationUnits[:], unit))}
	}

	// These types promise more of the values than Parquet's do. And Arrow's readers
	// refuse a null in place of a list of fixed size.
	padded := a.present[n.Key] < a.inputs
	if c.meaning == "" && (o.unvouched || padded && c.Type.Kind == arrow.FixedSizeList) {
		switch c.Type.Kind {
		case arrow.FixedSizeList, arrow.Map, arrow.Time:
			c.Type = plain
		case arrow.Timestamp:
			c.Type.Unit = plain.Unit
		}
	}
	if c.Dictionary != nil && n.Leaf >= 0 {
		c.settleCategories(n.Leaf, o)
	}
	c.keepPairs(func(p arrow.Pair) bool {
		return p.Key != fieldID || n.HasID && p.Value == strconv.Itoa(int(n.ID)) || !n.HasID && p.Value == "-1"
	})

	children := a.children(out, o, n)
	if n.Type.Kind == column.Map {
		entries := arrow.Field{Name: "entries", Type: arrow.Type{Kind: arrow.Struct}, Children: children}
		if len(c.Children) == 1 {
			entries.Name = c.Children[0].Name
		}
		children[0].Nullable = false
		children = []arrow.Field{entries}
	}
	c.Children = children
	return c.Field
}

// settleCategories withdraws what the output's dictionaries no longer bear out.
func (c *claim) settleCategories(leaf int, o outcome) {
	kept := o.KeptCategories(leaf)
	isEnum := func(p arrow.Pair) bool { return strings.HasPrefix(p.Key, polarsEnum) }
	if o.HasDeltas(leaf) || !kept && o.unvouched || o.Hides(leaf) {
		c.keepPairs(func(p arrow.Pair) bool { return !isEnum(p) })
	}
	switch {
	case o.HasDeltas(leaf): // Arrow's readers cannot make a dictionary of those
		c.Dictionary = nil
	case kept:
	case c.Dictionary.Index.Width < 32 && !slices.ContainsFunc(c.Metadata, isEnum): // there may be more of them now
		c.Dictionary = &arrow.Dictionary{Index: arrow.Int32}
	default:
		c.Dictionary = &arrow.Dictionary{Index: c.Dictionary.Index}
	}
}
