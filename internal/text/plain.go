package text

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// Plain formats the slots of v that are not null as a cell of CSV has them, before it is quoted.
func Plain(v *column.Vector) scalar.Formatter { return plainValue(v) }
