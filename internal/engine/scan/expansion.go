package scan

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// An expansion finds rows that are small as codes, and too large once each code is replaced
// by its entry, as printing or copying the row does. Only a list or a map can repeat a code.
type expansion struct {
	longest map[*column.Vector]int64 // the entry of each dictionary
}

func (e *expansion) checkRows(v *column.Vector, budget *memory.Budget) error {
	if len(v.Children) == 0 || e.atMost(v) <= budget.Limit()/4 {
		return nil
	}
	for i := range v.Len {
		if err := budget.Fits(vec.ExpandedSize(v, i, i+1)); err != nil {
			return err
		}
	}
	return nil
}

// atMost bounds the bytes that all of v's codes stand for.
func (e *expansion) atMost(v *column.Vector) (size int64) {
	for i := range v.Children {
		size += e.atMost(&v.Children[i])
	}
	if v.Dict == nil {
		return size
	}
	longest, ok := e.longest[v.Dict]
	if !ok {
		for i := range v.Dict.Len {
			longest = max(longest, int64(len(v.Dict.Bytes(i))))
		}
		if e.longest == nil {
			e.longest = map[*column.Vector]int64{}
		}
		e.longest[v.Dict] = longest
	}
	return longest * int64(v.Len)
}
