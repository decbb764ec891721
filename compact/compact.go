// Package compact reads and writes Thrift's compact protocol.
//
// It works on the structs that thriftgen generates from Thrift IDL. [Marshal]
// and [Unmarshal] are the simple way in. [Append] and a [Decoder] do the same
// jobs without allocating. [Walk] reads any message without its IDL.
package compact

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/colophon/colophon/compact/wire"
)

// A Struct is a pointer to a struct, union or exception that thriftgen
// generated. Its methods are for this package to call.
type Struct interface {
	DecodeThrift(r *wire.Reader, b []byte, p, depth int) int
	EncodeThrift(b []byte, p, depth int) ([]byte, int, error)
}

// ErrLimit is matched by errors that a limit on depth, memory or size caused.
var ErrLimit = wire.ErrLimit

// An Error says where and why input could not be decoded.
type Error struct {
	Offset int    // of the fault, in bytes from the start of the input
	Path   string // to the field, such as FileMetaData.row_groups[2].num_rows
	// Err is the cause. It matches io.ErrUnexpectedEOF if more input could fix
	// the fault, and ErrLimit if a higher limit could.
	Err error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("compact: offset %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("compact: %s, offset %d: %v", e.Path, e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

const (
	// maxEncodeDepth stops a value that points to itself.
	maxEncodeDepth = 10000
	// maxMessage keeps every length and count within the protocol's 31 bits.
	maxMessage = math.MaxInt32
)

// Marshal returns the encoding of v. It fails if a union in v does not have
// exactly one member, or if a required field is a nil pointer.
func Marshal(v Struct) ([]byte, error) { return Append(nil, v) }

// Append is [Marshal] that appends to dst. It allocates nothing when dst has
// room, and may overwrite any of dst's spare capacity. With an error it returns
// dst.
func Append(dst []byte, v Struct) ([]byte, error) {
	if v == nil {
		return dst, fmt.Errorf("compact: encoding %T: %w", v, wire.ErrNil)
	}
	spare := dst[len(dst):cap(dst)]
	b, n, err := v.EncodeThrift(spare, 0, maxEncodeDepth)
	switch {
	case err != nil:
		return dst, fmt.Errorf("compact: encoding %T: %w", v, err)
	case n > maxMessage:
		return dst, fmt.Errorf("compact: encoding %T: %d bytes: %w", v, n, ErrLimit)
	case len(b) == len(spare):
		return dst[:len(dst)+n], nil
	}
	dst = append(dst, b[:n]...)
	wire.Recycle(b)
	return dst, nil
}

var decoders = sync.Pool{New: func() any { return &Decoder{r: wire.Reader{GiveAway: true}} }}

// Unmarshal reads one struct from the front of data into v, with the default
// limits of a [Decoder]. v does not refer to data afterwards.
func Unmarshal(data []byte, v Struct) error {
	d := decoders.Get().(*Decoder)
	_, err := d.Decode(bytes.Clone(data), v)
	d.r.Release()
	decoders.Put(d)
	return err
}

// A Decoder decodes messages one after another into memory that it reuses. The
// zero value is ready. A Decoder must not be copied after its first use, nor
// used by two goroutines at once.
type Decoder struct {
	// MaxDepth limits nesting. A struct is one level, and so is a container
	// directly inside another container. 0 means 64.
	MaxDepth int
	// MaxMemory limits the bytes allocated for one message. 0 means 1 MiB plus
	// 64 times the length of the input.
	MaxMemory int64

	r wire.Reader
}

// Decode reads one struct from the front of data into v, replacing all that v
// held, and returns its length. It allocates nothing once warm.
//
// The result borrows from data and from d until d's next call; its Clone method
// makes a copy to keep. Errors are of type [*Error], and leave v zero.
// Input that ends early matches [io.ErrUnexpectedEOF].
func (d *Decoder) Decode(data []byte, v Struct) (n int, err error) {
	if v == nil {
		return 0, &Error{Err: wire.ErrNil}
	}
	d.r.Start(d.MaxMemory)
	n = v.DecodeThrift(&d.r, data, 0, cmp.Or(d.MaxDepth, wire.MaxDepth))
	if n < 0 {
		return 0, d.failure(data, n)
	}
	return n, nil
}

func (d *Decoder) failure(data []byte, p int) error {
	offset, path, cause := d.r.Failure(data, p)
	return &Error{Offset: offset, Path: path, Err: cause}
}
