// Package carbon is the driver of Apache CarbonData's V3 format, and the catalog of its
// tables. Package read has its reader, write its writer, and encoding what both must
// agree on. "Java" in all of them is Apache's own implementation, whose behaviour is the
// only full specification.
//
// A data file is laid out as follows:
//
//	FileHeader                      the schema, as a flat list of entries
//	blocklet 0
//	    chunk of entry 0            dimensions first, and then measures
//	        DataChunk3              the header of every page, and any local dictionary
//	        page                    of at most 32,000 rows:
//	            values              compressed
//	            row ids             if it has an inverted index
//	            runs                if its values are run-length encoded
//	        page ...
//	    chunk of entry 1 ...        a list, map or struct has one, as do its children
//	blocklet 1 ...
//	FileFooter3                     the place and bounds of each chunk
//	its offset                      8 bytes, big-endian
//
// Headers and the footer are Thrift, in the compact protocol. There is no magic.
//
// A table is a folder in one of two forms:
//
//	part-*.carbondata               as the SDK writes it: data files,
//	*.carbonindex                   and for each writer an index that repeats their footers
//
//	Metadata/schema                 as Spark keeps it: the current columns,
//	Metadata/tablestatus            which loads are live,
//	Metadata/segments/              the index files of each,
//	Fact/Part0/Segment_*/           and their data and index files
package carbon

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/format"
)

// Driver is the [format.Driver] of CarbonData.
type Driver struct{}

func (Driver) Name() string      { return "CarbonData" }
func (Driver) Extension() string { return encoding.DataSuffix }

// Sniff also accepts V1 and V2, so that Open can refuse them by name.
func (Driver) Sniff(in format.Input) (bool, error) {
	head := make([]byte, min(in.Size(), 3))
	if err := in.ReadAt(head, 0); err != nil {
		return false, err
	}
	return read.StartsWithHeader(head) || read.RefuseOld(in) != nil, nil
}

func (Driver) Open(env *format.Env, _ format.OpenOptions) (format.File, error) {
	f, err := read.Open(env)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (d Driver) NewWriter(out format.Sink, s column.Schema, o *format.WriteOptions) (format.FileWriter, error) {
	if err := o.Check(d, format.InvertedIndexes, format.ColumnGroups, format.LongStringType, format.FileLimit); err != nil {
		return nil, err
	}
	create, single, err := out.Folder(isTableFile)
	if err != nil {
		return nil, err
	}
	w, err := write.NewWriter(create, s, write.Options{WriteOptions: *o, SingleFile: single})
	if err != nil {
		return nil, err
	}
	return w, nil
}
