package main

import (
	"os"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/kernel/le"
)

// A page is one page of a benchmark file.
type page struct {
	column string
	plain  []byte
	stored []byte // as the file has it
}

// readPages returns the compressed pages of the first row group of a file.
func readPages(path string, codec compress.Codec) (pages []page) {
	file := measure.Must(os.ReadFile(path))
	var meta parquet.FileMetaData
	measure.Check(compact.Unmarshal(file[len(file)-8-int(le.Load32(file, len(file)-8)):], &meta))
	var d compact.Decoder
	for _, c := range meta.RowGroups[0].Columns {
		start := c.MetaData.DataPageOffset
		if o := c.MetaData.DictionaryPageOffset; o.Valid {
			start = o.Value
		}
		for chunk := file[start:][:c.MetaData.TotalCompressedSize]; len(chunk) > 0; {
			var h parquet.PageHeader
			chunk = chunk[measure.Must(d.Decode(chunk, &h)):]
			body, size := chunk[:h.CompressedPageSize], h.UncompressedPageSize
			chunk = chunk[len(body):]
			if v2 := h.DataPageHeaderV2; v2 != nil {
				if !v2.GetIsCompressed() {
					continue
				}
				levels := v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength
				body, size = body[levels:], size-levels
			}
			p := page{c.MetaData.PathInSchema[0], make([]byte, size), body}
			measure.Check(compress.Decode(codec, p.plain, p.stored))
			pages = append(pages, p)
		}
	}
	return pages
}
