//go:build !purego

package direct

import (
	"io"
	"reflect"
	"unsafe"

	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// A Decoder has the memory that results are carved from. The zero value is ready.
//
// Its methods take an offset and return the next, or -1 to give up. They read only
// what has a byte after it, since at least the end of a struct must follow: so no
// pointer to the input is beyond its end.
type Decoder struct {
	r     *wire.Reader
	b     []byte
	whole func([]byte) error // checkWhole, bound once

	// Strings point into texts, which is b[skipped:] or a copy of it.
	texts   unsafe.Pointer
	skipped int

	slabs  []slab   // by kind
	active []*value // one for each slab that has lent to this message

	translator protocol.Reader
	unknown    []byte // the compact form of the fields that are kept
}

// Decode reads the struct at the front of b into v, which t describes, and returns
// its length, or -1 if it gives up. r must have been started, and keeps the limit on
// memory. The result borrows from b, r and d, unless r.GiveAway is set.
func (d *Decoder) Decode(r *wire.Reader, b []byte, t *wire.Table, v any, depth int) int {
	target := reflect.ValueOf(v)
	if target.IsNil() {
		return -1
	}
	d.reclaim()
	target.Elem().SetZero()
	d.r, d.b = r, b
	if d.whole == nil {
		d.whole = d.checkWhole
	}
	r.Whole = d.whole
	d.unknown = d.unknown[:0]
	if !r.GiveAway {
		d.texts = at(b, 0)
	}
	n := d.fields(planOf(t), target.UnsafePointer(), 0, depth)
	if r.GiveAway {
		d.reclaim()
		d.unknown = nil
	}
	r.Whole = nil
	d.b, d.texts = nil, nil
	d.skipped = 0
	return n
}

// checkWhole is [wire.Reader.Whole] for the current message. Any error will do.
func (d *Decoder) checkWhole([]byte) error {
	if protocol.SkipBinary(d.b, 0, wire.Struct, wire.MaxDepth) < 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// fields reads the struct at v, which is zero.
func (d *Decoder) fields(pl *plan, v unsafe.Pointer, p, depth int) int {
	if depth <= 0 || pl.unfit {
		return -1
	}
	var seen uint64
	members := 0
	for b := d.b; uint(p) < uint(len(b)); members++ {
		code := b[p]
		if code == wire.Stop {
			if seen&pl.required != pl.required || pl.special && pl.table.Union && members != 1 {
				return -1
			}
			if pl.initial&^seen != 0 {
				return d.defaults(pl, v, pl.initial&^seen, p+1)
			}
			return p + 1
		}
		p += headerSize
		if p >= len(b) {
			break
		}
		id := load16(at(b, p-2))
		var f *field
		if int(id) < len(pl.byID) {
			f = pl.byID[id]
		} else {
			f = pl.field(int16(id))
		}
		if f == nil || f.code != code {
			p = d.other(pl, v, p, depth)
			continue
		}
		if f.least >= len(b)-p || seen&f.bit != 0 {
			break
		}
		seen |= f.bit
		if f.test == ifValid {
			*(*bool)(unsafe.Add(v, f.flag)) = true
		}
		switch x := unsafe.Add(v, f.offset); f.op {
		case op32:
			*(*uint32)(x) = load32(at(b, p))
			p += 4
		case op64:
			*(*uint64)(x) = load64(at(b, p))
			p += 8
		case opString, opBinary:
			p = d.text(x, p, f.op)
		case opPointer:
			to := d.take(&f.value, 1, p)
			if to == nil {
				return -1
			}
			*(*unsafe.Pointer)(x) = to
			p = d.fields(f.plan, to, p, depth-1)
		case opStruct:
			p = d.fields(f.plan, x, p, depth-1)
		case opList:
			p = d.list(&f.value, (*slice)(x), p, depth)
		default:
			p = d.value(&f.value, x, p, depth+1) // a container in a struct is not a level
		}
	}
	return -1
}

// defaults sets the fields whose bits are absent.
func (d *Decoder) defaults(pl *plan, v unsafe.Pointer, absent uint64, p int) int {
	s := pl.pointer(v)
	for i := range pl.fields {
		if f := &pl.fields[i]; f.bit&absent != 0 && d.r.Charge(d.b, p, pl.table.Default(s, f.id)) < 0 {
			return -1
		}
	}
	return p
}

// other skips or keeps the field whose header ends at p, which is unknown or of another type.
func (d *Decoder) other(pl *plan, v unsafe.Pointer, p, depth int) int {
	code := protocol.CompactCode[d.b[p-headerSize]]
	end := protocol.SkipBinary(d.b, p, code, depth-1)
	if end < 0 || !pl.special {
		return end
	}
	start := len(d.unknown)
	if code == wire.Bool {
		code = wire.False - d.b[p]
	} else {
		d.unknown, _, _ = d.translator.BinaryValue(d.unknown, d.b, p, code, depth) // SkipBinary has checked it
	}
	tag := int(int16(load16(at(d.b, p-2))))<<4 | int(code)
	if d.r.Other(d.unknown, start, tag, depth, (*wire.Unknown)(unsafe.Add(v, pl.unknown))) < 0 {
		return -1
	}
	return end
}
