package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A pair compares a field of one table with its counterpart in the other.
type pair struct {
	kind         column.Kind // List, Map or Struct if both are that, and otherwise 0
	members      []member
	values       matcher      // if kind is 0
	unitA, unitB vec.Duration // which vectors do not tell
	hasNulls     bool         // values compares the nulls too
}

// A member is a pair, and where its two fields are in their parents.
type member struct {
	pair
	inA, inB int
	step     string // of a path
}

// A planner pairs the fields of two schemas, and notes how they differ.
type planner struct {
	printed bool
	found   []Difference
}

func (p *planner) note(kind, path, a, b string) {
	p.found = append(p.found, Difference{Kind: kind, Row: -1, Column: path, A: a, B: b})
}

// members pairs columns, or a struct's members, by name. Those that share a name pair up in order.
func (p *planner) members(path string, a, b []column.Field) (shared []member) {
	dot := ""
	if path != "" {
		dot = "."
	}
	unpaired := map[string][]int{}
	for j := range b {
		unpaired[b[j].Name] = append(unpaired[b[j].Name], j)
	}
	for i := range a {
		name := a[i].Name
		m := member{inA: i, step: dot + colpath.Join(name)}
		if len(unpaired[name]) == 0 {
			p.note("column", path+m.step, typeText(&a[i]), "")
			continue
		}
		m.inB = unpaired[name][0]
		unpaired[name] = unpaired[name][1:]
		m.pair = p.pair(path+m.step, &a[i], &b[m.inB])
		shared = append(shared, m)
	}
	for j := range b {
		if slices.Contains(unpaired[b[j].Name], j) {
			p.note("column", path+dot+colpath.Join(b[j].Name), "", typeText(&b[j]))
		}
	}
	byB := func(m, n member) int { return cmp.Compare(m.inB, n.inB) }
	if !slices.IsSortedFunc(shared, byB) {
		p.note("order", path, names(a, shared), names(a, slices.SortedFunc(slices.Values(shared), byB)))
	}
	return shared
}

func names(a []column.Field, members []member) string {
	all := make([]string, len(members))
	for i, m := range members {
		all[i] = colpath.Join(a[m.inA].Name)
	}
	return strings.Join(all, ", ")
}

func (p *planner) pair(path string, a, b *column.Field) pair {
	x, y := &a.Type, &b.Type
	// A format that has no variants keeps the struct that stores them.
	asStored := x.IsVariant() != y.IsVariant() && x.Kind == y.Kind && slices.EqualFunc(x.Fields, y.Fields, func(f, g column.Field) bool { return f.Name == g.Name })
	if x.Kind != y.Kind || !vec.Nested(x) || (x.IsVariant() || y.IsVariant()) && !asStored {
		if typeText(a) != typeText(b) {
			p.note("type", path, typeText(a), typeText(b))
		}
		if p.printed && x.IsVariant() && y.IsVariant() {
			return pair{values: printedVariants(x, y), hasNulls: true}
		}
		return pair{values: newMatcher(x, y, p.printed), unitA: vec.DurationOf(x), unitB: vec.DurationOf(y)}
	}
	if a.Nullable != b.Nullable || asStored {
		p.note("type", path, typeText(a), typeText(b))
	}
	if x.Kind == column.Struct {
		return pair{kind: x.Kind, members: p.members(path, x.Fields, y.Fields)}
	}
	steps := []string{".key", ".value"}
	if x.Kind == column.List {
		steps = []string{"[]"}
	}
	container := pair{kind: x.Kind}
	for i, step := range steps {
		container.members = append(container.members, member{p.pair(path+step, &x.Fields[i], &y.Fields[i]), i, i, strings.TrimPrefix(step, "[]")})
	}
	return container
}

// meanings notes the fields whose equal values would stand for different things. Where only
// one table says what they stand for, that is a difference of type.
func (p *planner) meanings(a, b Side) {
	twins := colpath.Index(b.Schema)
	for n := range colpath.Walk(a.Schema) {
		twin, isShared := twins[n.Key]
		x, y := a.Meanings.Of(n), b.Meanings.Of(n)
		switch {
		case !isShared || x == y:
		case x != "" && y != "":
			p.note("meaning", n.Path, x, y)
		case n.Type.Kind == twin.Type.Kind: // or else that is noted already
			p.note("type", n.Path, cmp.Or(x, metadata.NoMeaning), cmp.Or(y, metadata.NoMeaning))
		}
	}
}

func typeText(f *column.Field) string {
	text := f.Type.String()
	if d := vec.DurationOf(&f.Type); d != 0 {
		text = d.String()
	}
	if !f.Nullable {
		text += " not null"
	}
	return text
}
