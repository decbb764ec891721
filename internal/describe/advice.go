package describe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

const (
	// largeFile is the size below which no rewrite gains enough to be worth advice.
	largeFile = 1 << 20
	// A group is small below both of the first two, and huge above the third.
	smallGroupBytes = 1 << 20
	smallGroupRows  = 50_000
	hugeGroupBytes  = 512 << 20
)

// A hint is a finding, and the flags of convert that act on it.
type hint struct{ finding, flags string }

// hints judges a file by its metadata alone. The first of each kind matters most.
func (f *File) hints(sizes []int64, codecs []string, bounds []*format.Bounds) (smaller, quicker []hint) {
	if f.Size < largeFile {
		return nil, nil
	}
	ordered := f.orderedColumns(bounds)
	groups := int64(f.stored.Groups())
	switch {
	case slices.Equal(codecs, []string{"UNCOMPRESSED"}):
		smaller = append(smaller, hint{"nothing is compressed", "--compression zstd"})
	case len(codecs) == 1 && slices.Contains([]string{"SNAPPY", "LZ4", "LZ4_RAW"}, codecs[0]):
		smaller = append(smaller, hint{codecs[0] + " is quick, but usually leaves more than zstd", "--compression zstd"})
	}
	if names := f.withoutDeltas(sizes, ordered); names != "" {
		smaller = append(smaller, hint{"a delta encoding, which older engines lack, suits the order of " + names, "--modern --row-group-size 64M"})
	}
	switch {
	case groups >= 8 && f.Size/groups < smallGroupBytes && f.rows()/groups < smallGroupRows:
		finding := fmt.Sprintf("%s have %s each, and the footer is %s", count(groups, f.groupNoun()), count(f.rows()/groups, "row"), size(f.Size-f.FooterOffset))
		quicker = append(quicker, hint{finding, "--row-group-size 64M"})
	case groups > 0 && f.Size/groups > hugeGroupBytes:
		quicker = append(quicker, hint{fmt.Sprintf("a %s has %s, which is much to skip or to share out", f.groupNoun(), size(f.Size/groups)), "--row-group-size 64M"})
	}
	hasBounds := slices.ContainsFunc(bounds, func(b *format.Bounds) bool { return b != nil })
	switch {
	case f.parquet != nil && f.parquet.Encrypted(): // some of it may be hidden
	case !hasBounds:
		quicker = append(quicker, hint{"no column has bounds that can be trusted, so a filter reads every row", "--sort-by COLUMN"})
	case groups > 1 && ordered == nil:
		quicker = append(quicker, hint{"every column's ranges overlap, so a filter skips few " + f.groupNoun() + "s", "--sort-by COLUMN"})
	case f.parquet != nil && quicker == nil && !f.hasPageIndex():
		quicker = append(quicker, hint{"there is no page index, so a filter skips only whole row groups", "--row-group-size 64M"})
	}
	if slices.Equal(codecs, []string{"ZSTD"}) || slices.Equal(codecs, []string{"GZIP"}) || slices.Equal(codecs, []string{"BROTLI"}) {
		keepCompact(smaller)
		keepCompact(quicker)
	}
	return smaller, quicker
}

// keepCompact keeps a rewrite from growing the file, as convert's default codec would.
func keepCompact(hints []hint) {
	for i := range hints {
		hints[i].flags += " --compression zstd"
	}
}

func (f *File) hasPageIndex() bool {
	return slices.ContainsFunc(f.Parquet.RowGroups, func(g parquet.RowGroup) bool {
		return slices.ContainsFunc(g.Columns, func(c parquet.ColumnChunk) bool { return c.ColumnIndexOffset.Valid })
	})
}

// withoutDeltas names those of the ordered columns that are stored as integers, have a
// twentieth of the file or more, and lack the delta encoding.
func (f *File) withoutDeltas(sizes []int64, ordered []int) string {
	if f.parquet == nil {
		return ""
	}
	return f.names(slices.DeleteFunc(slices.Clone(ordered), func(i int) bool {
		m := f.Parquet.RowGroups[0].Columns[i].MetaData
		isInteger := m != nil && (m.Type == parquet.TypeInt32 || m.Type == parquet.TypeInt64)
		return !isInteger || sizes[i] < f.Size/20 || slices.Contains(m.Encodings, parquet.EncodingDeltaBinaryPacked)
	}))
}

// orderedColumns returns those whose ranges follow one another from group to group, up or down.
func (f *File) orderedColumns(bounds []*format.Bounds) (ordered []int) {
	for i, b := range bounds {
		if b != nil && f.stored.Groups() > 1 && (follows(&b.Max, &b.Min, 1) || follows(&b.Min, &b.Max, -1)) {
			ordered = append(ordered, i)
		}
	}
	return ordered
}

// follows reports whether each group starts where the one before has ended, or further in that
// direction. A column that has one value does not count.
func follows(ends, starts *column.Vector, direction int) bool {
	compare := vec.Comparer(ends.Type)
	for group := 1; group < ends.Len; group++ {
		if ends.IsNull(group-1) || starts.IsNull(group) || compare(ends, group-1, starts, group)*direction > 0 {
			return false
		}
	}
	last := ends.Len - 1
	return !starts.IsNull(0) && !ends.IsNull(last) && compare(starts, 0, ends, last) != 0
}

// codecs returns those of all of Parquet's chunks, or of CarbonData's first.
func (f *File) codecs(ctx context.Context) (names []string, err error) {
	if f.carbon != nil && f.stored.Groups() > 0 && len(f.columns) > 0 {
		header, err := f.CarbonChunk(ctx, 0, 0)
		if err != nil || len(header.DataChunkList) == 0 {
			return nil, err
		}
		return []string{carbonCodec(&header.DataChunkList[0])}, nil
	}
	if f.parquet == nil {
		return nil, nil
	}
	for _, g := range f.Parquet.RowGroups {
		for _, c := range g.Columns {
			if m := c.MetaData; m != nil && len(names) < 8 && !slices.Contains(names, m.Codec.String()) {
				names = append(names, m.Codec.String())
			}
		}
	}
	return names, nil
}

// names joins those of the first few columns.
func (f *File) names(columns []int) string {
	const most = 4
	var names []string
	for _, i := range columns[:min(most, len(columns))] {
		names = append(names, f.columns[i].path)
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	return strings.Join(names, ", ")
}

// size returns bytes as a person reads them.
func size(bytes int64) string {
	if bytes < 1<<10 {
		return count(bytes, "byte")
	}
	value, unit := float64(bytes)/(1<<10), 0
	for ; value >= 1<<10; unit++ {
		value /= 1 << 10
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}
