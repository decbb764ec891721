package message

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/compact/wire"
)

// twins writes one random value in both protocols.
type twins struct {
	*rand.Rand
	compact, binary []byte
}

// specCodes pairs each compact type with its code in the binary protocol.
var specCodes = [][2]byte{{1, 2}, {3, 3}, {4, 6}, {5, 8}, {6, 10}, {7, 4}, {8, 11}, {13, 16}, {9, 15}, {10, 14}, {11, 13}, {12, 12}}

func (w *twins) pick(depth int) (compact, binary byte) {
	choices := specCodes
	if depth == 0 {
		choices = specCodes[:8]
	}
	pair := choices[w.IntN(len(choices))]
	return pair[0], pair[1]
}

func (w *twins) bigEndian(v int64, size int) {
	w.binary = append(w.binary, binary.BigEndian.AppendUint64(nil, uint64(v))[8-size:]...)
}

func (w *twins) raw(n int) {
	for range n {
		c := byte(w.Uint32())
		w.compact, w.binary = append(w.compact, c), append(w.binary, c)
	}
}

func (w *twins) fields(depth int) {
	last := 0
	for range w.IntN(12) {
		id := last + 1 + w.IntN(16)
		if w.IntN(10) == 0 {
			id = w.IntN(60000) - 30000
		}
		typ, code := w.pick(depth)
		w.binary = append(w.binary, code, byte(id>>8), byte(id))
		if typ == wire.Bool {
			typ += byte(w.IntN(2))
			w.binary = append(w.binary, 2-typ)
		}
		if id > last && id-last < 16 {
			w.compact = append(w.compact, byte(id-last)<<4+typ)
		} else {
			w.compact = binary.AppendVarint(append(w.compact, typ), int64(id))
		}
		last = id
		if typ > wire.False {
			w.value(typ, depth-1)
		}
	}
	w.compact, w.binary = append(w.compact, 0), append(w.binary, 0)
}

func (w *twins) value(typ byte, depth int) {
	switch n := w.IntN(3) * w.IntN(9); typ {
	case wire.Bool:
		w.compact, w.binary = append(w.compact, byte(2-n%2)), append(w.binary, byte(n%2))
	case wire.I8:
		w.raw(1)
	case wire.UUID:
		w.raw(16)
	case wire.I16, wire.I32, wire.I64:
		size := 2 << (typ - wire.I16)
		v := int64(w.Uint64()) >> (64 - 8*size + w.IntN(8*size))
		w.compact = binary.AppendVarint(w.compact, v)
		w.bigEndian(v, size)
	case wire.Double:
		v := w.Uint64()
		w.compact = binary.LittleEndian.AppendUint64(w.compact, v)
		w.bigEndian(int64(v), 8)
	case wire.Binary:
		n = w.IntN(30) << (n / 16 * 4)
		w.compact = binary.AppendUvarint(w.compact, uint64(n))
		w.bigEndian(int64(n), 4)
		w.raw(n)
	case wire.Struct:
		w.fields(depth)
	case wire.Map:
		key, keyCode := w.pick(depth)
		elem, elemCode := w.pick(depth)
		w.compact = append(w.compact, byte(n))
		if n == 0 {
			keyCode, elemCode = binaryString, binaryString
		} else {
			w.compact = append(w.compact, key<<4+elem)
		}
		w.binary = append(w.binary, keyCode, elemCode, 0, 0, 0, byte(n))
		for range n {
			w.value(key, depth-1)
			w.value(elem, depth-1)
		}
	default:
		elem, code := w.pick(depth)
		w.compact = append(w.compact, byte(min(n, 15))<<4+elem)
		if n >= 15 {
			w.compact = append(w.compact, byte(n))
		}
		w.binary = append(w.binary, code, 0, 0, 0, byte(n))
		for range n {
			w.value(elem, depth-1)
		}
	}
}

func TestRandomStructs(t *testing.T) {
	for seed := range uint64(3000) {
		w := twins{Rand: rand.New(rand.NewPCG(seed, 0))}
		w.fields(int(seed % 4))
		if got := appendBinary(nil, w.compact); !bytes.Equal(got, w.binary) {
			t.Fatalf("seed %d: %x gave\n%x, want\n%x", seed, w.compact, got, w.binary)
		}
		both := append([]byte("\x80\x01\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00"), w.binary...)
		both = append(append(both, "\x82\x21\x00\x00"...), w.compact...)
		in := duplex{Reader: bytes.NewReader(both)}
		if seed%3 == 0 {
			in.Reader = iotest.OneByteReader(in.Reader)
		}
		s := NewStream(in, 0)
		for range 2 {
			var m Message
			if err := s.Read(&m); err != nil || !bytes.Equal(m.Body(), w.compact) {
				t.Fatalf("seed %d, %v: got %v and\n%x, want\n%x", seed, m.Format, err, m.Body(), w.compact)
			}
		}
	}
}

type duplex struct {
	io.Reader
	io.Writer
}
