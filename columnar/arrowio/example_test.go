package arrowio_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
)

// A query goes out as an IPC stream, and that stream into a Parquet file.
func Example() {
	ctx := context.Background()
	table, err := columnar.Open(ctx, "../../testdata/trips.parquet", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer table.Close()

	var stream, file bytes.Buffer
	if err := send(ctx, table, &stream); err != nil {
		log.Fatal(err)
	}
	records, err := ipc.NewReader(&stream)
	if err != nil {
		log.Fatal(err)
	}
	defer records.Release()
	if err := store(records, &file); err != nil {
		log.Fatal(err)
	}
	copied, err := columnar.OpenSources(ctx, nil, bytes.NewReader(file.Bytes()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(copied.NumRows())
	// Output: 2
}

func send(ctx context.Context, table *columnar.Table, out io.Writer) error {
	records, err := arrowio.NewReader(ctx, table, columnar.Query{Where: columnar.Where("city = 'Oslo' and fare between 19 and 50")})
	if err != nil {
		return err
	}
	defer records.Release()
	stream := ipc.NewWriter(out, ipc.WithSchema(records.Schema()))
	for records.Next() {
		if err := stream.Write(records.RecordBatch()); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil {
		return err
	}
	return stream.Close()
}

func store(records array.RecordReader, out io.Writer) error {
	schema, pairs, err := arrowio.Schema(records.Schema())
	if err != nil {
		return err
	}
	w, err := columnar.NewWriter(out, schema, &columnar.WriterOptions{Metadata: pairs})
	if err != nil {
		return err
	}
	defer w.Abort()
	for records.Next() {
		if err := arrowio.Write(w, records.RecordBatch()); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil {
		return err
	}
	return w.Close()
}
