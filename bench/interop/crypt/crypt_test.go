// Package crypt_test has arrow-go and pyarrow read the files that Colophon encrypts.
package crypt_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

const rows = 3000

type row struct {
	ID     int64   `column:"id"`
	Secret string  `column:"secret"`
	Scores []int32 `column:"scores"`
}

func rowAt(i int) row { return row{int64(i), fmt.Sprint("secret ", i%50), []int32{int32(i), 7}} }

func key(fill byte, size int) []byte { return bytes.Repeat([]byte{fill}, size) }

// A mode is one way to encrypt a file.
type mode struct {
	name string
	columnar.WriterOptions
}

// modes returns each algorithm with each kind of footer, size of key, use of an AAD
// prefix and version of pages.
func modes(columnKeys bool) (all []mode) {
	for i := range 2 * 2 * 3 * 3 {
		size := 16 + 8*(i/4%3)
		e := &columnar.Encryption{Keys: &columnar.Keys{Footer: key('f', size)}, CTR: i&1 != 0, PlaintextFooter: i&2 != 0, WithholdAADPrefix: i/12 == 2}
		if i >= 12 {
			e.Keys.AADPrefix = []byte("a prefix")
		}
		if columnKeys {
			e.Keys.Columns = map[string][]byte{"secret": key('s', size), "scores": key('t', size)}
		}
		o := columnar.WriterOptions{Encryption: e, PageV2: i/4%2 == 1, PageBytes: 1000, RowGroupBytes: 50000, Bloom: []string{"secret"}}
		all = append(all, mode{fmt.Sprintf("ctr=%v,plaintext=%v,bytes=%d,prefix=%d,columns=%v", e.CTR, e.PlaintextFooter, size, i/12, columnKeys), o})
	}
	return all
}

func (m *mode) write(t *testing.T) []byte {
	var out bytes.Buffer
	w := must.Get(columnar.NewWriter(&out, must.Get(columnar.SchemaOf[row]()), &m.WriterOptions))
	for i := range rows {
		columnar.Write(w, rowAt(i))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func openArrowGo(data []byte, e *columnar.Encryption) *file.Reader {
	options := []parquet.FileDecryptionOption{parquet.WithFooterKey(string(e.Keys.Footer))}
	if e.WithholdAADPrefix {
		options = append(options, parquet.WithDecryptAadPrefix(string(e.Keys.AADPrefix)))
	}
	if e.Keys.Columns != nil {
		columns := parquet.ColumnPathToDecryptionPropsMap{}
		for path, name := range map[string]string{"secret": "secret", "scores.list.element": "scores"} {
			columns[path] = parquet.NewColumnDecryptionProperties(path, parquet.WithDecryptKey(string(e.Keys.Columns[name])))
		}
		options = append(options, parquet.WithColumnKeys(columns))
	}
	props := parquet.NewReaderProperties(memory.DefaultAllocator)
	props.FileDecryptProps = parquet.NewFileDecryptionProperties(options...)
	return must.Get(file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(props)))
}

func TestArrowGo(t *testing.T) {
	for _, m := range append(modes(false), modes(true)...) {
		t.Run(m.name, func(t *testing.T) {
			f := openArrowGo(m.write(t), m.Encryption)
			defer f.Close()
			reader := must.Get(pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{BatchSize: rows}, memory.DefaultAllocator))
			record := must.Get(must.Get(reader.GetRecordReader(t.Context(), nil, nil)).Read())
			if record.NumRows() != rows || f.NumRowGroups() < 2 {
				t.Fatalf("%d rows in %d groups", record.NumRows(), f.NumRowGroups())
			}
			for i := range rows {
				id := record.Column(0).(*array.Int64).Value(i)
				secret := record.Column(1).ValueStr(i)
				scores := record.Column(2).ValueStr(i)
				if want := rowAt(i); id != want.ID || secret != want.Secret || scores != fmt.Sprintf("[%d,7]", i) {
					t.Fatalf("row %d is %d, %q, %s", i, id, secret, scores)
				}
			}

			indexes := must.Get(f.GetPageIndexReader().RowGroup(1))
			if low := must.Get(indexes.GetColumnIndex(1)).GetMinValues()[0]; string(low) != "secret 0" {
				t.Errorf("the first page's least value is %q", low)
			}
			if pages := must.Get(indexes.GetOffsetIndex(1)).GetPageLocations(); len(pages) < 2 {
				t.Errorf("%d pages", len(pages))
			}
			filter := metadata.TypedBloomFilter[parquet.ByteArray]{BloomFilter: must.Get(must.Get(f.GetBloomFilterReader().RowGroup(1)).GetColumnBloomFilter(1))}
			strangers := 0
			for i := range 1000 {
				if !filter.Check([]byte(rowAt(i).Secret)) {
					t.Fatalf("the Bloom filter lacks %q", rowAt(i).Secret)
				}
				if filter.Check(fmt.Append(nil, "stranger ", i)) {
					strangers++
				}
			}
			if strangers > 30 {
				t.Errorf("the Bloom filter passes %d strangers in 1000", strangers)
			}
		})
	}
}

// pyarrow takes keys directly only for files that have just one.
func TestPyarrow(t *testing.T) {
	if exec.Command("python3", "-c", "from pyarrow.parquet.encryption import create_decryption_properties").Run() != nil {
		sharedtest.Missing(t, "python3 with a pyarrow that takes keys directly")
	}
	var jobs, want strings.Builder
	for _, m := range modes(false) {
		path, keys := filepath.Join(t.TempDir(), m.name), m.Encryption.Keys
		if err := os.WriteFile(path, m.write(t), 0o666); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&jobs, "%s\t%s\t%s\n", path, hex.EncodeToString(keys.Footer), keys.AADPrefix)
		for i := range rows {
			fmt.Fprintf(&want, "%d %s [%[1]d, 7]\n", i, rowAt(i).Secret)
		}
	}
	cmd := exec.CommandContext(t.Context(), "python3", "read.py")
	cmd.Stdin, cmd.Stderr = strings.NewReader(jobs.String()), os.Stderr
	if got, err := cmd.Output(); err != nil || string(got) != want.String() {
		t.Errorf("%v: %d bytes of rows, want %d", err, len(got), want.Len())
	}
}
