package diff

import (
	"fmt"
	"math"
	"sort"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// match returns how many of n slots are equal before one is not, starting at i in a and at j in b.
func (p *pair) match(a *column.Vector, i int, b *column.Vector, j, n int) int {
	if !p.hasNulls {
		n = matchNulls(a, i, b, j, n)
	}
	switch {
	case n == 0:
		return 0
	case p.kind == 0:
		return p.values(a, i, b, j, n)
	case p.kind == column.Struct:
		return p.matchMembers(a, i, b, j, n) // which are null where it is
	case p.kind == column.Map:
		return p.matchMaps(a, i, b, j, n)
	}
	return p.matchLists(a, i, b, j, n)
}

// matchLists is match for lists, and for maps whose entries must be in the same order.
func (p *pair) matchLists(a *column.Vector, i int, b *column.Vector, j, n int) int {
	x, y := a.Offsets[i:], b.Offsets[j:]
	for k := range n {
		if x[k+1]-x[k] != y[k+1]-y[k] {
			n = k
			break
		}
	}
	same := p.matchMembers(a, int(x[0]), b, int(y[0]), int(x[n]-x[0]))
	return sort.Search(n, func(k int) bool { return int(x[k+1]-x[0]) > same })
}

func (p *pair) matchMembers(a *column.Vector, i int, b *column.Vector, j, n int) int {
	for _, m := range p.members {
		n = m.match(&a.Children[m.inA], i, &b.Children[m.inB], j, n)
	}
	return n
}

func isNull(v *column.Vector, i int) bool { return v.IsNull(i) || v.Type.Kind == column.Null }

func matchNulls(a *column.Vector, i int, b *column.Vector, j, n int) int {
	if len(a.Valid)+len(b.Valid) == 0 && a.Type.Kind != column.Null && b.Type.Kind != column.Null {
		return n
	}
	for k := range n {
		if isNull(a, i+k) != isNull(b, j+k) {
			return k
		}
	}
	return n
}

// describe returns the first and deepest difference between two slots that are not equal.
func (p *pair) describe(path string, a *column.Vector, i int, b *column.Vector, j int) Difference {
	if p.kind == 0 || isNull(a, i) || isNull(b, j) || p.kind != column.Struct && length(a, i) != length(b, j) {
		d := Difference{Kind: "value", Column: path, A: show(a, i), B: show(b, j)}
		if min(p.unitA, p.unitB) != 0 && p.unitA != p.unitB {
			d.A += " " + p.unitA.String()
			d.B += " " + p.unitB.String()
		}
		if !isNull(a, i) && !isNull(b, j) && d.A == d.B {
			d.A, d.B = showWidened(a, i), showWidened(b, j)
		}
		switch {
		case d.A != d.B:
		case isNull(a, i):
			d.B += " (a variant's own)"
		case isNull(b, j):
			d.A += " (a variant's own)"
		default:
			d.A += fmt.Sprintf(" (%v)", a.Type)
			d.B += fmt.Sprintf(" (%v)", b.Type)
		}
		return d
	}
	switch p.kind {
	case column.Map:
		x, y, _ := p.unequalEntries(a, i, b, j)
		path += fmt.Sprintf("[%d]", x-int(a.Offsets[i]))
		i, j = x, y
	case column.List:
		x, y := int(a.Offsets[i]), int(b.Offsets[j])
		k := p.matchMembers(a, x, b, y, length(a, i))
		path += fmt.Sprintf("[%d]", k)
		i, j = x+k, y+k
	}
	first := 0
	for m := p.members[0]; m.match(&a.Children[m.inA], i, &b.Children[m.inB], j, 1) == 1; m = p.members[first] {
		first++
	}
	m := p.members[first]
	return m.describe(path+m.step, &a.Children[m.inA], i, &b.Children[m.inB], j)
}

func length(v *column.Vector, i int) int { return int(v.Offsets[i+1] - v.Offsets[i]) }

// show returns a slot as text. A string is quoted as in Go, since JSON cannot show a byte that is not UTF-8.
func show(v *column.Vector, i int) string {
	switch {
	case isNull(v, i):
		return "null"
	case vec.IsText(v.Type):
		return strconv.Quote(string(v.Bytes(i)))
	case isRaw(v.Type) && len(v.Bytes(i)) == 0:
		return `""`
	}
	return string(text.Plain(v)(nil, i))
}

// showWidened gives a float all its digits, for when its fewest are those of another number.
func showWidened(v *column.Vector, i int) string {
	if !vec.IsFloat(v.Type) {
		return show(v, i)
	}
	x := floats(v)(i)
	if x == math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return string(scalar.AppendFloat(nil, x, 64))
}
