package format

import (
	"github.com/colophon/colophon/columnar/column"
)

// A Writer encodes batches into one format. Its caller has checked each batch
// with a vec.Checker, does any sorting, and stops at the first error.
type Writer interface {
	// NullOrder says where the format sorts nulls: first or last, and in a column of
	// text as the given text, unless that is empty.
	NullOrder() (first bool, text string)
	// Write keeps no reference to b.
	Write(b *column.Batch) error
	// Flush ends the current group.
	Flush() error
	// Close writes what is buffered, and the footer.
	Close() error
	// Abort stops the writer's goroutines, and writes no more.
	Abort()
}

// A Rewriter is a Writer that can keep more of a stored file than its rows. Each
// method that takes a file does nothing for one of a format that it does not know.
type Rewriter interface {
	Writer

	// MayCopy reports whether CopyGroups is worth a try. It reads nothing.
	MayCopy(source File) bool
	// CopyGroups appends all of a file's groups as they are stored, or reports false
	// and appends none.
	CopyGroups(source File, env *Env) (bool, error)

	// Orders returns, for each group of a file, the order of its rows that the output
	// can record. It returns nil if the file claims none.
	Orders(source File, env *Env) [][]SortKey
	// StartRun says that the next rows are in that order, or for nil in none that is known.
	StartRun(order []SortKey) error

	// ExpectCategories announces the rows of a file in which a leaf is categorical, so
	// that its dictionary is data. from numbers the leaf in that file.
	ExpectCategories(leaf int, source File, from int, env *Env)
}

// A SortKey is a leaf of the output that rows are ordered by.
type SortKey struct {
	Leaf                   int
	Descending, NullsFirst bool
}

// Storage tells how a Rewriter has stored the leaves of the groups that it has ended.
type Storage interface {
	// KeptCategories reports whether every chunk has the dictionary that all the inputs had.
	KeptCategories(leaf int) bool
	// HasNulls reports whether the leaf is known to have a null.
	HasNulls(leaf int) bool
	// HasDeltas reports whether some page has a DELTA encoding.
	HasDeltas(leaf int) bool
	// Hides reports whether the leaf is encrypted, and the footer is not.
	Hides(leaf int) bool
}
