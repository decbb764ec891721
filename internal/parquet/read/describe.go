package read

import (
	"github.com/colophon/colophon/gen/parquet"
)

// ChunkOf returns the number of a leaf's chunk in each row group, or -1 if it has
// none, and the leaf's dotted path.
func (f *File) ChunkOf(leaf int) (chunk int, path string) {
	if f.leaves[leaf].element == nil {
		return -1, ""
	}
	return int(f.leaves[leaf].column), f.path(leaf)
}

// Element returns how a leaf is stored, or nil if it is not. It has no name and no id.
func (f *File) Element(leaf int) *parquet.SchemaElement { return f.leaves[leaf].element }
