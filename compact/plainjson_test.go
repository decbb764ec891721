package compact_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func TestAStructThatEmbedsOneKeepsItsFieldsInJSON(t *testing.T) {
	type outer struct {
		every.Point
		Extra int
	}
	v := outer{every.Point{X: 1}, 2}
	const want = `{"x":1,"y":0,"color":"RED","Extra":2}`
	for _, given := range []any{v, &v} {
		if got, err := json.Marshal(given); err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
	var back outer
	if err := json.Unmarshal([]byte(want), &back); err != nil || back != v {
		t.Errorf("got %+v, %v", back, err)
	}
	if got, err := json.Marshal(compact.PlainJSON(&v)); err == nil {
		t.Errorf("PlainJSON gives %s", got)
	}
}

func TestJSONOfDoublesThatAreNotFinite(t *testing.T) {
	for text, x := range map[string]float64{`"NaN"`: math.NaN(), `"+Inf"`: math.Inf(1), `"-Inf"`: math.Inf(-1)} {
		byList := compact.Map[[]int64, []compact.Entry[int8, float64]]{{Value: []compact.Entry[int8, float64]{{Value: x}}}}
		bare := &every.Every{Scalars: every.Scalars{Real: x}, Containers: &every.Containers{Reals: []float64{x}}}
		for _, c := range []struct {
			v    compact.Struct
			wrap bool
		}{{&every.Optionals{Real: compact.Some(x)}, false}, {&every.Containers{ByList: byList}, false}, {bare, true}} {
			back := thrifttest.New(c.v)
			var from, to any = c.v, back
			if c.wrap {
				from, to = compact.PlainJSON(c.v), compact.PlainJSON(back)
			}
			got, err := json.Marshal(from)
			if err == nil {
				err = json.Unmarshal(got, to)
			}
			if err != nil || !strings.Contains(string(got), text) || !thrifttest.Equal(back, c.v) {
				t.Errorf("%v gives %s and then %v, %v", c.v, got, back, err)
			}
		}
	}
}

func TestPlainJSONAgreesWithEncodingJSON(t *testing.T) {
	for seed := range 50 {
		v, back := thrifttest.Random(seed, new(every.Every)), new(every.Every)
		want, _ := json.Marshal(v)
		if got, err := json.Marshal(compact.PlainJSON(v)); err != nil || string(got) != string(want) {
			t.Fatalf("seed %d: %v\n got %s\nwant %s", seed, err, got, want)
		}
		if err := json.Unmarshal(want, compact.PlainJSON(back)); err != nil || !thrifttest.Equal(back, v) {
			t.Fatalf("seed %d: %v: %s", seed, err, want)
		}
	}
}

func TestPlainJSONShowsUnknownMembersAndStopsAtACycle(t *testing.T) {
	var v parquet.LogicalType
	if err := compact.Unmarshal(unhex("0c f6 27 00 00"), &v); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(compact.PlainJSON(&v)); err != nil || string(got) != `{"2555":"AA=="}` {
		t.Errorf("got %s, %v", got, err)
	}
	tree := new(every.Tree)
	tree.Left = tree
	if _, err := json.Marshal(compact.PlainJSON(tree)); !errors.Is(err, compact.ErrLimit) {
		t.Errorf("a cycle gives %v", err)
	}
}

func TestJSONInOtherForms(t *testing.T) {
	const id = "01000000-0000-0000-0000-000000000002"
	for text, want := range map[string]string{
		`{"switches":{"b":true,"a":false}}`:              `{switches: [{key: "b", value: true}, {key: "a", value: false}]}`,
		`{"switches":{},"by_list":null}`:                 `{switches: []}`,
		`{"by_list":[{"key":[1],"value":{"-3":"NaN"}}]}`: `{by_list: [{key: [1], value: [{key: -3, value: NaN}]}]}`,
		`{"by_point":[{"key":{"X":1,"new":[{}]}}]}`:      `{by_point: [{key: {x: 1, y: 0, color: RED}, value: []}]}`,
		`{"colors":[2,"BLUE","7",-1]}`:                   `{colors: [GREEN, BLUE, 7, BLACK]}`,
		`{"ids":[[1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2]]}`:    `{ids: [` + id + `]}`,

		`{"colors":["PINK"]}`:                       `no value "PINK"`,
		`{"colors":[2147483648]}`:                   "number 2147483648",
		`{"ids":[[1,2]]}`:                           "not a uuid",
		`{"switches":7}`:                            `cannot unmarshal "7"`,
		`{"switches":[{"name":"a"}]}`:               `and no "name"`,
		`{"by_point":{"a":[]}}`:                     "of type every.Point",
		`{"by_list":[{"value":{"128":1}}]}`:         "number 128",
		`{"by_list":[{"value":{"null":1}}]}`:        "cannot unmarshal string",
		`{"by_point":[{"key":{"x":"one"}}]}`:        "key.x of type int32",
		`{"by_list":[{"value":{"1":"0x1p-2"}}]}`:    "cannot unmarshal string",
		`{"by_list":[{"value":[{"key":[]}]}]}`:      "cannot unmarshal array",
		`{"by_list":[{"key":{"key":1,"value":2}}]}`: "of type []int64",
	} {
		var direct, wrapped every.Containers
		for v, to := range map[*every.Containers]any{&direct: &direct, &wrapped: compact.PlainJSON(&wrapped)} {
			err := json.Unmarshal([]byte(text), to)
			if want[0] == '{' && (err != nil || v.String() != want) || want[0] != '{' && (err == nil || !strings.Contains(err.Error(), want)) {
				t.Errorf("%s into %T: %v, %v; want %s", text, to, v, err, want)
			}
		}
	}
}
