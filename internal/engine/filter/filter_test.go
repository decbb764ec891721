package filter

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/cpu"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A sample is a few rows. Each column is written as its field and then its
// values, joined by "|", with "-" for null.
type sample struct {
	schema column.Schema
	*column.Batch
}

func newSample(t *testing.T, columns ...string) sample {
	t.Helper()
	var fields []string
	for _, c := range columns {
		fields = append(fields, strings.Split(c, "|")[0])
	}
	schema, err := text.ParseSchema(strings.Join(fields, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	s := sample{schema, column.NewBatch(schema)}
	for i, c := range columns {
		for _, value := range strings.Split(c, "|")[1:] {
			if value == "-" {
				s.Columns[i].AppendNull()
			} else if err := scalar.Append(&s.Columns[i], value); err != nil {
				t.Fatal(err)
			}
		}
	}
	s.Len = s.Columns[0].Len
	return s
}

func (s sample) bind(cond string, args ...any) (*Filter, error) {
	c, err := Parse(cond, args...)
	if err != nil {
		return nil, err
	}
	return c.Bind(s.schema)
}

type loader func(int) *column.Vector

func (l loader) Load(c int) *column.Vector { return l(c) }

// marks returns an x for each row that passes and a dot for each other, or the error.
func (s sample) marks(cond string, args ...any) string {
	f, err := s.bind(cond, args...)
	if err != nil {
		return err.Error()
	}
	marks := []byte(strings.Repeat(".", s.Len))
	bits := f.NewEvaluator().Test(s.Len, loader(func(c int) *column.Vector { return &s.Columns[f.Columns[c][0]] }))
	for _, row := range vec.Indexes(nil, bits) {
		marks[row] = 'x'
	}
	return string(marks)
}

// repeated returns the rows n times over, with their bytes dictionary-coded if
// coded is set.
func (s sample) repeated(n int, coded bool) sample {
	out := sample{s.schema, column.NewBatch(s.schema)}
	for i, v := range s.Columns {
		if coded && vec.StorageOf(v.Type) == vec.Bytes {
			v.Dict, v.Codes = &s.Columns[i], nil
			for code := range uint32(v.Len) {
				v.Codes = append(v.Codes, code)
			}
		}
		for range n {
			vec.AppendRange(&out.Columns[i], &v, 0, v.Len, vec.Share)
		}
	}
	out.Len = n * s.Len
	return out
}

// check also tests enough copies of the rows to reach the kernels for whole words.
func (s sample) check(t *testing.T, want, cond string, args ...any) {
	t.Helper()
	const n = 67
	defer func(was bool) { cpu.AVX2 = was }(cpu.AVX2)
	fast := s.repeated(n, false).marks(cond, args...)
	cpu.AVX2 = false
	if got := s.marks(cond, args...); got != want {
		t.Errorf("%s %v: got %s, want %s", cond, args, got, want)
	} else if long := strings.Repeat(want, n); fast != long || s.repeated(n, false).marks(cond, args...) != long || s.repeated(n, true).marks(cond, args...) != long {
		t.Errorf("%s %v: wrong on many rows", cond, args)
	}
}

func TestLiteralsAreExact(t *testing.T) {
	for col, cases := range map[string]map[string]string{
		"a: int8|-128|-1|0|2|3|127": {
			"a = 2.0": "...x..", "a = 2.5": "......", "a != 2.5": "xxxxxx", "a > 2.5": "....xx", "a <= 2.5": "xxxx..",
			"a >= -0.5": "..xxxx", "a < -0.5": "xx....", "a = 258": "......", "a < 128": "xxxxxx", "a > 127": "......",
			"a >= 127": ".....x", "a <= -128": "x.....", "a > -129": "xxxxxx", "a = 30e-1": "....x.", "0 > a": "xx....",
			"a between -1 and 2": ".xxx..", "a between 2 and -1": "......", "a not between -1 and 2": "x...xx", "a>-1": "..xxxx",
			"a in (1,3,5,7,9,11,13,15,17,19,127)": "....xx", "a not in (-128, 0)": ".x.xxx",
		},
		"a: int32|-2147483648|-5|7|2147483647": {"a < 0": "xx..", "a in (-5, 2147483647)": ".x.x", "a between -5 and 7": ".xx."},
		"a: uint32|1|4000000000":               {"a > 2147483648": ".x", "a = -294967296": "..", "a < 2": "x."},
		"a: int64|-9223372036854775808|9007199254740992|9007199254740993|9223372036854775807": {
			"a = 9007199254740993": "..x.", "a < 9223372036854775808": "xxxx", "a = -9223372036854775808": "x...", "a < 1e400": "xxxx",
			"a > 9007199254740992.5": "..xx",
		},
		"a: uint64|0|9223372036854775808|18446744073709551615": {
			"a = 18446744073709551615": "..x", "a = -1": "...", "a > -1": "xxx", "a > 9223372036854775807": ".xx", "a >= 18446744073709551616": "...",
		},
		"a: float32|0.1|16777216|-0|Inf": {"a = 0.1": "x...", "a = 0": "..x.", "a > 1e39": "...x", "a = 1e39": "....", "a < 1e-60": "..x.", "a = 1e-60": "...."},
		"a: float16|0.1|0.5|65504":       {"a = 0.1": "x..", "a > 0.1": ".xx", "a < 1e5": "xxx", "a = 0.5": ".x.", "a > 1e-9": "xxx"},
		"a: float64|-Inf|-0|0|1.5|Inf|NaN|-": {
			"a = -0.0": ".xx....", "a > 0": "...xx..", "a < 2": "xxxx...", "a != 1.5": "xxx.xx.", "not a > 0": "xxx..x.", "a = 'NaN'": ".....x.",
			"a >= 'Infinity'": "....x..", "a is not null": "xxxxxx.", "a > '-inf'": ".xxxx..", "a not in (1,2,3,4,5,6,7,8,9,0,'nan')": "x..xx..",
		},
		"a: decimal(5, 2)|-1.5|0.1|0.11|999.99": {"a = 0.1": ".x..", "a = 0.105": "....", "a > 0.105": "..xx", "a < 1000": "xxxx", "a = '-1.500'": "x..."},
		"a: decimal(38, 1)|-12345678901234567890123.4|-0.1|0|12.8|12345678901234567890123.4": {
			"a < 0": "xx...", "a = 12.8": "...x.", "a > 12345678901234567890123.39": "....x", "a <= -0.1": "xx...", "a = 0": "..x..",
		},
		"a: date|1969-12-31|2024-02-29|12024-01-01": {
			"a = '2024-02-29'": ".x.", "a < date '1970-01-01'": "x..", "a >= '2024-02-29 00:00:01'": "..x", "a = '2024/2/29'": ".x.", "a = '12024-01-01'": "..x",
		},
		"a: time(ms)|00:00|13:05:00.250": {"a = time '13:05:00.25'": ".x", "a > '13:05:00.2499'": ".x", "a < '13:05'": "x.", "a < '24:00'": "xx"},
		"a: timestamp(us, utc)|0001-01-01|2024-02-29T13:05:00.000001|9999-12-31": {
			"a = '2024-02-29T15:05:00.000001+02:00'": ".x.", "a > '2024-02-29 13:05:00.0000005'": ".xx", "a < '1000-01-01'": "x..",
		},
		"a: timestamp(ns)|1700-01-01|2200-01-01": {"a < '9999-12-31'": "xx", "a > '0001-01-01'": "xx", "a = '2200-01-01'": ".x"},
		"a: wide_timestamp|1969-12-31T23:59:59.999999999|1970-01-01|9999-12-31": {
			"a < '1970-01-01'": "x..", "a > '1969-12-31T23:59:59.999999999'": ".xx", "a = '9999-12-31'": "..x", "a = '1970-01-01'": ".x.",
		},
		"a: bool|true|false|-": {"a": "x..", "not a": ".x.", "a = FALSE": ".x.", "a < true": ".x.", "a != true": ".x.", "a is not true": ".xx", "a is false": ".x."},
		"a: string||a|ab|b|it's|é|a%|-": {
			"a = ''": "x.......", "a > 'b'": "....xx..", "a = 'it''s'": "....x...", "a like 'a%'": ".xx...x.", "a not like 'a%'": "x..xxx..",
			"a like '_'": ".x.x.x..", "a like '%b'": "..xx....", "a like 'a!%' escape '!'": "......x.", "a like '%'": "xxxxxxx.",
			"a like 'a'": ".x......", "a not like 'a_'": "xx.xxx..", "a like 'A%'": "........", "a like '%t%s'": "....x...",
		},
		"a: binary|AA==|/w==|//8=": {"a = x'ff'": ".x.", "a > X'7F'": ".xx", "a like x'ff25'": ".xx"},
		"a: uuid|00112233-4455-6677-8899-aabbccddeeff|ffffffff-0000-0000-0000-000000000000": {
			"a = '00112233-4455-6677-8899-AABBCCDDEEFF'": "x.", "a > '80000000000000000000000000000000'": ".x",
		},
		"a: null|-|-": {"a is null": "xx", "a is not null": "..", "a = 1": "..", "a != 'x'": ".."},
	} {
		s := newSample(t, col)
		for cond, want := range cases {
			s.check(t, want, cond)
		}
	}
}

func TestNullsFollowSQL(t *testing.T) {
	s := newSample(t, "a: int32|1|1|1|0|0|0|-|-|-", "b: int32|1|0|-|1|0|-|1|0|-")
	for cond, want := range map[string]string{
		"a = 1 and b = 1": "x........", "not (a = 1 and b = 1)": ".x.xxx.x.",
		"a = 1 or b = 1": "xxxx..x..", "not (a = 1 or b = 1)": "....x....",
		"a = null": ".........", "a != null": ".........", "not a < null": ".........",
		"a in (1, null)": "xxx......", "a not in (1, null)": ".........", "a not in (1)": "...xxx...",
		"a not between 1 and null": "...xxx...", "a is null or a = 0": "...xxxxxx", "not not a is null": "......xxx",
		"a = b": "x...x....", "a != b": ".x.x.....", "a < b": "...x.....", "not a < b": "xx..x....",
		"a = 0 or a = 1 and b = 0": ".x.xxx...", "NOT a = 0 AND b Is Null": "..x......", "a = 1 or a != 1": "xxxxxx...",
	} {
		s.check(t, want, cond)
	}
}

func TestArguments(t *testing.T) {
	s := newSample(t, "n: decimal(22, 1)|0.1|7|18446744073709551615|-", "s: string|a|' or '1'='1|?|-",
		"t: timestamp(ms, utc)|1970-01-01T01:00|0001-01-01|9999-12-31|-", "c: time(us)|01:30|00:00|23:59|-")
	type code int16
	s.check(t, "x...", "n = ?", 0.1)
	s.check(t, "x...", "n = ?", float32(0.1))
	s.check(t, "x...", "n = ?", big.NewRat(1, 10))
	s.check(t, "x...", "n = ?", json.Number("1e-1"))
	s.check(t, ".x..", "n = ?", new(code(7)))
	s.check(t, ".x..", "n = ?", big.NewInt(7))
	s.check(t, "..x.", "n = ?", uint64(math.MaxUint64))
	s.check(t, "xxx.", "n < ?", math.Inf(1))
	s.check(t, "xxx.", "n > ?", math.Inf(-1))
	s.check(t, ".x..", "n = ?", sql.NullInt64{Int64: 7, Valid: true})
	s.check(t, "....", "n != ?", sql.NullInt64{})
	s.check(t, "....", "n != ?", (*int)(nil))
	s.check(t, "xx..", "n in ?", []any{7, 0.1, nil})
	s.check(t, "xx..", "n in (?, 0.1)", [1]int{7})
	s.check(t, "....", "n in ?", []int{})
	s.check(t, "xxx.", "n not in ?", []int{})
	s.check(t, ".x..", "s = ?", "' or '1'='1")
	s.check(t, "x.x.", "s = '?' or s in ?", []byte("a"))
	s.check(t, "x...", "s like ?", "a%")
	s.check(t, ".x..", "t = ?", time.Time{})
	s.check(t, "x...", "t = ?", time.Date(1970, 1, 1, 3, 0, 0, 0, time.FixedZone("", 7200)))
	s.check(t, "x...", "c = ?", 90*time.Minute)

	s = newSample(t, "d: date|2024-02-28|2024-02-29")
	s.check(t, ".x", "d = ?", time.Date(2024, 2, 29, 0, 0, 0, 0, time.FixedZone("", 3600)))
	s.check(t, "x.", "d = ?", time.Date(2024, 2, 28, 0, 0, 0, 0, time.UTC).In(time.FixedZone("", -3600)))
}

func TestMistakes(t *testing.T) {
	s := newSample(t, "fare: int32", "city: string", "day: date", "f: float64", "l: list<struct<x: int8>>", "p: struct<tip: int8>", "local: timestamp(ms)")
	for _, c := range []struct {
		cond, want string
		args       []any
	}{
		{cond: "", want: `1, at the end: expected a column or a value`},
		{cond: "fare >", want: `7, at the end: expected a column or a value`},
		{cond: "(fare > 1", want: `10, at the end: expected )`},
		{cond: "fare > 1)", want: `9, at ")": expected and, or, or the end`},
		{cond: "city = 'é' and far > 1", want: `16, at "far > 1": no column "far"; the nearest name is "fare"`},
		{cond: "p.tips = 1", want: `1, at "p.tips = 1": no column "p.tips"; the nearest name is "p.tip"`},
		{cond: `city = "Oslo"`, want: `8, at "\"Oslo\"": no column "Oslo"; the nearest name is "l" (text goes in single quotes)`},
		{cond: "city = 'Oslo", want: `8, at "'Oslo": this quote is never closed`},
		{cond: "city = ‘Oslo’", want: `8, at "‘Oslo’": this is a curly quote; text goes in straight single quotes`},
		{cond: "city = 5", want: `8, at "5": a column of string cannot be compared with a number; text goes in single quotes`},
		{cond: "fare in (1, 'x')", want: `13, at "'x')": a column of int32 cannot be compared with the text "x"; write it without quotes`},
		{cond: "day > 2024-01-01", want: `7, at "2024-01-01": this is not a number; dates, times and text go in single quotes`},
		{cond: "day = '2023-02-29'", want: `7, at "'2023-02-29'": a column of date cannot be compared with the text "2023-02-29"; write it like '2024-02-29' or '2024-02-29 13:05:00'`},
		{cond: "local > '2024-01-01T00:00+02'", want: `9, at "'2024-01-01T00:00+02'": a column of timestamp(ms) has no time zone, so leave out the offset`},
		{cond: "f < 'nan'", want: `5, at "'nan'": NaN is neither below nor above any value`},
		{cond: "fare > 1 && f > 1", want: `10, at "&& f > 1": conditions are joined by the words and, or`},
		{cond: "1 = 1", want: `1, at "1 = 1": one side of a comparison must be a column`},
		{cond: "fare = f", want: `8, at "f": columns of the types int32 and float64 cannot be compared`},
		{cond: "l.x = 1", want: `1, at "l.x = 1": a filter cannot look inside a list`},
		{cond: "p = 1", want: `1, at "p = 1": a struct can be tested only with is null and is not null`},
		{cond: "fare like '1%'", want: `11, at "'1%'": like needs a column of text, not of int32`},
		{cond: "city like 'a!' escape '!'", want: `11, at "'a!' escape '!'": the pattern ends in its escape character`},
		{cond: "fare = ?", want: `8, at "?": there is no argument for this ?`},
		{"fare = 1", `9, at the end: there are 1 arguments, but only 0 of ?`, []any{1}},
		{"fare = ?", `8, at "?": argument 1: a []int can follow only in`, []any{[]int{1}}},
		{"fare = ?", `8, at "?": argument 1: a filter cannot take a struct {}`, []any{struct{}{}}},
	} {
		if _, err := s.bind(c.cond, c.args...); !errors.Is(err, fault.ErrSchema) || err.Error() != "filter: position "+c.want {
			t.Errorf("%s:\n got %v\nwant filter: position %s", c.cond, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	s := newSample(t, "a: int64|1|99998")
	for _, cond := range []string{
		strings.Repeat("(", 100_000), strings.Repeat("not ", MaxDepth) + "a = 1",
		"a = 1e999999999999", "a = 1e-2001", "a = " + strings.Repeat("9", maxDigits+1),
	} {
		if _, err := s.bind(cond); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%.40s: %v", cond, err)
		}
	}
	var long strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&long, "a = %d or ", 2*i)
	}
	if got := s.marks(long.String() + "a is null"); got != ".x" {
		t.Errorf("a long condition gives %.100s", got)
	}
}

func TestALongListTakesLittleMemory(t *testing.T) {
	const n = 100_000
	s := newSample(t, "n: int64|-3|4|6|299997|300000", "s: string|0|00|99999|-|x")
	numbers, texts := make([]int, n), make([]string, n)
	for i := range n {
		numbers[i], texts[i] = 3*(n-1-i), fmt.Sprint(i)
	}
	s.check(t, "..xx.", "n in ?", numbers)
	s.check(t, ".x..x", "s not in ?", texts)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must.Get(s.bind("n in ?", numbers))
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / n; each > 100 {
		t.Errorf("%d bytes for each value", each)
	}
}
