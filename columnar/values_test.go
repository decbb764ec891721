package columnar_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

// stored is a file in memory, and the error of writing it.
type stored struct {
	data []byte
	err  error
}

// store writes rows under a schema in text, or else under that of T.
func store[T any](schema string, o *columnar.WriterOptions, rows ...T) stored {
	s, err := columnar.SchemaOf[T]()
	if schema != "" {
		s, err = columnar.ParseSchema(schema)
	}
	if err != nil {
		return stored{err: err}
	}
	var out bytes.Buffer
	w, err := columnar.NewWriter(&out, s, o)
	if err != nil {
		return stored{err: err}
	}
	err = cmp.Or(columnar.Write(w, rows...), w.Close())
	return stored{out.Bytes(), err}
}

func (s stored) open(t testing.TB) *columnar.Table {
	t.Helper()
	if s.err != nil {
		t.Fatal(s.err)
	}
	table, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(s.data))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// jsonLines prints a table without the help of Rows.
func jsonLines(t testing.TB, table *columnar.Table) string {
	t.Helper()
	text, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{}))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(text))
}

func collect[T any](t testing.TB, table *columnar.Table, q columnar.Query) (rows []T, err error) {
	for row, err := range columnar.Rows[T](t.Context(), table, q) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func wantRows[T any](t *testing.T, table *columnar.Table, want ...T) {
	t.Helper()
	got, err := collect[T](t, table, columnar.Query{})
	if err != nil || len(got) != len(want) {
		t.Fatalf("%d rows of %d, and then %v", len(got), len(want), err)
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("row %d is\n%+v, not\n%+v", i, got[i], want[i])
		}
	}
}

// wantMismatch checks that err matches ErrSchema, has that place and has those words.
func wantMismatch(t *testing.T, err error, column string, row int64, words string) {
	t.Helper()
	e, _ := errors.AsType[*columnar.Error](err)
	if !errors.Is(err, columnar.ErrSchema) || e.Column != column || e.Row != row || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want column %s, row %d, and %q", err, column, row, words)
	}
}

// cell is a row of one column.
type cell[T any] struct {
	V T `column:"v"`
}

func cellsOf[T any](values ...T) (rows []cell[T]) {
	for _, v := range values {
		rows = append(rows, cell[T]{v})
	}
	return rows
}

// goes checks that values are stored as want in a column of typ, and come back.
func goes[T any](t *testing.T, typ, want string, values ...T) {
	t.Run(fmt.Sprint(reflect.TypeFor[T](), " as ", typ), func(t *testing.T) {
		table := store("v: "+typ, nil, cellsOf(values...)...).open(t)
		if got := strings.NewReplacer(`{"v":`, "", "}\n", " ").Replace(jsonLines(t, table) + "\n"); got != want+" " {
			t.Errorf("stored %s, want %s", got, want)
		}
		wantRows(t, table, cellsOf(values...)...)
	})
}

type (
	level   int8
	label   string
	blob    []byte
	instant time.Time
	UUID    [16]byte
	point   struct{ X, Y int }
	entry   struct {
		Key   string
		Value int
	}
)

func TestValuesGoBothWays(t *testing.T) {
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	last := time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)

	goes(t, "int64", "0 null 7", new(int64(0)), nil, new(int64(7)))
	goes(t, "bool", "false null", sql.NullBool{Valid: true}, sql.NullBool{})
	goes(t, "string", `"" null`, compact.Some(""), compact.Optional[string]{})
	goes(t, "string", `"" null "a"`, sql.NullString{Valid: true}, sql.NullString{}, sql.NullString{String: "a", Valid: true})
	goes(t, "int32", "0 -1", 0, -1)
	goes(t, "int8", "-128 127", level(-128), level(127))
	goes(t, "uint64", "18446744073709551615", uint64(math.MaxUint64))
	goes(t, "uint8", "255", int64(255))
	goes(t, "int64", "9223372036854775807", uint64(math.MaxInt64))
	goes(t, "int64", "3 -9223372036854775808", 3.0, -0x1p63)
	goes(t, "float64", "9007199254740992.0", int64(1<<53))
	goes(t, "float32", `1.5 "Infinity"`, 1.5, math.Inf(1))
	goes(t, "float16", "0.5", float32(0.5))
	goes(t, "enum", `"é"`, label("é"))
	goes(t, "binary", `null "" "AAE="`, nil, blob{}, blob{0, 1})
	goes(t, "string", `"ab"`, []byte("ab"))
	goes(t, "fixed(2)", `"AAE=" null`, &[2]byte{0, 1}, nil)
	goes(t, "uuid", `"01000000-0000-0000-0000-000000000000"`, UUID{1})
	goes(t, "uuid", `"123e4567-e89b-12d3-a456-426614174000"`, "123e4567-e89b-12d3-a456-426614174000")
	goes(t, "string", `"10.0.0.1" null`, new(netip.MustParseAddr("10.0.0.1")), nil)

	goes(t, "decimal(9, 2)", `"-12.30" null`, new("-12.30"), nil)
	goes(t, "decimal(30, 2)", `"1234567890123456789012345678.90"`, "1234567890123456789012345678.90")
	goes(t, "decimal(9, 2)", `"0.10" "-3.00"`, 0.1, -3)
	goes(t, "decimal(38, 18)", `"0.100000000000000000" "100.000000000000000000"`, 0.1, 100)
	goes(t, "decimal(9, 2)", `"-0.25" null`, big.NewRat(-1, 4), nil)
	goes(t, "decimal(30, 0)", `"1180591620717411303424"`, new(big.Int).Lsh(big.NewInt(1), 70))
	goes(t, "decimal(9, 0)", `"-5"`, -5)
	goes(t, "decimal(38, 0)", `"-5" "0"`, -5, 0)

	goes(t, "timestamp(us, utc)", `"0001-01-01T00:00:00.000000Z" "9999-12-31T23:59:59.999999Z"`, time.Time{}.UTC(), last)
	goes(t, "timestamp(ms)", `"1969-12-31T23:59:59.999"`, instant(time.UnixMilli(-1).UTC()))
	goes(t, "timestamp(ns, utc)", `null "2024-02-29T00:00:00.000000000Z"`, sql.NullTime{}, sql.NullTime{Time: day, Valid: true})
	goes(t, "wide_timestamp", `"9999-12-31T23:59:59.999999000"`, last)
	goes(t, "date", `"2024-02-29" "0001-01-01"`, day, time.Time{}.UTC())
	goes(t, "date", `"1970-01-02"`, int32(1))
	goes(t, "time(ms)", `"01:00:00.250"`, time.Hour+250*time.Millisecond)
	goes(t, "int64", "1000", time.Microsecond)

	goes(t, "list<int64>", "null [] [null] [1,null]", nil, []*int64{}, []*int64{nil}, []*int64{new(int64(1)), nil})
	goes(t, "list<list<string>>", `[null,[],["a"]]`, [][]string{nil, {}, {"a"}})
	goes(t, "list<float32>", "[1.0,2.0] null", &[2]float32{1, 2}, nil)
	goes(t, "list<uint8>", "[1,2]", []byte{1, 2})
	goes(t, "struct<x: int64, y: int64>", `null {"x":0,"y":0}`, nil, &point{})
	goes(t, "list<struct<x: int64 not null, y: int8>>", `[null,{"x":1,"y":2}]`, []sql.Null[point]{{}, {V: point{1, 2}, Valid: true}})
	goes(t, "map<string not null, int64>", `null {} {"a":1,"b":null,"c":3}`, nil, map[string]*int{}, map[string]*int{"c": new(3), "b": nil, "a": new(1)})
	goes(t, "map<int32 not null, list<bool>>", `{"-1":[true],"2":null}`, map[int][]bool{2: nil, -1: {true}})
	goes(t, "map<string not null, int64>", `{"b":1,"a":2}`, []entry{{"b", 1}, {"a", 2}})
	goes(t, "null", "null", (*int)(nil))

	goes[any](t, "int16", "1 null", int16(1), nil)
	goes[any](t, "decimal(4, 1)", `"1.5"`, "1.5")
	goes[any](t, "list<struct<d: date>>", `[{"d":"2024-02-29"},null,{"d":null}]`, []any{map[string]any{"d": day}, nil, map[string]any{"d": nil}})
	goes[any](t, "map<int64 not null, binary>", `{"1":"AA=="}`, map[int64]any{1: []byte{0}})
}

func TestMapsWithStructKeysAreWrittenInOrder(t *testing.T) {
	m := map[point]bool{{2, 1}: true, {1, 2}: false, {1, 1}: true}
	table := store("", nil, cellsOf(m)...).open(t)
	wantRows(t, table, cellsOf(m)...)
	type pair struct {
		Key   point
		Value bool
	}
	wantRows(t, table, cellsOf([]pair{{point{1, 1}, true}, {point{1, 2}, false}, {point{2, 1}, true}})...)
}

// refused checks that the last of the values does not fit a column of typ, when it is row 300.
func refused[T any](t *testing.T, typ, words string, good, bad T) {
	t.Run(fmt.Sprint(reflect.TypeFor[T](), " as ", typ), func(t *testing.T) {
		rows := append(slices.Repeat(cellsOf(good), 300), cell[T]{bad})
		wantMismatch(t, store("v: "+typ, nil, rows...).err, "v", 300, words)
	})
}

func TestWriteRefusesWhatDoesNotFit(t *testing.T) {
	epoch := time.Unix(0, 0)
	refused(t, "int32", "4294967301 does not fit int32", int64(0), 4294967301)
	refused(t, "uint64", "-1 does not fit", 0, -1)
	refused(t, "int64", "does not fit", uint64(0), 1<<63)
	refused(t, "int64", "does not fit", 0, 0x1p63)
	refused(t, "int64", "0.5 does not fit", 0, 0.5)
	refused(t, "int64", "NaN", 0, math.NaN())
	refused(t, "float64", "9007199254740993", int64(0), 1<<53+1)
	refused(t, "float32", "0.1", 0, 0.1)
	refused(t, "float16", "0.1", float32(0), 0.1)
	refused(t, "decimal(4, 2)", "100", "1", "100")
	refused(t, "decimal(4, 2)", "0.125", 1, 0.125)
	refused(t, "decimal(4, 2)", "1/3", big.NewRat(1, 2), big.NewRat(1, 3))
	refused(t, "decimal(2, 0)", "more digits", int64(99), 100)
	refused(t, "timestamp(ns, utc)", "outside the range", epoch, time.Time{})
	refused(t, "timestamp(ns, utc)", "outside the range", epoch, time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC))
	refused(t, "wide_timestamp", "outside the range", epoch, time.Unix(1<<50, 0))
	refused(t, "date", "outside the range", epoch, time.Unix(1<<50, 0))
	refused(t, "time(us)", "time of day", int64(0), -1)
	refused(t, "json", "not JSON", json.RawMessage("{}"), json.RawMessage("{oops"))
	refused(t, "json", "not JSON", "1", "")
	refused(t, "json", "UTF-8", `"é"`, "\"\xe9\"")
	refused(t, "json", "NaN", []float64{1}, []float64{math.NaN()})
	refused(t, "list<json>", "not JSON", []any{"1"}, []any{"1", "one"})
	refused(t, "list<string>", "UTF-8", []string{"a"}, []string{"a", "caf\xe9"})
	refused(t, "uuid", "2 bytes", make([]byte, 16), []byte("ab"))
	refused(t, "time(us)", "time of day", time.Hour, 25*time.Hour)
	refused(t, "int64 not null", "not nullable", new(1), nil)
	refused(t, "int64 not null", "not nullable", compact.Some(1), compact.Optional[int]{})
	refused(t, "list<int8>", "300 does not fit", []int{1, 2}, []int{1, 300})
	refused(t, "list<int8 not null>", "not nullable", []any{1, 2.0}, []any{nil})
	refused(t, "null", "no value", nil, []int{})
	refused(t, "fixed(2)", "3 bytes", []byte("ab"), []byte("abc"))
	refused(t, "string", "UTF-8", "é", "\xc3")
	refused[any](t, "int64", "Go type string", 1, "1")

	wantMismatch(t, store("v: int64", nil, cellsOf("1")...).err, "v", -1, "Go type string")
	wantMismatch(t, store("v: decimal(9, 2)", nil, cellsOf(1)...).err, "v", -1, "Go type int")
	wantMismatch(t, store("w: int64", nil, cellsOf(1)...).err, "v", -1, "allowmissing")
	wantMismatch(t, store("v: int64, w: int64 not null", nil, cellsOf(1)...).err, "w", -1, "no field")
	wantMismatch(t, store("v: int64", nil, &cell[int]{}, nil).err, "", 1, "nil")
	wantMismatch(t, store("v: map<string, int8>", nil, cellsOf(map[*string]int{nil: 1})...).err, "v.key", 0, "null")
	wantMismatch(t, store("v: int64", nil, 1).err, "", -1, "a row is a struct")
	wantMismatch(t, store("name: string", nil, map[string]any{}, map[string]any{"nmae": ""}).err, "", 1, `nearest name is "name"`)
	wantMismatch(t, store("v: map<int8 not null, int8>", nil, cellsOf(nil, map[int]int{1: 1, 2: 300})...).err, "v.value", 1, "300")
	wantMismatch(t, store("v: map<int8 not null, int8>", nil, cellsOf(nil, map[int]int{1: 1, 300: 2})...).err, "v.key", 1, "300")
}

func TestLossyRounds(t *testing.T) {
	row := map[string]any{"t": time.Unix(-1, 999999999), "d": time.Unix(-1, 0).UTC(), "f": 0.1, "m": 0.126, "r": big.NewRat(2, 3)}
	got := jsonLines(t, store("t: timestamp(ms, utc), d: date, f: float32, m: decimal(4, 2), r: decimal(4, 2)", &columnar.WriterOptions{Lossy: true}, row).open(t))
	if want := `{"t":"1969-12-31T23:59:59.999Z","d":"1969-12-31","f":0.1,"m":"0.13","r":"0.67"}`; got != want {
		t.Errorf("got %s", got)
	}
	wantMismatch(t, store("v: float32", &columnar.WriterOptions{Lossy: true}, cellsOf(1e300)...).err, "v", 0, "does not fit")
}

func TestAZoneChangesOnlyADate(t *testing.T) {
	midnight := time.Date(2024, 2, 29, 0, 0, 0, 0, time.FixedZone("", 9*3600))
	row := map[string]any{"utc": midnight, "local": midnight, "d": midnight, "e": time.Unix(0, 0).In(time.FixedZone("", -3600))}
	got := jsonLines(t, store("utc: timestamp(ms, utc), local: timestamp(ms), d: date, e: date", nil, row).open(t))
	if want := `{"utc":"2024-02-28T15:00:00.000Z","local":"2024-02-28T15:00:00.000","d":"2024-02-29","e":"1969-12-31"}`; got != want {
		t.Errorf("got %s", got)
	}
}

// unreadable checks that reading into T gives 300 rows, and then fails at bad.
func unreadable[T any](t *testing.T, typ, words string, good, bad any) {
	t.Run(fmt.Sprint(typ, " into ", reflect.TypeFor[T]()), func(t *testing.T) {
		table := store("v: "+typ, nil, append(slices.Repeat(cellsOf(good), 300), cell[any]{bad})...).open(t)
		rows, err := collect[cell[T]](t, table, columnar.Query{})
		wantMismatch(t, err, "v", 300, words)
		if len(rows) != 300 {
			t.Errorf("%d rows came before the error", len(rows))
		}
	})
}

func TestRowsRefusesWhatDoesNotFit(t *testing.T) {
	unreadable[int32](t, "int64", "4294967301", 1, int64(4294967301))
	unreadable[uint64](t, "int64", "-1", 1, -1)
	unreadable[int64](t, "int64", "null", 1, nil)
	unreadable[int64](t, "uint64", "9223372036854775808", 1, uint64(1<<63))
	unreadable[float32](t, "float64", "0.1", 1, 0.1)
	unreadable[float64](t, "int64", "9007199254740993", 1, int64(1<<53+1))
	unreadable[float64](t, "decimal(18, 1)", "too many digits", "0.1", "12345678901234567.8")
	unreadable[int8](t, "decimal(30, 0)", "range", "1", "128")
	unreadable[string](t, "string", "null", "", nil)
	unreadable[time.Time](t, "date", "null", 1, nil)
	unreadable[[]int8](t, "list<int64>", "128", []int{1, 2}, []int{1, 128})
	unreadable[[]int64](t, "list<int64>", "null", []int{}, []any{nil})
	unreadable[[2]int](t, "list<int64>", "a list of 1", []int{1, 2}, []int{1})
	unreadable[[2]byte](t, "binary", "1 bytes", "ab", "a")
	unreadable[point](t, "struct<x: int64, y: int64>", "null", point{}, nil)
	unreadable[netip.Addr](t, "string", `"here"`, "::1", "here")

	table := store("n: int64, p: struct<x: int64, y: int64>, d: decimal(9, 2)", nil,
		map[string]any{"n": 1, "p": map[string]any{"x": 1}}, map[string]any{"p": point{}}).open(t)
	_, err := collect[struct {
		N int `column:"nn"`
	}](t, table, columnar.Query{})
	wantMismatch(t, err, "nn", -1, `nearest name is "n"`)
	_, err = collect[struct{ N string }](t, table, columnar.Query{})
	wantMismatch(t, err, "n", -1, "Go type string")
	_, err = collect[struct{ D *int64 }](t, table, columnar.Query{})
	wantMismatch(t, err, "d", -1, "Go type int64")
	_, err = collect[struct {
		N int
		P point
	}](t, table, columnar.Query{})
	wantMismatch(t, err, "p.y", 0, "null") // the earliest row, not the first column
	_, err = collect[struct{ N int }](t, table, columnar.Query{Where: columnar.Where("p.x = 0")})
	wantMismatch(t, err, "n", 1, "source 0")
}

func TestTagCountsUnits(t *testing.T) {
	type cents struct {
		Price int64 `column:"price,decimal(9, 2)"`
		Wide  int32 `column:"wide,decimal(30, 3)"`
		At    int64 `column:"at,timestamp(ms, utc)"`
	}
	table := store("", nil, cents{150, -7, 1}).open(t)
	if got := jsonLines(t, table); got != `{"price":"1.50","wide":"-0.007","at":"1970-01-01T00:00:00.001Z"}` {
		t.Errorf("got %s", got)
	}
	wantRows(t, table, cents{150, -7, 1})

	// Another unit or scale is converted, exactly.
	for _, schema := range []string{
		"price: decimal(9, 3), wide: decimal(9, 4), at: timestamp(us, utc)",
		"price: decimal(30, 1), wide: decimal(38, 20), at: wide_timestamp",
	} {
		table := store(schema, nil, cents{150, -7, 1}).open(t)
		wantRows(t, table, cents{150, -7, 1})
		type meaning struct {
			Price, Wide float64
			At          time.Time
		}
		wantRows(t, table, meaning{1.5, -0.007, time.UnixMilli(1).UTC()})
	}
	const finer = "price: decimal(9, 3), wide: decimal(9, 3), at: timestamp(us, utc)"
	wantMismatch(t, store(finer, nil, cents{}, cents{At: math.MaxInt64}).err, "at", 1, "does not hold")
	wantMismatch(t, store("price: decimal(9, 1), wide: decimal(9, 3), at: int64", nil, cents{}, cents{Price: 1}).err, "price", 1, `"0.01"`)
	rows, err := collect[cents](t, store(finer, nil,
		map[string]any{"price": "1", "wide": "1", "at": 2000}, map[string]any{"price": "1", "wide": "1", "at": 2001}).open(t), columnar.Query{})
	wantMismatch(t, err, "at", 1, "does not hold")
	if !slices.Equal(rows, []cents{{100, 1000, 2}}) {
		t.Errorf("got %v", rows)
	}

	for name, schema := range map[string]string{
		"wide": "price: decimal(9, 2), wide: int32, at: timestamp(ms, utc)",
		"at":   "price: decimal(9, 2), wide: decimal(30, 3), at: date",
	} {
		wantMismatch(t, store(schema, nil, cents{}).err, name, -1, "does not go with")
		_, err := collect[cents](t, store[map[string]any](schema, nil).open(t), columnar.Query{})
		wantMismatch(t, err, name, -1, "does not go with")
	}
}

type audit struct {
	ID   int64 `column:"id,id=7"`
	Kind level
}

type everything struct {
	audit
	Kind    string    `parquet:",dict"`
	Name    string    `parquet:"name,optional"`
	Day     time.Time `column:"day,date"`
	At      *time.Time
	Price   big.Rat  `column:"price, decimal(9, 2)"`
	Tags    []string `column:"tags,notnull"`
	Days    []int32  `column:",list<date not null>"`
	Scores  map[string]sql.NullFloat64
	Where   compact.Optional[point]
	Key     UUID
	Hash    [4]byte
	Raw     []byte
	Doc     json.RawMessage
	Addr    netip.Addr
	Ignored chan int `column:"-"`
	Other   func()   `parquet:"-"`
	hidden  int
}

func TestSchemaOf(t *testing.T) {
	s, err := columnar.SchemaOf[*everything]()
	const want = `id: int64 not null id 7
Kind: string not null
name: string
day: date not null
At: timestamp(us, utc)
price: decimal(9, 2) not null
tags: list<string not null> not null
Days: list<date not null>
Scores: map<string not null, float64>
Where: struct<X: int64 not null, Y: int64 not null>
Key: uuid not null
Hash: fixed(4) not null
Raw: binary
Doc: json
Addr: string not null
`
	if err != nil || s.String() != want {
		t.Errorf("got %v and\n%v", err, s)
	}
	row := everything{audit: audit{ID: 1}, Kind: "k", Day: time.Unix(0, 0).UTC(), Price: *big.NewRat(1, 2), hidden: 1}
	table := store("", nil, row).open(t)
	row.Tags, row.hidden = []string{}, 0
	wantRows(t, table, row)
}

type (
	tree    struct{ Children []tree }
	forever *forever
)

func schemaError[T any]() error {
	_, err := columnar.SchemaOf[T]()
	return err
}

func TestSchemaOfRefuses(t *testing.T) {
	for words, err := range map[string]error{
		"not from int":       schemaError[int](),
		"contains itself":    schemaError[tree](),
		"forever contains":   schemaError[cell[forever]](),
		"no columns":         schemaError[struct{}](),
		"no exported field":  schemaError[struct{ x int }](),
		"big.Rat does not":   schemaError[cell[*big.Rat]](),
		"interface {} does":  schemaError[cell[any]](),
		"complex64 does not": schemaError[cell[complex64]](),
		"embedded pointer":   schemaError[struct{ *point }](),
		"both name": schemaError[struct {
			A int
			B int `column:"A"`
		}](),
		`"nutnull"`: schemaError[struct {
			A int `column:",nutnull"`
		}](),
		"does not go with": schemaError[struct {
			A bool `column:",date"`
		}](),
		"pointer to itself": store("v: int8", nil, cell[forever]{}).err,
	} {
		if !errors.Is(err, columnar.ErrSchema) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
