package variant

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

type UUID [16]byte

type sample struct {
	Name    string `json:"name,omitempty"`
	Count   uint16 `variant:"n" json:"count"`
	Skipped int    `json:"-"`
	At      *time.Time
	ID      UUID
	Hash    [2]byte
	Scores  map[string][]float32
	Rest    any
}

func encode(t testing.TB, x any) (metadata, value []byte) {
	metadata, value, err := Encode(reflect.ValueOf(x))
	if err != nil {
		t.Fatal(err)
	}
	return metadata, value
}

func TestValuesComeBack(t *testing.T) {
	many := map[string]any{}
	for i := range 300 {
		many[fmt.Sprint("key ", i)] = []any{int64(i), strings.Repeat("x", i), nil, i%2 == 0, int8(-1), 0.5, []byte{1}}
	}
	for _, want := range []sample{
		{},
		{"é", 65535, 0, new(time.Unix(-1, 1).UTC()), UUID{1}, [2]byte{2, 3}, map[string][]float32{"a": {0.1}, "": {}}, many},
		{At: new(time.Time{}.UTC()), Rest: slices.Repeat([]any{int32(1)}, 70_000)},
	} {
		x, err := Decode(encode(t, want))
		var got sample
		err = cmp.Or(err, Assign(reflect.ValueOf(&got).Elem(), x))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %.200v, %v", fmt.Sprint(got), err)
		}
	}
}

func TestPrimitivesThatOnlyOthersWrite(t *testing.T) {
	for value, want := range map[string]any{
		"\x20\x02\x31\xf8\xff\xff":             "-19.99",
		"\x2c\xff\xff\xff\xff":                 time.Unix(-86400, 0).UTC(),
		"\x34\x01\x00\x00\x00\x00\x00\x00\x00": time.UnixMicro(1).UTC(),
		"\x44\x02\x00\x00\x00\x00\x00\x00\x00": 2 * time.Microsecond,
	} {
		if got, err := Decode([]byte{1, 0, 0}, []byte(value)); got != want {
			t.Errorf("%q: got %v, %v", value, got, err)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	loop := map[string]any{}
	loop["loop"] = loop
	for _, x := range []any{loop, uint64(1 << 63), "\xff", map[string]int{"\xff": 1}, map[int]int{}, big.NewInt(1), time.Unix(1<<60, 0), []any{func() {}}} {
		if _, _, err := Encode(reflect.ValueOf(x)); err == nil {
			t.Errorf("a %T was encoded", x)
		}
	}
	for _, c := range [][2]any{
		{int64(300), new(int8)}, {int8(-1), new(uint64)}, {0.1, new(float32)}, {0.5, new(int)}, {int64(1<<53 + 1), new(float64)},
		{int8(65), new(string)}, {[]byte{1, 2}, new([1]byte)}, {[]any{nil}, new([2]int)}, {map[string]any{}, new(time.Time)},
	} {
		if Assign(reflect.ValueOf(c[1]).Elem(), c[0]) == nil {
			t.Errorf("%v went into a %T", c[0], c[1])
		}
	}
}

func TestSharedBytesCannotExpand(t *testing.T) {
	value := []byte{typeNull << 2}
	for range 40 { // each is an array that holds the one before twice
		value = append([]byte{array, 2, 0, 0, byte(len(value))}, value...)
	}
	if _, err := Decode([]byte{1, 0, 0}, value); !errors.Is(err, fault.ErrCorrupt) {
		t.Error(err)
	}
}

func FuzzDecode(f *testing.F) {
	metadata, value := encode(f, sample{Name: "a", Scores: map[string][]float32{"b": {1}}})
	for i := range value {
		f.Add(metadata[:min(2*i, len(metadata))], value[:i])
	}
	f.Add(metadata, value)
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		x, err := Decode(metadata, value)
		if err != nil && !errors.Is(err, fault.ErrCorrupt) {
			t.Error(err)
		}
		_ = Assign(reflect.ValueOf(new(sample)).Elem(), x) // must not panic
	})
}
