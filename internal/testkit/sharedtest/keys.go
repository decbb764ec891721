package sharedtest

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"os"
	"testing"

	"github.com/colophon/colophon/internal/format"
)

// ParquetList returns the lines below the header of the Parquet corpus's
// manifest.tsv or keys.tsv.
func ParquetList(t testing.TB, name string) [][]string {
	t.Helper()
	text, err := os.ReadFile(Path(t, "parquet", "corpus", name))
	if err != nil {
		t.Fatal(err)
	}
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.LazyQuotes = '\t', true
	lines, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return lines[1:]
}

// ParquetKeys returns the published keys of the corpus's encrypted files, by their
// names in the manifest.
func ParquetKeys(t testing.TB) map[string]*format.Keys {
	t.Helper()
	keys := map[string]*format.Keys{}
	for _, line := range ParquetList(t, "keys.tsv") {
		if keys[line[0]] == nil {
			keys[line[0]] = &format.Keys{Columns: map[string][]byte{}}
		}
		k := keys[line[0]]
		switch key, _ := hex.DecodeString(line[4]); line[1] {
		case "footer_key":
			k.Footer = key
		case "aad_prefix":
			k.AADPrefix = key
		default:
			k.Columns[line[2]] = key
		}
	}
	return keys
}
