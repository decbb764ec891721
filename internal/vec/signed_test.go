package vec

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSignedBytesAgreeWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func() []byte {
		b := make([]byte, r.IntN(12))
		for i := range b {
			b[i] = []byte{0, 0, 0x7f, 0x80, 0xff, 0xff, 1}[r.IntN(7)]
		}
		return b
	}
	for range 5000 {
		a, b := random(), random()
		x, y := SetSigned(new(big.Int), a), SetSigned(new(big.Int), b)
		shortest, extended := TrimSigned(a), AppendExtended(nil, a, 13)
		switch {
		case !bytes.Equal(shortest, AppendSigned(nil, x)):
			t.Fatalf("%x is trimmed to %x", a, shortest)
		case len(extended) != 13 || SetSigned(new(big.Int), extended).Cmp(x) != 0:
			t.Fatalf("%x is extended to %x", a, extended)
		case x.IsInt64() && SignedInt64(a) != x.Int64():
			t.Fatalf("%x is read as %d", a, SignedInt64(a))
		case CompareSigned(a, b) != x.Cmp(y):
			t.Fatalf("%x and %x compare as %d", a, b, CompareSigned(a, b))
		}
	}
}
