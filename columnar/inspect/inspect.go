// Package inspect gives the metadata of a Parquet or CarbonData file as it is
// stored, in the generated types of gen/parquet and gen/carbondata. Everything
// that it returns belongs to the caller, who may change it.
//
// Errors are those of package columnar.
package inspect

import (
	"context"
	"iter"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/describe"
)

// A File is the metadata of one data file. Its methods are safe for concurrent use.
type File struct {
	// FooterOffset is where the footer starts.
	FooterOffset int64

	// Parquet is nil unless the file is Parquet. It is decrypted, as is the
	// MetaData of each chunk whose key is at hand.
	Parquet *parquet.FileMetaData

	// CarbonHeader and CarbonFooter are nil unless the file is CarbonData.
	CarbonHeader *carbondata.FileHeader
	CarbonFooter *carbondata.FileFooter3

	file *describe.File
}

// Open reads a file's metadata, and tells its format from its content. Of the
// options, which may be nil, it uses all but Concurrency and Stats.
func Open(ctx context.Context, src columnar.Source, o *columnar.Options) (*File, error) {
	f, err := describe.Open(ctx, src, o)
	if err != nil {
		return nil, err
	}
	return &File{f.FooterOffset, f.Parquet, f.Header, f.Footer, f}, nil
}

// A Page is the header of a Parquet page, and its place in the file.
type Page struct {
	Header     *parquet.PageHeader
	Offset     int64 // of the header
	BodyOffset int64
}

// ParquetPages returns the pages of one of a row group's Columns, without
// decompressing them. An error is the last thing yielded.
func (f *File) ParquetPages(ctx context.Context, rowGroup, column int) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		err := f.file.ParquetPages(ctx, rowGroup, column, func(h *parquet.PageHeader, at, body int64) bool {
			return yield(Page{h.Clone(), at, body}, nil)
		})
		if err != nil {
			yield(Page{}, err)
		}
	}
}

// CarbonChunk returns the header of a blocklet's chunk for one entry of
// CarbonHeader.ColumnSchema. It has the headers of the chunk's pages, and its
// local dictionary. In a column group, only the first member has pages.
func (f *File) CarbonChunk(ctx context.Context, blocklet, column int) (*carbondata.DataChunk3, error) {
	return f.file.CarbonChunk(ctx, blocklet, column)
}

// A CarbonIndex is the content of one .carbonindex file.
type CarbonIndex struct {
	Name   string // that it has within a merged file; otherwise empty
	Header carbondata.IndexHeader
	Blocks []carbondata.BlockIndex
}

// ReadCarbonIndex returns the one index of a .carbonindex file, or all those of
// a .carbonindexmerge file.
func ReadCarbonIndex(ctx context.Context, src columnar.Source, o *columnar.Options) ([]CarbonIndex, error) {
	f, err := describe.OpenIndex(ctx, src, o)
	if err != nil {
		return nil, err
	}
	indexes := make([]CarbonIndex, len(f.Indexes))
	for i, x := range f.Indexes {
		indexes[i] = CarbonIndex(x)
	}
	return indexes, nil
}
