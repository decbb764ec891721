package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/scalar"
)

type columnRow struct {
	Column string `column:"column"`
	Type   string `column:"type"`
	Bytes  int64  `column:"bytes"`
	Share  string `column:"share"`
}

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

type blockRow struct {
	File   string `column:"data file"`
	Rows   int64  `column:"rows"`
	Footer int64  `column:"footer"`
}

// PrintMeta prints the file's facts, each column's share of its bytes, and the
// chunks of each group. The caller checks w for errors.
func (f *File) PrintMeta(ctx context.Context, w io.Writer) error {
	fmt.Fprintln(w, text.Printable(f.Name))
	if f.stored == nil {
		return f.printIndexes(w)
	}
	groupNoun := f.printFacts(w)
	fmt.Fprintln(w)
	if err := f.printShares(w); err != nil {
		return err
	}
	bounds := make([]*format.Bounds, len(f.columns))
	for i, c := range f.columns {
		var err error
		if c.typ != nil {
			bounds[i], err = f.stored.Bounds(c.leaf)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) { // a column whose key is missing
			return fault.InFile(err, f.Name)
		}
	}
	for group := range f.stored.Groups() {
		fmt.Fprintf(w, "\n%s %d: %s%s\n", groupNoun, group, count(f.stored.Rows(group), "row"), f.orderOf(group))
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

// printFacts returns the format's word for a group.
func (f *File) printFacts(w io.Writer) (groupNoun string) {
	var name, writer, encryption string
	if m := f.Parquet; m != nil {
		name = fmt.Sprint("Parquet, version ", m.Version)
		groupNoun = "row group"
		writer = m.CreatedBy.Value
		if m.EncryptionAlgorithm != nil {
			encryption = "with a plaintext footer"
		} else if f.parquet.Encrypted() {
			encryption = "with an encrypted footer"
		}
	} else {
		name, groupNoun = fmt.Sprint("CarbonData V", f.Header.Version), "blocklet"
		for _, key := range []string{"written_by", "version"} {
			for _, e := range f.Footer.ExtraInfo {
				if e.Key == key {
					writer = strings.TrimSpace(writer + " " + e.Value)
				}
			}
		}
	}
	var rows int64
	for group := range f.stored.Groups() {
		rows += f.stored.Rows(group)
	}
	fact(w, "format", name)
	fact(w, "written by", writer)
	fact(w, "encrypted", encryption)
	fact(w, "size", fmt.Sprintf("%d bytes, with the footer at %d", f.Size, f.FooterOffset))
	fact(w, "rows", fmt.Sprint(rows, " in ", count(int64(f.stored.Groups()), groupNoun)))
	for _, kv := range f.stored.Metadata() {
		if !kv.NoValue {
			kv.Key += " = " + kv.Value
		}
		fact(w, "metadata", clip(kv.Key, 80))
	}
	return groupNoun
}

func (f *File) printShares(w io.Writer) error {
	sizes := make([]int64, len(f.columns))
	var total, most int64
	for i := range sizes {
		for group := range f.stored.Groups() {
			if f.carbon != nil {
				sizes[i] += f.carbon.Extent(group, i).Length
			} else if m := f.Parquet.RowGroups[group].Columns[i].MetaData; m != nil {
				sizes[i] += min(max(m.TotalCompressedSize, 0), f.Size)
			}
		}
		total, most = total+sizes[i], max(most, sizes[i])
	}
	t := newListing[columnRow](w, f.Width)
	for i, c := range f.columns {
		row := columnRow{Column: c.path, Bytes: sizes[i], Share: none}
		if c.typ != nil {
			row.Type = c.typ.String()
		} else {
			row.Type = strings.ToLower(f.Header.ColumnSchema[i].DataType.String())
		}
		if sizes[i] > 0 {
			row.Share = fmt.Sprintf("%-6s %s", fmt.Sprintf("%.1f%%", 100*float64(sizes[i])/float64(total)), bar(sizes[i], most))
		}
		_ = t.add(row)
	}
	return t.close(nil)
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

func (f *File) printIndexes(w io.Writer) error {
	fact(w, "format", "CarbonData index")
	fact(w, "size", count(f.Size, "byte"))
	for _, x := range f.Indexes {
		fact(w, "merges", x.Name)
	}
	fmt.Fprintln(w)
	t := newListing[blockRow](w, f.Width)
	for _, x := range f.Indexes {
		for _, b := range x.Blocks {
			row := blockRow{b.FileName, b.NumRows, b.Offset}
			if b.BlockletInfo != nil { // an entry for each blocklet
				row.Rows = int64(b.BlockletInfo.NumRows)
			}
			_ = t.add(row)
		}
	}
	return t.close(nil)
}
