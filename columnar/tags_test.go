package columnar_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/testkit/must"
)

// bench/interop/tags compares these tags' meanings with those of their own libraries.

type Common struct {
	ID int64 `parquet:"id,id(7),delta,zstd"`
}

type purchase struct {
	Common `parquet:"common"`
	Price  int64            `parquet:"price,decimal(2:9)"`
	Wide   [9]byte          `parquet:"wide,decimal(1:20)"`
	Day    int32            `parquet:"day,date"`
	At     int64            `parquet:"at,timestamp(millisecond)"`
	Seen   time.Time        `parquet:"seen,timestamp(nanosecond:local),optional"`
	Clock  time.Duration    `parquet:"clock,time(microsecond)"`
	Kind   string           `parquet:"kind,enum,dict"`
	Key    [16]byte         `parquet:"key,uuid"`
	Small  int              `parquet:"small,uint(8),optional"`
	Note   string           `parquet:"note,optional"`
	Bare   []int32          `parquet:"bare"`
	Days   []int32          `parquet:"days,list,optional" parquet-element:",date,id(8)"`
	Costs  map[string]int32 `parquet:"costs" parquet-key:",enum" parquet-value:",decimal(1:4),optional"`
	Dash   bool             `parquet:"-,"`
	Gone   chan int         `parquet:"-,optional"`
}

func TestTagsOfParquetGo(t *testing.T) {
	wantSchema[purchase](t, `
id: int64 not null id 7
price: decimal(9, 2) not null
wide: decimal(20, 1) not null
day: date not null
at: timestamp(ms, utc) not null
seen: timestamp(ns)
clock: time(us, utc) not null
kind: enum not null
key: uuid not null
small: uint8
note: string
bare: list<int32 not null> not null
days: list<date not null id 8>
costs: map<enum not null, decimal(4, 1)> not null
"-": bool not null`)
	rows := []purchase{{
		Common{1}, 1999, [9]byte{7: 1, 8: 1}, 1, 1000, time.Unix(2, 0).UTC(), time.Second, "a", [16]byte{1}, 255, "n",
		[]int32{0, 1}, []int32{2}, map[string]int32{"x": 15, "y": 0}, true, nil,
	}, {Wide: [9]byte(bytes.Repeat([]byte{0xff}, 9)), Bare: []int32{}, Costs: map[string]int32{}}}
	wantJSON(t, store("", nil, rows...).open(t), `{"id":1,"price":"19.99","wide":"25.7","day":"1970-01-02","at":"1970-01-01T00:00:01.000Z",`+
		`"seen":"1970-01-01T00:00:02.000000000","clock":"00:00:01.000000","kind":"a","key":"01000000-0000-0000-0000-000000000000","small":255,"note":"n",`+
		`"bare":[0,1],"days":["1970-01-03"],"costs":{"x":"1.5","y":null},"-":true}
{"id":0,"price":"0.00","wide":"-0.1","day":"1970-01-01","at":"1970-01-01T00:00:00.000Z","seen":null,"clock":"00:00:00.000000","kind":"",`+
		`"key":"00000000-0000-0000-0000-000000000000","small":null,"note":null,"bare":[],"days":null,"costs":{},"-":false}`)
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) { wantRows(t, store("", o, rows...).open(t), rows...) })
}

func TestOptionalIsZeroForNull(t *testing.T) {
	type row struct {
		S string     `parquet:",optional"`
		F float64    `parquet:",optional"`
		B bool       `parquet:",optional"`
		P *int       `parquet:",optional"`
		R point      `parquet:",optional"`
		A netip.Addr `parquet:",optional"`
	}
	full := row{"s", 1, true, new(0), point{1, 2}, netip.MustParseAddr("::1")}
	wantJSON(t, store("", nil, row{F: math.Copysign(0, -1)}, row{P: new(0)}).open(t), `{"S":null,"F":-0.0,"B":null,"P":null,"R":{"X":0,"Y":0},"A":null}
{"S":null,"F":null,"B":null,"P":0,"R":{"X":0,"Y":0},"A":null}`)

	// Rows are filled in runs, over those of the run before.
	w := []map[string]any{{"S": "s", "F": 1, "B": true, "P": 0, "R": full.R, "A": full.A}, {}, {}}
	table := store(must.Get(columnar.SchemaOf[row]()).String(), nil, slices.Repeat(w, 400)...).open(t)
	wantRows(t, table, slices.Repeat([]row{full, {}, {}}, 400)...)

	type text struct {
		V string `parquet:"v,optional"`
	}
	wantJSON(t, store("v: string not null", nil, text{}).open(t), `{"v":""}`)
}

func TestVariantsAndIntervals(t *testing.T) {
	type interval struct{ Months, Days, Milliseconds uint32 }
	type row struct {
		Any      any      `parquet:"any,variant"`
		Struct   *point   `parquet:"struct,variant"`
		Optional []string `parquet:"optional,variant,optional"`
		Interval interval `parquet:"interval,interval"`
	}
	rows := []row{{map[string]any{"a": int64(1)}, &point{1, 2}, []string{"a"}, interval{1, 2, 3}}, {}}
	for _, o := range []*columnar.WriterOptions{nil, {Format: columnar.CarbonData, Lossy: true}} {
		wantRows(t, store("", o, rows...).open(t), rows...)
	}
	type raw struct {
		Any struct{ Metadata, Value []byte } `parquet:"any,variant"`
	}
	got, err := collect[raw](t, store("", nil, row{Any: true}).open(t), columnar.Query{})
	if fmt.Sprint(got, err) != "[{{[1 0 0] [4]}}] <nil>" {
		t.Errorf("got %v, %v", got, err)
	}
	wantMismatch(t, store("", nil, row{}, row{Any: make(chan int)}).err, "any", 1, "chan int")
}

func TestTagsOfXitongsys(t *testing.T) {
	type row struct {
		Name    string           `parquet:"name=name, type=BYTE_ARRAY, convertedtype=UTF8, encoding=PLAIN_DICTIONARY, fieldid=3"`
		Old     string           `parquet:"type=UTF8, name=old"`
		Big     int32            `parquet:"name=big, type=INT32, convertedtype=UINT_32"`
		At      *int64           `parquet:"name=at, type=INT64, logicaltype=TIMESTAMP, logicaltype.unit=MILLIS, logicaltype.isadjustedtoutc=true"`
		Legacy  string           `parquet:"name=legacy, type=INT96"`
		Price   string           `parquet:"name=price, type=FIXED_LEN_BYTE_ARRAY, length=3, convertedtype=DECIMAL, scale=2, precision=6"`
		Key     string           `parquet:"name=key, type=FIXED_LEN_BYTE_ARRAY, length=16, logicaltype=UUID"`
		Days    []int32          `parquet:"name=days, type=INT32, convertedtype=DATE, repetitiontype=REPEATED"`
		Stock   map[string]int32 `parquet:"name=stock, type=MAP, keytype=BYTE_ARRAY, keyconvertedtype=UTF8, valuetype=INT32, valueconvertedtype=INT_8"`
		Private string
	}
	rows := []row{{
		"n", "o", -1, new(int64(1)), "\x40\x42\x0f\x00\x00\x00\x00\x00\x8d\x3d\x25\x00", "\xff\xff\x9c", "0123456789abcdef", []int32{1}, map[string]int32{"a": 1}, "",
	}}
	wantJSON(t, store("", nil, rows...).open(t), `{"name":"n","old":"o","big":4294967295,"at":"1970-01-01T00:00:00.001Z","legacy":"1970-01-02T00:00:00.001000000",`+
		`"price":"-1.00","key":"30313233-3435-3637-3839-616263646566","days":["1970-01-02"],"stock":{"a":1}}`)
	inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) { wantRows(t, store("", o, rows...).open(t), rows...) })
	rows[0].Legacy = "short"
	wantMismatch(t, store("", nil, rows...).err, "legacy", 0, "5 bytes")
}

func TestBadTagsNameTheFieldAndTheOption(t *testing.T) {
	for tag, option := range map[reflect.StructTag]string{
		`parquet:"v,optinal"`:                                 `"optinal" is unknown`,
		`parquet:"v,decimal(9, 2)"`:                           `"decimal(9, 2)" needs a scale and then`,
		`parquet:"v,decimal(9:2)"`:                            `"decimal(9:2)" needs a scale and then`,
		`parquet:"v,timestamp(second)"`:                       `"timestamp(second)" needs millisecond`,
		`parquet:"v,timestamp(millisecond"`:                   "closing bracket",
		`parquet:"v,int(12)"`:                                 `"int(12)" needs a width`,
		`parquet:"v,id(x)"`:                                   `"id(x)" needs a number`,
		`parquet:"v,date,enum"`:                               `"enum" gives a second type`,
		`parquet:"v,list"`:                                    `"list" needs a slice`,
		`parquet:"v" parquet-value:",dcit"`:                   `parquet-value: the option "dcit"`,
		`parquet:"v,dcit" column:",allowmissing"`:             `"dcit"`,
		`parquet:"name=v, tpye=MAP"`:                          `"tpye=MAP" is unknown`,
		`parquet:"name=v, valuelength=x"`:                     `"valuelength=x" has no valid value`,
		`parquet:"name=v, valuetype=INT33"`:                   `"type=INT33" names no known type`,
		`parquet:"name=v, valueconvertedtype=TIME_SECONDS"`:   "needs the unit",
		`parquet:"name=v, keytype=INT32, keyconvertedtype=X"`: `"convertedtype=X"`,
	} {
		typ := reflect.StructOf([]reflect.StructField{{Name: "Stock", Type: reflect.TypeFor[map[int]int](), Tag: tag}})
		_, err := bind.Schema(typ)
		if !errors.Is(err, columnar.ErrSchema) || !strings.Contains(err.Error(), "tag of Stock") || !strings.Contains(err.Error(), option) {
			t.Errorf("%s: got %v, want %s", tag, err, option)
		}
	}
	type misspelt struct {
		V int `parquet:"v,optinal"`
	}
	wantMismatch(t, store("v: int64", nil, misspelt{}).err, "", -1, "optinal")
	_, err := collect[misspelt](t, store("", nil, cellsOf(1)...).open(t), columnar.Query{})
	wantMismatch(t, err, "", -1, "optinal")
}

func TestAColumnTagHasTheLastWord(t *testing.T) {
	wantSchema[struct {
		A int64 `parquet:"a,decimal(2:9),optional" column:"b,id=1"`
		C int64 `parquet:"c,decimal(2:9),optional" column:",date"`
		D int64 `parquet:"d,of=another library" column:"d,int32"`
		E []int
	}](t, "b: decimal(9, 2) id 1\nc: date\nd: int32 not null\nE: list<int64 not null>")
}

// Release 1.0 took only the name from a parquet tag.
func TestFilesWrittenWithoutTheOptions(t *testing.T) {
	type row struct {
		At    int64          `parquet:"at,timestamp(millisecond)"`
		Day   time.Time      `parquet:"day,date"`
		Clock time.Duration  `parquet:"clock,time(millisecond)"`
		Key   string         `parquet:"key,uuid"`
		Doc   map[string]int `parquet:"doc,json"`
		Wide  []byte         `parquet:"wide,decimal(2:20)"`
		Tags  []string       `parquet:"tags"`
		Raw   string         `parquet:"name=raw, type=BYTE_ARRAY, convertedtype=DECIMAL, scale=2, precision=9"`
	}
	type plain struct {
		At    int64
		Day   time.Time
		Clock time.Duration
		Key   string
		Doc   map[string]int
		Wide  []byte
		Tags  []string
		Raw   string
	}
	was := plain{5, time.Unix(1, 0).UTC(), time.Second, "key", map[string]int{"a": 1}, []byte{1}, nil, "12"}
	wantRows(t, store("", nil, was).open(t), row(was))

	_, err := collect[struct {
		V int64 `parquet:"v,decimal(2:9)"`
	}](t, store("", nil, cellsOf(1999)...).open(t), columnar.Query{})
	wantMismatch(t, err, "v", -1, "tagged as decimal(9, 2)")
	_, err = collect[struct {
		Common `parquet:"v"`
	}](t, store("", nil, cellsOf(Common{1})...).open(t), columnar.Query{})
	wantMismatch(t, err, "v", -1, "add the tag `column:\"v\"`")
}
