package read_test

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/table"
)

const (
	required = parquet.FieldRepetitionTypeRequired
	optional = parquet.FieldRepetitionTypeOptional
	repeated = parquet.FieldRepetitionTypeRepeated
)

// A page is a header, whose sizes are filled in if they are 0, and a body.
type page struct {
	parquet.PageHeader
	body []byte
}

// unhex reads hex digits, with 'text in quotes' among them.
func unhex(s string) (b []byte) {
	for i, part := range strings.Split(s, "'") {
		raw, err := hex.DecodeString(strings.ReplaceAll(part, " ", ""))
		if i%2 == 1 {
			raw = []byte(part)
		} else if err != nil {
			panic(err)
		}
		b = append(b, raw...)
	}
	return b
}

func dataPage(values int32, e parquet.Encoding, body string) page {
	h := &parquet.DataPageHeader{NumValues: values, Encoding: e, DefinitionLevelEncoding: parquet.EncodingRLE, RepetitionLevelEncoding: parquet.EncodingRLE}
	return page{parquet.PageHeader{Type: parquet.PageTypeDataPage, DataPageHeader: h}, unhex(body)}
}

func dictionaryPage(entries int32, body string) page {
	return page{parquet.PageHeader{Type: parquet.PageTypeDictionaryPage, DictionaryPageHeader: &parquet.DictionaryPageHeader{NumValues: entries}}, unhex(body)}
}

func (p page) with(change func(h *parquet.PageHeader)) page {
	change(&p.PageHeader)
	return p
}

func leaf(r parquet.FieldRepetitionType, t parquet.Type) parquet.SchemaElement {
	return parquet.SchemaElement{Name: "x", RepetitionType: compact.Some(r), Type: compact.Some(t)}
}

func text(r parquet.FieldRepetitionType) parquet.SchemaElement {
	e := leaf(r, parquet.TypeByteArray)
	e.ConvertedType = compact.Some(parquet.ConvertedTypeUTF8)
	return e
}

// A handmade file has one leaf and one row group, and owes nothing to our writer.
type handmade struct {
	leaf   parquet.SchemaElement
	rows   int64
	pages  []page
	change func(m *parquet.FileMetaData) // may be nil
}

func (h handmade) bytes() []byte {
	file := []byte("PAR1")
	chunk := &parquet.ColumnMetaData{Type: h.leaf.Type.Value, DataPageOffset: 4, PathInSchema: []string{"x"}}
	for _, p := range h.pages {
		for _, size := range []*int32{&p.CompressedPageSize, &p.UncompressedPageSize} {
			if *size == 0 {
				*size = int32(len(p.body))
			}
		}
		if p.DataPageHeader != nil {
			chunk.NumValues += int64(p.DataPageHeader.NumValues)
		}
		file, _ = compact.Append(file, &p.PageHeader)
		file = append(file, p.body...)
	}
	chunk.TotalCompressedSize = int64(len(file) - 4)
	meta := &parquet.FileMetaData{
		NumRows:   h.rows,
		Schema:    []parquet.SchemaElement{{NumChildren: compact.Some[int32](1)}, h.leaf},
		RowGroups: []parquet.RowGroup{{NumRows: h.rows, Columns: []parquet.ColumnChunk{{MetaData: chunk}}}},
	}
	if h.change != nil {
		h.change(meta)
	}
	return withFooter(file, meta)
}

func withFooter(data []byte, meta *parquet.FileMetaData) []byte {
	footer, err := compact.Marshal(meta)
	if err != nil {
		panic(err)
	}
	return append(binary.LittleEndian.AppendUint32(slices.Concat(data, footer), uint32(len(footer))), "PAR1"...)
}

// values returns the JSON of a one-column file's values, joined by spaces, up to the first error.
func values(t *testing.T, file []byte, q scan.Query) (string, error) {
	d, err := open(t, file, table.Options{MemoryLimit: 16 << 20})
	if err != nil {
		return "", err
	}
	rows, err := render(t, d, q)
	return strings.TrimSpace(strings.NewReplacer(`{"x":`, "", "}\n", " ").Replace(string(rows))), err
}
