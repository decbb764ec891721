// Package encoding has what CarbonData's reader and writer must agree on: names,
// limits, the encoder metadata of a page, stored numbers, and checksums.
package encoding

const (
	FormatVersion = 3
	MaxPageRows   = 32000
	TrailerBytes  = 8 // the footer's offset

	// Keys of a footer's extra_info that describe the writer, not the data.
	OurName      = "Colophon"
	WrittenByKey = "written_by"
	VersionKey   = "version"

	// ExactKey stands in a blocklet's unused start key to say that its floats
	// were stored without loss, so that their bounds hold. It is well formed:
	// two lengths, then the bytes.
	ExactKey = "\x00\x00\x00\x00\x00\x00\x00\x05exact"
)

// The endings of the names of a table's files.
const (
	DataSuffix   = ".carbondata"
	IndexSuffix  = ".carbonindex"
	MergedSuffix = ".carbonindexmerge"
	DeltaSuffix  = ".deletedelta"
)
