package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/text"
)

type columnRow struct {
	Column string `column:"column"`
	Type   string `column:"type"`
	Bytes  int64  `column:"bytes"`
	Share  string `column:"share"`
}

type blockRow struct {
	File   string `column:"data file"`
	Rows   int64  `column:"rows"`
	Footer int64  `column:"footer"`
}

// Unless all is asked for, a file shows at most so many columns, key-value pairs and groups.
const briefColumns, briefPairs, briefGroups = 50, 10, 4

// PrintMeta prints the file's facts, what would improve it, each column's share of its bytes,
// and the chunks of each group unless there are more than most. The caller checks w for errors.
func (f *File) PrintMeta(ctx context.Context, w io.Writer, most int) error {
	fmt.Fprintln(w, text.Printable(f.Name))
	if f.stored == nil {
		return f.printIndexes(w)
	}
	bounds, err := f.bounds()
	if err != nil {
		return err
	}
	codecs, err := f.codecs(ctx)
	if err != nil {
		return err
	}
	chunks := f.stored.Groups() * len(f.columns)
	isBrief := max(chunks, len(f.columns)) > most || most < math.MaxInt && f.stored.Groups() > briefGroups
	sizes := f.columnSizes()
	f.printFacts(w)
	fact(w, "columns", strconv.Itoa(len(f.stored.Schema().Fields)))
	fact(w, "codec", strings.Join(codecs, ", "))
	fact(w, "in order", f.names(f.orderedColumns(bounds)))
	f.printPairs(w, most < math.MaxInt)
	smaller, quicker := f.hints(sizes, codecs, bounds)
	printHints(w, "To make it smaller:", smaller)
	printHints(w, "To make it quicker to query:", quicker)
	fmt.Fprintln(w)
	if err := f.printShares(w, sizes, isBrief); err != nil {
		return err
	}
	if isBrief {
		fmt.Fprintf(w, "\n--all lists the %s\n", count(int64(chunks), "chunk"))
		return nil
	}
	return f.printChunks(ctx, w, bounds)
}

func printHints(w io.Writer, heading string, hints []hint) {
	if len(hints) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for _, h := range hints {
		fmt.Fprintf(w, "  %s\n    convert %s\n", text.Printable(h.finding), h.flags)
	}
}

// bounds returns those of each column, or nil for one that has none.
func (f *File) bounds() ([]*format.Bounds, error) {
	bounds := make([]*format.Bounds, len(f.columns))
	for i, c := range f.columns {
		var err error
		if c.typ != nil {
			bounds[i], err = f.stored.Bounds(c.leaf)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) { // a column whose key is missing
			return nil, fault.InFile(err, f.Name)
		}
	}
	return bounds, nil
}

func (f *File) groupNoun() string {
	if f.carbon != nil {
		return "blocklet"
	}
	return "row group"
}

func (f *File) rows() (rows int64) {
	for group := range f.stored.Groups() {
		rows += f.stored.Rows(group)
	}
	return rows
}

func (f *File) printFacts(w io.Writer) {
	var name, writer, encryption string
	if m := f.Parquet; m != nil {
		name = fmt.Sprint("Parquet, version ", m.Version)
		writer = m.CreatedBy.Value
		if m.EncryptionAlgorithm != nil {
			encryption = "with a plaintext footer"
		} else if f.parquet.Encrypted() {
			encryption = "with an encrypted footer"
		}
	} else {
		name = fmt.Sprint("CarbonData V", f.Header.Version)
		for _, key := range []string{"written_by", "version"} {
			for _, e := range f.Footer.ExtraInfo {
				if e.Key == key {
					writer = strings.TrimSpace(writer + " " + e.Value)
				}
			}
		}
	}
	fact(w, "format", name)
	fact(w, "written by", writer)
	fact(w, "encrypted", encryption)
	bytes := count(f.Size, "byte")
	if f.Size >= largeFile {
		bytes = size(f.Size) + ", or " + bytes
	}
	fact(w, "size", fmt.Sprintf("%s, with the footer at %d", bytes, f.FooterOffset))
	fact(w, "rows", fmt.Sprint(f.rows(), " in ", count(int64(f.stored.Groups()), f.groupNoun())))
}

func (f *File) printPairs(w io.Writer, isBrief bool) {
	pairs := f.stored.Metadata()
	for i, kv := range pairs {
		if isBrief && i == briefPairs {
			fact(w, "metadata", fmt.Sprintf("and %d more, which --all lists", len(pairs)-i))
			return
		}
		if !kv.NoValue {
			kv.Key += " = " + kv.Value
		}
		fact(w, "metadata", clip(kv.Key, 64))
	}
}

func (f *File) columnSizes() []int64 {
	sizes := make([]int64, len(f.columns))
	for i := range sizes {
		for group := range f.stored.Groups() {
			if f.carbon != nil {
				sizes[i] += f.carbon.Extent(group, i).Length
			} else if m := f.Parquet.RowGroups[group].Columns[i].MetaData; m != nil {
				sizes[i] += min(max(m.TotalCompressedSize, 0), f.Size)
			}
		}
	}
	return sizes
}

func (f *File) printShares(w io.Writer, sizes []int64, isBrief bool) error {
	var total, most int64
	shown := make([]int, len(sizes))
	for i, bytes := range sizes {
		total, most = total+bytes, max(most, bytes)
		shown[i] = i
	}
	if isBrief && len(shown) > briefColumns {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
		shown = shown[:briefColumns]
		fmt.Fprintf(w, "The largest %d of %d columns:\n", len(shown), len(sizes))
	}
	t := newListing[columnRow](w, f.Width)
	for _, i := range shown {
		c := f.columns[i]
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
