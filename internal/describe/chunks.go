package describe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/scalar"
)

type chunkRow struct {
	Column    string `column:"column"`
	Offset    int64  `column:"offset"`
	Bytes     int64  `column:"bytes"`
	Raw       *int64 `column:"raw"` // CarbonData does not store it
	Codec     string `column:"codec"`
	Encodings string `column:"encodings"`
	Indexes   string `column:"indexes"`
	Nulls     string `column:"nulls"`
	Min       string `column:"min"`
	Max       string `column:"max"`
}

func (f *File) printChunks(ctx context.Context, w io.Writer, bounds []*format.Bounds) error {
	for group := range f.stored.Groups() {
		fmt.Fprintf(w, "\n%s %d: %s%s\n", f.groupNoun(), group, count(f.stored.Rows(group), "row"), f.orderOf(group))
		t := newListing[chunkRow](w, f.Width)
		for i, c := range f.columns {
			row := chunkRow{Column: c.path, Codec: none, Encodings: none, Indexes: none, Nulls: none, Min: none, Max: none}
			if b := bounds[i]; b != nil {
				row.Min, row.Max = boundText(&b.Min, group), boundText(&b.Max, group)
			}
			if f.parquet != nil {
				describeParquet(&row, &f.Parquet.RowGroups[group].Columns[i])
			} else if err := f.describeCarbon(ctx, &row, group, i); err != nil {
				return t.close(err)
			}
			_ = t.add(row)
		}
		if err := t.close(ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// orderOf describes the order that a group's rows claim.
func (f *File) orderOf(group int) string {
	var keys []string
	if f.parquet != nil {
		for _, s := range f.Parquet.RowGroups[group].SortingColumns {
			key := "column " + strconv.Itoa(int(s.ColumnIdx))
			if s.ColumnIdx >= 0 && int(s.ColumnIdx) < len(f.columns) {
				key = f.columns[s.ColumnIdx].path
			}
			if s.Descending {
				key += " descending"
			}
			keys = append(keys, key)
		}
	} else if f.Footer.IsSort.Value {
		keys = f.carbon.SortColumns()
	}
	if keys == nil {
		return ""
	}
	return ", sorted by " + text.Printable(strings.Join(keys, ", "))
}

func boundText(v *column.Vector, group int) string {
	if v.IsNull(group) {
		return none
	}
	return clip(string(scalar.Format(v)(nil, group)), 32)
}

func describeParquet(row *chunkRow, c *parquet.ColumnChunk) {
	m := c.MetaData
	if m == nil {
		row.Encodings = "(needs its key)"
		return
	}
	row.Offset = m.DataPageOffset
	row.Bytes = m.TotalCompressedSize
	row.Raw = &m.TotalUncompressedSize
	if at := m.DictionaryPageOffset.Value; at > 0 && (at < row.Offset || row.Offset == 0) {
		row.Offset = at
	}
	row.Codec, row.Encodings = m.Codec.String(), joinDistinct(m.Encodings)
	if s := m.Statistics; s != nil && s.NullCount.Valid {
		row.Nulls = strconv.FormatInt(s.NullCount.Value, 10)
	}
	var indexes []string
	for i, has := range []bool{c.ColumnIndexOffset.Valid, c.OffsetIndexOffset.Valid, m.BloomFilterOffset.Valid} {
		if has {
			indexes = append(indexes, [...]string{"column", "offset", "bloom"}[i])
		}
	}
	row.Indexes = joinDistinct(indexes)
}

func (f *File) describeCarbon(ctx context.Context, row *chunkRow, blocklet, chunk int) error {
	header, err := f.CarbonChunk(ctx, blocklet, chunk)
	if err != nil {
		return err
	}
	where := f.carbon.Extent(blocklet, chunk)
	row.Offset, row.Bytes = where.Offset, where.Length
	var codecs, encodings []string
	for i := range header.DataChunkList {
		page := &header.DataChunkList[i]
		codecs, encodings = append(codecs, carbonCodec(page)), append(encodings, carbonEncodings(page)...)
		if page.RowidPageLength.Value > 0 {
			row.Indexes = "inverted"
		}
	}
	if header.LocalDictionary != nil {
		encodings = slices.Insert(encodings, 0, "LOCAL_DICTIONARY")
	}
	row.Codec, row.Encodings = joinDistinct(codecs), joinDistinct(encodings)
	return nil
}

func carbonCodec(page *carbondata.DataChunk2) string {
	return strings.ToUpper(cmp.Or(page.ChunkMeta.CompressorName.Value, page.ChunkMeta.CompressionCodec.String()))
}

func carbonEncodings(page *carbondata.DataChunk2) (names []string) {
	if page.RowMajor {
		return []string{"COLUMN_GROUP"}
	}
	for _, e := range page.Encoders {
		names = append(names, e.String())
	}
	return names
}
