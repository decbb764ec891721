package encoding

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/memory"
)

func randomBytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// plainStrings returns a page of values of many lengths.
func plainStrings(r *rand.Rand, n int) (data []byte, values [][]byte) {
	for range n {
		value := randomBytes(r, r.IntN(1<<r.IntN(9)))
		values = append(values, value)
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(value))), value...)
	}
	return withSlack(string(data)), values
}

func TestCopyValuesEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		src, _ := plainStrings(r, r.IntN(20))
		if len(src) > 0 && r.IntN(3) == 0 {
			src[r.IntN(len(src))] = 0xff
			src = src[:r.IntN(len(src))]
		}
		room := 3 + r.IntN(1000)
		got, want := make([]byte, room+2*memory.Slack), make([]byte, room+memory.Slack)
		gotEnds := make([]int32, r.IntN(22))
		wantEnds := slices.Clone(gotEnds)
		count, read, end := copyValues(gotEnds, got[:room], 3, src)
		wantCount, wantRead, wantEnd := copyValuesGeneric(wantEnds, want[:room], 3, src)
		if count != wantCount || read != wantRead || !bytes.Equal(got[:end], want[:wantEnd]) || !slices.Equal(gotEnds, wantEnds) || slices.Max(got[len(want):]) != 0 {
			t.Fatalf("%d values in %d bytes, want %d in %d", count, read, wantCount, wantRead)
		}
	}
}

func TestPlainInPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 100; n++ {
		data, want := plainStrings(r, n)
		var v column.Vector
		v.Reset(new(kind(column.Binary)))
		if err := PlainInPlace(&v, withSlack(string(data[:len(data)-1])), n, 0); err != ErrShort {
			t.Fatalf("%d values, cut short: got %v", n, err)
		}
		v.Reset(v.Type)
		if err := PlainInPlace(&v, data, n, 0); err != nil || v.Len != n {
			t.Fatalf("%d of %d values: %v", v.Len, n, err)
		}
		for i := range want {
			if !bytes.Equal(v.Bytes(i), want[i]) {
				t.Fatalf("value %d of %d: got %x, want %x", i, n, v.Bytes(i), want[i])
			}
		}
	}
}

func TestJoinEqualsAByteByByteOne(t *testing.T) {
	const count, first = 100, 3
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{2, 4, 8, 12} {
		d := fixed{data: randomBytes(r, count*width), width: width, count: count}
		for n := range count - first + 1 {
			got := make([]byte, n*width)
			d.join(got, first)
			for i, b := range got {
				if b != d.data[i%width*count+first+i/width] {
					t.Fatalf("byte %d of %d values of %d is wrong", i, n, width)
				}
			}
		}
	}
}
