package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/text"
)

// A Page is a page's header and place. Its JSON is that of "colophon pages --json".
type Page struct {
	File   string `json:"file"`
	Group  int    `json:"group"`
	Column string `json:"column"`
	Page   int    `json:"page"`   // within its chunk
	Offset int64  `json:"offset"` // of a Parquet page's header, or a CarbonData page's data
	Header any    `json:"header"` // a *parquet.PageHeader or a *carbondata.DataChunk2
}

// Pages lends each page of the file to visit, until that fails. It passes over a
// chunk whose key is missing, and tells locked.
func (f *File) Pages(ctx context.Context, visit func(*Page) error, locked func(error)) error {
	for group := 0; f.stored != nil && group < f.stored.Groups(); group++ {
		for chunk, c := range f.columns {
			err := f.chunkPages(ctx, &Page{File: f.Name, Group: group, Column: c.path}, chunk, visit)
			if f.parquet != nil && f.parquet.Encrypted() && errors.Is(err, fs.ErrPermission) {
				locked(err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) chunkPages(ctx context.Context, p *Page, chunk int, visit func(*Page) error) (failed error) {
	if f.parquet != nil {
		err := f.ParquetPages(ctx, p.Group, chunk, func(h *parquet.PageHeader, at, _ int64) bool {
			p.Header, p.Offset = h, at
			failed = visit(p)
			p.Page++
			return failed == nil
		})
		return cmp.Or(failed, err)
	}
	header, err := f.CarbonChunk(ctx, p.Group, chunk)
	start := f.carbon.Extent(p.Group, chunk).Offset + int64(f.Footer.BlockletInfoList3[p.Group].ColumnDataChunksLength[chunk])
	for ; err == nil && p.Page < len(header.DataChunkList); p.Page++ {
		p.Header, p.Offset = &header.DataChunkList[p.Page], start+int64(header.PageOffset[p.Page])
		err = visit(p)
	}
	return err
}

type parquetPageRow struct {
	Group    int    `column:"group"`
	Column   string `column:"column"`
	Page     int    `column:"page"`
	Offset   int64  `column:"offset"`
	Type     string `column:"type"`
	Encoding string `column:"encoding"`
	Values   int32  `column:"values"`
	Bytes    int32  `column:"bytes"`
	Raw      int32  `column:"raw"`
	CRC      string `column:"crc"`
}

type carbonPageRow struct {
	Blocklet  int    `column:"blocklet"`
	Column    string `column:"column"`
	Page      int    `column:"page"`
	Offset    int64  `column:"offset"`
	Codec     string `column:"codec"`
	Encodings string `column:"encodings"`
	Rows      int32  `column:"rows"`
	Data      int32  `column:"data"`
	RowIDs    int32  `column:"row ids"`
	Runs      int32  `column:"runs"`
	CRC       string `column:"crc"`
}

// PrintPages prints a line for each page. locked is as for [File.Pages].
func (f *File) PrintPages(ctx context.Context, w io.Writer, locked func(error)) error {
	fmt.Fprintln(w, text.Printable(f.Name))
	if f.parquet != nil {
		t := newListing[parquetPageRow](w, f.Width)
		return t.close(f.Pages(ctx, func(p *Page) error { return t.add(parquetRow(p)) }, locked))
	}
	t := newListing[carbonPageRow](w, f.Width)
	return t.close(f.Pages(ctx, func(p *Page) error {
		h := p.Header.(*carbondata.DataChunk2)
		return t.add(carbonPageRow{
			p.Group, p.Column, p.Page, p.Offset, carbonCodec(h), joinDistinct(carbonEncodings(h)),
			h.NumberOfRowsInpage.Value, h.DataPageLength, h.RowidPageLength.Value, h.RLEPageLength.Value, crcText(h.CRC),
		})
	}, locked))
}

func parquetRow(p *Page) parquetPageRow {
	h := p.Header.(*parquet.PageHeader)
	row := parquetPageRow{
		Group: p.Group, Column: p.Column, Page: p.Page, Offset: p.Offset, Type: h.Type.String(),
		Encoding: none, Bytes: h.CompressedPageSize, Raw: h.UncompressedPageSize, CRC: crcText(h.CRC),
	}
	switch {
	case h.DataPageHeaderV2 != nil:
		row.Encoding, row.Values = h.DataPageHeaderV2.Encoding.String(), h.DataPageHeaderV2.NumValues
	case h.DataPageHeader != nil:
		row.Encoding, row.Values = h.DataPageHeader.Encoding.String(), h.DataPageHeader.NumValues
	case h.DictionaryPageHeader != nil:
		row.Encoding, row.Values = h.DictionaryPageHeader.Encoding.String(), h.DictionaryPageHeader.NumValues
	}
	return row
}

func crcText(crc compact.Optional[int32]) string {
	if !crc.Valid {
		return none
	}
	return fmt.Sprintf("%08x", uint32(crc.Value))
}
