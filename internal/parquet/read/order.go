package read

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// ClaimsOrder reports whether some row group has sorting columns.
func (f *File) ClaimsOrder() bool {
	return slices.ContainsFunc(f.meta.RowGroups, func(g parquet.RowGroup) bool { return len(g.SortingColumns) > 0 })
}

// Orders returns each row group's sorting columns as far as they are true, in terms of
// the leaves of s, which has f's columns. Another writer's are checked against the
// rows, as some record whatever their caller says.
func (f *File) Orders(s column.Schema, env *format.Env) [][]format.SortKey {
	orders := make([][]format.SortKey, f.Groups())
	if !f.ClaimsOrder() {
		return orders
	}
	theirs := colpath.Index(s)
	ours := map[int32]colpath.Node{} // by the numbers of their chunks
	for n := range colpath.Walk(f.schema) {
		if n.Leaf >= 0 && n.Type.Kind != column.Null {
			ours[f.leaves[n.Leaf].column] = n
		}
	}
	for group, g := range f.meta.RowGroups {
		var tied ties
		for _, c := range g.SortingColumns {
			n, ok := ours[c.ColumnIdx]
			if !ok || f.leaves[n.Leaf].maxRep > 0 || !f.Ours() && !f.inOrder(group, n.Leaf, c, &tied, env) {
				break
			}
			orders[group] = append(orders[group], format.SortKey{Leaf: theirs[n.Key].Leaf, Descending: c.Descending, NullsFirst: c.NullsFirst})
		}
	}
	return orders
}

// ties has a bit for each row, which is clear while the row equals the one before
// it in all the keys so far.
type ties []uint64

// inOrder reports whether a leaf orders the rows that earlier keys leave tied.
func (f *File) inOrder(index, leaf int, order parquet.SortingColumn, tied *ties, env *format.Env) bool {
	g := &group{file: f, env: env, index: index, chunks: map[int]*chunk{}}
	defer g.Close()
	rows, typ := f.Rows(index), f.leaves[leaf].typ
	r, err := g.newLeafReader(&format.Projection{Leaf: leaf, Type: typ}, format.Ranges{}.Add(0, rows))
	compare := comparerOf(typ, order)
	var v, last column.Vector
	for row := int64(0); row < rows; {
		if err == nil {
			err = r.Read(&v, int(min(rows-row, levelsAtOnce)), g.verifyBytes())
		}
		if err != nil {
			return false
		}
		for i := 0; i < v.Len; i, row = i+1, row+1 {
			if int(row/64) == len(*tied) {
				*tied = append(*tied, 0)
			}
			word, bit := &(*tied)[row/64], uint64(1)<<(row%64)
			if row == 0 || *word&bit != 0 {
				continue
			}
			before, at := &v, i-1
			if i == 0 {
				before, at = &last, 0
			}
			if c := compare(before, at, &v, i); c > 0 {
				return false
			} else if c < 0 {
				*word |= bit
			}
		}
		last.Reset(typ)
		vec.AppendRange(&last, &v, v.Len-1, v.Len, vec.Own)
	}
	return true
}

func comparerOf(t *column.Type, order parquet.SortingColumn) vec.CompareFunc {
	compare := vec.Comparer(t)
	return func(a *column.Vector, i int, b *column.Vector, j int) int {
		switch first, second := a.IsNull(i), b.IsNull(j); {
		case first && second:
			return 0
		case (first || second) && first == order.NullsFirst:
			return -1
		case first || second:
			return 1
		case order.Descending:
			return compare(b, j, a, i)
		}
		return compare(a, i, b, j)
	}
}
