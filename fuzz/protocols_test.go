package fuzz

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func FuzzThriftBinary(f *testing.F) { fuzzProtocol(f, compact.Binary) }

func FuzzThriftJSON(f *testing.F) { fuzzProtocol(f, compact.JSON) }

// An indirect struct embeds a generated one, and so is always translated.
type indirect struct {
	compact.Struct
	wire.Described
}

func translated(v compact.Struct) compact.Struct { return &indirect{v, v.(wire.Described)} }

// fuzzProtocol checks that what decodes encodes, and decodes to the same again, and
// that translation, a warm Decoder and Unmarshal give what a new Decoder gives.
func fuzzProtocol(f *testing.F, p compact.Protocol) {
	addThriftSeeds(f, p)
	warm := compact.Decoder{Protocol: p, MaxMemory: 1 << 24}
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		root := thriftRoots[int(kind)%len(thriftRoots)]
		want, got := thrifttest.New(root), thrifttest.Random(1, root)
		cold := compact.Decoder{Protocol: p}
		n, err := cold.Decode(data, translated(want))
		if e, ok := errors.AsType[*compact.Error](err); err != nil && (!ok || e.Offset < 0 || e.Offset > len(data) || e.Path == "") {
			t.Fatalf("the error has no place: %v", err)
		}
		if m, again := warm.Decode(data, got); m != n || fmt.Sprint(again) != fmt.Sprint(err) || !thrifttest.Equal(got, want) {
			t.Fatalf("translated: %d, %v, %v\nwarm: %d, %v, %v", n, err, want, m, again, got)
		}
		if err != nil {
			return
		}
		encoded, err := p.Marshal(want)
		if other, _ := p.Marshal(translated(want)); err != nil || !bytes.Equal(encoded, other) {
			t.Fatalf("%v: %v\n%q, and translated\n%q", want, err, encoded, other)
		}
		// Comparing encodings allows for unknown fields, whose empty containers may have had no types.
		err = p.Unmarshal(encoded, got)
		if again, _ := p.Marshal(got); err != nil || !bytes.Equal(again, encoded) {
			t.Fatalf("%v\ncame back as %v: %v", want, got, err)
		}
	})
}

// FuzzThriftReader checks that in every protocol a Reader finds the structs that a
// Decoder does, however the stream is cut.
func FuzzThriftReader(f *testing.F) {
	for p := range compact.JSON + 1 {
		for kind, root := range thriftRoots {
			if data, err := p.Marshal(thrifttest.Random(kind, root)); err == nil && len(data) < 2000 {
				f.Add(uint8(p), uint8(kind), bytes.Repeat(data, 2))
			}
		}
	}
	f.Fuzz(func(t *testing.T, protocol, kind uint8, data []byte) {
		p, root := compact.Protocol(protocol%3), thriftRoots[int(kind)%len(thriftRoots)]
		d := compact.Decoder{Protocol: p}
		readers := []*compact.Reader{p.NewReader(bytes.NewReader(data)), p.NewReader(iotest.OneByteReader(bytes.NewReader(data)))}
		for {
			want, got := thrifttest.New(root), thrifttest.New(root)
			n, wantErr := d.Decode(data, want)
			for _, r := range readers {
				err := r.Read(got)
				if err != nil && p == compact.Compact && len(data) > 2 && data[1] == 0 {
					return // a Reader takes this for the binary protocol
				}
				if (err == nil) != (wantErr == nil) || !thrifttest.Equal(got, want) || (err == io.EOF) && len(bytes.TrimSpace(data)) > 0 {
					t.Fatalf("Read: %v, %v\nDecode: %v, %v", got, err, want, wantErr)
				}
			}
			if wantErr != nil {
				return
			}
			data = data[n:]
		}
	})
}
