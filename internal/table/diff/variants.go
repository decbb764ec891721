package diff

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/variant"
)

// variantEquality compares values, however they are shredded. JSON has no dates, decimals or
// UUIDs, so beside text it is enough that they print alike.
func variantEquality(a, b *column.Type, printed bool) equality {
	readerA, readerB := variant.NewReader(a), variant.NewReader(b)
	return func(a, b *column.Vector) func(i, j int) bool {
		formatA, formatB := text.Plain(a), text.Plain(b)
		return func(i, j int) bool {
			x, errA := readerA.Read(a, i) // the cursors have checked both
			y, errB := readerB.Read(b, j)
			if errA != nil || errB != nil {
				return false
			}
			return variant.Equal(x, y) || printed && sameJSON(formatA(nil, i), formatB(nil, j))
		}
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
