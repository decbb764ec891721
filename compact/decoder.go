package compact

import (
	"bytes"
	"cmp"
	"fmt"
	"sync"

	"github.com/colophon/colophon/compact/internal/direct"
	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// A Decoder decodes messages one after another into memory that it reuses. The
// zero value is ready. A Decoder must not be copied after its first use, nor
// used by two goroutines at once.
type Decoder struct {
	// Protocol is that of the input.
	Protocol Protocol
	// MaxDepth limits nesting. A struct is one level, and so is a container
	// directly inside another container. 0 means 64.
	MaxDepth int
	// MaxMemory limits the bytes allocated for one message. 0 means 64 times the
	// length of the input plus 256 MiB, or plus 1 MiB if it is cut or malformed.
	MaxMemory int64

	r     wire.Reader
	other *otherProtocols // nil until it is needed
}

// otherProtocols is a Decoder's state for the binary and JSON protocols.
type otherProtocols struct {
	direct     direct.Decoder
	translator protocol.Reader
	translated []byte
	typ        wire.Type
}

// Decode reads one struct from the front of data into v, replacing all that v
// held, and returns its length. In [JSON] that includes white space around it.
// It allocates nothing once warm.
//
// The result borrows from data and from d until d's next call; its Clone method
// makes a copy to keep. Errors are of type [*Error], and leave v zero.
// Input that ends early matches [io.ErrUnexpectedEOF].
func (d *Decoder) Decode(data []byte, v Struct) (n int, err error) {
	if v == nil {
		return 0, &Error{Err: wire.ErrNil}
	}
	if d.Protocol != Compact {
		return d.decodeOther(data, v)
	}
	return d.decodeCompact(data, v)
}

func (d *Decoder) depth() int { return cmp.Or(d.MaxDepth, wire.MaxDepth) }

func (d *Decoder) decodeCompact(data []byte, v Struct) (n int, err error) {
	if d.r.GiveAway {
		data = bytes.Clone(data)
	}
	d.r.Start(d.MaxMemory)
	n = v.DecodeThrift(&d.r, data, 0, d.depth())
	if n < 0 {
		offset, path, cause := d.r.Failure(data, n)
		return 0, &Error{Offset: offset, Path: path, Err: cause}
	}
	return n, nil
}

func (d *Decoder) decodeOther(data []byte, v Struct) (n int, err error) {
	if err := d.Protocol.check(); err != nil {
		return 0, d.refuse(v, &Error{Err: err})
	}
	if d.other == nil {
		d.other = new(otherProtocols)
	}
	o, id := d.other, protocol.ID(d.Protocol)
	if table := ownTable(v); table != nil && d.Protocol == Binary {
		d.r.Start(d.MaxMemory)
		n = o.direct.Decode(&d.r, data, table, v, d.depth())
		if n >= 0 {
			return n, nil
		}
		d.r.Failure(data, n) // the translation will find the cause, if there is a fault
		d.abandon()
	}
	o.typ = typeOf(v)
	o.translated, n, err = o.translator.Struct(id, o.translated[:0], data, &o.typ, d.depth())
	if err != nil {
		return 0, d.refuse(v, &Error{Offset: n, Path: o.translator.Path(&o.typ), Err: err})
	}
	d.r.FromJSON = d.Protocol == JSON
	_, err = d.decodeCompact(o.translated, v)
	d.r.FromJSON = false
	if e, ok := err.(*Error); ok {
		e.Offset = o.translator.Origin(id, data, &o.typ, d.depth(), e.Offset)
		return 0, e
	}
	return n, nil
}

// abandon ends an attempt at a message, before another.
func (d *Decoder) abandon() {
	if d.r.GiveAway {
		d.r.Release()
	}
}

// refuse leaves v zero, as its own decoder does when it fails, and returns err.
func (d *Decoder) refuse(v Struct, err *Error) error {
	d.abandon()
	d.decodeCompact(nil, v)
	return err
}

// Unmarshal is the function [Unmarshal] with d's protocol and limits. It uses none
// of d's memory, so goroutines may call it at the same time.
func (d *Decoder) Unmarshal(data []byte, v Struct) error {
	return unmarshal(d.Protocol, d.MaxDepth, d.MaxMemory, data, v)
}

var decoders = sync.Pool{New: func() any { return &Decoder{r: wire.Reader{GiveAway: true}} }}

func unmarshal(p Protocol, maxDepth int, maxMemory int64, data []byte, v Struct) error {
	d := decoders.Get().(*Decoder)
	d.Protocol = p
	d.MaxDepth, d.MaxMemory = maxDepth, maxMemory
	n, err := d.Decode(data, v)
	switch {
	case err != nil:
	case n < len(data):
		err = d.refuse(v, &Error{Offset: n, Err: fmt.Errorf("%w (%d of %d)", protocol.ErrLeftOver, len(data)-n, len(data))})
	case p == Compact && hasStrayZero(data, v) && isWhole(Binary, data):
		err = d.refuse(v, &Error{Err: errFieldZero})
	}
	d.r.Release()
	decoders.Put(d)
	if err != nil {
		suggestProtocol(err.(*Error), p, data)
	}
	return err
}
