package arrowio

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// importArray fills v, an empty vector of the field n, with some slots of an array. v may share
// the array's memory, so nothing must be appended to it afterwards.
func importArray(v *column.Vector, n colpath.Node, data arrow.ArrayData, s slots) error {
	s, err := s.within(data)
	if err != nil {
		return err
	}
	kind := n.Type.Kind
	switch t := storageOf(data.DataType()).(type) {
	case *arrow.NullType:
		appendNulls(v, s.n)
		return nil
	case *arrow.DictionaryType:
		return importDictionary(v, n, t, data, s)
	case *arrow.RunEndEncodedType:
		return importRuns(v, n, data, s)
	case *arrow.StructType:
		if kind != column.Struct {
			return mismatch(v.Type, t)
		}
		v.Len, v.Valid = s.n, s.valid
		return importMembers(v.Children, n, t.Fields(), data.Children(), s)
	case arrow.ListLikeType:
		if kind != column.List && kind != column.Map || (kind == column.Map) != (t.ID() == arrow.MAP) {
			return mismatch(v.Type, t)
		}
		return importList(v, n, data, s)
	}
	return importLeaf(v, data, s)
}

func mismatch(t *column.Type, from arrow.DataType) error {
	return fault.Schema("a column of %v cannot take Arrow's %v", t, from)
}

func importList(v *column.Vector, n colpath.Node, data arrow.ArrayData, s slots) error {
	if len(data.Children()) != 1 {
		return errMalformed
	}
	children := data.Children()
	r, err := rangesOf(data, s, children[0].Len())
	if err != nil {
		return err
	}
	v.Len, v.Valid, v.Offsets = s.n, s.valid, r.offsets
	elements := r.elements()
	if n.Type.Kind == column.Map {
		entries := children[0]
		elements, err = elements.within(entries)
		children = entries.Children()
		if err != nil || len(children) != 2 {
			return errMalformed
		}
	}
	for i, child := range children {
		if err := importArray(&v.Children[i], n.Child(i), child, elements); err != nil {
			return fault.InColumn(err, n.Child(i).Path)
		}
	}
	return nil
}

func importDictionary(v *column.Vector, n colpath.Node, t *arrow.DictionaryType, data arrow.ArrayData, s slots) error {
	entries, _ := data.Dictionary().(*array.Data)
	if entries == nil && s.n == 0 {
		return nil
	}
	if entries == nil {
		return errMalformed
	}
	index, err := integers(t.IndexType, data, s)
	if err != nil {
		return err
	}
	chosen := slots{n: s.n, index: index, valid: s.valid}
	dict := importEntries(n, entries, s.n)
	if dict == nil {
		return importArray(v, n, entries, chosen)
	}
	if !chosen.liesBelow(dict.Len) {
		return errMalformed
	}
	v.Len, v.Valid, v.Offsets = s.n, s.valid, nil
	v.Dict, v.Codes = dict, make([]uint32, s.n)
	for i, code := range index {
		v.Codes[i] = uint32(code)
	}
	return nil
}

// importEntries returns a dictionary for so many rows, or nil if they had better have their own
// values. An entry that does not fit the column is no error, since it may be unused.
func importEntries(n colpath.Node, entries arrow.ArrayData, rows int) *column.Vector {
	if vec.StorageOf(&n.Type) != vec.Bytes || entries.Len() == 0 || entries.Len() > rows {
		return nil
	}
	dict := new(column.Vector)
	dict.Reset(&n.Type)
	err := importArray(dict, n, entries, slots{n: entries.Len()})
	if err != nil || dict.Dict != nil || vec.NullCount(dict) > 0 {
		return nil
	}
	return dict
}

func importRuns(v *column.Vector, n colpath.Node, data arrow.ArrayData, s slots) error {
	if len(data.Children()) != 2 {
		return errMalformed
	}
	runs, values := data.Children()[0], data.Children()[1]
	ends, err := integers(runs.DataType(), runs, slots{n: runs.Len(), from: runs.Offset()})
	if err != nil || !sort.IntsAreSorted(ends) {
		return errMalformed
	}
	index := make([]int, s.n)
	for i := range index {
		index[i] = sort.SearchInts(ends, s.at(i)+1)
		if index[i] == len(ends) && !s.isNull(i) {
			return errMalformed
		}
	}
	return importArray(v, n, values, slots{n: s.n, index: index, valid: s.valid})
}
