package column

import (
	"fmt"
	"testing"
	"time"
)

func vectorOf(t Type) *Vector {
	v := new(Vector)
	v.Reset(&t)
	return v
}

func TestSetValuesSharesMemoryAndClearsNulls(t *testing.T) {
	var v Vector
	v.Reset(&Type{Kind: Date})
	v.AppendNull()
	days := []int32{1, 2, 3}
	SetValues(&v, days)
	if got := Values[int32](v); len(got) != 3 || &got[0] != &days[0] || v.IsNull(0) {
		t.Errorf("the vector has %v, and the bits %b", got, v.Valid)
	}
}

func TestNullsSurviveGrowthAndNotReset(t *testing.T) {
	v := vectorOf(Type{Kind: Int32})
	for _, nulls := range []map[int]bool{{0: true, 63: true, 64: true, 199: true}, {130: true}, {}} {
		v.Reset(v.Type)
		for i := range 200 {
			if nulls[i] {
				v.AppendNull()
			} else {
				Append(v, int32(i+1))
			}
		}
		for i, x := range Values[int32](*v) {
			if v.IsNull(i) != nulls[i] || nulls[i] && x != 0 || !nulls[i] && x != int32(i+1) {
				t.Fatalf("with the nulls %v, slot %d is %d, null %v", nulls, i, x, v.IsNull(i))
			}
		}
	}
}

func TestANullStructHasNullMembers(t *testing.T) {
	list := Type{Kind: List, Fields: []Field{{Type: Type{Kind: Bool}}}}
	v := vectorOf(Type{Kind: Struct, Fields: []Field{{Type: Type{Kind: String}}, {Type: list}, {Type: Type{Kind: Null}}}})
	v.AppendNull()
	for _, member := range v.Children {
		if member.Len != 1 || !member.IsNull(0) {
			t.Errorf("the %v has %d slots", member.Type, member.Len)
		}
	}
	if got := fmt.Sprint(v.Children[0].Offsets, v.Children[1].Offsets, v.Children[1].Children[0].Len); got != "[0 0] [0 0] 0" {
		t.Error(got)
	}
}

func TestBytesCannotBeAppendedOver(t *testing.T) {
	dict := vectorOf(Type{Kind: String})
	dict.AppendString("ab")
	dict.AppendBytes([]byte("c"))
	v := Vector{Type: dict.Type, Len: 3, Dict: dict, Codes: []uint32{0, 9, 1}, Valid: []uint64{0b101}}
	if got := fmt.Sprintf("%s %q %s", append(v.Bytes(0), '!'), v.Bytes(1), v.Bytes(2)); got != `ab! "" c` {
		t.Error(got)
	}
}

func TestTime(t *testing.T) {
	date, wide := vectorOf(Type{Kind: Date}), vectorOf(Type{Kind: WideTimestamp})
	millis, clock := vectorOf(Type{Kind: Timestamp, Unit: Millis}), vectorOf(Type{Kind: Time, Unit: Nanos})
	Append[int32](date, -719162)
	wide.AppendString("\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x05")
	Append[int64](millis, 253402300799999)
	Append[int64](clock, 3600e9+1)
	for v, want := range map[*Vector]string{
		date: "0001-01-01T00:00:00Z", wide: "1969-12-31T23:59:59.000000005Z", millis: "9999-12-31T23:59:59.999Z", clock: "1970-01-01T01:00:00.000000001Z",
	} {
		if got := v.Time(0).Format(time.RFC3339Nano); got != want {
			t.Errorf("%v: %s, want %s", v.Type, got, want)
		}
	}
}

func TestTheWrongGoTypePanicsWithBothNames(t *testing.T) {
	defer func() {
		if got := recover(); got != "column.Values: a vector of date does not hold []int64" {
			t.Error(got)
		}
	}()
	v := vectorOf(Type{Kind: Date})
	Append[int32](v, 1)
	t.Error(Values[int64](*v))
}

func TestEqualAndString(t *testing.T) {
	of := func(kind Kind, f Field) Type { return Type{Kind: kind, Fields: []Field{f}} }
	stamp := Type{Kind: Timestamp, Unit: Micros, UTC: true}
	a := Field{Name: "a b", Type: stamp}
	renamed := Field{Name: "b", Type: stamp}
	numbered := Field{Name: "a b", Type: stamp, HasID: true, ID: 7}
	if !of(List, a).Equal(of(List, renamed)) || of(Struct, a).Equal(of(Struct, renamed)) || !of(Struct, a).Equal(of(Struct, numbered)) ||
		of(List, a).Equal(of(List, Field{Type: stamp, Nullable: true})) || stamp.Equal(Type{Kind: Timestamp, Unit: Micros}) {
		t.Error("Equal is wrong")
	}
	if got := fmt.Sprint(of(Struct, numbered), Kind(99), Unit(0)); got != `struct<"a b": timestamp(us, utc) not null id 7> Kind(99) Unit(0)` {
		t.Error(got)
	}
}

func TestAReusedBatchAllocatesNothing(t *testing.T) {
	b := NewBatch(Schema{Fields: []Field{{Type: Type{Kind: Int64}}, {Type: Type{Kind: String}}}})
	if allocs := testing.AllocsPerRun(3, func() {
		b.Reset()
		for i := range int64(100) {
			Append(&b.Columns[0], i)
			b.Columns[0].AppendNull()
			b.Columns[1].AppendString("x")
		}
	}); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}
