package read

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// The ids of FileMetaData.schema, FileMetaData.row_groups and RowGroup.columns.
const schemaField, rowGroupsField, columnsField = 2, 4, 1

// footerWindow is how much is read at once of a footer that is not held whole.
const footerWindow = 256 << 10

// thriftError gives an error of the codec its sentinel.
func thriftError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, compact.ErrLimit):
		return fault.Limit("%v", err)
	}
	return fault.Corrupt("%v", err)
}

// unmarshalFront is compact.Unmarshal for a struct that padding or a signature may follow.
func unmarshalFront(b []byte, v compact.Struct) error {
	_, err := new(compact.Decoder).Decode(bytes.Clone(b), v)
	return thriftError(err)
}

// A footerScanner goes once through a FileMetaData. It builds the schema, notes
// where each ColumnChunk lies, and copies all else into thin: the same struct
// with those lists empty, for the generated code to decode.
type footerScanner struct {
	*File
	window
	rest []byte // what is in memory from the position on
	at   int64  // in the footer
	thin []byte
	*footerTools
}

// footerTools cost more to make than a small footer does to parse, so files share them.
type footerTools struct {
	skipper wire.Skipper
	decoder compact.Decoder
}

var spareFooterTools = sync.Pool{New: func() any { return new(footerTools) }}

// parse returns where the FileMetaData ends in the footer.
func (f *File) parse(env *format.Env) (end int64, err error) {
	s := &footerScanner{File: f, window: window{env: env}, rest: f.footer}
	defer s.close()
	s.footerTools = spareFooterTools.Get().(*footerTools)
	defer spareFooterTools.Put(s.footerTools)
	err = s.fields(func(id int16) func(int) error {
		switch id {
		case schemaField:
			return s.buildSchema
		case rowGroupsField:
			return s.rowGroups
		}
		return nil
	})
	if err != nil {
		return 0, fault.AtOffset(err, f.dataEnd+s.at)
	}
	if err := s.decodeThin(); err != nil {
		return 0, thriftError(err)
	}
	if len(f.chunks) != len(f.meta.RowGroups) {
		return 0, fault.Corrupt("%d row groups have %d lists of chunks", len(f.meta.RowGroups), len(f.chunks))
	}
	return s.at, nil
}

// decodeThin sets the file's metadata from s.thin.
func (s *footerScanner) decodeThin() error {
	const small = 16 << 10 // and so cheaper to copy than a decoder is to keep
	d := &s.decoder
	if len(s.thin) > small {
		d = new(compact.Decoder)
	}
	d.MaxMemory = max(1, min(s.env.Limit()-s.env.Used(), wire.DenseMemory(int(s.at))))
	_, err := d.Decode(s.thin, &s.meta)
	d.MaxMemory = 0
	if d == &s.decoder {
		s.meta = *s.meta.Clone()
	}
	return err
}

// step moves past what read takes, and returns that. It reads on and tries again
// if read wants more.
func (s *footerScanner) step(read func(b []byte) (int, error)) ([]byte, error) {
	for {
		n, err := read(s.rest)
		if err == nil {
			taken := s.rest[:n]
			s.rest, s.at = s.rest[n:], s.at+int64(n)
			return taken, nil
		}
		left := s.footerSize - s.at
		if int64(len(s.rest)) == left || !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, thriftError(err)
		}
		s.rest, err = s.read(s.dataEnd+s.at, min(left, max(footerWindow, 4*int64(len(s.rest)))), 0)
		if err != nil {
			return nil, err
		}
	}
}

// keep is step for what goes into s.thin.
func (s *footerScanner) keep(read func(b []byte) (int, error)) error {
	b, err := s.step(read)
	if err == nil {
		err = s.env.Take(2 * int64(len(b)))
	}
	if err == nil {
		s.thin = append(s.thin, b...)
	}
	return err
}

// fields walks a struct. A list of structs goes to the function that visitor has
// for its id, if any, which takes the count and writes the list into s.thin.
func (s *footerScanner) fields(visitor func(id int16) func(n int) error) error {
	for id, typ := int16(0), byte(0); ; {
		last := id
		err := s.keep(func(b []byte) (n int, err error) {
			id, typ, n, err = wire.ReadField(b, 0, last)
			return n, err
		})
		if err != nil || typ == wire.Stop {
			return err
		}
		if visit := visitor(id); visit != nil && typ == wire.List {
			err = s.list(visit)
		} else {
			err = s.keep(func(b []byte) (int, error) { return wire.Skip(b, 0, typ) })
		}
		if err != nil {
			return err
		}
	}
}

func (s *footerScanner) list(visit func(n int) error) error {
	var elem byte
	var count int
	_, err := s.step(func(b []byte) (n int, err error) {
		elem, count, n, err = wire.ReadList(b, 0)
		return n, err
	})
	if err != nil {
		return err
	}
	if count > 0 && elem != wire.Struct {
		return fault.Corrupt("a list of columns or row groups holds something else")
	}
	return visit(count)
}

// keepList starts a list of n structs in s.thin.
func (s *footerScanner) keepList(n int) {
	s.thin = binary.AppendUvarint(append(s.thin, 0xf0|wire.Struct), uint64(n))
}

func (s *footerScanner) rowGroups(n int) (err error) {
	s.keepList(n)
	for i := 0; i < n && err == nil; i++ {
		err = s.fields(func(id int16) func(int) error {
			if id == columnsField {
				return s.columns
			}
			return nil
		})
	}
	return err
}

func (s *footerScanner) columns(n int) error {
	const overhead = 64 // of the entry in chunks, which grows by doubling
	if err := s.env.Take(4*int64(n) + overhead); err != nil {
		return err
	}
	s.keepList(0)
	starts := make([]uint32, n+1)
	for i := 0; i < n; {
		// Each step takes as many chunks as are in memory.
		_, err := s.step(func(b []byte) (p int, err error) {
			for ; i < n; i++ {
				next, err := s.skipper.Struct(b, p)
				if err != nil && p == 0 {
					return 0, err
				} else if err != nil {
					break
				}
				starts[i], p = uint32(s.at)+uint32(p), next
			}
			return p, nil
		})
		if err != nil {
			return err
		}
	}
	starts[n] = uint32(s.at)
	s.chunks = append(s.chunks, starts)
	return nil
}

// A footerCache holds the part of a footer that was last read again.
type footerCache struct {
	file  *File
	start int64
	bytes []byte
}

// read returns part of f's footer, until the next call. Chunks are mostly asked for in order, so a
// read that follows the last goes further.
func (c *footerCache) read(f *File, from, to int64) ([]byte, error) {
	const ahead = 16 << 10
	if f.footer != nil {
		return f.footer[from:to], nil
	}
	end := c.start + int64(len(c.bytes))
	follows := c.file == f && c.start <= from && from <= end
	if follows && to <= end {
		return c.bytes[from-c.start : to-c.start], nil
	}
	upTo := to
	if follows {
		upTo = min(to+ahead, f.footerSize)
	}
	c.file = nil
	c.bytes = vec.Resize(c.bytes, int(upTo-from))
	if err := f.reread(c.bytes, f.dataEnd+from); err != nil {
		return nil, err
	}
	c.file, c.start = f, from
	return c.bytes[:to-from], nil
}
