// Package read reads Parquet files for the scan engine.
//
// A File notes where things lie in its footer, and decodes the metadata of a chunk when a
// scan asks for it. A value then passes through pages (I/O, checksums,
// decryption), a leafReader (levels, decompression, package encoding, conversion
// to the logical type) and, if it is nested, a nestedReader.
//
// A column holds one copy of its current page, and its dictionary while pages use it. It
// gives both back with its chunk's last value, but for a dictionary that vectors point to.
package read

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

const (
	magicSize   = 4
	trailerSize = 4 + magicSize // the footer's length, and the magic
)

// A File is a [format.File].
type File struct {
	dataEnd int64 // where the footer starts
	// The footer is held, decrypted, unless it is large and cheap to read again.
	footer     []byte
	footerSize int64
	reread     func(p []byte, off int64) error

	meta   parquet.FileMetaData
	chunks [][]uint32 // for each row group, where in the footer each ColumnChunk starts, and the last ends

	schema  column.Schema
	leaves  []leaf
	columns int // leaves that have chunks

	writer   writer
	calendar legacyCalendar
	keys     *keyring // nil if the file is not encrypted
	indexes  indexCache
}

// Open reads the footer of a file that ends in one of Parquet's magics. keys may be nil.
func Open(env *format.Env, keys *format.Keys) (*File, error) {
	size := env.Size()
	if size < magicSize+trailerSize {
		return nil, fault.AtOffset(fault.Corrupt("%d bytes are too few for a Parquet file", size), 0)
	}
	trailer := make([]byte, trailerSize)
	if err := env.ReadAt(trailer, size-trailerSize); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	f := &File{dataEnd: size - trailerSize - length, footerSize: length, reread: env.Reread}
	if f.dataEnd < magicSize {
		return nil, fault.AtOffset(fault.Corrupt("a footer of %d bytes cannot lie in a file of %d", length, size), size-trailerSize)
	}
	if err := f.load(env, string(trailer[4:]) == "PARE", keys); err != nil {
		return nil, fault.InPart(fault.AtOffset(err, f.dataEnd), "footer")
	}
	return f, nil
}

func (f *File) load(env *format.Env, encrypted bool, keys *format.Keys) (err error) {
	if err := env.Fits(f.footerSize); err != nil {
		return err
	}
	if encrypted || f.reread == nil || f.footerSize <= footerWindow {
		if err := f.holdFooter(env); err != nil {
			return err
		}
	}
	if encrypted {
		f.keys, f.footer, err = decryptFooter(f.footer, keys)
		if err != nil {
			return err
		}
		f.footerSize = int64(len(f.footer))
	}
	end, err := f.parse(env)
	if err != nil {
		return err
	}
	if !encrypted && f.meta.EncryptionAlgorithm != nil {
		if f.footer == nil { // a signature vouches only for the bytes that it was checked on
			*f = File{dataEnd: f.dataEnd, footerSize: f.footerSize}
			return f.load(env, false, keys)
		}
		f.keys, err = checkSignedFooter(&f.meta, f.footer[:end], f.footer[end:], keys)
		if err != nil {
			return err
		}
	}
	f.identifyWriter()
	f.findCalendar()
	return f.checkGroups()
}

func (f *File) holdFooter(env *format.Env) error {
	if err := env.Take(f.footerSize); err != nil {
		return err
	}
	f.footer = make([]byte, f.footerSize)
	return env.ReadAt(f.footer, f.dataEnd)
}

func (f *File) checkGroups() error {
	var total int64
	for i := range f.meta.RowGroups {
		rows := f.Rows(i)
		if rows < 0 || rows > math.MaxInt64-total {
			return fault.Corrupt("row group %d claims %d rows", i, rows)
		}
		total += rows
		if len(f.chunks[i])-1 != f.columns {
			return fault.Corrupt("row group %d has %d chunks, and the schema %d columns", i, len(f.chunks[i])-1, f.columns)
		}
	}
	if stated := f.meta.NumRows; stated != total && stated != 0 { // some writers leave it 0
		return fault.Corrupt("the file claims %d rows, and its row groups %d", stated, total)
	}
	return nil
}

// Schema implements [format.File], as do Groups, Rows and Metadata.
func (f *File) Schema() column.Schema { return f.schema }

func (f *File) Groups() int { return len(f.meta.RowGroups) }

func (f *File) Rows(group int) int64 { return f.meta.RowGroups[group].NumRows }

func (f *File) Metadata() []format.KeyValue {
	pairs := make([]format.KeyValue, len(f.meta.KeyValueMetadata))
	for i, kv := range f.meta.KeyValueMetadata {
		pairs[i] = format.KeyValue{Key: strings.Clone(kv.Key), Value: strings.Clone(kv.Value.Value), NoValue: !kv.Value.Valid}
	}
	return pairs
}

// Encrypted reports whether the footer or any column is encrypted.
func (f *File) Encrypted() bool { return f.keys != nil }

// FooterOffset returns where the footer starts.
func (f *File) FooterOffset() int64 { return f.dataEnd }

// Footer returns all the metadata, for the caller to keep. Chunks whose keys are
// at hand have their own metadata decrypted.
func (f *File) Footer() (*parquet.FileMetaData, error) {
	meta := new(parquet.FileMetaData)
	footer, err := new(footerCache).read(f, 0, f.footerSize)
	if err == nil {
		err = unmarshalFront(footer, meta)
	}
	if err != nil {
		return nil, fault.InPart(fault.AtOffset(err, f.dataEnd), "footer")
	}
	for group := range meta.RowGroups {
		chunks := meta.RowGroups[group].Columns
		if len(chunks) != f.columns {
			return nil, fault.Corrupt("the footer lists its row groups twice")
		}
		for i := range f.leaves {
			if l := &f.leaves[i]; l.element != nil {
				if _, err := f.unlock(&chunks[l.column], group, i); err != nil && !isMissingKey(err) {
					return nil, f.inChunk(err, group, i)
				}
			}
		}
	}
	return meta, nil
}
