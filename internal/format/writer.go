package format

import (
	"io"

	"github.com/colophon/colophon/columnar/column"
)

// A Writer encodes batches into one format. Its caller has checked each batch with a
// vec.Checker and the writer's RowCheck, does any sorting, and stops at the first error.
type Writer interface {
	// NullOrder says where the format sorts nulls: first or last, and in a column of
	// text as the given text, unless that is empty.
	NullOrder() (first bool, text string)
	// RowCheck returns nil if the output holds every value of the schema.
	RowCheck() RowCheck
	// Write keeps no reference to b.
	Write(b *column.Batch) error
	// Size returns about the bytes of the groups that have ended, with their part of the
	// footer, and the bytes that the rows after them had before they were encoded.
	Size() (stored, open int64)
	// Flush ends the current group.
	Flush() error
	// Close writes what is buffered, and the footer.
	Close() error
	// Abort stops the writer's goroutines, and writes no more.
	Abort()
}

// A RowCheck finds the first row of b, from a given one on, that a writer cannot store. The error
// names the column. b has passed a vec.Checker.
type RowCheck func(b *column.Batch, from int) (row int, err error)

// A FileWriter is the Writer of a driver.
type FileWriter interface {
	Writer

	// Another returns a writer of other rows of the same table. It makes one data file, and
	// any index of it, and tag is part of their names. It closes a file only if that is
	// complete. Calls of Another may overlap each other, but no other call.
	Another(create Creator, tag string) (FileWriter, error)

	// SetConcurrency replaces the workers, and lets go of the working memory. It is called
	// only when no group is open.
	SetConcurrency(n int)
}

// A Substituter is a FileWriter that stores some types as others.
type Substituter interface {
	// StoredSchema returns its columns with the types that a reader will find.
	StoredSchema() column.Schema
}

// A Creator makes a file in a folder.
type Creator func(name string) (io.WriteCloser, error)

// A Rewriter is a Writer that can keep more of a stored file than its rows. Each
// method that takes a file does nothing for one of a format that it does not know.
type Rewriter interface {
	Writer

	// MayCopy reports whether CopyGroups is worth a try. It reads nothing.
	MayCopy(source File) bool
	// CopyGroups appends all of a file's groups as they are stored, or reports false
	// and appends none.
	CopyGroups(source File, env *Env) (bool, error)

	// Resemble gives the next rows the codec and the Bloom filters that a copy of the file
	// would have kept.
	Resemble(source File)

	// Orders returns, for each group of a file, the order of its rows that the output
	// can record. It returns nil if the file claims none.
	Orders(source File, env *Env) [][]SortKey
	// StartRun says that the next rows are in that order, or for nil in none that is known.
	StartRun(order []SortKey) error
}

// A Categorizer is a Writer that can keep the dictionaries of stored files.
type Categorizer interface {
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
