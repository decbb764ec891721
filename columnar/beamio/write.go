package beamio

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/sys/fault"
)

// WriteOptions say how a pipeline writes a table. Nil, or a zero field, means the default.
type WriteOptions struct {
	// WriterOptions apply to each shard, so SortBy sorts within one. Encryption is refused, since
	// its keys would be in the pipeline. Notice is called by [Write] itself.
	columnar.WriterOptions
	// Shards is how many writers share the rows. The default is 16.
	Shards int
}

// Write makes a table, in the folder at path, of a bounded PCollection of T. It has the schema of
// [columnar.SchemaOf]. The result is a PCollection of the names of its files, which come once
// the table is whole.
//
// Each row is in the table once, however often the runner tries a bundle. If the folder has
// anything but what a failed run has staged, the pipeline fails and leaves that as it is.
func Write[T any](s beam.Scope, path string, rows beam.PCollection, o *WriteOptions) (beam.PCollection, error) {
	o = cmp.Or(o, new(WriteOptions))
	t := reflect.TypeFor[T]()
	_, err := codecOf(t)
	switch err := cmp.Or(err, checkPath(path)); {
	case err != nil:
		return beam.PCollection{}, err
	case !rows.IsValid() || rows.Type().Type() != t:
		return beam.PCollection{}, fault.Schema("the PCollection's elements are not of type %v", t)
	case o.Shards < 0:
		return beam.PCollection{}, fault.Limit("the number of shards is negative")
	}
	schema, err := columnar.SchemaOf[T]()
	if err != nil {
		return beam.PCollection{}, err
	}
	writer, err := newWriteFn[T](path, schema, o.WriterOptions)
	if err != nil {
		return beam.PCollection{}, err
	}
	to := targetOf(path, o.WriterOptions)

	s = s.Scope("colophon.Write")
	rows = beam.WindowInto(s, window.NewGlobalWindows(), rows)
	assigned := beam.ParDo(s, &assignFn[T]{Shards: cmp.Or(o.Shards, 16)}, rows)
	start := beam.ParDo(s, &startFn{path}, beam.Impulse(s))
	var long beam.PCollection
	if columns := undecidedColumns(path, schema, o.WriterOptions); columns != nil {
		long = beam.ParDo(s, &longStringsFn[T]{Columns: columns, Lossy: o.Lossy}, rows)
	} else {
		long = beam.CreateList(s, []string{})
	}
	staged := beam.ParDo(s, writer, beam.GroupByKey(s, beam.Flatten(s, assigned, start)), beam.SideInput{Input: long})
	claimed := beam.ParDo(s, &claimFn{to}, beam.GroupByKey(s, staged))
	moved := beam.ParDo(s, &moveFn{Path: path}, beam.Reshuffle(s, claimed))
	return beam.ParDo(s, &finishFn{to}, beam.GroupByKey(s, moved)), nil
}

func init() { beam.RegisterDoFn(new(startFn)) }

// startFn refuses an existing output before the rows have been shuffled. It gives the first shard
// a value that is no row, so that an empty input makes a table too.
type startFn struct{ Path string }

func (f *startFn) ProcessElement(ctx context.Context, _ []byte) (shard int, noRow []byte, err error) {
	out, err := openOutput(ctx, f.Path)
	if err == nil {
		err = out.checkVacant()
	}
	return 0, []byte{}, fault.InFile(err, f.Path)
}

// assignFn encodes a row, and chooses its shard by its content. A runner may compute some of a
// shuffle's input again, so a shard that went by turns or by chance could lose rows or repeat them.
type assignFn[T any] struct {
	Shards int
	codec  codec
}

func (f *assignFn[T]) Setup() (err error) {
	f.codec, err = codecOf(reflect.TypeFor[T]())
	return err
}

func (f *assignFn[T]) ProcessElement(row T) (shard int, data []byte, err error) {
	data, err = f.codec.marshal(reflect.ValueOf(&row).Elem())
	return int(xxhash.Sum64(data) % uint64(f.Shards)), data, err
}

// writeFn writes one attempt of a shard into a staging folder of its own.
type writeFn[T any] struct {
	Path    string
	Options []byte // columnar.WriterOptions, by gob, which leaves out functions
}

// newWriteFn finds now what the workers' writers would refuse.
func newWriteFn[T any](path string, s column.Schema, o columnar.WriterOptions) (*writeFn[T], error) {
	if o.Encryption != nil {
		return nil, fault.Unsupported("a pipeline cannot encrypt, since it would have to hold the keys")
	}
	o.UniqueNames = true
	if err := tryOptions(path, s, o); err != nil {
		return nil, err
	}
	var options bytes.Buffer
	err := gob.NewEncoder(&options).Encode(o)
	return &writeFn[T]{path, options.Bytes()}, err
}

// tryOptions starts a writer in a temporary folder. Its error names path instead.
func tryOptions(path string, s column.Schema, o columnar.WriterOptions) error {
	dir, err := os.MkdirTemp("", "colophon")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trial := filepath.Join(dir, "trial")
	w, err := columnar.Create(trial, s, &o)
	if err == nil {
		w.Abort()
	}
	if e, ok := err.(*columnar.Error); ok && e.File == trial {
		e.File = path
	}
	return err
}

func (f *writeFn[T]) ProcessElement(ctx context.Context, _ int, rows func(*[]byte) bool, longStrings []string, emit func(int, stagedFile)) error {
	out, err := openOutput(ctx, f.Path)
	if err == nil {
		err = out.checkVacant()
	}
	if err != nil {
		return fault.InFile(err, f.Path)
	}
	attempt := path.Join(staging, rand.Text())
	files, err := f.stage(ctx, out, attempt, rows, longStrings)
	// If publishing has begun, another attempt has won, and may have cleared the staging folder already.
	err = cmp.Or(out.checkVacant(), err)
	if err != nil {
		_ = out.removeAll(attempt) // or it is left to the run that publishes
		if err == errExists {
			_ = out.remove(staging + "/")
		}
		return fault.InFile(err, f.Path)
	}
	for _, file := range files {
		emit(0, file)
	}
	return nil
}

func (f *writeFn[T]) stage(ctx context.Context, out output, attempt string, rows func(*[]byte) bool, longStrings []string) ([]stagedFile, error) {
	var o columnar.WriterOptions
	c, codecErr := codecOf(reflect.TypeFor[T]())
	schema, schemaErr := columnar.SchemaOf[T]()
	if err := cmp.Or(codecErr, schemaErr, gob.NewDecoder(bytes.NewReader(f.Options)).Decode(&o)); err != nil {
		return nil, err
	}
	o.LongStrings = append(o.LongStrings, slices.Compact(slices.Sorted(slices.Values(longStrings)))...)
	w, err := out.create(attempt, schema, &o)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	row := make([]T, 1)
	value := reflect.ValueOf(row).Index(0)
	for data := range values(rows) {
		if len(data) == 0 {
			continue
		}
		clear(row)
		if err := c.unmarshal(data, value); err != nil {
			return nil, err
		}
		if err := columnar.Write(w, row...); err != nil {
			return nil, err
		}
	}
	if err := w.CloseContext(ctx); err != nil {
		return nil, err
	}
	names, err := out.files(attempt)
	var files []stagedFile
	for _, name := range names {
		if name != success {
			files = append(files, stagedFile{Attempt: attempt, Name: name, HasRows: w.NumRows() > 0})
		}
	}
	return files, err
}
