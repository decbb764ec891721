package format

import "github.com/colophon/colophon/internal/sys/fault"

// Bytes is an [Input] in memory.
type Bytes []byte

// Size returns len(b).
func (b Bytes) Size() int64 { return int64(len(b)) }

// ReadAt copies from b.
func (b Bytes) ReadAt(p []byte, off int64) error {
	if err := CheckExtent(off, int64(len(p)), b.Size()); err != nil {
		return err
	}
	copy(p, b[off:])
	return nil
}

// CheckExtent returns ErrCorrupt unless n bytes at off lie in a file of that size.
func CheckExtent(off, n, size int64) error {
	if off < 0 || n < 0 || off > size || n > size-off {
		return fault.Corrupt("%d bytes at offset %d lie outside the file's %d bytes", n, off, size)
	}
	return nil
}
