// Package describe gives the stored metadata of one file of either format, and
// prints it for people.
package describe

import (
	"context"
	"encoding/json"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	carbonread "github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/vec"
)

// A File is the metadata of a data file or an index file. Its JSON is that of
// "colophon meta --json".
type File struct {
	Name         string `json:"file"`
	Format       string `json:"format"` // parquet, carbondata or carbonindex
	Size         int64  `json:"size"`
	FooterOffset int64  `json:"footer_offset,omitempty"`

	Parquet *parquet.FileMetaData   `json:"metadata,omitempty"`
	Header  *carbondata.FileHeader  `json:"header,omitempty"`
	Footer  *carbondata.FileFooter3 `json:"footer,omitempty"`
	Indexes []carbonread.Index      `json:"indexes,omitempty"`

	Reads fetch.Counters `json:"-"`
	Width int            `json:"-"` // that printed tables fit, if it is positive

	src     fetch.Source
	options columnar.Options
	stored  format.File
	parquet *read.File       // stored, or nil
	carbon  *carbonread.File // likewise
	columns []chunkColumn
}

// MarshalJSON also gives what encoding/json alone does not: bounding boxes with NaN,
// and the members of unions that the IDL lacks.
func (f *File) MarshalJSON() ([]byte, error) {
	type fields File // without this method
	var whole struct {
		*fields
		Parquet json.Marshaler `json:"metadata,omitempty"`
	}
	whole.fields = (*fields)(f)
	if f.Parquet != nil {
		whole.Parquet = compact.PlainJSON(f.Parquet)
	}
	return json.Marshal(whole)
}

// A chunkColumn is what has a chunk in each group.
type chunkColumn struct {
	path string
	leaf int          // in the schema
	typ  *column.Type // nil if it is not a leaf
}

func newFile(src fetch.Source, o *columnar.Options) *File {
	f := &File{Size: src.Size(), src: src}
	if named, ok := src.(interface{ Name() string }); ok {
		f.Name = named.Name()
	}
	if o != nil {
		f.options = *o
	}
	return f
}

func (f *File) env(ctx context.Context) *format.Env {
	in := &fetch.Direct{Ctx: ctx, Source: f.src, Counters: &f.Reads}
	return &format.Env{Input: in, Budget: memory.NewBudget(f.options.MemoryLimit), SkipChecksums: f.options.SkipChecksums}
}

// Open reads the metadata of a data file. o may be nil.
func Open(ctx context.Context, src fetch.Source, o *columnar.Options) (*File, error) {
	f := newFile(src, o)
	options := table.Options{
		MemoryLimit: f.options.MemoryLimit, SkipChecksums: f.options.SkipChecksums, Concurrency: 1, Counters: &f.Reads,
		Keys: (*format.Keys)(f.options.Keys), AllowPlain: f.options.AllowPlain,
	}
	d, err := table.OpenSources(ctx, options, []fetch.Source{src})
	if err != nil {
		return nil, err
	}
	f.stored = d.Files[0].Stored
	var chunkOf func(leaf int) (int, string)
	switch stored := f.stored.(type) {
	case *read.File:
		f.Format = "parquet"
		f.parquet = stored
		f.FooterOffset = stored.FooterOffset()
		chunkOf = stored.ChunkOf
		f.Parquet, err = stored.Footer()
	case *carbonread.File:
		f.Format = "carbondata"
		f.carbon = stored
		chunkOf = stored.ChunkOf
		f.Header, f.Footer, f.FooterOffset, err = carbonread.ReadHeaderAndFooter(f.env(ctx))
		if err == nil {
			for _, entry := range f.Header.ColumnSchema {
				f.columns = append(f.columns, chunkColumn{path: entry.ColumnName})
			}
		}
	}
	if err != nil {
		return nil, fault.InFile(err, f.Name)
	}
	for leaf, t := range appendLeaves(nil, f.stored.Schema().Fields) {
		switch chunk, path := chunkOf(leaf); {
		case chunk >= len(f.columns):
			f.columns = append(f.columns, chunkColumn{path, leaf, t})
		case chunk >= 0:
			f.columns[chunk].leaf, f.columns[chunk].typ = leaf, t
		}
	}
	return f, nil
}

func appendLeaves(leaves []*column.Type, fields []column.Field) []*column.Type {
	for i := range fields {
		if t := &fields[i].Type; vec.Nested(t) {
			leaves = appendLeaves(leaves, t.Fields)
		} else {
			leaves = append(leaves, t)
		}
	}
	return leaves
}

// OpenIndex reads a plain or a merged index file of CarbonData.
func OpenIndex(ctx context.Context, src fetch.Source, o *columnar.Options) (_ *File, err error) {
	f := newFile(src, o)
	f.Format = "carbonindex"
	f.Indexes, err = carbonread.ReadIndexes(f.env(ctx))
	if err != nil {
		return nil, fault.InFile(err, f.Name)
	}
	return f, nil
}

// checkChunk reports a chunk that the file, which must be of that format, lacks.
func (f *File) checkChunk(format string, group, chunk int) error {
	switch {
	case f.Format != format:
		return fault.Unsupported("the file's format is %s, not %s", f.Format, format)
	case group < 0 || group >= f.stored.Groups() || chunk < 0 || chunk >= len(f.columns):
		return fault.Schema("there is no chunk %d of group %d: the file has %d groups of %d chunks", chunk, group, f.stored.Groups(), len(f.columns))
	}
	return nil
}

// ParquetPages lends yield each page header of a chunk, with the offsets of the
// header and the body.
func (f *File) ParquetPages(ctx context.Context, group, chunk int, yield func(h *parquet.PageHeader, at, body int64) bool) error {
	err := f.checkChunk("parquet", group, chunk)
	if err == nil {
		err = f.parquet.Pages(f.env(ctx), group, chunk, yield)
	}
	return fault.InFile(err, f.Name)
}

// CarbonChunk returns the header of a chunk.
func (f *File) CarbonChunk(ctx context.Context, blocklet, chunk int) (header *carbondata.DataChunk3, err error) {
	err = f.checkChunk("carbondata", blocklet, chunk)
	if err == nil {
		header, err = f.carbon.ChunkHeader(f.env(ctx), blocklet, chunk)
	}
	return header, fault.InFile(err, f.Name)
}
