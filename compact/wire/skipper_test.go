package wire_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

func ExampleSkipper() {
	data, _ := compact.Append(nil, &parquet.KeyValue{Key: "first"})
	data, _ = compact.Append(data, &parquet.KeyValue{Key: "second"})
	var s wire.Skipper
	for p, err := 0, error(nil); p < len(data) && err == nil; {
		fmt.Println("a struct starts at", p)
		p, err = s.Struct(data, p)
	}
	// Output:
	// a struct starts at 0
	// a struct starts at 8
}

func agree(t *testing.T, s *wire.Skipper, in []byte) {
	t.Helper()
	want, wantErr := wire.Skip(in, 0, wire.Struct)
	if got, err := s.Struct(in, 0); got != want || err != wantErr {
		t.Fatalf("% x\nSkipper: %d, %v; Skip: %d, %v", in, got, err, want, wantErr)
	}
}

// TestSkipperKnowsWhatChanged changes every bit of a struct that a Skipper has
// just learned, and cuts it at every length.
func TestSkipperKnowsWhatChanged(t *testing.T) {
	for seed := range 40 {
		for _, v := range []compact.Struct{new(every.Optionals), new(every.Containers), new(every.Choice), new(parquet.ColumnChunk)} {
			in, err := compact.Marshal(thrifttest.Random(seed, v))
			if err != nil {
				t.Fatal(err)
			}
			if len(in) > 1100 {
				continue
			}
			var s wire.Skipper
			in = append(in, make([]byte, 40)...)
			agree(t, &s, in)
			for i := range in {
				agree(t, &s, in[:i])
				for bit := range 8 {
					in[i] ^= 1 << bit
					agree(t, &s, in)
					in[i] ^= 1 << bit
				}
			}
		}
	}
}

func TestSkipperLearnsAndForgets(t *testing.T) {
	var s wire.Skipper
	rng := rand.New(rand.NewPCG(1, 2))
	known := slices.Concat([]byte{0x18, 3, 'a', 'b', 'c', 0x15, 0x80, 1, 0}, make([]byte, 20))
	if n := testing.AllocsPerRun(1, func() { agree(t, new(wire.Skipper), known) }); n == 0 {
		t.Error("a Skipper learned nothing")
	}
	// Enough shapes to fill its memory several times.
	for range 8000 {
		in := bytes.Repeat([]byte{0x11}, 400)
		for i := range in {
			in[i] += byte(rng.IntN(2))
		}
		agree(t, &s, append(in, make([]byte, 20)...))
		agree(t, &s, known)
	}
}
