package tempfile

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"io"
	"io/fs"
	"sync"
)

// A Spool copies streams into one temporary file, so that they can be read in any
// order. The file is encrypted under a key that is never stored, since its rows may
// be on their way to an encrypted column. The zero value is ready, and it is safe
// for concurrent use.
type Spool struct {
	mu     sync.Mutex
	file   *File // nil until the first Add
	block  cipher.Block
	size   int64 // only grows, so no part of the key stream is used twice
	closed bool
}

// Add copies all of r, and returns a reader of the copy that lasts until Close.
func (s *Spool) Add(r io.Reader) (*io.SectionReader, error) {
	return s.AddWritten(func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// AddWritten is Add for what write writes before it returns.
func (s *Spool) AddWritten(write func(io.Writer) error) (*io.SectionReader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fs.ErrClosed
	}
	if s.file == nil {
		if err := s.create(); err != nil {
			return nil, err
		}
	}
	start := s.size
	err := write(&appender{s, cipher.StreamWriter{S: s.streamAt(start), W: s.file}})
	return io.NewSectionReader(s, start, s.size-start), err
}

// An appender encrypts bytes onto the end of a spool, whose lock is held.
type appender struct {
	spool *Spool
	out   cipher.StreamWriter
}

func (a *appender) Write(p []byte) (written int, err error) {
	const pieceBytes = 32 << 10 // a StreamWriter allocates a copy of each write
	for written < len(p) && err == nil {
		var n int
		n, err = a.out.Write(p[written:min(len(p), written+pieceBytes)])
		written += n
	}
	a.spool.size += int64(written)
	return written, err
}

func (s *Spool) create() (err error) {
	key := make([]byte, 32)
	rand.Read(key)
	s.block, err = aes.NewCipher(key)
	if err == nil {
		s.file, err = Create("")
	}
	return err
}

// streamAt returns the key stream from an offset in the file on.
func (s *Spool) streamAt(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(s.block, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}

// ReadAt reads what has been added.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	s.streamAt(offset).XORKeyStream(p, p[:n])
	return n, err
}

// Close removes the file.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasOpen := s.file != nil && !s.closed
	s.closed = true
	if !wasOpen {
		return nil
	}
	return s.file.Close()
}
