// Package parquet is the driver of Apache Parquet. Package read has its reader, write
// its writer, and encoding what both must agree on. Files of the specification, such as
// Encodings.md, are those of the repository apache/parquet-format.
//
// A file is laid out as follows (README.md, "File format"):
//
//	"PAR1"                          "PARE" if the footer is encrypted
//	row group 0
//	    chunk of leaf 0
//	        dictionary page         if any
//	        data page               a PageHeader, and then:
//	            repetition levels   if the leaf is below a list
//	            definition levels   if it, or what is above it, can be null or empty
//	            values              without the nulls
//	        data page ...
//	    chunk of leaf 1 ...
//	    Bloom filters               ours follow their group; others put them last
//	row group 1 ...
//	column indexes                  the bounds of each page
//	offset indexes                  the place and the first row of each page
//	FileMetaData                    the schema, and the place and bounds of each chunk
//	its length                      4 bytes, little-endian
//	"PAR1"                          or "PARE"
//
// Headers, indexes and the footer are Thrift, in the compact protocol. A page of version
// 1 compresses its levels with its values, and one of version 2 only its values.
package parquet

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Driver is the [format.Driver] of Parquet.
type Driver struct{}

func (Driver) Name() string      { return "Parquet" }
func (Driver) Extension() string { return write.Extension }

// Sniff looks for a magic at either end. The start is read only if the end has none.
func (Driver) Sniff(in format.Input) (bool, error) {
	found, err := hasMagic(in, in.Size()-magicBytes)
	if found || err != nil {
		return found, err
	}
	return hasMagic(in, 0)
}

func (Driver) Open(env *format.Env, o format.OpenOptions) (format.File, error) {
	finished, err := hasMagic(env, env.Size()-magicBytes)
	if err != nil {
		return nil, err
	}
	if !finished {
		return nil, fault.AtOffset(fault.Corrupt("a Parquet file with no footer: it is truncated, or still being written"), env.Size())
	}
	f, err := read.Open(env, o.Keys)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (d Driver) NewWriter(out format.Sink, s column.Schema, o *format.WriteOptions) (format.FileWriter, error) {
	err := o.Check(d, format.Uncompressed, format.LZ4, format.TightCompression, format.BloomFilters, format.ChosenEncodings,
		format.DictionaryLimit, format.ModernEncodings, format.PagesV2, format.Encrypting)
	if err != nil {
		return nil, err
	}
	file, err := out.File()
	if err != nil {
		return nil, err
	}
	w, err := write.NewWriter(file, s, *o)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// What callers find by asking would go missing in silence.
var (
	_ format.Protected   = (*read.File)(nil)
	_ format.Numbered    = (*read.File)(nil)
	_ format.Rewriter    = (*write.Writer)(nil)
	_ format.Categorizer = (*write.Writer)(nil)
	_ format.Encrypter   = (*write.Writer)(nil)
)

const magicBytes = 4

func hasMagic(in format.Input, offset int64) (bool, error) {
	if in.Size() < magicBytes {
		return false, nil
	}
	magic := make([]byte, magicBytes)
	err := in.ReadAt(magic, offset)
	return string(magic) == "PAR1" || string(magic) == "PARE", err
}
