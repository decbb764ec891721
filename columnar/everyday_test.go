package columnar_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// inBothFormats runs a test with the options of each.
func inBothFormats(t *testing.T, test func(t *testing.T, o *columnar.WriterOptions)) {
	t.Run("Parquet", func(t *testing.T) { test(t, &columnar.WriterOptions{}) })
	t.Run("CarbonData", func(t *testing.T) { test(t, &columnar.WriterOptions{Format: columnar.CarbonData}) })
}

func wantJSON(t *testing.T, table *columnar.Table, want string) {
	t.Helper()
	if got := jsonLines(t, table); got != want {
		t.Errorf("stored\n%s, not\n%s", got, want)
	}
}

func wantSchema[T any](t *testing.T, want string) {
	t.Helper()
	if s, err := columnar.SchemaOf[T](); err != nil || strings.TrimSpace(s.String()) != strings.TrimSpace(want) {
		t.Errorf("got %v and\n%vnot\n%s", err, s, want)
	}
}

func TestTimesAreRoundedDown(t *testing.T) {
	type row struct {
		At      time.Time
		Pointer *time.Time
		List    []time.Time
		Map     map[string]time.Time
		Any     any `column:",timestamp(us, utc)"`
	}
	rowAt := func(at time.Time) row { return row{at, &at, []time.Time{at}, map[string]time.Time{"a": at}, at} }
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) {
		unit := map[columnar.Format]time.Duration{columnar.Parquet: time.Microsecond, columnar.CarbonData: time.Millisecond}[o.Format]
		for _, at := range []time.Time{time.Now(), time.Unix(-1, 999_999_999), {}} {
			want := at.UTC().Truncate(unit)
			wantRows(t, store("", o, rowAt(at)).open(t), rowAt(want))
			wantRows(t, store("", o, cellsOf(at)...).open(t), cellsOf(want)...)
		}
		table := store("v: wide_timestamp", o, map[string]any{"v": time.Unix(1, 2_003_000)}).open(t)
		wantRows(t, table, cellsOf(time.Unix(1, 2_003_000).UTC().Truncate(unit))...)
	})
	others := map[string]any{
		"east": time.Date(2024, 2, 29, 8, 0, 0, 0, time.FixedZone("", 9*3600)), "early": time.Unix(-1, 0).UTC(), "clock": 1999 * time.Microsecond,
	}
	wantJSON(t, store("east: date, early: date, clock: time(ms)", nil, others).open(t), `{"east":"2024-02-29","early":"1969-12-31","clock":"00:00:00.001"}`)
}

func TestDurationsHaveTheUnitOfTheArrowSchema(t *testing.T) {
	millis := arrow.Type{Kind: arrow.Duration, Unit: arrow.Millisecond}
	o := &columnar.WriterOptions{Metadata: map[string]string{arrow.Key: (&arrow.Schema{Fields: []arrow.Field{
		{Name: "D", Nullable: true, Type: millis},
		{Name: "L", Nullable: true, Type: arrow.Type{Kind: arrow.List}, Children: []arrow.Field{{Name: "element", Nullable: true, Type: millis}}},
	}}).Encode()}}
	type row struct {
		D *time.Duration
		L []time.Duration
	}
	table := store("D: int64, L: list<int64>", o, row{new(90*time.Second + 1), []time.Duration{-1999 * time.Microsecond}}).open(t)
	wantJSON(t, table, `{"D":90000,"L":[-1]}`)
	wantRows(t, table, row{new(90 * time.Second), []time.Duration{-time.Millisecond}})
}

// A nullAddr is shaped like uuid.NullUUID, whose text for null is not a null.
type nullAddr struct {
	Addr  netip.Addr
	Valid bool
}

func (n nullAddr) MarshalText() ([]byte, error) { return []byte(n.Addr.String()), nil }

func (n *nullAddr) UnmarshalText(text []byte) error {
	n.Valid = true
	return n.Addr.UnmarshalText(text)
}

func (n nullAddr) Value() (driver.Value, error) {
	if !n.Valid {
		return nil, nil
	}
	return n.Addr.String(), nil
}

func (n *nullAddr) Scan(src any) error {
	if src != nil {
		return n.UnmarshalText([]byte(src.(string)))
	}
	return nil
}

// A nullCount has no text form, and stores one more than it holds.
type nullCount struct {
	N     int32
	Valid bool
}

func (n nullCount) Value() (driver.Value, error) {
	if !n.Valid {
		return nil, nil
	}
	return int64(n.N) + 1, nil
}

func (n *nullCount) Scan(src any) error {
	count, ok := src.(int64)
	if ok {
		*n = nullCount{int32(count - 1), true}
	}
	return nil
}

// A weight shows nothing but its methods, and is never null.
type weight struct{ grams float64 }

var errNegative = errors.New("negative")

func (w weight) Value() (driver.Value, error) {
	if w.grams < 0 {
		return nil, errNegative
	}
	return w.grams, nil
}

func (w *weight) Scan(src any) error {
	grams, ok := src.(float64)
	if !ok {
		return errors.New("no weight")
	}
	w.grams = grams
	return nil
}

func TestValuersAndScanners(t *testing.T) {
	type row struct {
		Addr    nullAddr
		Count   nullCount
		Weight  weight
		Pointer *nullCount
		List    []nullAddr
		Map     map[string]nullCount
	}
	wantSchema[row](t, "Addr: string\nCount: int32\nWeight: float64 not null\nPointer: int32\nList: list<string>\nMap: map<string not null, int32>")
	home, six := nullAddr{netip.MustParseAddr("::1"), true}, nullCount{6, true}
	rows := []row{{home, six, weight{1.5}, &six, []nullAddr{{}, home}, map[string]nullCount{"a": {}, "b": six}}, {}}
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) {
		table := store("", o, rows...).open(t)
		wantJSON(t, table, `{"Addr":"::1","Count":7,"Weight":1.5,"Pointer":7,"List":[null,"::1"],"Map":{"a":null,"b":7}}
{"Addr":null,"Count":null,"Weight":0.0,"Pointer":null,"List":null,"Map":null}`)
		wantRows(t, table, rows...)
		wantJSON(t, store("a: string, c: int64", o, map[string]any{"a": nullAddr{}, "c": six}).open(t), `{"a":null,"c":7}`)
	})
	refused(t, "string not null", "not nullable", home, nullAddr{})
	refused(t, "float64", "negative", weight{1}, weight{-1})
	unreadable[weight](t, "float64", "no weight", 1, nil)
	if err := store("", nil, cellsOf(weight{-1})...).err; !errors.Is(err, errNegative) {
		t.Errorf("got %v", err)
	}
	// A struct column still takes the fields of such a type.
	goes(t, "struct<N: int32, Valid: bool>", `{"N":6,"Valid":true}`, six)
}

func TestValuesBecomeJSON(t *testing.T) {
	type row struct {
		Map     map[string]int  `column:",json"`
		Struct  point           `column:",json"`
		Pointer *point          `column:",json"`
		List    []point         `column:",list<json not null>"`
		Slice   []string        `column:",json not null"`
		Raw     json.RawMessage `column:",notnull"`
		Any     any             `parquet:",json"`
	}
	rows := []row{
		{map[string]int{"<": 1}, point{1, 2}, &point{}, []point{{3, 4}}, []string{"a"}, json.RawMessage("[ ]"), "text"},
		{Raw: json.RawMessage("null"), Any: map[string]any{"a": 1.5}},
	}
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) {
		table := store("", o, rows...).open(t)
		wantJSON(t, table, `{"Map":"{\"<\":1}","Struct":"{\"X\":1,\"Y\":2}","Pointer":"{\"X\":0,\"Y\":0}","List":["{\"X\":3,\"Y\":4}"],"Slice":"[\"a\"]","Raw":"[ ]","Any":"\"text\""}
{"Map":null,"Struct":"{\"X\":0,\"Y\":0}","Pointer":null,"List":null,"Slice":"null","Raw":"null","Any":"{\"a\":1.5}"}`)
		wantRows(t, table, rows...)
	})
	table := store("v: json", nil, cellsOf[any](map[string]any{"a": nil}, point{}, 1, true, `"text"`, nil)...).open(t)
	wantRows(t, table, cellsOf[any](`{"a":null}`, `{"X":0,"Y":0}`, "1", "true", `"text"`, nil)...)
	wantRows(t, store("v: json not null", nil, cellsOf[json.RawMessage](nil)...).open(t), cellsOf("null")...)
	unreadable[point](t, "json", "cannot unmarshal", "{}", "[]")

	s := tabletest.Schema(t, "v: json")
	b := column.NewBatch(s)
	b.Columns[0].AppendString("{oops")
	b.Len = 1
	w := must.Get(columnar.NewWriter(io.Discard, s, nil))
	defer w.Abort()
	wantMismatch(t, w.WriteBatch(b), "v", 0, "not JSON")
}

func TestAFieldGivesAPartitionKeyItsType(t *testing.T) {
	dir := t.TempDir()
	for i, folder := range []string{
		"tenant=12/hour=09/ok=true/rate=1/day=2024-02-29",
		"tenant=7/hour=10/ok=false/rate=2.5/day=2024-03-01",
		"tenant=__HIVE_DEFAULT_PARTITION__/hour=11/ok=true/rate=3/day=2024-03-02",
	} {
		must.Succeed(t, os.MkdirAll(filepath.Join(dir, folder), 0o777))
		must.Succeed(t, columnar.WriteFile(filepath.Join(dir, folder, "f"), slices.Repeat(cellsOf(i), 5000), nil))
	}
	type row struct {
		V      int
		Tenant *string
		Hour   int8
		OK     bool
		Rate   string
		Day    []byte
	}
	want := slices.Concat(
		slices.Repeat([]row{{0, new("12"), 9, true, "1", []byte("2024-02-29")}}, 5000),
		slices.Repeat([]row{{1, new("7"), 10, false, "2.5", []byte("2024-03-01")}}, 5000),
		slices.Repeat([]row{{2, nil, 11, true, "3", []byte("2024-03-02")}}, 5000),
	)
	table := tabletest.Open(t, dir, &columnar.Options{Concurrency: 3})
	wantRows(t, table, want...)
	got, err := collect[row](t, table, columnar.Query{Where: columnar.Where("tenant < 10"), Limit: 1})
	if err != nil || !reflect.DeepEqual(got, want[5000:5001]) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = columnar.ReadFile[struct{ Tenant bool }](t.Context(), dir)
	wantMismatch(t, err, "tenant", 0, `"12" is no bool`)
	_, err = columnar.ReadFile[struct{ V string }](t.Context(), dir)
	wantMismatch(t, err, "v", -1, "does not go with")
}

func TestReadFileAndWriteFile(t *testing.T) {
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) {
		dir := t.TempDir()
		path, rows := filepath.Join(dir, "readings"), readings(5000)
		must.Succeed(t, columnar.WriteFile(path, rows, o))
		spoilt := append(readings(3000), reading{Sensor: "\xe9"})
		wantMismatch(t, columnar.WriteFile(path, spoilt, o), "Sensor", 3000, "UTF-8")
		got, err := columnar.ReadFile[reading](t.Context(), path)
		if err != nil || !slices.Equal(got, rows) || len(must.Get(os.ReadDir(dir))) != 1 {
			t.Errorf("%d rows, %v", len(got), err)
		}
		must.Succeed(t, columnar.WriteFile[reading](path, nil, o))
		if got, err := columnar.ReadFile[reading](t.Context(), path); err != nil || len(got) > 0 {
			t.Errorf("%d rows, %v", len(got), err)
		}
		if _, err := columnar.ReadFile[reading](t.Context(), path+"x"); !errors.Is(err, fs.ErrNotExist) {
			t.Error(err)
		}
	})
}

func TestReadFileDoubtsTheRowCount(t *testing.T) {
	const path = "testdata/claims-many-rows.parquet" // 2^60 of them
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := columnar.ReadFile[map[string]any](t.Context(), path)
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, columnar.ErrCorrupt) || spent > 32<<20 {
		t.Errorf("%v, after %d bytes", err, spent)
	}
}

func TestAnEmbeddedStructThatTheFirstReleaseNestedIsNotTakenForAnother(t *testing.T) {
	type Base struct {
		ID int64 `parquet:"id"`
	}
	type alone struct {
		Base `parquet:"base"`
	}
	type hiding struct {
		Base `parquet:"base"`
		ID   int64 `parquet:"id"`
	}
	table := store("base: struct<id: int64>, id: int64", nil, map[string]any{"base": Base{7}, "id": 1}).open(t)
	_, first := collect[alone](t, table, columnar.Query{})
	_, second := collect[hiding](t, table, columnar.Query{})
	for _, err := range []error{first, second} {
		wantMismatch(t, err, "base", -1, `column:"base"`)
	}
}

func TestKeysThatAreStoredAlikeAreRefused(t *testing.T) {
	noon := time.Date(2025, 1, 10, 12, 0, 0, 0, time.UTC)
	refused(t, "map<date, int64>", "two keys", map[time.Time]int{noon: 1}, map[time.Time]int{noon: 1, noon.Add(time.Hour): 2})
	refused(t, "map<int64, int64>", "two keys", map[any]int{1: 1, 2: 2}, map[any]int{1: 1, int64(1): 2})
}

func TestADateIsTheDayInItsZoneAtEveryHour(t *testing.T) {
	type day struct{ time.Time }
	type row struct {
		D day `column:"d,date"`
	}
	var rows, want []row
	for hour := range 24 {
		rows = append(rows, row{day{time.Date(2025, 1, 10, hour, 0, 0, 0, time.FixedZone("", -5*3600))}})
		want = append(want, row{day{time.Date(2025, 1, 10, 0, 0, 0, 0, time.UTC)}})
	}
	wantRows(t, tableOf(t, rows), want...)
}

func TestNullTypesReadTheGroupsOfParquetGo(t *testing.T) {
	type row struct{ S sql.NullString }
	type group = map[string]any
	table := store("S: struct<String: string not null, Valid: bool not null> not null", nil,
		group{"S": group{"String": "a", "Valid": true}}, group{"S": group{"String": "", "Valid": false}}).open(t)
	wantRows(t, table, row{sql.NullString{String: "a", Valid: true}}, row{})
}

func TestWriteFileNamesTheRowOnce(t *testing.T) {
	rows := make([]struct{ S string }, 3000)
	rows[2500].S = "\xff"
	err := columnar.WriteFile(filepath.Join(t.TempDir(), "f"), rows, nil)
	if err == nil || !strings.Contains(err.Error(), "f: column S, row 2500") {
		t.Errorf("got %v", err)
	}
}
