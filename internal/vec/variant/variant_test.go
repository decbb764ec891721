package variant_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec/variant"
)

const (
	noKeys = "\x01\x00\x00"
	keysBA = "\x01\x02\x00\x01\x02ba"
)

func decode(metadata, value string) (*variant.Value, error) {
	var v column.Vector
	v.Reset(new(variant.Type()))
	v.Children[0].AppendString(metadata)
	v.Children[1].AppendString(value)
	v.AppendNested()
	return variant.NewReader(v.Type).Read(&v, 0)
}

func store(t *testing.T, typ string, x *variant.Value) *column.Vector {
	v := &column.NewBatch(must.Get(text.ParseSchema("v: " + typ))).Columns[0]
	if _, err := variant.NewWriter(v.Type).Append(v, x); err != nil {
		t.Fatal(err)
	}
	return v
}

func asJSON(x *variant.Value) string { return string(text.AppendVariant(nil, x)) }

func TestEveryPrimitive(t *testing.T) {
	one := "\x01" + strings.Repeat("\x00", 7)
	for _, c := range [][3]string{
		{"\x00", `null`, "int8"},
		{"\x04", `true`, "bool"},
		{"\x08", `false`, "bool"},
		{"\x0c\x80", `-128`, "int8"},
		{"\x10\x00\x80", `-32768`, "int16"},
		{"\x14\xfe\xff\xff\xff", `-2`, "int32"},
		{"\x18\xff\xff\xff\xff\xff\xff\xff\x7f", `9223372036854775807`, "int64"},
		{"\x1c\x00\x00\x00\x00\x00\x00\xf0\xff", `"-Infinity"`, "float64"},
		{"\x20\x02\x31\xf8\xff\xff", `-19.99`, "decimal(4, 2)"},
		{"\x24\x0a" + one, `0.0000000001`, "decimal(18, 10)"},
		{"\x28\x01" + one + one, `1844674407370955161.7`, "decimal(38, 1)"},
		{"\x2c\xff\xff\xff\xff", `"1969-12-31"`, "date"},
		{"\x30" + one, `"1970-01-01T00:00:00.000001Z"`, "timestamp(us, utc)"},
		{"\x34" + one, `"1970-01-01T00:00:00.000001"`, "timestamp(us)"},
		{"\x38\xcd\xcc\xcc\xbd", `-0.1`, "float32"},
		{"\x3c\x02\x00\x00\x00\x00\x01", `"AAE="`, "binary"},
		{"\x40\x40\x00\x00\x00" + strings.Repeat("a", 64), `"` + strings.Repeat("a", 64) + `"`, "string"},
		{"\x09a\n", `"a\n"`, "string"},
		{"\x44" + one, `"00:00:00.000001"`, "time(us)"},
		{"\x48" + one, `"1970-01-01T00:00:00.000000001Z"`, "timestamp(ns, utc)"},
		{"\x4c" + one, `"1970-01-01T00:00:00.000000001"`, "timestamp(ns)"},
		{"\x50" + one + one, `"01000000-0000-0000-0100-000000000000"`, "uuid"},
	} {
		value, want, typed := c[0], c[1], c[2]
		x, err := decode(noKeys, value)
		if err != nil || asJSON(x) != want {
			t.Fatalf("%q: got %s, %v; want %s", value, asJSON(x), err, want)
		}
		if got := store(t, "variant", x).Children[1].Bytes(0); string(got) != value {
			t.Errorf("%s is stored as %q", want, got)
		}
		v := store(t, "variant<metadata: binary, value: binary, typed_value: "+typed+">", x)
		back, err := variant.NewReader(v.Type).Read(v, 0)
		if err != nil || asJSON(back) != want || !variant.Equal(x, back) || v.Children[2].IsNull(0) != (want == "null") {
			t.Errorf("%s is shredded to %s, %v", want, asJSON(back), err)
		}
		if _, err := decode(noKeys, value[:len(value)-1]); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s without its last byte: %v", want, err)
		}
	}
}

func TestMembersInAnyOrder(t *testing.T) {
	x, err := decode(keysBA, "\x02\x02\x00\x01\x01\x00\x02\x04\x08")
	if got := asJSON(x); err != nil || got != `{"a":true,"b":false}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestLargeContainers(t *testing.T) {
	var members []string
	for i := range 300 {
		members = append(members, fmt.Sprintf(`"%03d":[%s"x"]`, i, strings.Repeat("1,", i)))
	}
	want := "{" + strings.Join(members, ",") + "}"
	v := store(t, "variant", new(must.Get(ingest.ParseVariant(want))))
	if got := asJSON(must.Get(variant.NewReader(v.Type).Read(v, 0))); got != want {
		t.Errorf("got %.200s", got)
	}
}

// inArrays nests null in arrays, each of which has what it holds at so many offsets.
func inArrays(depth, offsets int) string {
	value := "\x00"
	for range depth {
		value = string([]byte{0x07, byte(offsets)}) + strings.Repeat("\x00\x00", offsets) + string([]byte{byte(len(value)), byte(len(value) >> 8)}) + value
	}
	return value
}

func TestBadVariants(t *testing.T) {
	for _, c := range [][3]string{
		{"", "\x00", "no metadata"},
		{"\x02\x00\x00", "\x00", "version 2"},
		{"\xc1\xff\xff\xff\xff", "\x00", "metadata is cut short"},
		{noKeys, "\x54", "unknown type 21"},
		{noKeys, "\x20\x27\x00\x00\x00\x00", "scale 39"},
		{noKeys, "\x44\xff\xff\xff\xff\xff\xff\xff\xff", "time of day"},
		{noKeys, "\x13\xff\xff\xff\xff", "cut short"},
		{noKeys, "\x03\x01\x05\x01\x00", "cut short"},
		{noKeys, "\x02\x01\x00\x00\x01\x00", "no key 0"},
		{"\x01\x01\x00\x09a", "\x02\x01\x00\x00\x01\x00", "outside"},
		{keysBA, "\x02\x02\x01\x01\x00\x01\x02\x00\x00", `"a" twice`},
		{noKeys, inArrays(60, 2), "overlap"},
	} {
		if _, err := decode(c[0], c[1]); !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v; want %s", err, c[2])
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := decode(noKeys, inArrays(variant.MaxDepth, 1)); err != nil {
		t.Error(err)
	}
	if _, err := decode(noKeys, inArrays(variant.MaxDepth+1, 1)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("too deep: %v", err)
	}
	// A few bytes stand for a key, however long it is.
	objects := must.Get(ingest.ParseVariant("[" + strings.Repeat(`{"k":null},`, 2000) + "null]"))
	longKey := "\x81\x01\x00\x00\x00\x00\x00\x00\x00\x10" + strings.Repeat("k", 1<<20)
	if _, err := decode(longKey, string(store(t, "variant", &objects).Children[1].Bytes(0))); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("too large: %v", err)
	}
}

func TestNumbersKeepTheirValue(t *testing.T) {
	for number, want := range map[string]string{
		"-9223372036854775808": `-9223372036854775808`, "9223372036854775808": `9223372036854775808`,
		"0.10": `0.1`, "1e2": `100.0`, "-0.0": `-0.0`, "5e-324": `5e-324`, "1e300": `1e+300`,
		"9007199254740993.0": `9007199254740993`, "-0.12345678901234567890": `-0.1234567890123456789`,
		"1e400": "", "1e-400": "", "4e-324": "", "0." + strings.Repeat("3", 39): "", strings.Repeat("9", 39): "",
	} {
		x, err := variant.Number(number)
		if want == "" && !errors.Is(err, fault.ErrSchema) || want != "" && (err != nil || asJSON(&x) != want) {
			t.Errorf("%s: got %+v, %v; want %s", number, x, err, want)
		}
	}
}

func TestEqual(t *testing.T) {
	zeros := strings.Repeat("\x00", 6)
	classes := [][]string{
		{"\x0c\x01", "\x10\x01\x00", "\x20\x02\x64\x00\x00\x00"},
		{"\x0c\x02"}, {"\x04"}, {"\x00"}, {"\x2c\x01\x00\x00\x00"}, {"\x38\x00\x00\x80\x3f"},
		{"\x30\x01\x00" + zeros, "\x48\xe8\x03" + zeros}, {"\x34\x01\x00" + zeros}, {"\x48\xe9\x03" + zeros},
		{"\x05a", "\x40\x01\x00\x00\x00a"}, {"\x3c\x01\x00\x00\x00a"},
		{"\x02\x01\x00\x00\x01\x00"}, {"\x02\x01\x01\x00\x01\x00"}, {"\x03\x01\x00\x01\x00"}, {"\x03\x01\x00\x01\x04"},
	}
	for i, class := range classes {
		for j, other := range classes {
			for _, value := range other {
				a, b := must.Get(decode(keysBA, class[0])), must.Get(decode(keysBA, value))
				if variant.Equal(a, b) != (i == j) || variant.Equal(b, a) != (i == j) {
					t.Errorf("%s and %s", asJSON(a), asJSON(b))
				}
			}
		}
	}
}
