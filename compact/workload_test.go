package compact_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// workloads are messages that pyarrow and DuckDB wrote, back to back.
var workloads = map[string]func() compact.Struct{
	"footer-small":   func() compact.Struct { return new(parquet.FileMetaData) },
	"footer-typical": func() compact.Struct { return new(parquet.FileMetaData) },
	"footer-wide":    func() compact.Struct { return new(parquet.FileMetaData) },
	"footer-tall":    func() compact.Struct { return new(parquet.FileMetaData) },
	"footer-duckdb":  func() compact.Struct { return new(parquet.FileMetaData) },
	"page-headers":   func() compact.Struct { return new(parquet.PageHeader) },
	"column-index":   func() compact.Struct { return new(parquet.ColumnIndex) },
	"offset-index":   func() compact.Struct { return new(parquet.OffsetIndex) },
}

func workload(t testing.TB, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(sharedtest.Path(t, "thrift", "workloads", name+".bin.gz"))
	if err != nil {
		t.Fatal(err)
	}
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(z)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWorkloadsReencode(t *testing.T) {
	var d compact.Decoder // one for messages of every shape
	for name, fresh := range workloads {
		data, v := workload(t, name), fresh()
		var out []byte
		for rest := data; len(rest) > 0; {
			n, err := d.Decode(rest, v)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			out, err = compact.Append(out, v)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			rest = rest[n:]
		}
		if !bytes.Equal(out, data) {
			t.Errorf("%s: the encoding differs from the input", name)
		}
	}
}

func TestUnmarshalAllocatesInSlabs(t *testing.T) {
	testmode.NeedExactAllocations(t)
	for _, name := range []string{"footer-typical", "footer-wide", "footer-tall"} {
		data := workload(t, name)
		var err error
		if n := testing.AllocsPerRun(3, func() { err = compact.Unmarshal(data, new(parquet.FileMetaData)) }); n > 60 || err != nil {
			t.Errorf("%s: %v allocations, %v", name, n, err)
		}
	}
}
