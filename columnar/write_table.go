package columnar

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// WriteTable appends all the rows of t, which has the writer's columns in any
// order, of the same types or narrower ones. Its error is final, since it may have added some rows.
//
// From Parquet to Parquet it copies row groups in place of encoding them, if they are already
// what the options ask for, and not those of small files that are better joined. Under SortBy,
// files on disk that are sorted already are merged when the writer is closed. They must not
// change until then, or until t is closed.
//
// What t's files say about their data for Arrow, pandas, GeoParquet and Spark goes
// into the output, changed so that it is true there. If values would lose their
// meaning, such as durations beside plain integers, the error matches [ErrSchema].
// If something that t has encrypted would be readable, it matches fs.ErrPermission.
// The options Lossy and Decrypt allow those.
func (w *Writer) WriteTable(ctx context.Context, t *Table) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain() != nil {
		return w.err
	}
	return w.fail(w.writeTable(ctx, t))
}

func (w *Writer) writeTable(ctx context.Context, t *Table) error {
	data, err := t.data().Loaded(ctx)
	if err != nil {
		return err
	}
	if err := w.checkColumns(data); err != nil {
		return err
	}
	if err := w.adoptUnits(data.Timed()); err != nil {
		return err
	}
	data, err = data.As(w.schema)
	if err != nil {
		return err
	}
	w.metadata.Reach(w.written)
	// Every refusal comes before the first row.
	for _, f := range data.Files {
		if err := w.admit(ctx, data, f); err != nil {
			return fault.InFile(err, f.Name())
		}
	}
	if kept, err := w.keepRuns(ctx, t, data); kept || err != nil {
		return err
	}
	pending := &splitWriter{w: w, ctx: ctx, table: (*Table)(data.Handle()), isMerge: w.written > 0 || len(data.Files) > 1}
	if w.sorter == nil {
		pending.out, _ = w.out.(format.Rewriter)
	}
	for _, f := range data.Files {
		if err := pending.addFile(f); err != nil {
			return err
		}
	}
	return pending.flush()
}

// checkColumns refuses a column of the writer that t has no values for.
func (w *Writer) checkColumns(t *table.Dataset) error {
	has := map[string]bool{}
	for _, f := range t.Schema.Fields {
		has[f.Name] = true
	}
	for _, f := range w.schema.Fields {
		if !has[f.Name] && !slices.Contains(t.IndexColumns(), f.Name) {
			_, err := t.Project([]string{colpath.Join(f.Name)})
			return err
		}
	}
	return nil
}

// adoptUnits gives each int64 that has no unit that of a table's duration, so that later
// tables and Go values are scaled to it.
func (w *Writer) adoptUnits(s column.Schema) error {
	theirs := colpath.Index(s)
	for _, ours := range []column.Schema{w.schema, w.layout.Stored} {
		for n := range colpath.Walk(ours) {
			twin, ok := theirs[n.Key]
			if !ok || n.Type.Kind != column.Int64 || vec.DurationOf(&n.Type) != 0 || vec.DurationOf(&twin.Type) == 0 {
				continue
			}
			if w.layout.IsKey(n.Path) && !w.lossy {
				return fault.InColumn(fault.Schema("the values are durations, and a partition's folder has no unit; Lossy (--lossy) accepts the loss"), n.Path)
			}
			n.Type.Origin = twin.Type.Origin
			w.values = nil // which was compiled for bare numbers
		}
	}
	return nil
}

// admit takes in what a file says about its rows.
func (w *Writer) admit(ctx context.Context, data *table.Dataset, f *table.File) error {
	if f.Protected() != nil && !w.decrypt {
		if err := w.checkStaysEncrypted(f.Protected()); err != nil {
			return err
		}
	}
	if w.sink.old != nil {
		w.sink.old.Took(f)
	}
	categoricals, err := w.metadata.Add(f.Stored)
	out, keeps := w.model.(format.Categorizer)
	if err != nil || !keeps || len(categoricals) == 0 {
		return err
	}
	return data.WithEnv(ctx, f, func(env *format.Env) error {
		for _, c := range categoricals {
			out.ExpectCategories(c.To, f.Stored, c.From, env)
		}
		return nil
	})
}

// checkStaysEncrypted refuses a file whose secrets the output would show.
func (w *Writer) checkStaysEncrypted(f format.Protected) error {
	refusal := func(what string) error {
		return fault.New(fs.ErrPermission, "%s encrypted, and would be plain in the output; Decrypt (--decrypt) allows that", what)
	}
	out, canEncrypt := w.model.(format.Encrypter)
	switch {
	case !canEncrypt:
		return refusal("the file is")
	case f.FooterEncrypted() && !out.EncryptsFooter():
		return refusal("the footer, with the schema and the key-value metadata, is")
	}
	ours := colpath.Index(w.layout.Stored)
	for n := range colpath.Walk(f.Schema()) {
		// A partition key is in plain sight. An encrypted footer means that every stored column is hidden.
		if n.Leaf < 0 || n.Type.Kind == column.Null || !w.layout.IsKey(n.Path) && (out.EncryptsFooter() || out.Encrypts(ours[n.Key].Leaf)) {
			continue
		}
		if encrypted, err := f.LeafEncrypted(n.Leaf); encrypted {
			return fault.InColumn(cmp.Or(err, refusal("the column is")), n.Path)
		}
	}
	return nil
}

// A splitWriter decodes and writes a table's splits, in as few scans as it can.
type splitWriter struct {
	w       *Writer
	out     format.Rewriter // w.out, if it is one and no sort stands before it
	ctx     context.Context
	table   *Table
	isMerge bool    // the output has rows of more than one file
	splits  []Split // that are yet to be written
}

func (s *splitWriter) addFile(f *table.File) error {
	var orders [][]format.SortKey
	switch {
	case s.out == nil:
	case s.isMerge && isSmall(f):
		s.out.Resemble(f.Faithful())
	default:
		if copied, err := s.copyFile(f); copied || err != nil {
			return err
		}
		err := s.table.data().WithEnv(s.ctx, f, func(env *format.Env) error {
			orders = s.out.Orders(f.Faithful(), env)
			return nil
		})
		if err != nil {
			return fault.InFile(err, f.Name())
		}
	}
	for group := range f.Groups() {
		split := splitOf(f, group)
		if orders == nil || orders[group] == nil {
			s.splits = append(s.splits, split)
		} else if err := s.writeSorted(split, orders[group]); err != nil {
			return err
		}
	}
	return nil
}

// isSmall reports whether a file is better joined with others than kept as row groups of its own.
func isSmall(f *table.File) bool {
	const usefulBytes, usefulRows = 8 << 20, 1 << 20
	return f.Size() < usefulBytes && f.NumRows() < usefulRows
}

// writeSorted writes a row group so that the output can record its order too.
func (s *splitWriter) writeSorted(split Split, order []format.SortKey) error {
	if err := s.flush(); err != nil {
		return err
	}
	if err := s.out.StartRun(order); err != nil {
		return err
	}
	s.splits = []Split{split}
	if err := s.flush(); err != nil {
		return err
	}
	return s.out.StartRun(nil)
}

// copyFile reports whether it could append f's row groups as they are.
func (s *splitWriter) copyFile(f *table.File) (copied bool, err error) {
	if !s.out.MayCopy(f.Faithful()) {
		return false, nil
	}
	if err := s.flush(); err != nil {
		return false, err
	}
	err = s.table.data().WithEnv(s.ctx, f, func(env *format.Env) (err error) {
		copied, err = s.out.CopyGroups(f.Stored, env)
		return err
	})
	if err != nil {
		// A failed write is not the fault of the file that was being copied.
		return false, cmp.Or(s.w.sink.err, fault.InFile(err, f.Name()))
	}
	if copied {
		s.w.written = s.w.taken.Add(f.NumRows())
	}
	return copied, nil
}

func (s *splitWriter) flush() error {
	if len(s.splits) == 0 {
		return nil
	}
	q := Query{Splits: s.splits}
	s.splits = nil
	return s.w.takeAll(s.ctx, s.table, q)
}
