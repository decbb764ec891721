//go:build !purego

package direct

import "unsafe"

// A script writes a run of values that lie side by side in memory: structs, the
// entries of a map, or the elements of a list. Its last step is opEnd.
type script struct {
	steps  []step
	stride uintptr
}

// A step writes a header, which may be empty, and a value.
type step struct {
	offset, flag uintptr // as in a field
	header       uint32  // as it lies in a little-endian word
	headerSize   uint8
	op           op
	test         presence
	value        *value
}

func (st *step) next() *step { return (*step)(unsafe.Add(unsafe.Pointer(st), unsafe.Sizeof(*st))) }

// absent reports whether st is for a compact.Optional that the struct at v lacks.
func (st *step) absent(v unsafe.Pointer) bool {
	return *(*byte)(unsafe.Add(v, st.flag))|byte(st.test) == byte(ifValid)
}

// present counts the optional fields that the struct at v has.
func (s *script) present(v unsafe.Pointer) (n int) {
	for i := range s.steps {
		st := &s.steps[i]
		flag := unsafe.Add(v, st.flag)
		if st.test == ifValid && *(*bool)(flag) || st.test == ifNotNil && *(*unsafe.Pointer)(flag) != nil {
			n++
		}
	}
	return n
}

func structScript(pl *plan) script {
	s := script{stride: pl.typ.Size()}
	for i := range pl.fields {
		f := &pl.fields[i]
		header := uint32(f.code) | uint32(byte(f.id>>8))<<8 | uint32(byte(f.id))<<16
		s.steps = append(s.steps, step{offset: f.offset, flag: f.flag, header: header, headerSize: headerSize, op: f.op, test: f.test, value: &f.value})
	}
	if pl.special {
		s.steps = append(s.steps, step{op: opUnknown, test: always, value: &value{plan: pl}})
	}
	s.steps = append(s.steps, step{op: opEnd, test: always, headerSize: 1}) // the header is the stop byte
	return s
}

// containerScript returns the script for the elements of t, or nil if they are scalars.
func containerScript(t *value) *script {
	elem, end := step{offset: t.valueOffset, op: t.elem.op, test: always, value: t.elem}, step{op: opEnd, test: always}
	switch {
	case t.op == opMap:
		return &script{[]step{{op: t.key.op, test: always, value: t.key}, elem, end}, t.stride}
	case elem.op == opStruct:
		return &t.elem.plan.script
	case elem.op == opNone || elem.op > opUUID:
		return &script{[]step{elem, end}, t.stride}
	}
	return nil
}
