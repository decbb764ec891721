package compact

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/colophon/colophon/compact/internal/direct"
	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// A Protocol is one of Thrift's encodings. The zero value is [Compact].
type Protocol uint8

// The protocols, which Apache's libraries call TCompactProtocol, TBinaryProtocol and
// TJSONProtocol. The last is not what encoding/json gives: its keys are field ids.
const (
	Compact = Protocol(protocol.Compact)
	Binary  = Protocol(protocol.Binary)
	JSON    = Protocol(protocol.JSON)
)

// String gives compact, binary or JSON.
func (p Protocol) String() string {
	if p > JSON {
		return fmt.Sprintf("Protocol(%d)", uint8(p))
	}
	return [...]string{Compact: "compact", Binary: "binary", JSON: "JSON"}[p]
}

func (p Protocol) check() error {
	if p > JSON {
		return fmt.Errorf("%v is not a protocol", p)
	}
	return nil
}

// Marshal is the function [Marshal] in the protocol p. In [JSON] it also fails for
// a string that is not UTF-8.
func (p Protocol) Marshal(v Struct) ([]byte, error) { return p.Append(nil, v) }

// Append is the function [Append] in the protocol p.
func (p Protocol) Append(dst []byte, v Struct) ([]byte, error) {
	if p == Compact {
		return Append(dst, v)
	}
	if table := ownTable(v); table != nil && p == Binary {
		spare := dst[len(dst):cap(dst)]
		b, n := direct.Encode(spare, table, v, maxEncodeDepth)
		if n >= 0 {
			return appendEncoded(dst, b, n, v)
		}
	}
	return p.appendTranslated(dst, v)
}

// A translation is scratch space for one struct in two protocols.
type translation struct {
	from, to []byte
	typ      wire.Type
}

var translations = sync.Pool{New: func() any { return new(translation) }}

func (p Protocol) appendTranslated(dst []byte, v Struct) (_ []byte, err error) {
	if err := p.check(); err != nil {
		return dst, encodingError(v, err)
	}
	t := translations.Get().(*translation)
	defer translations.Put(t)
	t.from = t.from[:0]
	if p == JSON {
		t.from = append(t.from, wire.ForJSON)
	}
	start := len(t.from)
	t.from, err = appendAt(t.from[:0], start, v)
	if err != nil {
		return dst, err
	}
	t.typ = typeOf(v)
	t.to, err = protocol.Append(protocol.ID(p), t.to[:0], t.from[start:], &t.typ, maxEncodeDepth)
	if err != nil {
		return dst, encodingError(v, err)
	}
	if len(t.to) > maxMessage {
		return dst, tooLong(v, len(t.to))
	}
	return append(dst, t.to...), nil
}

// Unmarshal is the function [Unmarshal] in the protocol p.
func (p Protocol) Unmarshal(data []byte, v Struct) error {
	return unmarshal(p, 0, 0, data, v)
}

// ownTable returns the table of v, or nil. A struct that embeds a generated one has
// none of its own: it has another layout, and may have other methods.
func ownTable(v Struct) *wire.Table {
	if d, ok := v.(wire.Described); ok {
		if table, self := d.DescribeThrift(); reflect.TypeOf(self) == reflect.TypeOf(v) {
			return table
		}
	}
	return nil
}

// typeOf returns what is known about the fields of v, or of the struct that it embeds.
func typeOf(v Struct) wire.Type {
	t := wire.Type{Code: wire.Struct, Go: reflect.TypeOf(v)}
	if d, ok := v.(wire.Described); ok {
		t.Table, _ = d.DescribeThrift()
	}
	return t
}
