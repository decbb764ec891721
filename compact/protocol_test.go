package compact_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/compact/wire/testdata/released/sample"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/sampleidl/older"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

var (
	protocols      = []compact.Protocol{compact.Compact, compact.Binary, compact.JSON}
	otherProtocols = protocols[1:]
)

// spell reads hexadecimal, or JSON as it is.
func spell(p compact.Protocol, s string) []byte {
	if p == compact.JSON {
		return []byte(s)
	}
	return unhex(s)
}

func key(n int32) *every.Key { return &every.Key{Key: compact.Some(n)} }

func text(s string) *every.Optionals { return &every.Optionals{Text: compact.Some(s)} }

func double(v float64) *every.Optionals { return &every.Optionals{Real: compact.Some(v)} }

// TestSpellingsOfOtherProtocols reads every spelling of a value, and writes the first.
// The later ones in JSON are those of Apache's Java and Python libraries.
func TestSpellingsOfOtherProtocols(t *testing.T) {
	for _, c := range []struct {
		v            compact.Struct
		binary, json []string
	}{
		{new(every.Key), []string{"00", "0a 0001 0000000000000005 00", "0d fffe 00 00 00000000 00"}, []string{`{}`, " { } \n", `{"1":{"i64":5}}`}},
		{key(-2), []string{"08 0001 fffffffe 00", "08 0001 00000001 02 0002 01 08 0001 fffffffe 00"}, []string{`{"1":{"i32":-2}}`, `{ "1" : { "i32" : -2 } }`}},
		{&every.Containers{ByList: []compact.Entry[[]int64, []compact.Entry[int8, float64]]{{Key: []int64{}, Value: []compact.Entry[int8, float64]{}}}},
			[]string{"0d 000e 0f 0d 00000001 0a 00000000 03 04 00000000 00", "0d 000e 0f 0d 00000001 00 00000000 0b 0b 00000000 00"},
			[]string{`{"14":{"map":["lst","map",1,{["i64",0]:["i8","dbl",0,{}]}]}}`}},
		{&every.Containers{Switches: []compact.Entry[string, bool]{{Key: "a", Value: true}, {}}},
			[]string{"0d 000c 0b 02 00000002 00000001 61 01 00000000 00 00"},
			[]string{`{"12":{"map":["str","tf",2,{"a":1,"":0}]}}`, `{"12":{"map":["str","tf",2,{"a":true,"":false}]}}`}},
		{&every.Containers{Mediums: []int32{7}}, []string{"0f 0004 08 00000001 00000007 00", "0f 0004 0a 00000001 0000000000000007 00"}, []string{`{"4":{"lst":["i32",1,7]}}`}},
		{&every.Optionals{Raw: []byte{0xff}}, []string{"0b 0008 00000001 ff 00"}, []string{`{"8":{"str":"/w=="}}`, `{"8":{"str":"/w"}}`, `{"8":{"str":"\/w"}}`}},
		{&every.Optionals{ID: compact.Some(compact.UUID{0: 1, 15: 0xab})}, []string{"10 001e 01000000 00000000 00000000 000000ab 00"},
			[]string{`{"30":{"uid":"01000000-0000-0000-0000-0000000000ab"}}`}},
		{&every.Optionals{Point: &every.Point{X: 1}}, []string{"0c 7fff 08 0001 00000001 0a 0002 0000000000000000 08 0004 00000000 00 00"},
			[]string{`{"32767":{"rec":{"1":{"i32":1},"2":{"i64":0},"4":{"i32":0}}}}`, `{"32767":{"rec":{"2":{"i64":0},"1":{"i32":1}}}}`}},
		{&every.Tree{Left: &every.Tree{}}, []string{"0c 0001 00 00", "0c 0001 0c 0001 00 00 0c 0001 00 00"}, []string{`{"1":{"rec":{}}}`}},
		{text("<\x01\n\"😀\u2028"), nil, []string{`{"7":{"str":"\u003c\u0001\n\"😀\u2028"}}`, "{\"7\":{\"str\":\"<\x01\\n\\\"\\ud83d\\uDE00\u2028\"}}"}},
		{double(1e21), []string{"04 0006 444b1ae4d6e2ef50 00"}, []string{`{"6":{"dbl":1e+21}}`, `{"6":{"dbl":1.0E21}}`}},
		{double(math.NaN()), nil, []string{`{"6":{"dbl":"NaN"}}`, `{"6":{"dbl":nan}}`}},
		{double(math.Inf(-1)), nil, []string{`{"6":{"dbl":"-Infinity"}}`, `{"6":{"dbl":-inf}}`}},
	} {
		for p, spellings := range map[compact.Protocol][]string{compact.Binary: c.binary, compact.JSON: c.json} {
			d := compact.Decoder{Protocol: p}
			for i, s := range spellings {
				in := spell(p, s)
				if got, err := p.Marshal(c.v); i == 0 && !bytes.Equal(got, in) {
					t.Errorf("%v encodes as %q, %v; want %s", c.v, got, err, s)
				}
				got := thrifttest.Random(1, c.v)
				if n, err := d.Decode(in, got); err != nil || n != len(in) || !thrifttest.Equal(got, c.v) {
					t.Errorf("%s: got %v, %d bytes, %v; want %v", s, got, n, err, c.v)
				}
			}
		}
	}
}

func TestErrorsOfOtherProtocols(t *testing.T) {
	const binary, json = compact.Binary, compact.JSON
	for _, c := range []struct {
		p        compact.Protocol
		v        compact.Struct
		in, want string
	}{
		{binary, new(every.Key), "08 0001 00", "Key.key, offset 4: unexpected EOF"},
		{binary, new(every.Key), "08 0001 00000001 07 0002 00", "Key, offset 7: invalid type code 7"},
		{binary, new(every.Key), "02 0009 02 00", "Key.9, offset 3: a bool is 2"},
		{binary, new(every.Point), "08 0001 00000001 00", "Point.y, offset 7: required field is missing"},
		{binary, new(every.Choice), "02 0001 01 0b 0002 00000000 00", "Choice, offset 11: union Choice has 2 members, not one"},
		{binary, new(every.Choice), "00", "Choice, offset 0: union Choice has 0 members, not one"},
		{binary, new(every.Containers), "0f 0001 02 00000002 01 02 00", "Containers.flags[1], offset 9: a bool is 2"},
		{binary, new(every.Containers), "0f 0004 08 ffffffff 00", "Containers.mediums, offset 3: a length is -1"},
		{binary, new(every.Containers), "0f 0004 08 7fffffff 00", "Containers.mediums, offset 3: count is larger than the input: unexpected EOF"},
		{binary, new(every.Containers), "0f 0004 03 00000001 01 00", "Containers.mediums, offset 3: elements are i8, not i32"},
		{binary, new(every.Key), "00 00", "offset 1: bytes are left over (1 of 2)"},
		{json, new(every.Key), `{"1":{"i32":2147483648}}`, `Key.key, offset 12: "2147483648" is not an i32`},
		{json, new(every.Key), `{"1":{"i32":1.5}}`, `Key.key, offset 12: "1.5" is not an i32`},
		{json, new(every.Key), `{"key":1}`, `Key, offset 3: "key" is not an i16`},
		{json, new(every.Point), `{"1":{"i32":1}}`, "Point.y, offset 14: required field is missing"},
		{json, new(every.Containers), `{"4":{"lst":["i32",2,7]}}`, `Containers.mediums[1], offset 22: found "]" in place of ','`},
		{json, new(every.Containers), `{"4":{"lst":["i32",0,7]}}`, `Containers.mediums, offset 20: found "," in place of ']'`},
		{json, new(every.Optionals), `{"8":{"str":"a b"}}`, `Optionals.raw, offset 14: "a b" is not base64`},
		{json, new(every.Optionals), `{"7":{"str":"\ud83d!"}}`, "Optionals.text, offset 13: invalid escape in a string"},
		{json, new(every.Optionals), "{\"7\":{\"str\":\"\xff\"}}", "Optionals.text, offset 13: a string of the JSON protocol must be UTF-8"},
		{3, new(every.Key), "00", "offset 0: Protocol(3) is not a protocol"},
	} {
		v := thrifttest.Random(1, c.v)
		if err := c.p.Unmarshal(spell(c.p, c.in), v); err == nil || err.Error() != "compact: "+c.want || !reflect.DeepEqual(v, c.v) {
			t.Errorf("%s gives %v and\n%v; want\n%s", c.in, v, err, c.want)
		}
	}
}

func TestWhatCannotBeEncodedFailsInEveryProtocol(t *testing.T) {
	cycle := new(every.Tree)
	cycle.Left = cycle
	two := every.Choice{Flag: compact.Some(true), Raw: []byte{}}
	for _, v := range []compact.Struct{nil, (*every.Key)(nil), cycle, new(every.Choice), &every.Containers{Grid: [][]every.Choice{{two}}}} {
		_, want := compact.Marshal(v)
		for _, p := range otherProtocols {
			if got, err := p.Append([]byte("kept"), v); err == nil || err.Error() != want.Error() || string(got) != "kept" {
				t.Errorf("%v, %T: %q, %v; want %v", p, v, got, err, want)
			}
		}
	}
	if _, err := compact.JSON.Marshal(text("\xff")); err == nil || !strings.HasSuffix(err.Error(), "text: a string of the JSON protocol must be UTF-8") {
		t.Error(err)
	}
}

func TestBytesOfAnotherProtocolAreAnError(t *testing.T) {
	// The first two are, in the binary protocol, whole structs of the compact one.
	values := []compact.Struct{&every.Optionals{Flag: compact.Some(true)}, &every.Optionals{Medium: compact.Some[int32](5)}, key(1), text("hello")}
	for seed := range 50 {
		values = append(values, thrifttest.Random(seed, new(every.Every)), thrifttest.Random(seed, new(parquet.FileMetaData)))
	}
	for _, v := range values {
		for _, written := range protocols {
			data := must.Get(written.Marshal(v))
			for _, p := range protocols {
				err := p.Unmarshal(data, thrifttest.New(v))
				if want := fmt.Sprintf("seems to be in the %v protocol", written); p != written && (err == nil || !strings.HasSuffix(err.Error(), want)) {
					t.Fatalf("%v in %v, read as %v: %v", v, written, p, err)
				}
			}
		}
	}
}

func TestOtherProtocolsReuseADecoderAndAStruct(t *testing.T) {
	var d compact.Decoder
	kinds := []compact.Struct{new(every.Every), new(every.Containers), new(every.Optionals), new(parquet.FileMetaData), new(parquet.PageHeader)}
	for seed := range 1500 {
		d.Protocol = protocols[seed/100%len(protocols)]
		got := kinds[seed%len(kinds)]
		want := thrifttest.Random(seed, got)
		data := must.Get(d.Protocol.Marshal(want))
		cut := data[:seed*7919%len(data)]
		if _, err := d.Decode(cut, got); !errors.Is(err, io.ErrUnexpectedEOF) || !reflect.ValueOf(got).Elem().IsZero() {
			t.Fatalf("seed %d: %q gives %v, %v", seed, cut, got, err)
		}
		if n, err := d.Decode(data, got); err != nil || n != len(data) || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %v\n got %v\nwant %v", seed, err, got, want)
		}
		owned := thrifttest.New(want)
		err := d.Unmarshal(data, owned)
		clear(data)
		d.Protocol.Unmarshal(must.Get(d.Protocol.Marshal(thrifttest.Random(seed+1, got))), thrifttest.New(want))
		if err != nil || !reflect.DeepEqual(owned, want) {
			t.Fatalf("seed %d: Unmarshal: %v\n got %v\nwant %v", seed, err, owned, want)
		}
	}
}

func TestOtherProtocolsGiveDefaultsAndKeepUnknownFields(t *testing.T) {
	for _, p := range otherProtocols {
		for seed := range 200 {
			want := thrifttest.Random(seed, new(every.Every)).(*every.Every)
			var old older.Every
			must.Succeed(t, p.Unmarshal(must.Get(p.Marshal(want)), &old))
			old.Level = compact.Optional[int32]{}
			want.Level = 3
			var got every.Every
			if err := p.Unmarshal(must.Get(p.Marshal(&old)), &got); err != nil || !got.Equal(want) {
				t.Fatalf("%v, seed %d: %v\n got %v\nwant %v", p, seed, err, got, want)
			}
		}
	}
}

func TestKeptFieldsAreIntactOrRefusedBetweenProtocols(t *testing.T) {
	raw := []byte("name") // text, and base64 too
	for name, c := range map[string]struct {
		v       every.Containers
		hasText bool
	}{
		"numbers":      {every.Containers{Flags: []bool{true}, Reals: []float64{1}, Points: []every.Point{{X: 1}}}, false},
		"empty binary": {every.Containers{Raws: [][]byte{{}}}, false},
		"binary":       {every.Containers{Flags: []bool{true, false}, Raws: [][]byte{{}, raw}}, true},
		"deep binary":  {every.Containers{Grid: [][]every.Choice{{{Numbers: []int32{1}}}, {{Raw: raw}}}}, true},
		"key":          {every.Containers{Switches: compact.FromMap(map[string]bool{"name": true})}, true},
	} {
		for _, from := range protocols {
			for _, to := range protocols {
				var kept older.Containers
				must.Succeed(t, from.Unmarshal(must.Get(from.Marshal(&c.v)), &kept))
				data, err := to.Marshal(kept.Clone())
				var got every.Containers
				if c.hasText && (from == compact.JSON) != (to == compact.JSON) {
					if err == nil || !strings.Contains(err.Error(), "unknown field") {
						t.Errorf("%s from %v to %v: %q, %v", name, from, to, data, err)
					}
				} else if err != nil || to.Unmarshal(data, &got) != nil || !got.Equal(&c.v) {
					t.Errorf("%s from %v to %v: %v, %v", name, from, to, got, err)
				}
			}
		}
	}
}

func TestLimitsAreTheSameInEveryProtocol(t *testing.T) {
	for seed := range 100 {
		v := thrifttest.Random(seed, new(every.Every))
		for depth := 1; depth < 9; depth++ {
			for _, into := range []compact.Struct{new(every.Every), new(older.Every), new(every.Key)} {
				var limited []bool
				for _, p := range protocols {
					d := compact.Decoder{Protocol: p, MaxDepth: depth}
					limited = append(limited, errors.Is(d.Unmarshal(must.Get(p.Marshal(v)), into), compact.ErrLimit))
				}
				if len(slices.Compact(limited)) != 1 {
					t.Fatalf("seed %d, depth %d, %T: limited: %v", seed, depth, into, limited)
				}
			}
		}
	}
	wide := &every.Tree{Rest: make([]every.Tree, 1000)}
	for _, p := range protocols {
		d := compact.Decoder{Protocol: p, MaxMemory: 10000}
		if err := d.Unmarshal(must.Get(p.Marshal(wide)), new(every.Tree)); !errors.Is(err, compact.ErrLimit) {
			t.Errorf("%v: %v", p, err)
		}
	}
}

func TestSparseMessagesDecodeInEveryProtocol(t *testing.T) {
	v := &every.Sparse{Rows: make([]every.Optionals, 20_000)}
	for _, p := range otherProtocols {
		data := must.Get(p.Marshal(v))
		var got every.Sparse
		if err := p.Unmarshal(data, &got); err != nil || !got.Equal(v) {
			t.Errorf("%v: %d structs, %v", p, len(got.Rows), err)
		}
		if err := p.Unmarshal(data[:len(data)-1], &got); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v: cut: %v", p, err)
		}
	}
}

// An embedder has the generated struct at an offset other than 0.
type embedder struct {
	Extra int
	every.Containers
}

// An overrider writes other fields than the struct that it embeds.
type overrider struct{ every.Key }

func (overrider) EncodeThrift(b []byte, p, depth int) ([]byte, int, error) {
	return key(9).EncodeThrift(b, p, depth)
}

// A handWritten struct has no table.
type handWritten struct{ inner compact.Struct }

func (h handWritten) EncodeThrift(b []byte, p, depth int) ([]byte, int, error) {
	return h.inner.EncodeThrift(b, p, depth)
}

func (h handWritten) DecodeThrift(r *wire.Reader, b []byte, p, depth int) int {
	return h.inner.DecodeThrift(r, b, p, depth)
}

func TestStructsWithNoTableOfTheirOwn(t *testing.T) {
	for _, p := range otherProtocols {
		for seed := range 100 {
			want := thrifttest.Random(seed, new(every.Containers)).(*every.Containers)
			data := must.Get(p.Marshal(&embedder{1, *want}))
			got := embedder{Extra: 2}
			if err := p.Unmarshal(data, &got); err != nil || got.Extra != 2 || !got.Equal(want) || !bytes.Equal(data, must.Get(p.Marshal(want))) {
				t.Fatalf("%v, seed %d: %v, %v", p, seed, got, err)
			}
		}
		if got := must.Get(p.Marshal(new(overrider))); !bytes.Equal(got, must.Get(p.Marshal(key(9)))) {
			t.Errorf("%v: the method is not called: %q", p, got)
		}
		var got every.Optionals
		data := must.Get(p.Marshal(handWritten{text("é")}))
		if err := p.Unmarshal(data, handWritten{&got}); err != nil || !got.Equal(text("é")) || !bytes.Equal(data, must.Get(p.Marshal(&got))) {
			t.Errorf("%v: %q gives %v, %v", p, data, got, err)
		}
	}

	released := sample.NewSample()
	released.Raw = []byte("abcd")
	var got sample.Sample
	if err := compact.Binary.Unmarshal(must.Get(compact.Binary.Marshal(released)), &got); err != nil || !got.Equal(released) {
		t.Errorf("got %v, %v", got, err)
	}
	_, writing := compact.JSON.Marshal(released)
	for _, err := range []error{writing, compact.JSON.Unmarshal([]byte("{}"), &got)} {
		if err == nil || !strings.HasSuffix(err.Error(), "generate it again") {
			t.Errorf("JSON of released code with binaries: %v", err)
		}
	}
}

func TestOtherProtocolsAllocateNothingOnceWarm(t *testing.T) {
	testmode.NeedExactAllocations(t)
	for _, p := range otherProtocols {
		for seed := range 40 {
			v := thrifttest.Random(seed, []compact.Struct{new(every.Every), new(parquet.FileMetaData)}[seed%2])
			into, data := thrifttest.New(v), must.Get(p.Marshal(v))
			d := compact.Decoder{Protocol: p}
			must.Get(d.Decode(data, into))
			room := make([]byte, 0, len(data))
			decoding := testing.AllocsPerRun(3, func() { must.Get(d.Decode(data, into)) })
			appending := testing.AllocsPerRun(3, func() { must.Get(p.Append(room, v)) })
			if decoding+appending > 0 {
				t.Errorf("%v, seed %d: %v allocations to decode, %v to append", p, seed, decoding, appending)
			}
		}
	}
}
