package tags

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"

	"github.com/colophon/colophon/internal/testkit/must"
)

func parquetGo[T any]() peer[T] {
	return peer[T]{
		write: func(t *testing.T, rows []T) []byte {
			var out bytes.Buffer
			must.Succeed(t, parquet.Write(&out, rows))
			return out.Bytes()
		},
		read: func(t *testing.T, file []byte) []T {
			rows, err := parquet.Read[T](bytes.NewReader(file), int64(len(file)))
			must.Succeed(t, err)
			return rows
		},
	}
}

// parquetGoByRow uses the older writer, which converts the values that GenericWriter does not.
func parquetGoByRow[T any]() peer[T] {
	p := parquetGo[T]()
	p.write = func(t *testing.T, rows []T) []byte {
		var out bytes.Buffer
		w := parquet.NewWriter(&out, parquet.SchemaOf(new(T)))
		for _, row := range rows {
			must.Succeed(t, w.Write(row))
		}
		must.Succeed(t, w.Close())
		return out.Bytes()
	}
	return p
}

var (
	moment = time.Date(2024, 2, 29, 13, 5, 0, 250_000_000, time.UTC)
	id     = uuid.MustParse("123e4567-e89b-12d3-a456-426614174000")
	wkb    = append([]byte{1, 1, 0, 0, 0}, make([]byte, 16)...) // a point
)

type Audit struct {
	By string `parquet:"by"`
}

type point struct {
	X int32 `parquet:"x"`
	Y int32 `parquet:"y,optional"`
}

func TestParquetGoNumbers(t *testing.T) {
	type row struct {
		Audit    `parquet:"audit"`
		Untagged uint16
		Skipped  int     `parquet:"-"`
		Dash     bool    `parquet:"-,"`
		ID       int64   `parquet:"id,id(7),delta,zstd"`
		Float    float32 `parquet:"float,split,gzip"`
		Narrow   int64   `parquet:"narrow,int(16),dict"`
		Wide     int32   `parquet:"wide,int(64),plain,uncompressed"`
		Unsigned *int    `parquet:"unsigned,uint(8),snappy"`
		Price    int64   `parquet:"price,decimal(2:9),lz4"`
		Small    int32   `parquet:"small,decimal(0:3),brotli"`
		Tip      *int64  `parquet:"tip,decimal(3:18)"`
		Array    [9]byte `parquet:"array,decimal(2:20)"`
		Slice    []byte  `parquet:"slice,decimal(1:9)"`
	}
	parquetGo[row]().agree(t,
		row{Audit{"me"}, 65535, 0, true, 1, 1.5, -300, -1, new(255), 1999, -999, new(int64(5)), [9]byte{0: 1, 8: 2}, []byte{0xff, 0xff, 0xff, 0x9c}},
		row{Slice: make([]byte, 4)},
	)
}

func TestParquetGoTimes(t *testing.T) {
	type row struct {
		Day      int32         `parquet:"day,date"`
		MaybeDay *int32        `parquet:"maybe_day,date"`
		Default  int64         `parquet:"default,timestamp"`
		Local    int64         `parquet:"local,timestamp(microsecond:local)"`
		Millis   time.Time     `parquet:"millis,timestamp(millisecond)"`
		Nanos    *time.Time    `parquet:"nanos,timestamp(nanosecond:utc)"`
		Zero     time.Time     `parquet:"zero,timestamp(microsecond),optional"`
		Clock32  int32         `parquet:"clock32,time(millisecond)"`
		Clock64  int64         `parquet:"clock64,time(microsecond:local)"`
		Duration time.Duration `parquet:"duration,time"`
		Elapsed  time.Duration `parquet:"elapsed"`
		Interval [12]byte      `parquet:"interval,interval"`
	}
	parquetGo[row]().agree(t,
		row{19782, new(int32(-1)), 1, 2, moment, &moment, moment, 3, 4, time.Hour, -time.Minute, [12]byte{0: 1, 4: 2, 8: 3}},
		row{Millis: time.UnixMilli(-1).UTC()},
	)
	type converted struct {
		UUID     string           `parquet:"uuid,uuid"`
		Interval parquet.Interval `parquet:"interval,interval"`
	}
	parquetGoByRow[converted]().agree(t, converted{id.String(), parquet.Interval{Months: 1, Days: 2, Milliseconds: 3}})

	// Neither of its writers converts a time.Time to a date, but it reads one.
	type dated struct {
		Day time.Time `parquet:"day,date"`
	}
	days := []dated{{moment.Truncate(24 * time.Hour)}}
	if got := parquetGo[dated]().read(t, write(t, days)); !slices.Equal(got, days) {
		t.Errorf("they read %v", got)
	}
}

func TestParquetGoBytes(t *testing.T) {
	type row struct {
		Enum      string          `parquet:"enum,enum"`
		Bytes     string          `parquet:"bytes,bytes"`
		Text      []byte          `parquet:"text,string"`
		Blob      []byte          `parquet:"blob"`
		UUID      uuid.UUID       `parquet:"uuid"`
		Array     [16]byte        `parquet:"array,uuid"`
		JSON      string          `parquet:"json,json"`
		Raw       json.RawMessage `parquet:"raw,json"`
		Map       map[string]int  `parquet:"map,json"`
		Struct    point           `parquet:"struct,json"`
		Pointer   *point          `parquet:"pointer,json"`
		Slice     []string        `parquet:"slice,json"`
		Any       any             `parquet:"any,json"`
		Geometry  []byte          `parquet:"geometry,geometry(EPSG:3857)"`
		Geography []byte          `parquet:"geography,geography(srid:karney)"`
	}
	full := row{
		"a", "\xff", []byte("é"), []byte{0}, id, id, "[1]", json.RawMessage("{}"),
		map[string]int{"<": 1}, point{1, 2}, &point{}, []string{"a"}, "text", wkb, wkb,
	}
	sparse := full
	sparse.Map, sparse.Pointer = nil, nil
	sparse.Slice, sparse.Any = nil, nil
	parquetGo[row]().agree(t, full, sparse)
}

func TestParquetGoOptional(t *testing.T) {
	type row struct {
		Text   string         `parquet:"text,optional"`
		Number int16          `parquet:"number,optional"`
		Float  float64        `parquet:"float,optional"`
		Flag   bool           `parquet:"flag,optional"`
		Blob   []byte         `parquet:"blob,optional"`
		UUID   uuid.UUID      `parquet:"uuid,optional"`
		Price  int64          `parquet:"price,optional,decimal(2:9)"`
		JSON   string         `parquet:"json,json,optional"`
		Struct point          `parquet:"struct,optional"`
		Map    map[string]int `parquet:"map,optional"`
		List   []int          `parquet:"list,list,optional"`
		Bare   []int          `parquet:"bare,optional"`
	}
	parquetGo[row]().agree(t,
		row{"a", 1, 1, true, []byte{1}, id, 1999, "1", point{1, 2}, map[string]int{"a": 0}, []int{0}, []int{0, 1}},
		row{Bare: []int{}},
	)
}

func TestParquetGoNesting(t *testing.T) {
	type inner struct{ Untagged []int32 }
	type row struct {
		Bare     []int32 `parquet:"bare,id(1)"`
		Structs  []point `parquet:"structs"`
		Untagged []string
		List     []string           `parquet:"list,list,id(2)" parquet-element:",optional,enum,id(3)"`
		Pointers []*point           `parquet:"pointers,list"`
		Matrix   [][]float64        `parquet:"matrix,list"`
		Pointer  *point             `parquet:"pointer"`
		Map      map[int64]int32    `parquet:"map,id(4)" parquet-key:",timestamp,id(5)" parquet-value:",date"`
		Lists    map[string][]int64 `parquet:"lists" parquet-value:",list"`
		Bares    map[string][]int64 `parquet:"bares"`
		Inner    inner              `parquet:"inner"`
	}
	lists := map[string][]int64{"a": {1, 2}}
	parquetGo[row]().agree(t,
		row{[]int32{1, 2}, []point{{1, 0}, {2, 3}}, []string{"u"}, []string{"", "a"}, []*point{nil, {}}, [][]float64{{1}, {}}, &point{}, map[int64]int32{1: 2}, lists, lists, inner{[]int32{1}}},
		row{[]int32{}, []point{}, []string{}, []string{}, []*point{}, [][]float64{}, nil, map[int64]int32{}, map[string][]int64{}, map[string][]int64{}, inner{[]int32{}}},
	)
}

func TestParquetGoVariants(t *testing.T) {
	type row struct {
		Value    any `parquet:"value,variant"`
		Optional any `parquet:"optional,variant,optional"`
	}
	rows := []row{{}, {int64(1), "text"}, {
		map[string]any{"b": []any{1.5, nil, true, int8(-1), []byte{1}}, "a": map[string]any{"b": moment}},
		slices.Repeat([]any{strings.Repeat("long", 20), float32(1), moment.Add(1)}, 100),
	}}
	// The bytes differ, since a value has many encodings.
	p := parquetGo[row]()
	ours, theirs := write(t, rows), p.write(t, rows)
	if a, b := layout(t, ours), layout(t, theirs); a != b || !strings.Contains(a, "VARIANT") {
		t.Errorf("we store\n%sand they\n%s", a, b)
	}
	if got := read[row](t, theirs); !reflect.DeepEqual(got, rows) {
		t.Errorf("we read %v", got)
	}
	if got := p.read(t, ours); !reflect.DeepEqual(got, rows) {
		t.Errorf("they read %v", got)
	}
}

func TestNullUUID(t *testing.T) {
	type row struct{ ID uuid.NullUUID }
	rows := []row{{uuid.NullUUID{UUID: id, Valid: true}}, {}}
	file := write(t, rows)
	if got, want := describe(t, file), "ID: uuid\n{\"ID\":\""+id.String()+"\"}\n{\"ID\":null}\n"; got != want {
		t.Errorf("we wrote\n%s", got)
	}
	if got := read[row](t, file); !slices.Equal(got, rows) {
		t.Errorf("we read %v", got)
	}
}
