package table

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// IsInferred reports whether a column is a partition key whose type is only a guess
// from the names of folders: no file stores it, and no schema declares it.
func (d *Dataset) IsInferred(name string) bool {
	if len(d.options.Schema.Fields) > 0 || d.keys.Index(name) < 0 {
		return false
	}
	return !slices.ContainsFunc(d.Files, func(f *File) bool { return indexOfKey(f.ownSchema(), name) >= 0 })
}

// AppendKey appends to v, as v's type, what the folders of the named file say of a key.
func (d *Dataset) AppendKey(v *column.Vector, file, key string) error {
	if i, ok := d.Find(file); ok {
		if kv := d.Files[i].folderOf(key); kv != nil {
			return kv.appendTo(v)
		}
	}
	v.AppendNull()
	return nil
}
