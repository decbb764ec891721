// Package compact reads and writes Thrift's compact protocol, and through a
// [Protocol] its binary and JSON protocols.
//
// It works on the structs that thriftgen generates from Thrift IDL. [Marshal]
// and [Unmarshal] are the simple way in. [Append] and a [Decoder] do the same
// jobs without allocating. A [Reader] reads many structs from a stream. [Walk]
// reads any compact message without its IDL.
package compact

import (
	"fmt"
	"math"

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
func Append(dst []byte, v Struct) ([]byte, error) { return appendAt(dst, 0, v) }

// appendAt appends the first p bytes of dst's spare capacity, and then v.
func appendAt(dst []byte, p int, v Struct) ([]byte, error) {
	if v == nil {
		return dst, encodingError(v, wire.ErrNil)
	}
	b, n, err := v.EncodeThrift(dst[len(dst):cap(dst)], p, maxEncodeDepth)
	if err == nil && n > 0 && b[0] == wire.Ambiguous {
		err = wire.ErrAmbiguous
	}
	if err != nil {
		return dst, encodingError(v, err)
	}
	return appendEncoded(dst, b, n, v)
}

// appendEncoded appends b[:n], where b is dst's spare capacity or else scratch space.
func appendEncoded(dst, b []byte, n int, v Struct) ([]byte, error) {
	switch {
	case n > maxMessage:
		return dst, tooLong(v, n)
	case len(b) == cap(dst)-len(dst):
		return dst[:len(dst)+n], nil
	}
	dst = append(dst, b[:n]...)
	wire.Recycle(b)
	return dst, nil
}

func encodingError(v Struct, err error) error { return fmt.Errorf("compact: encoding %T: %w", v, err) }

func tooLong(v Struct, n int) error { return encodingError(v, fmt.Errorf("%d bytes: %w", n, ErrLimit)) }

// Unmarshal reads data, which must be exactly one struct, into v, with the default
// limits of a [Decoder]. v does not refer to data afterwards.
func Unmarshal(data []byte, v Struct) error { return Compact.Unmarshal(data, v) }
