package text

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
)

// Options say how text is read. Nil, or a zero field, means the default.
type Options struct {
	Format Format
	// Schema, if it has fields, is that of the rows, and nothing is guessed. Columns
	// are matched by name.
	Schema column.Schema
	// DateOrder is "dmy" or "mdy", to read dates such as 03/04/2025.
	DateOrder string
	// Concurrency is the most goroutines that parse. The default is GOMAXPROCS.
	Concurrency int
	// Notice, if not nil, is told of choices that the caller may want to change, such
	// as a column that stays text because of one value.
	Notice func(message string)

	// The rest are for CSV.

	// Delimiter is one character. The default is that of a sep= line, else of the
	// name's ending, else the comma, semicolon, tab or | in the header.
	Delimiter string
	// Skip is the number of lines above the table. The default is to pass over a
	// title if there plainly is one, and a negative number passes over nothing.
	Skip int
	// NoHeader says that the first row is data.
	NoHeader bool
	// KeepBlankRows reads a row of empty cells as a row of nulls, as a Schema always does.
	KeepBlankRows bool
	// Nulls are the cells, such as NA, that mean null where they have no quotes.
	Nulls []string
	// DecimalMark is "." to read 1,234.5, or "," to read 1.234,5.
	DecimalMark string
}

// A Reader is inputs and their schema. It holds nothing open, and is not safe for
// concurrent use.
type Reader struct {
	inputs  []ingest.Input
	options ingest.Options
	plan    *ingest.Plan
	notices ingest.Notices
	notice  func(string)
}

// NewReader returns a reader of the inputs, one after another. Without a schema it
// reads them through, to find types that hold every value.
func NewReader(ctx context.Context, o *Options, in ...Input) (*Reader, error) {
	r, err := newReader(o, in)
	if err != nil {
		return nil, err
	}
	defer r.notices.Drain(r.notice)
	if r.plan == nil {
		r.plan, err = ingest.Infer(ctx, r.inputs, r.options)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// newReader returns a reader that has a plan only if a schema is given.
func newReader(o *Options, inputs []Input) (*Reader, error) {
	o = cmp.Or(o, new(Options))
	switch {
	case o.Format > JSON:
		return nil, fault.Unsupported("text of the format %v cannot be read", o.Format)
	case len(inputs) == 0 || slices.ContainsFunc(inputs, func(in Input) bool { return in.Open == nil }):
		return nil, fault.Schema("there is no input, or one has no Open")
	}
	r := &Reader{notice: o.Notice}
	r.options = ingest.Options{
		Delimiter: o.Delimiter, Skip: max(o.Skip, 0), NoHeader: o.NoHeader, KeepBlankRows: o.KeepBlankRows,
		Nulls: o.Nulls, DateOrder: o.DateOrder, DecimalMark: o.DecimalMark,
		Concurrency: threads(o.Concurrency), Notice: r.notices.Add,
	}
	if o.Skip == 0 {
		r.options.Skip = -1
	}
	if err := r.options.Check(); err != nil {
		return nil, err
	}
	for _, in := range inputs {
		r.inputs = append(r.inputs, ingest.Input{Name: in.Name, Format: ingest.Format(o.Format), Open: in.opener()})
	}
	if len(o.Schema.Fields) > 0 {
		if err := vec.CheckSchema(o.Schema); err != nil {
			return nil, err
		}
		r.plan = ingest.Given(column.Schema{Fields: vec.CloneFields(o.Schema.Fields)}, r.options)
	}
	return r, nil
}

// threads returns what a Concurrency allows. More than one for each CPU gains nothing.
func threads(concurrency int) int {
	if concurrency <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return min(concurrency, runtime.GOMAXPROCS(0))
}

// Schema returns the columns of the batches. The caller must not change them.
func (r *Reader) Schema() column.Schema { return r.plan.Schema }

// Batches returns the rows in order, lent as [columnar.Table.Batches] lends them.
func (r *Reader) Batches(ctx context.Context) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		defer r.notices.Drain(r.notice)
		r.plan.Batches(ctx, r.inputs...)(yield)
	}
}

// Convert writes the rows of the inputs to path, as [columnar.Create] does. It is
// faster than a [Reader], since it takes the types from the start of the text, and
// starts again only if a later value needs others.
func Convert(ctx context.Context, path string, w *columnar.WriterOptions, o *Options, in ...Input) error {
	if ingest.FormatOfName(path) != ingest.Auto {
		return fault.InFile(fault.Unsupported("the name is that of text, and Convert writes tables"), path)
	}
	r, err := newReader(o, in)
	if err != nil {
		return err
	}
	defer r.notices.Drain(r.notice)
	if r.plan != nil {
		return r.writeTo(ctx, path, w)
	}
	return ingest.Attempt(!publish.IsStream(path), func(infer ingest.Inference) (err error) {
		r.notices.Drain(nil)
		r.plan, err = infer(ctx, r.inputs, r.options)
		if err != nil {
			return err
		}
		return r.writeTo(ctx, path, w)
	})
}

func (r *Reader) writeTo(ctx context.Context, path string, o *columnar.WriterOptions) error {
	w, err := columnar.Create(path, r.plan.Schema, o)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := r.plan.Copy(ctx, w.WriteBatch, r.inputs...); err != nil {
		return err
	}
	return w.CloseContext(ctx)
}
