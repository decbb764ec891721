package fuzz

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/testkit/carbontest"
)

// FuzzCarbon reads any bytes as a CarbonData data file. It does so with checksums
// off, so that changes reach the decoders, and then with them on.
func FuzzCarbon(f *testing.F) {
	for seed := range uint64(48) {
		r, dir := rand.New(rand.NewPCG(seed, 1)), f.TempDir()
		in := carbontest.Random(r, 40, int(seed%3))
		if seed%4 == 0 {
			in.Group(r)
		}
		// Snappy leaves most bytes of a small page as they are, for the fuzzer to change.
		in.Options.Codec, in.Options.SingleFile = compress.Snappy, true
		in.Options.PageRows = max(in.Options.PageRows, 20)
		if err := in.Write(dir); err != nil {
			f.Fatal(err)
		}
		names, _ := filepath.Glob(filepath.Join(dir, "*"))
		file, err := os.ReadFile(names[0])
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		readEveryWay(t, bytes.NewReader(file))
		verify := func(skip bool) error {
			o := &columnar.Options{MemoryLimit: 8 << 20, Concurrency: 1, SkipChecksums: skip}
			table, err := columnar.OpenSources(t.Context(), o, bytes.NewReader(file))
			if err != nil || table.NumRows() > 5000 {
				return err
			}
			return table.Verify(t.Context())
		}
		if verify(false) != nil {
			return
		}
		if err := verify(true); err != nil {
			t.Errorf("the file passes with checksums, but without them: %v", err)
		}
	})
}
