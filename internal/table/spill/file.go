// Package spill holds rows that cannot be written yet: it measures them in memory, and keeps
// those that do not fit there in a temporary file.
package spill

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/tempfile"
	"github.com/colophon/colophon/internal/vec"
)

// A File is a sequence of blocks, each of them a batch: its length in 8
// bytes, its vectors, and a checksum or an authentication tag.
type File struct {
	f       *tempfile.File
	aead    cipher.AEAD // nil if the file is not encrypted
	size    int64
	largest int // block
	buf     []byte
}

const lengthBytes = 8

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("it does not hold what was written to it")
)

func fileError(err error) error { return fmt.Errorf("the temporary file of rows: %w", err) }

// Create makes a file in dir, or in the system's folder if that is "". It is encrypted, if at all,
// under a key that is never stored.
func Create(dir string, encrypt bool) (_ *File, err error) {
	s := new(File)
	if encrypt {
		key := make([]byte, 32)
		rand.Read(key)
		block, err := aes.NewCipher(key)
		if err == nil {
			s.aead, err = cipher.NewGCM(block)
		}
		if err != nil {
			return nil, fileError(err)
		}
	}
	s.f, err = tempfile.Create(dir)
	if err != nil {
		return nil, fileError(err)
	}
	return s, nil
}

// Remove removes the file, unless s is nil.
func (s *File) Remove() {
	if s != nil {
		s.f.Close()
	}
}

// Size returns the offset of the next block.
func (s *File) Size() int64 { return s.size }

// Largest returns the bytes of the largest block.
func (s *File) Largest() int64 { return int64(s.largest) }

// nonce never repeats, since each file has its own key and is only appended to.
func nonce(offset int64) []byte {
	return binary.LittleEndian.AppendUint64(make([]byte, 4, 12), uint64(offset))
}

// Write appends a batch that has no dictionary.
func (s *File) Write(b *column.Batch) error {
	s.buf = appendVectors(vec.Resize(s.buf, lengthBytes), b.Columns)
	if body := s.buf[lengthBytes:]; s.aead != nil {
		s.buf = s.aead.Seal(s.buf[:lengthBytes], nonce(s.size), body, nil)
	} else {
		s.buf = binary.LittleEndian.AppendUint32(s.buf, crc32.Checksum(body, castagnoli))
	}
	binary.LittleEndian.PutUint64(s.buf, uint64(len(s.buf)-lengthBytes))
	if _, err := s.f.WriteAt(s.buf, s.size); err != nil {
		return fileError(err)
	}
	s.size, s.largest = s.size+int64(len(s.buf)), max(s.largest, len(s.buf))
	return nil
}

// A Reader is the memory for reading blocks. Several may read one file at the same time.
type Reader struct{ buf []byte }

// Read fills b from the block at offset, and returns the offset of the next.
func (r *Reader) Read(s *File, b *column.Batch, offset int64) (int64, error) {
	body, err := r.readBlock(s, offset)
	if err != nil {
		return 0, fileError(err)
	}
	b.Reset()
	decodeVectors(b.Columns, body)
	b.Len = b.Columns[0].Len
	return offset + lengthBytes + int64(len(r.buf)), nil
}

func (r *Reader) readBlock(s *File, offset int64) (body []byte, err error) {
	r.buf = vec.Resize(r.buf, lengthBytes)
	if _, err := s.f.ReadAt(r.buf, offset); err != nil {
		return nil, err
	}
	n := binary.LittleEndian.Uint64(r.buf)
	if n <= crc32.Size || n > uint64(s.largest) {
		return nil, errDamaged
	}
	r.buf = vec.Resize(r.buf, int(n))
	if _, err := s.f.ReadAt(r.buf, offset+lengthBytes); err != nil {
		return nil, err
	}
	if s.aead != nil {
		body, err = s.aead.Open(r.buf[:0], nonce(offset), r.buf, nil)
		if err != nil {
			return nil, errDamaged
		}
		return body, nil
	}
	body = r.buf[:n-crc32.Size]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(r.buf[len(body):]) {
		return nil, errDamaged
	}
	return body, nil
}
