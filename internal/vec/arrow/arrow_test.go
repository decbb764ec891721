package arrow

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
)

// fromPyarrow is sample, as pyarrow 27 serializes it.
const fromPyarrow = `/////5gCAAAQAAAAAAAKAA4ABgAFAAgACgAAAAABBAAQAAAAAAAKAAwAAAAEAAgACgAAADAAAAAEAAAAAQAAAAQAAADw/f//EAAAAAQAAAACAAAAw6kAAAUA
AABvd25lcgAAAAQAAADAAQAAVAEAAGgAAAAEAAAAQP///wAAARAUAAAAHAAAAAQAAAABAAAAGAAAAAEAAABsAAYACAAEAAYAAAADAAAAcP///wAAAQcQAAAA
GAAAAAQAAAAAAAAABAAAAGl0ZW0AAAAAeP7//wkAAAACAAAAoP///wAAAREUAAAAHAAAAAQAAAABAAAAGAAAAAEAAABtAAYACAAHAAYAAAAAAAABkP///wAA
AA0YAAAAIAAAAAQAAAACAAAAaAAAACQAAAAHAAAAZW50cmllcwCM////EAAUAAgABgAHAAwAAAAQABAAAAAAAAESEAAAABwAAAAEAAAAAAAAAAUAAAB2YWx1
ZQAGAAgABgAGAAAAAAAAABAAFAAIAAAABwAMAAAAEAAQAAAAAAAABRAAAAAYAAAABAAAAAAAAAADAAAAa2V5AAQABAAEAAAAEAAYAAgABgAHAAwAEAAUABAA
AAAAAAEUFAAAAEQAAAAcAAAABAAAAAAAAAABAAAAYwAKAAwAAAAIAAcACgAAAAAAAAEMAAAACAAMAAgABwAIAAAAAAAAAQgAAAAEAAYABAAAAAAAEgAYAAgA
AAAHAAwAAAAQABQAEgAAAAAAAAoUAAAATAAAAAgAAAAQAAAAAAAAAAEAAAB0AAAAAQAAAAwAAAAIAAwABAAIAAgAAAAQAAAABAAAAAEAAAB2AAAAAQAAAGsA
AAAIAAwABgAIAAgAAAAAAAIABAAAAAoAAABBc2lhL1Rva3lvAAAAAAAA`

var sample = &Schema{Metadata: []Pair{{"owner", "é"}}, Fields: []Field{
	{Name: "t", Type: Type{Kind: Timestamp, Unit: Microsecond, Zone: "Asia/Tokyo"}, Metadata: []Pair{{"k", "v"}}},
	{Name: "c", Nullable: true, Type: Type{Kind: LargeUtf8}, Dictionary: &Dictionary{Type{Kind: Int, Width: 8, Flag: 1}, true}},
	{Name: "m", Nullable: true, Type: Type{Kind: Map, Flag: 1}, Children: []Field{{Name: "entries", Type: Type{Kind: Struct}, Children: []Field{
		{Name: "key", Type: Type{Kind: Utf8}},
		{Name: "value", Nullable: true, Type: Type{Kind: Duration, Unit: Second}},
	}}}},
	{Name: "l", Nullable: true, Type: Type{Kind: FixedSizeList, Width: 3}, Children: []Field{
		{Name: "item", Nullable: true, Type: Type{Kind: Decimal, Precision: 9, Scale: 2, Width: 128}},
	}},
}}

func message(t *testing.T) []byte {
	b, err := base64.StdEncoding.DecodeString(fromPyarrow)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// That Arrow reads what Encode writes is tested in bench/interop/metadata.
func TestDecode(t *testing.T) {
	for name, text := range map[string]string{
		"pyarrow's": fromPyarrow, "ours": sample.Encode(),
		"before 0.15": base64.StdEncoding.EncodeToString(message(t)[len(continuation):]),
	} {
		if got, err := Decode(text); err != nil || !reflect.DeepEqual(got, sample) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestDamageIsAnErrorOrAnotherSchema(t *testing.T) {
	whole := message(t)
	for i := range whole {
		for _, flip := range []byte{1, 0x10, 0x80, 0xff} {
			damaged := slices.Clone(whole)
			damaged[i] ^= flip
			s, err := Decode(base64.StdEncoding.EncodeToString(damaged))
			if err == nil {
				_, err = Decode(s.Encode())
			} else if errors.Is(err, fault.ErrCorrupt) || errors.Is(err, errors.ErrUnsupported) {
				continue
			}
			if err != nil {
				t.Fatalf("byte %d: %v", i, err)
			}
		}
		if _, err := Decode(base64.StdEncoding.EncodeToString(whole[:i])); err == nil && i < len(whole)-8 {
			t.Fatalf("the first %d bytes pass for a schema", i)
		}
	}
}

// Each struct here lists one table twice, so 60 of them stand for 2^60 fields.
func TestSharedTablesCannotExpandWithoutEnd(t *testing.T) {
	e := &encoder{buffer: make([]byte, 12)}
	var children func(depth int) slot
	children = func(depth int) slot {
		if depth == 60 {
			return slot{}
		}
		return slot{child: func() int {
			at := e.counted(2)
			e.buffer = append(e.buffer, make([]byte, 8)...)
			child := e.table(slot{}, slot{}, number(int32(Struct)), slot{}, slot{}, children(depth+1))
			e.link(at+4, func() int { return child })
			e.link(at+8, func() int { return child })
			return at
		}}
	}
	e.link(8, func() int {
		return e.table(slot{}, number(schemaHeader), slot{child: func() int { return e.table(slot{}, children(0)) }})
	})
	copy(e.buffer, continuation)
	binary.LittleEndian.PutUint32(e.buffer[4:], uint32(len(e.buffer)-8))
	if _, err := Decode(base64.StdEncoding.EncodeToString(e.buffer)); !errors.Is(err, fault.ErrCorrupt) {
		t.Error(err)
	}
}
