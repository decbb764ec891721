package read

import (
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// This file gives out metadata as it is stored, for the caller to keep.

// ChunkOf returns the number of a leaf's chunk in each blocklet, and its dotted path.
func (f *File) ChunkOf(leaf int) (chunk int, path string) {
	return f.leaves[leaf].chunk, f.leaves[leaf].path
}

// Extent returns where a chunk lies, header and pages.
func (f *File) Extent(blocklet, chunk int) format.Extent { return f.blocklets[blocklet].extent(chunk) }

// ChunkHeader reads the header of a chunk. It has no pages if the column is in a
// group that another's chunk holds.
func (f *File) ChunkHeader(env *format.Env, blocklet, chunk int) (*carbondata.DataChunk3, error) {
	header, at := new(carbondata.DataChunk3), f.Extent(blocklet, chunk).Offset
	data, err := readOwned(env, at, int64(f.blocklets[blocklet].info.ColumnDataChunksLength[chunk]))
	if err == nil {
		err = f.blocklets[blocklet].checkChunkHeader(env, chunk, data)
	}
	if err == nil && len(data) > 0 {
		_, err = decodeOwned(env.Budget, data, header, "chunk's header")
	}
	if n := len(header.DataChunkList); err == nil && len(header.PageOffset) != n {
		err = fault.Corrupt("the chunk has %d pages and %d offsets", n, len(header.PageOffset))
	}
	if err != nil {
		return nil, fault.InColumn(fault.InPart(fault.AtOffset(err, at), blockletName(blocklet)), f.entries[chunk].ColumnName)
	}
	return header, nil
}

// An Index is what one writer has said of its data files.
type Index struct {
	Name   string                  `json:"name,omitempty"` // within a merged index
	Header carbondata.IndexHeader  `json:"header"`
	Blocks []carbondata.BlockIndex `json:"blocks"`
}

// ReadIndexes returns the content of a plain or a merged index file.
func ReadIndexes(env *format.Env) ([]Index, error) {
	data, err := readOwned(env, 0, env.Size())
	if err != nil {
		return nil, err
	}
	names, plain := []string{""}, [][]byte{data}
	const firstFieldIsList = 0x19
	if len(data) > 0 && data[0] == firstFieldIsList {
		names, plain, err = splitMerged(env.Budget, data)
		if err != nil {
			return nil, err
		}
	}
	var indexes []Index
	for i, data := range plain {
		x := Index{Name: names[i], Blocks: []carbondata.BlockIndex{}}
		at, err := decodeIndexHeader(env, data, &x.Header)
		for n := 0; err == nil && at < len(data); at += n {
			var block carbondata.BlockIndex
			n, err = decodeOwned(env.Budget, data[at:], &block, "index")
			x.Blocks = append(x.Blocks, block)
		}
		if err != nil {
			return nil, fault.InPart(fault.AtOffset(err, int64(at)), names[i])
		}
		indexes = append(indexes, x)
	}
	return indexes, nil
}

// SortColumns returns the paths of the columns that the schema marks as sorted.
func (f *File) SortColumns() (paths []string) {
	for _, n := range f.sortBy {
		paths = append(paths, n.path)
	}
	return paths
}
