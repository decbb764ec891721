// Package protocol translates structs between Thrift's compact protocol and its
// binary and JSON protocols, and finds where a struct of any of them ends.
//
// A translation is steered by the struct's table, if there is one, which gives the
// types of an empty map and tells a string from a binary. Every rule about what a
// struct may hold is left to the compact codec. The same struct, {1: i32 5}, is:
//
//	compact  15 0a 00                   id delta and type, zigzag varint, stop
//	binary   08 00 01 00 00 00 05 00    type, id, value, stop; all big-endian
//	JSON     {"1":{"i32":5}}
//
// Types go by the compact protocol's codes throughout.
package protocol

import (
	"errors"
	"fmt"
	"io"

	"github.com/colophon/colophon/compact/wire"
)

// An ID names a protocol. Its values are those of compact.Protocol.
type ID uint8

// The protocols.
const (
	Compact ID = iota
	Binary
	JSON
)

// ErrLeftOver is matched by the error for input that goes on after its struct.
// That error's offset is the length of the struct.
var ErrLeftOver = errors.New("bytes are left over")

var errCount = fmt.Errorf("count is larger than the input: %w", io.ErrUnexpectedEOF)

func badType(code byte) error { return fmt.Errorf("invalid type code %d", code) }

// nesting turns a decoder's limit on depth, whose levels may hold a container each,
// into one that counts every struct and container.
func nesting(maxDepth int) int { return 2*min(maxDepth, 1<<29) + 1 }

func isNested(code byte) bool { return wire.List <= code && code <= wire.Struct }

// described returns t if values with the given code are of that type, or else nil.
func described(t *wire.Type, code byte) *wire.Type {
	if t == nil || t.Code != code {
		return nil
	}
	return t
}

// member returns the field numbered id of the struct type t, if it is known and has
// the given code.
func member(t *wire.Type, id int16, code byte) (name string, _ *wire.Type) {
	if t == nil || t.Table == nil {
		return "", nil
	}
	m := t.Table.Member(id)
	if m == nil || m.Type.Code != code {
		return "", nil
	}
	return m.Name, m.Type
}

// parts returns the types within the container t, which may be nil.
func parts(t *wire.Type) (key, elem *wire.Type) {
	if t == nil {
		return nil, nil
	}
	return t.Key, t.Elem
}
