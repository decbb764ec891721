package diff

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/variant"
)

// variantEquality compares values, however they are shredded. A null slot is a variant's own null.
func variantEquality(a, b *column.Type) equality {
	readerA, readerB := variant.NewReader(a), variant.NewReader(b)
	return func(a, b *column.Vector) func(i, j int) bool {
		return func(i, j int) bool {
			x, errA := readerA.Read(a, i) // the cursors have checked both
			y, errB := readerB.Read(b, j)
			return errA == nil && errB == nil && variant.Equal(x, y)
		}
	}
}

// printedVariants matches all slots, null or not, where one table is text. JSON has no dates,
// decimals or UUIDs, and only one null, so it is enough that values print alike.
func printedVariants(a, b *column.Type) matcher {
	exactly := variantEquality(a, b)
	return func(a *column.Vector, i int, b *column.Vector, j, n int) int {
		equal := exactly(a, b)
		formatA, formatB := text.Plain(a), text.Plain(b)
		for k := range n {
			x, y := i+k, j+k
			if !equal(x, y) && (a.IsNull(x) || b.IsNull(y) || !sameJSON(formatA(nil, x), formatB(nil, y))) {
				return k
			}
		}
		return n
	}
}

// sameJSON reports whether two texts differ only in how they spell numbers.
func sameJSON(a, b []byte) bool {
	x, y := json.NewDecoder(bytes.NewReader(a)), json.NewDecoder(bytes.NewReader(b))
	x.UseNumber()
	y.UseNumber()
	for {
		tokenA, errA := x.Token()
		tokenB, errB := y.Token()
		if errA != nil || errB != nil {
			return errA == io.EOF && errB == io.EOF
		}
		m, isNumberA := tokenA.(json.Number)
		n, isNumberB := tokenB.(json.Number)
		if tokenA != tokenB && !(isNumberA && isNumberB && sameDigits(string(m), string(n), 0)) {
			return false
		}
	}
}
