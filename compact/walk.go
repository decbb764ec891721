package compact

import (
	"iter"

	"github.com/colophon/colophon/compact/wire"
)

// An Item is one step of a [Walk]: a field, an element of a container, or the
// end of a struct. The parts of a struct or container follow it, one level deeper.
// A map's keys and values alternate.
type Item struct {
	Offset int    // of Raw in the input
	Raw    []byte // the item's headers and any scalar value; part of the input
	Depth  int    // 0 for the fields and the end of the outermost struct
	ID     int16  // of a field; 0 for any other item

	// Type is bool, i8, i16, i32, i64, double, binary, uuid, struct, list, set or
	// map, or else stop for the end of a struct. A string is a binary on the wire.
	Type string
	// Value is a bool, int64, float64, []byte or UUID, or else nil.
	Value any

	Len       int    // a container's elements or entries
	Key, Elem string // their types, unless Len is 0
}

// Walk yields the items of the struct at the front of data, without its IDL. The
// items cover every byte once, so the last one ends where the struct does. A fault
// ends the walk with an [*Error], after the items that come before it.
func Walk(data []byte) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		w := walker{data: data, yield: yield}
		w.fields(0, wire.MaxDepth)
	}
}

// A walker's methods report whether to go on. Their level is an Item's Depth, and
// their room is what is left of the limit on nesting.
type walker struct {
	data  []byte
	p     int
	yield func(Item, error) bool
}

func (w *walker) fail(offset int, cause error) bool {
	w.yield(Item{}, &Error{Offset: offset, Err: cause})
	return false
}

func (w *walker) emit(it Item) bool {
	it.Raw = w.data[it.Offset:w.p:w.p]
	return w.yield(it, nil)
}

func (w *walker) fields(level, room int) bool {
	for last := int16(0); ; {
		id, typ, next, err := wire.ReadField(w.data, w.p, last)
		if err != nil {
			return w.fail(next, err)
		}
		it := Item{Offset: w.p, Depth: level, ID: id, Type: wire.TypeName(typ)}
		w.p, last = next, id
		var ok bool
		switch typ {
		case wire.Stop:
			return w.emit(it)
		case wire.Bool, wire.False:
			it.Value = typ == wire.Bool
			ok = w.emit(it)
		case wire.Struct:
			ok = w.value(it, typ, room-1)
		default:
			ok = w.value(it, typ, room)
		}
		if !ok {
			return false
		}
	}
}

func (w *walker) value(it Item, typ byte, room int) bool {
	switch typ {
	case wire.Struct, wire.List, wire.Set, wire.Map:
		if room <= 0 {
			return w.fail(w.p, wire.ErrDepth)
		}
		if typ == wire.Struct {
			return w.emit(it) && w.fields(it.Depth+1, room)
		}
		return w.container(it, typ, room)
	}
	it.Value, w.p = scalar(w.data, w.p, typ)
	if w.p < 0 {
		return w.fail(^w.p, wire.Cause(w.data, w.p))
	}
	return w.emit(it)
}

func (w *walker) container(it Item, typ byte, room int) bool {
	var key, elem byte
	var err error
	if typ == wire.Map {
		key, elem, it.Len, w.p, err = wire.ReadMap(w.data, w.p)
	} else {
		elem, it.Len, w.p, err = wire.ReadList(w.data, w.p)
	}
	if err != nil {
		return w.fail(w.p, err)
	}
	if it.Len > 0 {
		it.Elem = wire.TypeName(elem)
		if typ == wire.Map {
			it.Key = wire.TypeName(key)
		}
	}
	part := func(typ byte) bool {
		return w.value(Item{Offset: w.p, Depth: it.Depth + 1, Type: wire.TypeName(typ)}, typ, room-1)
	}
	ok := w.emit(it)
	for i := 0; ok && i < it.Len; i++ {
		ok = (typ != wire.Map || part(key)) && part(elem)
	}
	return ok
}

func scalar(b []byte, p int, typ byte) (any, int) {
	switch typ {
	case wire.Bool:
		return wire.ReadBool(b, p)
	case wire.I8:
		return widen(wire.ReadI8(b, p))
	case wire.I16:
		return widen(wire.ReadI16(b, p))
	case wire.I32:
		return widen(wire.ReadI32(b, p))
	case wire.I64:
		return wire.ReadI64(b, p)
	case wire.Double:
		return wire.ReadDouble(b, p)
	case wire.UUID:
		id, next := wire.ReadUUID(b, p)
		return UUID(id), next
	}
	return wire.ReadBinary(b, p)
}

func widen[T int8 | int16 | int32](x T, p int) (int64, int) { return int64(x), p }
