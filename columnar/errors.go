package columnar

import "github.com/colophon/colophon/internal/sys/fault"

// An Error says what went wrong and where. Find it with errors.As. Its fields are:
//
//	File   string // "" if unknown, as are Part and Column
//	Part   string // such as "row group 3" or "blocklet 0, page 2"
//	Column string // dotted path
//	Row    int64  // from 0; -1 if unknown
//	Offset int64  // byte in the file; -1 if unknown
//	Err    error  // the cause
//
// The cause matches [ErrCorrupt], [ErrSchema], [ErrLimit] or
// errors.ErrUnsupported, or is the error of a source, a sink or a context.
type Error = fault.Error

var (
	// ErrCorrupt means that a file's bytes break their format.
	ErrCorrupt = fault.ErrCorrupt
	// ErrSchema means that a name, type, filter or value does not fit the schema.
	ErrSchema = fault.ErrSchema
	// ErrLimit means that something is too large or too deep.
	ErrLimit = fault.ErrLimit
)
