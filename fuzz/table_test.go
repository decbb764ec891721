package fuzz

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// smallFile writes a few seeded random rows, with each encoding where it can be used.
func smallFile(t testing.TB, seed uint64, o columnar.WriterOptions) []byte {
	r, shape := rand.New(rand.NewPCG(seed, 0)), randtable.Options{Columns: 2, Depth: int(seed % 3)}
	s := randtable.Schema(r, shape)
	b := randtable.Batch(r, s, 20, shape)
	var file bytes.Buffer
	o.Encodings = map[string]columnar.Encoding{"c0": columnar.Encoding(seed % 6), "c1": columnar.Encoding(seed / 2 % 6)}
	w, err := columnar.NewWriter(&file, s, &o)
	if err != nil {
		file.Reset()
		o.Encodings = nil
		w, err = columnar.NewWriter(&file, s, &o)
	}
	if err == nil {
		err = errors.Join(w.WriteBatch(b), w.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// readEveryWay scans, skips, filters and verifies a file. Each gives rows that
// can be printed, or an error of a known kind.
func readEveryWay(t *testing.T, src columnar.Source) {
	const manyRows = 5000
	check := func(err error) {
		for _, known := range []error{nil, columnar.ErrCorrupt, columnar.ErrSchema, columnar.ErrLimit, errors.ErrUnsupported, fs.ErrPermission} {
			if errors.Is(err, known) {
				return
			}
		}
		t.Fatalf("an error of no known kind: %v", err)
	}
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{MemoryLimit: 8 << 20, Concurrency: 1, SkipChecksums: true}, src)
	check(err)
	if err != nil {
		return
	}
	queries := []columnar.Query{{Limit: manyRows}, {Offset: 7, Limit: 5}}
	if table.NumRows() <= manyRows {
		check(table.Verify(t.Context()))
		for _, f := range table.Schema().Fields[:min(2, len(table.Schema().Fields))] {
			name := colpath.Join(f.Name)
			queries = append(queries, columnar.Query{Where: columnar.Where(name + " is not null")})
			if !vec.Nested(&f.Type) {
				queries = append(queries, columnar.Query{Where: columnar.Where(name + " = 1")}, columnar.Query{Where: columnar.Where(name + " = 'a'")})
			}
		}
	}
	for _, q := range queries {
		_, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), q))
		check(err)
	}
}
