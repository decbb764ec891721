package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/binary"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

var own = flag.Bool("own", false, "make workloads with pyarrow and DuckDB, as happens when there is no ../shared")

var footerNames = []string{"footer-small", "footer-typical", "footer-wide", "footer-tall", "footer-duckdb"}

func workloads() (all []workload) {
	shared := sharedtest.Find()
	if shared == "" || *own {
		return makeWorkloads()
	}
	for _, name := range append(footerNames, "page-headers", "column-index", "offset-index") {
		packed := measure.Must(os.ReadFile(filepath.Join(shared, "thrift", "workloads", name+".bin.gz")))
		all = append(all, workload{name, measure.Must(io.ReadAll(measure.Must(gzip.NewReader(bytes.NewReader(packed)))))})
	}
	return all
}

//go:embed make_files.py
var filesScript string

// makeWorkloads cuts workloads of the same shapes out of files that it has written.
func makeWorkloads() (all []workload) {
	dir := measure.Must(os.MkdirTemp("", "colophon-thrift"))
	defer os.RemoveAll(dir)
	cmd := exec.Command("python3", "-c", filesScript, dir)
	cmd.Stderr = os.Stderr
	measure.Check(cmd.Run())
	read := func(name string) []byte { return measure.Must(os.ReadFile(filepath.Join(dir, name+".parquet"))) }
	for _, name := range footerNames {
		all = append(all, workload{name, footerOf(read(name))})
	}

	var headers, columnIndexes, offsetIndexes []byte
	var d compact.Decoder
	file := read("pages")
	for _, c := range chunksOf(file) {
		pages := file[c.MetaData.DictionaryPageOffset.Value:][:c.MetaData.TotalCompressedSize]
		for len(pages) > 0 {
			var h parquet.PageHeader
			n := measure.Must(d.Decode(pages, &h))
			headers, pages = append(headers, pages[:n]...), pages[n+int(h.CompressedPageSize):]
		}
	}
	file = read("indexes")
	for _, c := range chunksOf(file) {
		columnIndexes = append(columnIndexes, file[c.ColumnIndexOffset.Value:][:c.ColumnIndexLength.Value]...)
		offsetIndexes = append(offsetIndexes, file[c.OffsetIndexOffset.Value:][:c.OffsetIndexLength.Value]...)
	}
	return append(all, workload{"page-headers", headers}, workload{"column-index", columnIndexes}, workload{"offset-index", offsetIndexes})
}

func footerOf(file []byte) []byte {
	end := len(file) - 8
	return bytes.Clone(file[end-int(binary.LittleEndian.Uint32(file[end:])) : end])
}

func chunksOf(file []byte) (chunks []parquet.ColumnChunk) {
	var footer parquet.FileMetaData
	measure.Check(compact.Unmarshal(footerOf(file), &footer))
	for _, group := range footer.RowGroups {
		chunks = append(chunks, group.Columns...)
	}
	return chunks
}
