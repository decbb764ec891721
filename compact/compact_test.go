package compact_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/sampleidl/older"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

// TestSpellings reads every spelling of a value, and writes the first.
func TestSpellings(t *testing.T) {
	seven := &every.Second{N: compact.Some[int32](7)}
	for _, c := range []struct {
		v         compact.Struct
		spellings []string
	}{
		{new(every.Key), []string{"00", "f0", "16 00 00", "19 00 00", "08 ff ff 01 01 61 00", "08 fe ff 03 01 61 00"}},
		{&every.Key{Key: compact.Some[int32](0)}, []string{"15 00 00", "15 80 80 80 80 80 80 80 80 80 00 00", "05 02 00 00", "15 02 05 02 00 00"}},
		{&every.Key{Key: compact.Some[int32](math.MinInt32)}, []string{"15 ff ff ff ff 0f 00"}},
		{seven, []string{
			"25 0e 00", "11 15 0e 00", "12 15 0e 00", "19 21 01 02 15 0e 00", "13 ff 15 0e 00", "14 81 01 15 0e 00",
			"15 01 15 0e 00", "16 ff ff ff ff ff ff ff ff ff 01 15 0e 00", "17 00 00 00 00 00 00 00 00 15 0e 00",
			"18 02 00 00 15 0e 00", "1a 23 00 00 15 0e 00", "1b 00 15 0e 00", "1b 01 11 01 02 15 0e 00",
			"1c 11 1c 00 00 15 0e 00", "1d 00000000 00000000 00000000 00000000 15 0e 00", "35 00 05 04 0e 00",
		}},
		{&every.Containers{Flags: []bool{true, false}}, []string{"19 21 01 02 00", "19 22 01 00 00", "19 f1 02 01 02 00"}},
		{&every.Containers{Texts: []string{}}, []string{"79 08 00", "79 00 00", "79 05 00"}},
		{&every.Containers{Switches: []compact.Entry[string, bool]{}}, []string{"cb 00 00"}},
		{&every.Optionals{Real: compact.Some(1.0)}, []string{"67 00 00 00 00 00 00 f0 3f 00"}},
		{&every.Optionals{Flag: compact.Some(false), Raw: []byte{}}, []string{"12 78 00 00", "88 00 02 02 00"}},
		{&every.Optionals{ID: compact.Some(compact.UUID{0: 1, 15: 2})}, []string{"0d 3c 01000000 00000000 00000000 00000002 00"}},
		{&every.Optionals{Point: &every.Point{X: 1}}, []string{"0c fe ff 03 15 02 16 00 25 00 00 00", "0c fe ff 03 15 02 16 00 00 00"}},
		// A repeated struct replaces the first, and does not merge with it.
		{&every.Tree{Left: &every.Tree{}}, []string{"1c 00 00", "1c 1c 00 00 0c 02 00 00"}},
		{&every.Optionals{Large: compact.Some[int64](math.MinInt64)}, []string{"56 ff ff ff ff ff ff ff ff ff 01 00"}},
		{&every.Choice{Flag: compact.Some(false)}, []string{"12 00"}},
		{&every.Choice{Numbers: []int32{}}, []string{"09 50 05 00"}},
	} {
		if got := marshal(t, c.v); !bytes.Equal(got, unhex(c.spellings[0])) {
			t.Errorf("%v encodes as % x, want %s", c.v, got, c.spellings[0])
		}
		var d compact.Decoder
		for _, s := range c.spellings {
			for _, in := range [][]byte{unhex(s), append(unhex(s), padding...)} {
				got := thrifttest.Random(1, c.v)
				if n, err := d.Decode(in, got); err != nil || n != len(unhex(s)) || !reflect.DeepEqual(got, c.v) {
					t.Errorf("%s: got %v, %d bytes, %v; want %v", s, got, n, err, c.v)
				}
			}
		}
	}
}

// TestReuse sends values of many shapes through one Decoder and one struct.
func TestReuse(t *testing.T) {
	var d compact.Decoder
	kinds := []compact.Struct{new(every.Every), new(every.Containers), new(parquet.FileMetaData), new(parquet.PageHeader)}
	for seed := range 1000 {
		got := kinds[seed%len(kinds)]
		want := thrifttest.Random(seed, got)
		in := marshal(t, want)
		if n, err := d.Decode(in, got); err != nil || n != len(in) || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %d of %d bytes, %v\n got %v\nwant %v", seed, n, len(in), err, got, want)
		}
		if _, err := d.Decode(in[:seed%len(in)], got); err == nil || !reflect.DeepEqual(got, thrifttest.New(got)) {
			t.Fatalf("seed %d: a failure (%v) left %v", seed, err, got)
		}
	}
}

func TestAppendStaysInItsBuffer(t *testing.T) {
	for seed := range 60 {
		for _, v := range []compact.Struct{new(every.Every), new(every.Containers), new(parquet.ColumnChunk), new(parquet.ColumnIndex)} {
			v = thrifttest.Random(seed, v)
			want := append([]byte("ab"), marshal(t, v)...)
			for size := 2; size < len(want)+300; size += 1 + size/16 {
				buf := append([]byte("ab"), bytes.Repeat([]byte{0xaa}, size+62)...)
				got, err := compact.Append(buf[:2:size], v)
				if err != nil || !bytes.Equal(got, want) || bytes.Count(buf[size:], []byte{0xaa}) != 64 {
					t.Fatalf("%T %d, with a capacity of %d for %d bytes: %v", v, seed, size, len(want), err)
				}
			}
		}
	}
}

func TestOwnership(t *testing.T) {
	var d compact.Decoder
	var wg sync.WaitGroup
	for seed := range 50 {
		want := thrifttest.Random(seed, new(every.Every))
		in := marshal(t, want)
		var owned, lent every.Every
		if _, err := d.Decode(in, &lent); err != nil || compact.Unmarshal(in, &owned) != nil {
			t.Fatal(err)
		}
		clone := lent.Clone()
		clear(in)
		wg.Go(func() {
			other := marshal(t, thrifttest.Random(-seed, want))
			if err := compact.Unmarshal(other, new(every.Every)); err != nil || !thrifttest.Equal(&owned, want) || !thrifttest.Equal(clone, want) {
				t.Errorf("seed %d: a value changed under its owner (%v)", seed, err)
			}
		})
	}
	wg.Wait()
}

func TestAppendingToAResultSparesItsNeighbours(t *testing.T) {
	want := &every.Containers{Mediums: []int32{1}, Raws: [][]byte{{1}, {2}}, Grid: [][]every.Choice{{{Numbers: []int32{2}}}, {{Raw: []byte{3}}}}}
	in := append(marshal(t, want), padding...)
	var d compact.Decoder
	for range 3 {
		var got every.Containers
		if _, err := d.Decode(in, &got); err != nil {
			t.Fatal(err)
		}
		_ = append(got.Mediums, 9)
		_ = append(got.Raws[0], 9, 9)
		_ = append(got.Grid[0], every.Choice{})
		if !got.Equal(want) {
			t.Fatalf("got %v", got)
		}
	}
}

func TestEqualMeansSameEncoding(t *testing.T) {
	for seed := range 3000 {
		for _, v := range []compact.Struct{new(every.Choice), new(every.Key), new(every.Optionals)} {
			a, b := thrifttest.Random(seed, v), thrifttest.Random(seed/2, v)
			if same := bytes.Equal(marshal(t, a), marshal(t, b)); thrifttest.Equal(a, b) != same {
				t.Fatalf("%v and %v: Equal should be %v", a, b, same)
			}
		}
	}
	nan, stray := &every.Scalars{Real: math.NaN()}, &every.Key{Key: compact.Optional[int32]{Value: 1}}
	if !nan.Equal(nan.Clone()) || !stray.Equal(new(every.Key)) || new(every.Containers).Equal(&every.Containers{Flags: []bool{}}) {
		t.Error("Equal does not follow the encoding")
	}
}

func TestUnknownMemberSurvives(t *testing.T) {
	in := unhex("0c f6 27 15 02 00 00") // member 2555
	var v parquet.LogicalType
	if err := compact.Unmarshal(in, &v); err != nil || !bytes.Equal(marshal(t, v.Clone()), in) || v.Equal(new(parquet.LogicalType)) {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestOldAndNewVersions(t *testing.T) {
	for seed := range 200 {
		want := thrifttest.Random(seed, new(every.Every)).(*every.Every)
		var old older.Every
		if err := compact.Unmarshal(marshal(t, want), &old); err != nil || old.Level != compact.Some(want.Level) {
			t.Fatalf("seed %d: got %v, %v", seed, old, err)
		}
		old.Level, want.Level = compact.Optional[int32]{}, 3 // the default of the new version
		var got every.Every
		if err := compact.Unmarshal(marshal(t, old.Clone()), &got); err != nil || !got.Equal(want) {
			t.Fatalf("seed %d: %v\n got %v\nwant %v", seed, err, got, want)
		}
	}
}

func TestText(t *testing.T) {
	v := every.Optionals{Flag: compact.Some(false), Real: compact.Some(math.Inf(1)), Text: compact.Some("a\x1b"), Raw: []byte{0, 0xff},
		ID: compact.Some(compact.UUID{15: 1}), Color: compact.Some[every.Color](9), Point: &every.Point{Color: every.ColorBlue}}
	const id = "00000000-0000-0000-0000-000000000001"
	if got, want := fmt.Sprint(v), `{flag: false, real: +Inf, text: "a\x1b", raw: 0x00ff, id: `+id+`, color: 9, point: {x: 0, y: 0, color: BLUE}}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	want := `{"flag":false,"real":"+Inf","text":"a\u001b","raw":"AP8=","id":"` + id + `","color":"9","point":{"x":0,"y":0,"color":"BLUE"}}`
	if got, err := json.Marshal(v); err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func TestJSONReadsBack(t *testing.T) {
	for seed := range 50 {
		want, got := thrifttest.Random(seed, new(every.Every)), new(every.Every)
		text, err := json.Marshal(want)
		if err == nil {
			err = json.Unmarshal(text, got)
		}
		if err != nil || !thrifttest.Equal(got, want) {
			t.Fatalf("seed %d: %v: %s", seed, err, text)
		}
	}
}

func TestWalkCoversEveryByte(t *testing.T) {
	for seed := range 100 {
		in := marshal(t, thrifttest.Random(seed, new(every.Every)))
		var seen []byte
		for it, err := range compact.Walk(slices.Concat(in, []byte{0xff})) {
			if err != nil || it.Offset != len(seen) {
				t.Fatalf("seed %d: %+v after %d bytes, %v", seed, it, len(seen), err)
			}
			seen = append(seen, it.Raw...)
		}
		if !bytes.Equal(seen, in) {
			t.Fatalf("seed %d: the items hold %d of %d bytes", seed, len(seen), len(in))
		}
		for it := range compact.Walk(in) {
			if it.Offset > seed*5 {
				break // the runtime panics if the walk goes on
			}
		}
	}
}

func TestRepeatedStructReplaces(t *testing.T) {
	in := marshal(t, &every.Every{Containers: &every.Containers{Flags: []bool{true}}})
	in = slices.Concat(in[:len(in)-1], unhex("0c 06 00 00"), padding)
	var v every.Every
	if _, err := new(compact.Decoder).Decode(in, &v); err != nil || v.Containers.Flags != nil {
		t.Errorf("got %v, %v", v.Containers, err)
	}
}
