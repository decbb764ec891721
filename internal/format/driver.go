package format

import (
	"io"

	"github.com/colophon/colophon/columnar/column"
)

// A Driver is a file format. Package table lists them all.
type Driver interface {
	// Name is what messages call the format, and Extension what its files end in.
	Name() string
	Extension() string

	// Sniff reports whether a file is meant to be of the format, though it may be
	// damaged or of a version that Open refuses. Reads of either end are cheap.
	Sniff(in Input) (bool, error)

	// Open reads the metadata of a file that Sniff has accepted.
	Open(env *Env, o OpenOptions) (File, error)

	// NewWriter refuses the options that the format lacks, before it touches out.
	// s has passed vec.CheckSchema, and no size in o is negative.
	NewWriter(out Sink, s column.Schema, o *WriteOptions) (FileWriter, error)
}

// OpenOptions say how to open a file.
type OpenOptions struct {
	Keys *Keys // may be nil
}

// A Sink is where a writer's output goes. A driver calls one of its methods, once.
type Sink interface {
	// File makes the output one file.
	File() (io.Writer, error)

	// Folder makes the output a folder, which may replace one whose files are all
	// replaceable, and returns what creates a file in it. If the output can only be
	// a stream, single is set, and create may be called once.
	Folder(replaceable func(name string) bool) (create Creator, single bool, err error)
}
