package cast_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/scalar"
)

func typeOf(t *testing.T, text string) *column.Type {
	return &tabletest.Schema(t, "x: "+text).Fields[0].Type
}

func TestCasts(t *testing.T) {
	const refused, none = "refused", "none"
	for _, c := range [][4]string{
		{"int32", "-7", "int64", "-7"},
		{"int32", "-1", "uint64", refused},
		{"int64", "128", "int8", refused},
		{"uint64", "18446744073709551615", "int64", refused},
		{"uint64", "18446744073709551615", "decimal(20, 0)", "18446744073709551615"},
		{"uint64", "18446744073709551615", "float64", refused},
		{"int64", "9007199254740992", "float64", "9007199254740992.0"},
		{"int64", "9007199254740993", "float64", refused},
		{"int64", "9223372036854775807", "float64", refused},
		{"int32", "2147483647", "float64", "2147483647.0"},
		{"int32", "2147483647", "float32", refused},
		{"float64", "9223372036854775808", "int64", refused},
		{"float64", "2147483647", "int32", "2147483647"},
		{"float64", "1152921504606846976", "int64", "1152921504606846976"},
		{"float64", "1.5", "int64", refused},
		{"float64", "NaN", "int64", refused},
		{"float64", "NaN", "float32", "NaN"},
		{"float64", "0.1", "float32", refused},
		{"float32", "0.1", "float64", "0.10000000149011612"},
		{"float32", "2049", "float16", refused},
		{"float64", "0.1", "decimal(3, 2)", "0.10"},
		{"float64", "0.125", "decimal(3, 2)", refused},
		{"decimal(9, 2)", "-1.25", "decimal(18, 4)", "-1.2500"},
		{"decimal(9, 2)", "-1.25", "decimal(30, 3)", "-1.250"},
		{"decimal(9, 2)", "1.25", "decimal(9, 1)", refused},
		{"decimal(9, 2)", "99.90", "decimal(3, 1)", "99.9"},
		{"decimal(9, 2)", "100.00", "decimal(3, 1)", refused},
		{"decimal(18, 9)", "5", "decimal(18, 0)", "5"},
		{"decimal(30, 2)", "3.00", "int8", "3"},
		{"decimal(9, 2)", "0.10", "float64", "0.1"},
		{"decimal(30, 0)", "12345678901234567891", "float64", refused},
		{"int32", "100", "decimal(4, 2)", refused},
		{"timestamp(ms)", "2025-03-01T00:00:00.001", "timestamp(us)", "2025-03-01T00:00:00.001000"},
		{"timestamp(us)", "1960-03-01T00:00:00.000001", "timestamp(ms)", refused},
		{"timestamp(ms)", "9999-12-31T00:00:00", "timestamp(ns)", refused},
		{"timestamp(ms)", "2025-03-01T00:00:00", "timestamp(ms, utc)", none},
		{"timestamp(ms)", "1960-03-01T00:00:00", "date", "1960-03-01"},
		{"date", "1960-03-01", "timestamp(ms)", "1960-03-01T00:00:00.000"},
		{"timestamp(ms, utc)", "9999-12-31T00:00:00Z", "wide_timestamp", "9999-12-31T00:00:00.000000000"},
		{"wide_timestamp", "1960-03-01T00:00:00.5", "timestamp(ms, utc)", "1960-03-01T00:00:00.500Z"},
		{"wide_timestamp", "1960-03-01T00:00:00.5", "date", refused},
		{"time(ms)", "01:02:03", "time(us)", "01:02:03.000000"},
		{"string", "007", "int32", "7"},
		{"string", "seven", "int32", refused},
		{"date", "2025-03-01", "string", "2025-03-01"},
		{"binary", "aGk=", "string", "hi"},
		{"binary", "/w==", "string", refused},
		{"binary", "aGk=", "fixed(3)", refused},
		{"bool", "true", "int8", none},
		{"int64", "1", "timestamp(ms)", none},
	} {
		var src, dst column.Vector
		src.Reset(typeOf(t, c[0]))
		dst.Reset(typeOf(t, c[2]))
		src.AppendNull()
		must.Succeed(t, scalar.Append(&src, c[1]))
		got := none
		if f := cast.New(src.Type, dst.Type); f != nil {
			got = refused
			if err := f(&dst, &src); !errors.Is(err, fault.ErrSchema) && dst.Len == 2 && dst.IsNull(0) && !dst.IsNull(1) {
				got = string(scalar.Format(&dst)(nil, 1))
			}
		}
		if got != c[3] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestWider(t *testing.T) {
	for _, c := range []string{
		"int8|int32|int32", "uint8|int8|int16", "uint32|int8|int64", "uint8|int32|int32", "uint16|uint64|uint64", "uint64|int8|decimal(20, 0)",
		"float16|float32|float32", "float32|float64|float64", "int64|float32|float64",
		"decimal(9, 2)|decimal(5, 4)|decimal(11, 4)", "int32|decimal(5, 4)|decimal(14, 4)", "decimal(9, 2)|float64|",
		"timestamp(ms, utc)|timestamp(ns, utc)|timestamp(ns, utc)", "timestamp(ms, utc)|timestamp(ms)|", "timestamp(us)|wide_timestamp|wide_timestamp",
		"date|timestamp(us)|timestamp(us)", "time(ms)|time(us)|time(us)", "enum|json|string", "string|binary|binary", "fixed(2)|fixed(3)|binary",
		"string|int32|", "bool|int8|", "uuid|string|",
	} {
		types := strings.Split(c, "|")
		for first := range 2 {
			got := ""
			if wider, ok := cast.Wider(*typeOf(t, types[first]), *typeOf(t, types[1-first])); ok {
				got = wider.String()
			}
			if got != types[2] {
				t.Errorf("%s: got %q", c, got)
			}
		}
	}
}
