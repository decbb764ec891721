package extsort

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

// A spillFile is a sequence of blocks, each of them a batch: its length in 8
// bytes, its vectors, and a checksum or an authentication tag.
type spillFile struct {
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

func spillError(err error) error { return fmt.Errorf("the sort's temporary file: %w", err) }

func newSpillFile(dir string, encrypt bool) (_ *spillFile, err error) {
	s := new(spillFile)
	if encrypt {
		key := make([]byte, 32)
		rand.Read(key)
		block, err := aes.NewCipher(key)
		if err == nil {
			s.aead, err = cipher.NewGCM(block)
		}
		if err != nil {
			return nil, spillError(err)
		}
	}
	s.f, err = tempfile.Create(dir)
	if err != nil {
		return nil, spillError(err)
	}
	return s, nil
}

func (s *spillFile) remove() { s.f.Close() }

// nonce never repeats, since each file has its own key and is only appended to.
func nonce(offset int64) []byte {
	return binary.LittleEndian.AppendUint64(make([]byte, 4, 12), uint64(offset))
}

func (s *spillFile) write(b *column.Batch) error {
	s.buf = appendVectors(vec.Resize(s.buf, lengthBytes), b.Columns)
	if body := s.buf[lengthBytes:]; s.aead != nil {
		s.buf = s.aead.Seal(s.buf[:lengthBytes], nonce(s.size), body, nil)
	} else {
		s.buf = binary.LittleEndian.AppendUint32(s.buf, crc32.Checksum(body, castagnoli))
	}
	binary.LittleEndian.PutUint64(s.buf, uint64(len(s.buf)-lengthBytes))
	if _, err := s.f.WriteAt(s.buf, s.size); err != nil {
		return spillError(err)
	}
	s.size, s.largest = s.size+int64(len(s.buf)), max(s.largest, len(s.buf))
	return nil
}

// read fills b from the block at offset, and returns the offset of the next.
func (s *spillFile) read(b *column.Batch, offset int64) (int64, error) {
	body, err := s.readBlock(offset)
	if err != nil {
		return 0, spillError(err)
	}
	b.Reset()
	decodeVectors(b.Columns, body)
	b.Len = b.Columns[0].Len
	return offset + lengthBytes + int64(len(s.buf)), nil
}

func (s *spillFile) readBlock(offset int64) (body []byte, err error) {
	s.buf = vec.Resize(s.buf, lengthBytes)
	if _, err := s.f.ReadAt(s.buf, offset); err != nil {
		return nil, err
	}
	n := binary.LittleEndian.Uint64(s.buf)
	if n <= crc32.Size || n > uint64(s.largest) {
		return nil, errDamaged
	}
	s.buf = vec.Resize(s.buf, int(n))
	if _, err := s.f.ReadAt(s.buf, offset+lengthBytes); err != nil {
		return nil, err
	}
	if s.aead != nil {
		body, err = s.aead.Open(s.buf[:0], nonce(offset), s.buf, nil)
		if err != nil {
			return nil, errDamaged
		}
		return body, nil
	}
	body = s.buf[:n-crc32.Size]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(s.buf[len(body):]) {
		return nil, errDamaged
	}
	return body, nil
}
