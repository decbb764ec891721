//go:build !purego

package direct

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/colophon/colophon/compact/internal/protocol"
	"github.com/colophon/colophon/compact/wire"
)

// An op says how a value is read and written.
type op uint8

const (
	opNone op = iota // gives up
	op8
	opBool
	op16
	op32
	op64 // an i64 or a double
	opUUID
	opString
	opBinary
	opStruct
	opPointer // a field that points to a struct
	opList    // or set
	opMap

	// These are only steps of a script.
	opUnknown
	opEnd
)

var ops = [16]op{wire.Bool: opBool, wire.I8: op8, wire.I16: op16, wire.I32: op32, wire.I64: op64, wire.Double: op64,
	wire.UUID: opUUID, wire.Binary: opBinary, wire.Struct: opStruct, wire.List: opList, wire.Set: opList, wire.Map: opMap}

// A value is the plan for one type.
type value struct {
	op    op
	code  byte // of the binary protocol
	least int  // bytes on the wire, which for a scalar or a header is exact

	plan        *plan   // of a struct
	key, elem   *value  // of a container
	each        *script // writes a container's elements, unless they are scalars
	valueOffset uintptr // within a map's entry
	stride      uintptr // of a container's elements in memory
	slab        int     // the kind that has those elements, or the struct that a field points to
}

// A field is the plan for one field.
type field struct {
	offset uintptr
	flag   uintptr // the offset of what tells whether an optional field is present
	test   presence
	bit    uint64 // in the set of fields seen; 0 if that does not matter
	id     int16
	value
}

// A presence says how to tell whether a field is there.
type presence uint8

const (
	ifValid presence = iota // a compact.Optional; step.absent counts on its being 0
	always
	ifNotNil
)

// A plan is the plan for one struct.
type plan struct {
	table  *wire.Table
	typ    reflect.Type
	fields []field  // in order of id
	byID   []*field // for small ids
	script script
	// The bits of the fields that must be seen, and of those that have a default.
	required, initial uint64
	special           bool    // it keeps unknown fields, as every union does
	unknown           uintptr // their offset
	unfit             bool    // it has more fields that matter than a set has bits
}

// maxIndexed is the highest id that is looked up by index.
const maxIndexed = 255

// field returns the field numbered id, or nil.
func (pl *plan) field(id int16) *field {
	for i := range pl.fields {
		if pl.fields[i].id == id {
			return &pl.fields[i]
		}
	}
	return nil
}

// pointer returns the struct at v as its table's functions take it.
func (pl *plan) pointer(v unsafe.Pointer) any { return reflect.NewAt(pl.typ, v).Interface() }

// planner guards what all plans share.
var planner struct {
	sync.Mutex
	plans map[*wire.Table]*plan // some of which are unfinished while the lock is held
	kinds map[reflect.Type]int
	types []reflect.Type // by kind
}

func planOf(t *wire.Table) *plan {
	if pl, ok := t.Plan.Load().(*plan); ok {
		return pl
	}
	planner.Lock()
	defer planner.Unlock()
	if planner.plans == nil {
		planner.plans = map[*wire.Table]*plan{}
		planner.kinds = map[reflect.Type]int{}
	}
	pl := planStruct(t)
	t.Plan.Store(pl)
	return pl
}

func planStruct(t *wire.Table) *plan {
	if pl := planner.plans[t]; pl != nil {
		return pl
	}
	members := t.ByID()
	pl := &plan{table: t, typ: reflect.TypeOf(t.Nil).Elem(), fields: make([]field, len(members)), special: t.Unknown != nil}
	planner.plans[t] = pl
	if pl.special {
		v := reflect.New(pl.typ)
		pl.unknown = uintptr(unsafe.Pointer(t.Unknown(v.Interface()))) - v.Pointer()
	}
	bit := uint64(1)
	for i, m := range members {
		f := &pl.fields[i]
		*f = planField(m)
		if 0 <= m.ID && m.ID <= maxIndexed {
			pl.byID = append(pl.byID, make([]*field, int(m.ID)+1-len(pl.byID))...)
			pl.byID[m.ID] = f
		}
		// A struct that is read in place must not come twice, since it must start as zero.
		if m.Required || m.Initial || f.op == opStruct {
			pl.unfit = pl.unfit || bit == 0
			f.bit = bit
			bit <<= 1
		}
		if m.Required {
			pl.required |= f.bit
		} else if m.Initial {
			pl.initial |= f.bit
		}
	}
	pl.script = structScript(pl)
	return pl
}

func planField(m *wire.Member) field {
	f := field{offset: m.Go.Offset, flag: m.Go.Offset, id: m.ID, test: always, value: planValue(m.Type)}
	switch {
	case m.Wrapped:
		f.test = ifValid
		f.flag += m.Go.Type.Field(1).Offset
	case m.Pointer && !m.Required || m.Optional:
		f.test = ifNotNil
	}
	if m.Pointer && f.op == opStruct {
		f.op, f.stride = opPointer, m.Type.Go.Size()
		f.slab = kindOf(m.Type.Go)
	}
	return f
}

func planValue(t *wire.Type) value {
	v := value{op: ops[t.Code], code: protocol.BinaryCode[t.Code], least: int(protocol.BinarySize[t.Code])}
	switch {
	case t.Text:
		v.op = opString
	case t.Table != nil:
		v.plan = planStruct(t.Table)
	case t.Code == wire.Struct:
		v.op = opNone
	case t.Elem != nil:
		v.elem = new(planValue(t.Elem))
		v.stride, v.slab = t.Go.Elem().Size(), kindOf(t.Go.Elem())
	}
	if t.Key != nil {
		v.key = new(planValue(t.Key))
		v.valueOffset = t.Go.Elem().Field(1).Offset
	}
	if t.Elem != nil {
		v.each = containerScript(&v)
	}
	return v
}

// kindOf numbers the types that slabs hold.
func kindOf(t reflect.Type) int {
	kind, ok := planner.kinds[t]
	if !ok {
		kind = len(planner.types)
		planner.kinds[t] = kind
		planner.types = append(planner.types, t)
	}
	return kind
}

func typeOf(kind int) reflect.Type {
	planner.Lock()
	defer planner.Unlock()
	return planner.types[kind]
}
