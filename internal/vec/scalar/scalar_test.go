package scalar

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

func TestAppendThenFormat(t *testing.T) {
	const refused = "refused"
	kind := func(k column.Kind) column.Type { return column.Type{Kind: k} }
	for _, c := range []struct {
		t     column.Type
		pairs []string // input, then its printed form
	}{
		{kind(column.Bool), []string{"TRUE", "true", "0", "false", "t", "true", "F", "false", "Yes", "true", "off", "false", "2", refused, "falſe", refused}},
		{kind(column.Int8), []string{"-128", "-128", "128", refused, "+007", "7", "1.0", "1", "1e2", "100", "1.5", refused, "", refused, "-", refused}},
		{kind(column.Int64), []string{"-9223372036854775808", "-9223372036854775808", "9223372036854775808", refused, "1e999999999999", refused, "-0", "0", "0e99", "0"}},
		{kind(column.Uint64), []string{"18446744073709551615", "18446744073709551615", "18446744073709551616", refused, "-1", refused, "2e19", refused}},
		{kind(column.Uint32), []string{"4294967295", "4294967295", "4294967296", refused, "-1", refused}},
		{kind(column.Float64), []string{"1.10", "1.1", "-0", "-0.0", "5", "5.0", "1e21", "1e+21", "-inf", "-Infinity", "nan", "NaN", "1e999", refused, "1e-999", refused, "0x10", refused, "1_0", refused}},
		{kind(column.Float32), []string{"1.1", "1.1", "1e39", refused}},
		{kind(column.Float16), []string{"0.33325195", "0.33325195", "0.3333", "0.33325195", "70000", refused, "1e-9", refused, "Infinity", "Infinity"}},
		{column.Type{Kind: column.Decimal, Precision: 4, Scale: 2}, []string{"-12.3", "-12.30", ".05", "0.05", "-0.05", "-0.05", "1.230", "1.23", "1.234", refused, "100.00", refused, "0", "0.00"}},
		{column.Type{Kind: column.Decimal, Precision: 25, Scale: 3}, []string{"-1234567890123456789012.5", "-1234567890123456789012.500", "1e22", refused, "0", "0.000"}},
		{kind(column.Date), []string{"2024-02-29", "2024-02-29", "2023-02-29", refused, "1900-02-29", refused, "2024/3/4", "2024-03-04", "03/04/2025", refused, "2024-03-", refused,
			"-0001-12-31", "-0001-12-31", "5881580-07-11", "5881580-07-11", "5881580-07-12", refused, "2024-01-01 00:00", "2024-01-01", "2024-01-01 00:01", refused}},
		{column.Type{Kind: column.Time, Unit: column.Millis}, []string{"9:05", "09:05:00.000", "13:05:00.25", "13:05:00.250", "24:00", "24:00:00.000", "24:01", refused, "13:05:00.0001", refused, "13:60", refused, "13:05:00.", refused,
			"12:05 AM", "00:05:00.000", "12:05pm", "12:05:00.000", "1:05:09\u202fPM", "13:05:09.000", "13:05 PM", refused, "0:05 AM", refused}},
		{column.Type{Kind: column.Timestamp, Unit: column.Micros, UTC: true}, []string{"2024-02-29 13:05:00.25+02", "2024-02-29T11:05:00.250000Z", "1969-12-31T23:59:59.999999Z", "1969-12-31T23:59:59.999999Z",
			"2024-01-01T00:00-0130", "2024-01-01T01:30:00.000000Z", "2024-01-01 00:00:00 UTC", "2024-01-01T00:00:00.000000Z", "2024-01-01T00:00 02", refused}},
		{column.Type{Kind: column.Timestamp, Unit: column.Nanos}, []string{"1677-09-21T00:12:43.145224192", "1677-09-21T00:12:43.145224192", "1677-09-21T00:12:43.145224191", refused, "2024-01-01T00:00Z", refused, "2024-01-01T00:00:00.0000000001", refused}},
		{kind(column.WideTimestamp), []string{"290000-12-30T23:00:00.000000001", "290000-12-30T23:00:00.000000001"}},
		{kind(column.UUID), []string{"123E4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000", "123e4567", refused}},
		{kind(column.Binary), []string{"AAE=", "AAE=", "", "", "AAE", refused}},
		{column.Type{Kind: column.FixedBinary, Length: 1}, []string{"AA==", "AA==", "AAE=", refused}},
		{kind(column.JSON), []string{`{"a": 1}`, `{"a": 1}`, "{", refused}},
	} {
		var v column.Vector
		v.Reset(&c.t)
		for i := 0; i < len(c.pairs); i += 2 {
			got, slot := refused, v.Len
			if err := Append(&v, c.pairs[i]); err == nil {
				got = string(Format(&v)(nil, slot))
			} else if !errors.Is(err, fault.ErrSchema) || v.Len != slot {
				t.Errorf("%v %q: error %v, and %d more slots", c.t, c.pairs[i], err, v.Len-slot)
			}
			if got != c.pairs[i+1] {
				t.Errorf("%v %q: got %s, want %s", c.t, c.pairs[i], got, c.pairs[i+1])
			}
		}
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	for days := int32(-800_000); days < 800_000; days += 17 {
		want := time.Unix(int64(days)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		if got := string(appendDate(nil, int64(days))); got != want {
			t.Fatalf("day %d is %s, want %s", days, got, want)
		}
		if got, ok := ParseDate(want); !ok || got != days {
			t.Fatalf("ParseDate(%s) = %d, %v, want %d", want, got, ok, days)
		}
	}
}

func TestPlainFloatAgreesWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		s := string(placePoint(strconv.AppendInt(nil, (r.Int64N(2e15)-1e15)>>r.IntN(50), 10), 0, r.IntN(17)))
		x, places, plain := Plain(s)
		got, ok := PlainFloat(x, places)
		if want, _ := strconv.ParseFloat(s, 64); !plain || !ok || got != want {
			t.Fatalf("%s: got %v, %v, %v", s, got, plain, ok)
		}
	}
}
