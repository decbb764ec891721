package carbon_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/testkit/must"
)

// A storedFile is a Snappy data file taken apart, so that a test can look at any
// piece, or change it and put the file together again. Its checksums are then wrong.
type storedFile struct {
	header carbondata.FileHeader
	footer carbondata.FileFooter3
	chunks [][]storedChunk // by blocklet

	placed func() // if set, is called once the chunks' offsets are in the footer
}

type storedChunk struct {
	header carbondata.DataChunk3
	pages  []storedPage
	placed func() // if set, is called once the pages' offsets are in the header
}

type storedPage struct {
	*carbondata.DataChunk2
	values, ids, runs []byte
}

// decode returns the length of the struct.
func decode(t testing.TB, data []byte, v compact.Struct) int {
	t.Helper()
	n, err := new(compact.Decoder).Decode(data, v)
	must.Succeed(t, err)
	return n
}

func encode(t testing.TB, dst []byte, v compact.Struct) []byte {
	t.Helper()
	dst, err := compact.Append(dst, v)
	must.Succeed(t, err)
	return dst
}

func snappy(data ...byte) []byte { return compress.Encode(compress.Snappy, compress.Fast, nil, data) }

// files returns the files of a folder whose names end that way, of which there are some.
func files(t testing.TB, dir, suffix string) []string {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "*"+suffix))
	if len(names) == 0 {
		t.Fatalf("%s has no %s file", dir, suffix)
	}
	return names
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	must.Succeed(t, err)
	return data
}

// takeApart reads the first data file of a folder.
func takeApart(t testing.TB, dir string) *storedFile {
	data, f := readFile(t, files(t, dir, ".carbondata")[0]), new(storedFile)
	decode(t, data, &f.header)
	decode(t, data[binary.BigEndian.Uint64(data[len(data)-8:]):], &f.footer)
	for _, info := range f.footer.BlockletInfoList3 {
		chunks := make([]storedChunk, len(info.ColumnDataChunksOffsets))
		for i, offset := range info.ColumnDataChunksOffsets {
			c, length := &chunks[i], int64(info.ColumnDataChunksLength[i])
			if length > 0 {
				decode(t, data[offset:], &c.header)
			}
			for k := range c.header.DataChunkList {
				h, rest := &c.header.DataChunkList[k], data[offset+length+int64(c.header.PageOffset[k]):][:c.header.PageLength[k]]
				size, _ := compress.DecodedLen(compress.Snappy, rest[:h.DataPageLength])
				values := make([]byte, size)
				must.Succeed(t, compress.Decode(compress.Snappy, values, rest[:h.DataPageLength]))
				rest = rest[h.DataPageLength:]
				c.pages = append(c.pages, storedPage{h, values, rest[:h.RowidPageLength.Value], rest[h.RowidPageLength.Value:]})
			}
		}
		f.chunks = append(f.chunks, chunks)
	}
	return f
}

// column returns the place of a column in storage order.
func (f *storedFile) column(name string) int {
	for i, e := range f.header.ColumnSchema {
		if e.ColumnName == name {
			return i
		}
	}
	panic("no column " + name)
}

func (f *storedFile) bytes(t testing.TB) []byte {
	data := encode(t, nil, &f.header)
	for b, chunks := range f.chunks {
		info := &f.footer.BlockletInfoList3[b]
		for i := range chunks {
			header, pages := chunks[i].bytes(t)
			info.ColumnDataChunksOffsets[i], info.ColumnDataChunksLength[i] = int64(len(data)), int32(len(header))
			data = append(append(data, header...), pages...)
		}
		info.MeasureOffsets = int64(len(data))
	}
	if f.placed != nil {
		f.placed()
	}
	return binary.BigEndian.AppendUint64(encode(t, data, &f.footer), uint64(len(data)))
}

func (c *storedChunk) bytes(t testing.TB) (header, pages []byte) {
	if len(c.pages) == 0 {
		return nil, nil
	}
	for k, p := range c.pages {
		start, values := len(pages), snappy(p.values...)
		pages = append(append(append(pages, values...), p.ids...), p.runs...)
		p.DataPageLength = int32(len(values))
		p.RowidPageLength = compact.Some(int32(len(p.ids)))
		p.RLEPageLength = compact.Some(int32(len(p.runs)))
		c.header.PageOffset[k], c.header.PageLength[k] = int32(start), int32(len(pages)-start)
	}
	if c.placed != nil {
		c.placed()
	}
	return encode(t, nil, &c.header), pages
}

// save writes the file into a new folder, and returns its path.
func (f *storedFile) save(t testing.TB) string {
	name := filepath.Join(t.TempDir(), "altered.carbondata")
	must.Succeed(t, os.WriteFile(name, f.bytes(t), 0o644))
	return name
}
