package mapping

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"

	"mapping/keys"
	"mapping/top"
	"mapping/wide"
	_ "mapping/x2_base"
)

// Each of these compiles only if the names were settled as documented.
var (
	_ error = &top.Methods{Error_: "", Size: 0, Reset: false, Clone_: 0, String: 0, Equal_: 0}
	_       = top.SClient{}
	_       = top.EA{}
	_       = (*top.SClient_).F
)

func TestEncodings(t *testing.T) {
	for want, v := range map[string]compact.Struct{
		"1b 01 98 16 02 01 61 00":             &top.Maps{ByList: []compact.Entry[[]int64, string]{{Key: []int64{1}, Value: "a"}}},
		"2b 01 88 01 01 01 02 00":             &top.Maps{ByCell: []compact.Entry[top.Cell, top.Cell]{{Key: []byte{1}, Value: []byte{2}}}},
		"59 1b 01 85 01 61 02 00":             &top.Maps{Rows: top.Rows{{{Key: "a", Value: 1}}}},
		"6c 18 01 6b 00 00":                   &top.Maps{Alias: &keys.Pair{Key: "k"}},
		"19 1c 18 00 00 19 18 01 6b 1c 00 00": &top.Both{Ours: []top.Key{{}}, Theirs: []keys.Key{"k"}, Near: &top.Near{}},
		"15 00 21 00":                         &top.Accessors{Cap: top.Zero.Cap, GetCap: compact.Some(true)},
		"15 02 15 04 15 06 00":                &top.Folded{RowID_: 1, RowID: 2, Row: 3},
		"15 08 15 0a 15 0c 00":                &top.Reversed{RowID_: 4, RowID: 5, Row: 6},
		"1c 1c 00 00 00":                      &top.Ping{Pong: &top.Pong{Ping: &top.Ping{}}},
		"12 00":                               &top.U{B: compact.Some(false)},
		"28 00 00":                            &top.U{Raw: []byte{}},
		"3c 00 00":                            &top.U{N: &top.Nil{}},
		"15 01 29 13 ff 00":                   top.NewDefaults(),
		"1c 18 01 78 15 00 12 15 00 15 00 15 00 00 00": &top.Failure{Why: &top.Methods{Error_: "x"}},
	} {
		data, err := compact.Marshal(v)
		if got := fmt.Sprintf("% x", data); err != nil || got != want {
			t.Errorf("%v: %s, %v, want %s", v, got, err, want)
		}
		back := reflect.New(reflect.TypeOf(v).Elem()).Interface().(compact.Struct)
		if err := compact.Unmarshal(data, back); err != nil || fmt.Sprint(back) != fmt.Sprint(v) {
			t.Errorf("%v reads back as %v, %v", v, back, err)
		}
	}
}

func TestStructKeysMatchByContent(t *testing.T) {
	m := top.Maps{ByStruct: []compact.Entry[top.Key, int32]{{Key: top.Key{S: "a"}, Value: 1}, {Key: top.Key{S: "b"}, Value: 2}}}
	if n, ok := compact.LookupFunc(m.ByStruct, (&top.Key{S: "a"}).Equal); n != 1 || !ok {
		t.Error(n, ok)
	}
}

func TestEqualEnumValues(t *testing.T) {
	if top.EA_ != top.EMax || top.EMax.String() != "A" || top.E(9).String() != "9" {
		t.Error(top.EA_, top.EMax, top.E(9))
	}
}

func TestAbsentReadsAsTheDefault(t *testing.T) {
	var d compact.Decoder
	var b top.Batch
	for _, data := range []string{"\x19\x1c\x15\x08\x1b\x00\x19\x03\x00\x00", "\x19\x1c\x00\x00"} {
		if _, err := d.Decode([]byte(data), &b); err != nil {
			t.Fatal(err)
		}
	}
	if v := b.Items[0]; v.N != -1 || v.M != nil || v.GetM()[0].Value != 1 || !slices.Equal(v.Bytes, []int8{-1}) {
		t.Error(v)
	}
	if new(top.Accessors).GetCap_() != 4 || top.Zero.GetCap_() != 0 {
		t.Error("the getter takes 0 for absent, or absent for 0")
	}
}

func TestConstants(t *testing.T) {
	if !slices.Equal(top.Numbers, []float64{1, -31, 0.5, 0.001, 10}) || top.ID.String() != "00112233-4455-6677-8899-aabbccddeeff" {
		t.Error(top.Numbers, top.ID)
	}
	if top.Tricky != "\"; func init() { panic(`a string became code`) } //\n*/" {
		t.Error(top.Tricky)
	}
}

func TestEveryRequiredFieldOfAWideStruct(t *testing.T) {
	for missing := range 197 {
		var data []byte
		delta := byte(1)
		for id := 1; id <= 196; id++ {
			if id == missing {
				delta++
			} else {
				data, delta = append(data, delta<<4|5, 0), 1
			}
		}
		err := compact.Unmarshal(append(data, 0), new(wide.Wide))
		if (err == nil) != (missing == 0) || err != nil && !strings.Contains(err.Error(), fmt.Sprint("f", missing)) {
			t.Errorf("without field %d: %v", missing, err)
		}
	}
	if n := reflect.TypeFor[wide.Many]().NumMethod(); n != 261 {
		t.Error(n)
	}
}

func TestAbsentStructStaysAbsent(t *testing.T) {
	const withoutNear = "\x19\x0c\x19\x08\x00"
	var v top.Both
	if err := compact.Unmarshal([]byte(withoutNear), &v); err != nil || v.Near != nil {
		t.Fatal(v, err)
	}
	if data, err := compact.Marshal(&v); err != nil || string(data) != withoutNear {
		t.Errorf("% x, %v", data, err)
	}
}

func TestTags(t *testing.T) {
	v := &top.Tagged{Secret: "hunter2", ID: 7, Rest: []int32{}, Text: "a"}
	const want = `{"id":"7","text":"\"a\""}`
	for _, given := range []any{v, compact.PlainJSON(v)} {
		if got, err := json.Marshal(given); err != nil || string(got) != want {
			t.Errorf("%T gives %s, %v", given, got, err)
		}
		const text = `{"secret":"x","-":"x","total":3,"id":"7","text":"\"a\""}`
		if err := json.Unmarshal([]byte(text), given); err != nil || v.String() != `{secret: <hidden>, count: 3, id: 7, rest: [], text: "a"}` || v.Secret != "hunter2" {
			t.Errorf("%T reads %v, %v", given, v, err)
		}
		v.Count = compact.Optional[int32]{}
	}
	fields := slices.Collect(reflect.TypeFor[top.Tagged]().Fields())
	if fields[1].Tag.Get("db") != "n" || fields[4].Tag.Get("note") != "`; func init() { panic(0) }\n" {
		t.Error(fields)
	}
}

func TestSetsOfSetsAreEqualInAnyOrder(t *testing.T) {
	ids := compact.Map[float64, compact.UUID]{{Key: 1}, {Key: 2, Value: top.ID}}
	a := top.Bags{Bags: []top.Bag{{Words: []string{"a", "b"}, IDs: ids}, {U: &top.U{B: compact.Some(true)}}}}
	b := a.Clone()
	slices.Reverse(b.Bags[0].Words)
	slices.Reverse(b.Bags[0].IDs)
	slices.Reverse(b.Bags)
	if !a.Equal(b) {
		t.Error(a, b)
	}
}
