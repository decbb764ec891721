package encoding

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
)

// randomRuns returns runs of both kinds and many lengths, and their values, which are at most top.
func randomRuns(r *rand.Rand, top uint32) (data []byte, values []uint32) {
	width := bits.Len32(top)
	random := func() uint32 { return uint32(r.Uint64N(uint64(top) + 1)) }
	for range 60 {
		n := r.IntN([]int{3, 10, 70, 300}[r.IntN(4)])
		if r.IntN(2) == 0 {
			x := random()
			data = binary.AppendUvarint(data, uint64(n)<<1)
			data = append(data, binary.LittleEndian.AppendUint32(nil, x)[:(width+7)/8]...)
			values = append(values, slices.Repeat([]uint32{x}, n)...)
			continue
		}
		packed := make([]byte, n*width)
		for i := range 8 * n {
			x := random()
			values = append(values, x)
			for b := range width {
				packed[(i*width+b)/8] |= byte(x>>b&1) << ((i*width + b) % 8)
			}
		}
		data = append(binary.AppendUvarint(data, uint64(n)<<1|1), packed...)
	}
	return withSlack(string(data)), values
}

func count(values []uint32, x uint32) (n int) {
	for _, value := range values {
		if value == x {
			n++
		}
	}
	return n
}

func TestLevelsEqualASliceOfThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var all, part Levels
	for _, top := range slices.Repeat([]uint8{1, 1, 2, 3, 4, 6, 7, 12, 21, 40, 100, 255}, 3) {
		data, want := randomRuns(r, uint32(top))
		var h Hybrid
		h.Start(data, bits.Len8(top))
		all.Reset(top)
		for at := 0; at < len(want); at = all.Len() {
			n := min(len(want)-at, r.IntN(1<<r.IntN(12)))
			got, err := h.Levels(&all, n)
			if want := count(want[at:at+n], uint32(top)); err != nil || got != want {
				t.Fatalf("top %d: %d of %d levels are the highest, want %d: %v", top, got, n, want, err)
			}
		}
		from := r.IntN(len(want) / 2)
		want = want[from : len(want)-r.IntN(70)]
		part.Reset(top)
		part.AppendRange(&all, from, from+5)
		part.AppendRange(&all, from+5, from+len(want))
		for level := range int(top) + 2 {
			got := part.AtLeast(nil, level)
			for i := range 64 * len(got) {
				if (got[i/64]>>(i%64)&1 != 0) != (i < len(want) && int(want[i]) >= level) {
					t.Fatalf("top %d: the bit of level %d for %d is wrong", top, i, level)
				}
			}
		}
		starts := count(want, 0)
		for _, n := range []int{0, 1, starts / 2, starts, starts + 1} {
			levels, rows := all.CutRows(from, from+len(want), int64(n))
			if int(rows) != min(n, starts) || count(want[:levels], 0) != int(rows) || levels < len(want) && want[levels] != 0 {
				t.Fatalf("top %d: %d rows were cut as %d, in %d levels", top, n, rows, levels)
			}
		}
	}
}

func TestLevelsAboveTheTopAreCorrupt(t *testing.T) {
	for _, c := range []struct {
		data string
		top  uint8
		want error
	}{
		{"\x10\x03", 3, nil},
		{"\x10\x03", 2, fault.ErrCorrupt},
		{"\x03\x00\xc0", 3, nil},
		{"\x03\x00\xc0", 2, fault.ErrCorrupt},
		{"\x03\x00\x00\xa0", 5, nil},
		{"\x03\x00\x00\xa0", 4, fault.ErrCorrupt},
		{"\x10\x03" + "\x10\x01\x10\x01\x10\x01\x10\x01", 1, fault.ErrCorrupt},
	} {
		var h Hybrid
		var l Levels
		h.Start(withSlack(c.data), bits.Len8(c.top))
		l.Reset(c.top)
		if _, err := h.Levels(&l, 8); !errors.Is(err, c.want) {
			t.Errorf("%x up to %d: got %v, want %v", c.data, c.top, err, c.want)
		}
	}
}
