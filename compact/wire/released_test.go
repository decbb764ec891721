package wire_test

import (
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire/testdata/released/other"
	"github.com/colophon/colophon/compact/wire/testdata/released/sample"
)

// The expected bytes and JSON are what the sample gives with package wire of 1.0.
func TestCodeOfTheReleasedGeneratorStillWorks(t *testing.T) {
	const (
		wantHex = "1113ff14d80415dfc5081680808080804017000000000000e03f1804746578741801011d0000000000000000000000000000000115d804" +
			"198101020102010201021985020406080a0c0ec00c1a160119180161191801021b0119011c1c00000c5012130014001500160017000000" +
			"0000000000180018001d00000000000000000000000000000000150019011915021a06190819081b000000"
		wantJSON = `{"flag":true,"tiny":-1,"small":300,"medium":-70000,"large":1099511627776,"real":0.5,"text":"text","raw":"AQ=="` +
			`,"id":"00000000-0000-0000-0000-000000000001","color":"BLUE","flags":[true,false,true,false,true,false,true,fal` +
			`se],"mediums":[1,2,3,4,5,6,7,800],"larges":[-1],"texts":["a"],"raws":["Ag=="],"choices":[{"key":true,"value":[` +
			`{"empty":{}}]}],"next":{"flag":false,"tiny":0,"small":0,"medium":0,"large":0,"real":0,"text":"","raw":"","id":` +
			`"00000000-0000-0000-0000-000000000000","color":"RED","flags":[],"mediums":[1],"larges":[],"texts":[],"raws":[]` +
			`,"choices":[]}}`
	)
	v := &sample.Sample{
		Flag: true, Tiny: -1, Small: 300, Medium: -70000, Large: 1 << 40, Real: 0.5,
		Text: "text", Raw: []byte{1}, ID: compact.UUID{15: 1}, Color: sample.ColorBlue,
		Flags:   slices.Repeat([]bool{true, false}, 4),
		Mediums: []int32{1, 2, 3, 4, 5, 6, 7, 800},
		Larges:  []int64{-1},
		Texts:   []string{"a"},
		Raws:    [][]byte{{2}},
		Choices: []compact.Entry[bool, []sample.Choice]{{Key: true, Value: []sample.Choice{{Empty: &other.Empty{}}}}},
		Next:    sample.NewSample(),
	}
	data, err := compact.Marshal(v)
	if err != nil || hex.EncodeToString(data) != wantHex {
		t.Fatalf("Marshal gives %x, %v", data, err)
	}
	if text, err := v.MarshalJSON(); err != nil || string(text) != wantJSON {
		t.Errorf("MarshalJSON gives %s, %v", text, err)
	}

	// A long form of the first header takes every field through the general decoder.
	longHeader := slices.Concat([]byte{0x01, 0x02}, data[1:])
	var d compact.Decoder
	var got sample.Sample
	for _, input := range [][]byte{data, data, longHeader} {
		if _, err := d.Decode(input, &got); err != nil || !got.Clone().Equal(v) {
			t.Errorf("Decode(%x) gives %v, %v", input, got, err)
		}
	}
	for n := range data {
		if err := compact.Unmarshal(data[:n], &got); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the first %d bytes give %v", n, err)
		}
	}
}
