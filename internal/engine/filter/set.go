package filter

import (
	"slices"
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// A valueSet is the values of one column, null included, that pass a test.
type valueSet interface {
	format.Predicate
	// combine returns the intersection or union with a set of the same column.
	combine(o op, other valueSet) valueSet
	// finish is called once, when the set will change no more.
	finish()
}

// A set holds the values that have an odd number of edges at or below them, or
// an even number if first is set. So each edge starts or ends a half-open range.
type set[T any] struct {
	*domain[T]
	edges     []T // ascending, no two equal
	first     bool
	null, nan bool
	points    *column.Vector
}

// rank returns the number of edges at or below x.
func (s *set[T]) rank(x T) int {
	lo, hi := 0, len(s.edges)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); s.compare(s.edges[mid], x) <= 0 {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

func (s *set[T]) inside(rank int) bool { return s.first != (rank&1 == 1) }

func (s *set[T]) has(x T) bool { return s.inside(s.rank(x)) }

func (s *set[T]) combine(o op, other valueSet) valueSet {
	t := other.(*set[T])
	merge := func(a, b bool) bool { return a && b || o == opOr && (a || b) }
	out := &set[T]{domain: s.domain, first: merge(s.first, t.first), null: merge(s.null, t.null), nan: merge(s.nan, t.nan)}
	for i, j := 0, 0; i < len(s.edges) || j < len(t.edges); {
		var edge T
		if j == len(t.edges) || i < len(s.edges) && s.compare(s.edges[i], t.edges[j]) <= 0 {
			edge, i = s.edges[i], i+1
		} else {
			edge = t.edges[j]
		}
		if j < len(t.edges) && s.compare(edge, t.edges[j]) == 0 {
			j++
		}
		if merge(s.inside(i), t.inside(j)) != out.inside(len(out.edges)) {
			out.edges = append(out.edges, edge)
		}
	}
	return out
}

// combineAll combines sets in pairs, which keeps a long list at n log n.
func combineAll(o op, sets []valueSet) valueSet {
	if len(sets) == 1 {
		return sets[0]
	}
	return combineAll(o, sets[:len(sets)/2]).combine(o, combineAll(o, sets[len(sets)/2:]))
}

// maxRun is the most neighbouring values that still count as a list of points.
const maxRun = 16

func (s *set[T]) finish() {
	if s.first || s.null || s.nan || len(s.edges)&1 == 1 || len(s.edges) == 0 {
		return
	}
	points := new(column.Vector)
	points.Reset(s.typ)
	for pair := range slices.Chunk(s.edges, 2) {
		for x, n := pair[0], 0; s.compare(x, pair[1]) < 0; n++ {
			if n == maxRun {
				return
			}
			s.add(points, x)
			x, _ = s.next(x)
		}
	}
	s.points = points
}

func (s *set[T]) Points() *column.Vector { return s.points }

func (s *set[T]) MatchesNull() bool { return s.null }

func (s *set[T]) MayMatch(b *format.Bounds, i int) bool {
	switch {
	case s.null && b.Nulls[i] != format.NoNulls:
		return true
	case b.Nulls[i] == format.OnlyNulls:
		return false
	case s.nan:
		return true
	}
	lo, hi := 0, len(s.edges)
	if !b.Min.IsNull(i) {
		lo = s.rank(s.at(&b.Min, i))
	}
	if lo < hi && !b.Max.IsNull(i) {
		hi = s.rank(s.at(&b.Max, i))
	}
	return lo != hi || s.inside(lo)
}

func (s *set[T]) MayMatchAny(dict *column.Vector) bool {
	if s.null {
		return true
	}
	out := make([]uint64, vec.Words(dict.Len))
	s.Match(out, dict)
	return anySet(out)
}

func anySet(b []uint64) bool { return slices.ContainsFunc(b, func(w uint64) bool { return w != 0 }) }

func (s *set[T]) Match(out []uint64, v *column.Vector) {
	out = out[:vec.Words(v.Len)]
	switch {
	case len(s.edges) > 0 || s.float && s.nan != s.first:
		s.match(s, out, v)
	case s.first:
		vec.Fill(out, v.Len)
	default:
		clear(out)
	}
	applyNulls(out, v, s.null)
}

// applyNulls sets or clears the bits of v's null slots.
func applyNulls(out []uint64, v *column.Vector, pass bool) {
	if len(v.Valid) > 0 {
		for i, valid := range v.Valid[:len(out)] {
			out[i] &= valid
			if pass {
				out[i] |= ^valid
			}
		}
	}
	vec.Trim(out, v.Len)
}

func (s *set[T]) Search(sorted *column.Vector) (found format.Ranges) {
	start := 0
	for rank := 0; rank <= len(s.edges); rank++ {
		end := sorted.Len
		if rank < len(s.edges) {
			end = start + sort.Search(end-start, func(i int) bool { return s.compare(s.at(sorted, start+i), s.edges[rank]) >= 0 })
		}
		if s.inside(rank) {
			found = found.Add(int64(start), int64(end))
		}
		start = end
	}
	return found
}

// matchEach is the match of any domain, a slot at a time.
func matchEach[T any](s *set[T], out []uint64, v *column.Vector) {
	clear(out)
	for i := range v.Len {
		out[i>>6] |= bit(s.has(s.at(v, i))) << (i & 63)
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
