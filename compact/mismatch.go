package compact

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// No protocol marks its structs, so bytes of one are easily given to the decoder of another.

// isWhole reports whether data has the form of exactly one struct of the protocol p.
func isWhole(p Protocol, data []byte) bool {
	if p == JSON {
		data = bytes.TrimSpace(data)
		if !bytes.HasPrefix(data, []byte("{")) {
			return false
		}
	}
	var s protocol.Scanner
	s.Reset(protocol.ID(p), 0)
	n, done, _ := s.Scan(data)
	return done && n == len(data)
}

// suggestProtocol adds to e the protocol that data seems to be in, unless that is p.
func suggestProtocol(e *Error, p Protocol, data []byte) {
	if isWhole(p, data) && (p != Compact || !startsAsBinary(data)) {
		return
	}
	for _, other := range []Protocol{JSON, Binary, Compact} {
		if other != p && isWhole(other, data) {
			e.Err = fmt.Errorf("%w; the input seems to be in the %v protocol", e.Err, other)
			return
		}
	}
}

var errFieldZero = errors.New("the first field is numbered 0")

// startsAsBinary reports whether data starts with a type, and then with what is the
// high byte of an id to the binary protocol, and the id 0 to the compact one.
func startsAsBinary(data []byte) bool {
	return len(data) > 2 && data[1] == 0 && protocol.CompactCode[data[0]] != wire.Stop
}

// hasStrayZero reports whether data starts as the binary protocol does, and the
// compact one would for a field that v lacks. Only the results of calls have one.
// Some binary structs, such as {1: true} and {4: i32 5}, are valid compact ones too.
func hasStrayZero(data []byte, v Struct) bool {
	if !startsAsBinary(data) || v == nil {
		return false
	}
	table := typeOf(v).Table
	return table != nil && table.Member(0) == nil
}
