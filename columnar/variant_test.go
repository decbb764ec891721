package columnar_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/text"
	"github.com/colophon/colophon/internal/testkit/must"
)

const (
	shreddedAsInt    = "variant<metadata: binary not null, value: binary, typed_value: struct<n: struct<value: binary, typed_value: int64> not null>>"
	shreddedAsString = "variant<metadata: binary not null, value: binary, typed_value: struct<n: struct<value: binary, typed_value: string> not null>>"
	shreddedAsList   = "variant<metadata: binary not null, value: binary, typed_value: list<struct<value: binary, typed_value: float64> not null>>"
)

type storedVariant struct{ Metadata, Value []byte }

func TestVariantsGoWithGoValues(t *testing.T) {
	type UUID [16]byte
	type Base struct{ Kind, Name string }
	type event struct {
		Base
		Name    string `json:"name,omitempty"`
		Count   uint16 `variant:"n" json:"count"`
		Skipped int    `json:"-"`
		At      *time.Time
		ID      UUID
		Hash    [2]byte
		Scores  map[string][]float32
		From    netip.Addr
		Big     *big.Int
		Most    uint64 `column:"most"`
		Note    sql.NullString
		Raw     json.RawMessage
		Rest    any
	}
	full := event{
		Base{"k", "base"}, "é", 65535, 0, new(time.Unix(-1, 1).UTC()), UUID{1}, [2]byte{2, 3}, map[string][]float32{"a": {0.1}, "": {}},
		netip.IPv6Loopback(), new(big.Int).Lsh(big.NewInt(1), 100), math.MaxUint64, sql.NullString{String: "x", Valid: true},
		json.RawMessage(`[0.12345678901234567891]`), []any{int8(1), nil, []byte{1}},
	}
	for _, typ := range []string{"variant", shreddedAsInt, shreddedAsString, shreddedAsList} {
		goes[any](t, typ, `{"m":[],"n":1} {"n":"x"} {"n":null} {} [1.5,null,true] "s" null`,
			map[string]any{"n": int64(1), "m": []any{}}, map[string]any{"n": "x"}, map[string]any{"n": nil}, map[string]any{}, []any{1.5, nil, true}, "s", nil)
		goes(t, typ, `{"n":2}`, map[string]int{"n": 2})
		goes(t, typ, `{"n":18446744073709551616} null`, json.RawMessage(`{"n":18446744073709551616}`), json.RawMessage(`null`))
		goes(t, typ, `{"Value":"x"}`, struct{ Value string }{"x"})
		goes(t, typ, `1.5 7`, json.Number("1.5"), json.Number("7"))
		rows := cellsOf(&full, &event{Raw: json.RawMessage("null")}, nil)
		wantRows(t, store("v: "+typ, nil, rows...).open(t), rows...)
		goes(t, "list<struct<in: map<string not null, "+typ+">>>", `[{"in":{"k":{"n":1}}}]`,
			[]any{map[string]any{"in": map[string]any{"k": map[string]any{"n": int64(1)}}}})
	}
}

func TestVariantsFlattenEmbeddedPointers(t *testing.T) {
	type Base struct {
		*Base
		Kind string
	}
	type event struct {
		*Base
		//lint:ignore SA5008 this is how encoding/json spells the key "-"
		Dash int `json:"-,"`
	}
	goes(t, "variant", `{"-":1,"Kind":"k"} {"-":2}`, event{&Base{Kind: "k"}, 1}, event{nil, 2})

	type hidden struct{ Kind string }
	table := store("v: variant", nil, cellsOf(struct{ *hidden }{&hidden{"k"}})...).open(t)
	wantJSON(t, table, `{"v":{"Kind":"k"}}`)
	_, err := collect[cell[struct{ *hidden }]](t, table, columnar.Query{})
	wantMismatch(t, err, "v", 0, "not exported")
}

func TestVariantTag(t *testing.T) {
	type row struct {
		Any  any      `column:"any,variant"`
		At   *point   `column:"at,variant"`
		List []any    `column:"list,list<variant>"`
		Must []string `column:"must,variant,notnull"`
	}
	wantSchema[row](t, "any: variant\nat: variant\nlist: list<variant>\nmust: variant not null")
	rows := []row{{"a", &point{1, 2}, []any{true, nil}, []string{"b"}}, {}}
	wantRows(t, store("", nil, rows...).open(t), rows...)
	if err := store("", &columnar.WriterOptions{Format: columnar.CarbonData}, rows...).err; !errors.Is(err, columnar.ErrSchema) {
		t.Errorf("into CarbonData: %v", err)
	}
}

func TestStoredFormOfVariants(t *testing.T) {
	table := store("v: variant", nil, cellsOf(storedVariant{[]byte{1, 0, 0}, []byte{4}})...).open(t)
	wantJSON(t, table, `{"v":true}`)
	wantRows(t, table, cellsOf(&storedVariant{[]byte{1, 0, 0}, []byte{4}})...)
	wantRows(t, table, cellsOf(struct{ Metadata, Value string }{"\x01\x00\x00", "\x04"})...)
	type asStruct struct {
		V any `column:"v,struct<metadata: binary, value: binary>"`
	}
	wantRows(t, table, asStruct{map[string]any{"metadata": []byte{1, 0, 0}, "value": []byte{4}}})
	type typed struct {
		Typed []struct {
			X float64 `column:"typed_value"`
		} `column:"typed_value"`
	}
	got, err := collect[cell[typed]](t, store("v: "+shreddedAsList, nil, cellsOf([]float64{1.5})...).open(t), columnar.Query{})
	if err != nil || got[0].V.Typed[0].X != 1.5 {
		t.Errorf("got %v, %v", got, err)
	}
}

func variantAs[T any](t *testing.T, x any) (T, error) {
	rows, err := collect[cell[T]](t, store("v: variant", nil, cellsOf(x)...).open(t), columnar.Query{})
	return append(rows, cell[T]{})[0].V, err
}

func wantNoVariantAs[T any](t *testing.T, values ...any) {
	t.Helper()
	for _, x := range values {
		_, err := variantAs[T](t, x)
		wantMismatch(t, err, "v", 0, "does not fit")
	}
}

func TestVariantsThatDoNotFit(t *testing.T) {
	loop := map[string]any{}
	loop["loop"] = loop
	for _, x := range []any{
		loop, "\xff", map[string]int{"\xff": 1}, map[int]int{}, time.Unix(1<<60, 0), []any{func() {}}, errors.New("unexported"),
		json.Number("1e999"), json.RawMessage(`{"a":1,"a":2}`), json.RawMessage(`[1`), new(big.Int).Lsh(big.NewInt(1), 200),
	} {
		wantMismatch(t, store("v: variant", nil, cellsOf(nil, x)...).err, "v", 1, "")
	}
	wantMismatch(t, store("v: variant<metadata: binary, typed_value: int8>", nil, cellsOf(1, 128)...).err, "v", 1, "no binary value")
	wantNoVariantAs[int8](t, 300, 0.5, "1", true, nil, math.NaN())
	wantNoVariantAs[uint64](t, -1, json.Number("18446744073709551616"))
	wantNoVariantAs[float32](t, 0.1)
	wantNoVariantAs[float64](t, 1<<53+int64(1), json.Number("0.12345678901234567891"))
	wantNoVariantAs[string](t, 65, []any{})
	wantNoVariantAs[[1]byte](t, []byte{1, 2})
	wantNoVariantAs[[2]int](t, []int{1})
	wantNoVariantAs[time.Time](t, map[string]any{}, 1)
	wantNoVariantAs[struct{ N int }](t, map[string]any{"n": nil})

	decimal := store("v: variant", nil, cellsOf(storedVariant{[]byte{1, 0, 0}, []byte("\x20\x02\x31\xf8\xff\xff")})...).open(t)
	wantRows(t, decimal, cellsOf(-19.99)...)
	wantRows(t, decimal, cellsOf[any]("-19.99")...)
	if got, err := variantAs[time.Time](t, "2025-03-01T00:00:00Z"); err != nil || got.Unix() != 1740787200 {
		t.Errorf("got %v, %v", got, err)
	}
}

func openTogether(t *testing.T, o *columnar.Options, a, b stored) *columnar.Table {
	must.Succeed(t, errors.Join(a.err, b.err))
	return must.Get(columnar.OpenSources(t.Context(), o, bytes.NewReader(a.data), bytes.NewReader(b.data)))
}

func TestFilesThatShredDifferently(t *testing.T) {
	rows := cellsOf[[]any]([]any{map[string]any{"n": int64(1)}, nil, map[string]any{"n": "x", "m": true}}, nil)
	a, b := store("v: list<"+shreddedAsInt+">", nil, rows...), store("v: list<"+shreddedAsString+">", nil, rows...)
	for _, typ := range []string{"", "variant", shreddedAsList, shreddedAsInt} {
		o := new(columnar.Options)
		if typ != "" {
			o.Schema = must.Get(columnar.ParseSchema("v: list<" + typ + ">"))
		}
		wantRows(t, openTogether(t, o, a, b), append(rows, rows...)...)
	}

	// The stored bounds say that value is always null.
	one := cellsOf(map[string]int{"n": 1})
	table := openTogether(t, nil, store("v: "+shreddedAsInt, nil, one...), store("v: variant", nil, one...))
	q := columnar.Query{Columns: []string{"v.value"}, Where: columnar.Where("v.value is not null")}
	got, err := collect[cell[storedVariant]](t, table, q)
	if err != nil || len(got) != 2 || len(got[0].V.Value) == 0 || !bytes.Equal(got[0].V.Value, got[1].V.Value) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCorruptVariantsHaveTheirPlace(t *testing.T) {
	good, bad := storedVariant{[]byte{1, 0, 0}, []byte{4}}, storedVariant{[]byte{1, 0, 0}, []byte{0x18, 1}}
	type holder struct{ In []storedVariant }
	file := store("v: struct<in: list<variant>>", nil, cellsOf(holder{[]storedVariant{good, good}}, holder{}, holder{[]storedVariant{good, bad}})...)
	table := file.open(t)
	var out strings.Builder
	printErr := text.Write(&out, table.Schema(), table.Batches(t.Context(), columnar.Query{}), nil)
	if want := `{"v":{"in":[true,true]}}` + "\n" + `{"v":{"in":null}}` + "\n"; out.String() != want {
		t.Errorf("printed %s", &out)
	}
	_, readErr := collect[map[string]any](t, table, columnar.Query{})
	other := store("v: struct<in: list<"+shreddedAsInt+">>", nil, cellsOf[any](nil)...)
	declared := &columnar.Options{Schema: other.open(t).Schema()}
	_, recodeErr := collect[map[string]any](t, openTogether(t, declared, other, file), columnar.Query{})
	for _, err := range []error{printErr, readErr, recodeErr, table.Verify(t.Context())} {
		if e, _ := errors.AsType[*columnar.Error](err); !errors.Is(err, columnar.ErrCorrupt) || e.Column != "v.in" || e.Row != 2 {
			t.Errorf("got %v", err)
		}
	}
}

func TestInvalidShredding(t *testing.T) {
	type member struct {
		Value []byte
		Typed *int64 `column:"typed_value"`
	}
	type pair struct {
		storedVariant
		Typed struct{ N member } `column:"typed_value"`
	}
	metadata := []byte("\x01\x01\x00\x01n")
	for want, p := range map[string]pair{
		"not both objects": {storedVariant{metadata, []byte{4}}, struct{ N member }{}},
		"has both":         {storedVariant{metadata, nil}, struct{ N member }{member{[]byte{4}, new(int64)}}},
		"also in the":      {storedVariant{metadata, []byte{2, 1, 0, 0, 1, 4}}, struct{ N member }{}},
	} {
		_, err := collect[cell[any]](t, store("v: "+shreddedAsInt, nil, cellsOf(p)...).open(t), columnar.Query{})
		if !errors.Is(err, columnar.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	for _, fields := range []string{
		"value: binary", "metadata: binary", "metadata: string, value: binary", "metadata: binary, value: binary, other: bool",
		"metadata: binary, typed_value: uint32", "metadata: binary, typed_value: timestamp(ms)", "metadata: binary, typed_value: list<int32>",
	} {
		if _, err := columnar.ParseSchema("v: variant<" + fields + ">"); !errors.Is(err, columnar.ErrSchema) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func TestVariantsAndGeometriesInEachFormat(t *testing.T) {
	type row struct {
		V any
		G []byte
		L [][]byte
	}
	point := []byte("\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf0\x3f\x00\x00\x00\x00\x00\x00\x00\x40")
	table := store("v: variant, g: geometry, l: list<geography>", nil, row{[]any{1, "a"}, point, [][]byte{point, nil}}, row{"b", []byte{0, 1}, nil}).open(t)
	for format, want := range map[text.Format]string{
		text.Table: `v g l ------- ----------- -------------------- [1,"a"] POINT (1 2) ["POINT (1 2)",null] "b" AAE= null`,
		text.CSV:   `v,g,l "[1,""a""]",AQEAAAAAAAAAAADwPwAAAAAAAABA,"[""AQEAAAAAAAAAAADwPwAAAAAAAABA"",null]" """b""",AAE=,`,
	} {
		var out strings.Builder
		err := text.Write(&out, table.Schema(), table.Batches(t.Context(), columnar.Query{}), &text.WriteOptions{Format: format})
		if got := strings.Join(strings.Fields(out.String()), " "); err != nil || got != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}
