package read_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

var damages = flag.Int("damages", 4, "how many times TestDamagedCorpus damages each file")

// damage cuts a file short, takes bytes out of it, or changes some, in the footer as often as before it.
func damage(r *rand.Rand, file []byte) []byte {
	file = bytes.Clone(file)
	footer := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	place := func() int {
		if r.IntN(2) == 0 {
			return footer + r.IntN(len(file)-footer)
		}
		return r.IntN(footer)
	}
	switch at := place(); r.IntN(12) {
	case 0:
		return file[:at]
	case 1:
		return slices.Delete(file, at, min(at+1+r.IntN(20), len(file)))
	case 2, 3:
		copy(file[at:], "\xff\xff\xff\xff\x07")
	default:
		for range 1 + r.IntN(3) {
			file[place()] ^= 1 << r.IntN(8)
		}
	}
	return file
}

func TestDamagedCorpus(t *testing.T) {
	known := []error{nil, fault.ErrCorrupt, fault.ErrLimit, fault.ErrSchema, errors.ErrUnsupported, fs.ErrPermission}
	for i, s := range corpus(t) {
		r, whole := rand.New(rand.NewPCG(uint64(i), 1)), s.bytes(t)
		for n := range *damages {
			if testmode.Omits(i + n) {
				continue
			}
			d, err := open(t, damage(r, whole), table.Options{Keys: s.keys, SkipChecksums: true, MemoryLimit: 64 << 20, Concurrency: 1 + n%2})
			if err == nil {
				_, err = render(t, d, scan.Query{Offset: int64(n%3) * s.rows / 3, Limit: 300})
				if err == nil {
					err = d.Verify(t.Context())
				}
			}
			if !slices.ContainsFunc(known, func(kind error) bool { return errors.Is(err, kind) }) {
				t.Errorf("%s, damage %d: an error of no known kind: %v", s.name, n, err)
			}
		}
	}
}
