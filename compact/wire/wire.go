// Package wire is for the code that thriftgen generates, and is exported only
// because that code lives in other modules. Programs use package compact instead:
// any name here may change in any release, as long as generated code of a
// supported version keeps working.
//
// Reading functions take the input and an offset, and return the next offset.
// Failure is a negative offset, the complement of where the fault lies, which
// the caller's next bounds check catches. Writing functions do not check their
// bounds: the caller must [Reserve] room first.
//
// Quoted titles in comments are sections of Thrift's compact protocol
// specification, doc/specs/thrift-compact-protocol.md in apache/thrift.
package wire

import (
	"errors"
	"fmt"
	"io"
)

// The compact protocol's type codes ("Struct encoding").
const (
	Stop   = 0
	Bool   = 1 // in a field's header, also the value true
	False  = 2
	I8     = 3
	I16    = 4
	I32    = 5
	I64    = 6
	Double = 7
	Binary = 8
	List   = 9
	Set    = 10
	Map    = 11
	Struct = 12
	UUID   = 13
)

// MaxDepth is the default limit on nesting. A struct is one level, and so is a
// container directly inside another container.
const MaxDepth = 64

// ErrLimit is matched by errors that a limit on depth, memory or size caused.
var ErrLimit = errors.New("limit exceeded")

// ErrDepth is the cause of a failure at the limit on nesting.
var ErrDepth = fmt.Errorf("nesting is too deep: %w", ErrLimit)

// ErrNil is the cause of a failure to decode into, or to encode, a nil pointer.
var ErrNil = errors.New("the struct is nil")

var (
	errRange   = errors.New("integer out of range")
	errType    = errors.New("invalid type code")
	errMissing = errors.New("required field is missing")
	errCount   = fmt.Errorf("count is larger than the input: %w", io.ErrUnexpectedEOF)
)

// Cause tells why a Read function returned the negative offset p.
func Cause(b []byte, p int) error {
	if ^p >= len(b) {
		return io.ErrUnexpectedEOF
	}
	return errRange
}

// TypeName returns the IDL's word for a type code.
func TypeName(typ byte) string { return typeNames[typ&15] }

var typeNames = [16]string{"stop", "bool", "bool", "i8", "i16", "i32", "i64", "double", "binary", "list", "set", "map", "struct", "uuid", "type 14", "type 15"}

// LeastSize is the fewest bytes that an element of each type takes, or 0 for a
// code that is no type.
var LeastSize = [16]uint8{Bool: 1, False: 1, I8: 1, I16: 1, I32: 1, I64: 1, Double: 8, Binary: 1, List: 1, Set: 1, Map: 1, Struct: 1, UUID: 16}

// canonical gives both codes of bool one spelling.
func canonical(typ byte) byte {
	if typ == False {
		return Bool
	}
	return typ
}

// A Layout describes a struct for the paths that are rarely taken.
type Layout struct {
	Name   string
	Fields []Field // in order of ID
}

// A Field is one field of a [Layout].
type Field struct {
	ID   int16
	Type byte
	Name string
}
