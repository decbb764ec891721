// Package ingest reads CSV and JSON as batches, with a schema that is given
// or inferred. It never rounds or drops a value: inference widens a column, as
// far as text, and a given schema refuses the value with its line.
//
// Input is cut into chunks of whole records, which are parsed in parallel and
// delivered in order, so memory does not grow with the rows.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Options settle what text leaves open.
type Options struct {
	Delimiter     string // of CSV: one character, or "" to find it
	Skip          int    // lines above CSV's header; -1 finds them
	NoHeader      bool   // CSV starts with data
	KeepBlankRows bool   // a CSV row of empty cells is a row of nulls, as it always is with a given schema

	Nulls       []string // CSV cells that mean null where they have no quotes
	DateOrder   string   // "dmy" or "mdy" reads dates such as 03/04/2025
	DecimalMark string   // "." reads 1,234.5 in CSV, and "," reads 1.234,5

	Concurrency int // chunks parsed at once
	ChunkBytes  int // 0 means the default
	// Notice, if set, is told of choices that the user may want to change. Each
	// pass repeats its notices.
	Notice func(message string)

	// Borrowed says that a given schema is another table's, and not the user's choice. Its
	// floats then refuse a number that they would round, and 1.500 among semicolons needs DecimalMark.
	Borrowed bool

	given *target // the schema, unless it is inferred
}

// Check refuses a value that an option cannot have.
func (o *Options) Check() error {
	r, size := utf8.DecodeRuneInString(o.Delimiter)
	switch {
	case size != len(o.Delimiter) || size > 0 && strings.ContainsRune("\x00\"\r\n\ufffd", r):
		return fault.Schema("a delimiter is one character that is not a quote or a line break")
	case !slices.Contains([]string{"", "dmy", "mdy"}, o.DateOrder):
		return fault.Schema("the date order is dmy or mdy, not %q", o.DateOrder)
	case !slices.Contains([]string{"", ".", ","}, o.DecimalMark):
		return fault.Schema("the decimal mark is a point or a comma, not %q", o.DecimalMark)
	}
	return nil
}

func (o *Options) notice(format string, args ...any) {
	if o.Notice != nil {
		o.Notice(fmt.Sprintf(format, args...))
	}
}

// ErrSample means that the text has a value for which the schema from [Sample]
// has no place. [Infer] finds one that has.
var ErrSample = errors.New("the value does not fit the type inferred from the earlier text")

// A Plan is a schema, and how text becomes its values.
type Plan struct {
	Schema column.Schema

	options Options
	root    *target
}

// Given returns the plan for a schema that has passed vec.CheckSchema.
func Given(s column.Schema, o Options) *Plan {
	o.given = rootTarget(s, nil, &o)
	return &Plan{s, o, o.given}
}

// Infer reads all of the inputs, and returns a plan that holds every value.
// Columns are matched by name.
func Infer(ctx context.Context, inputs []Input, o Options) (*Plan, error) {
	return infer(ctx, inputs, o, -1)
}

// Sample is [Infer] from the start of each input. The plan checks each later
// value, and fails with [ErrSample] at one that would have changed its schema.
// So does Sample itself, if the start shows too little.
func Sample(ctx context.Context, inputs []Input, o Options) (*Plan, error) {
	return infer(ctx, inputs, o, sampledChunks)
}

// An Inference is [Infer] or [Sample].
type Inference func(context.Context, []Input, Options) (*Plan, error)

// Attempt has try work from a sample, which nearly always shows the types and saves a
// pass, and again from all of the text if that fails. Work that cannot be taken back,
// as what has gone down a pipe, starts with the second.
func Attempt(canRepeat bool, try func(Inference) error) error {
	if canRepeat {
		if err := try(Sample); !errors.Is(err, ErrSample) {
			return err
		}
	}
	return try(Infer)
}

func infer(ctx context.Context, inputs []Input, o Options, chunks int) (*Plan, error) {
	all := new(shape)
	var unfinished []*shape // of the files that were read only in part
	for _, in := range inputs {
		file, err := observe(ctx, in, &o, chunks)
		if err == nil && len(inputs) > 1 {
			file.nameCulprits(in.Name)
		}
		if err == nil {
			err = all.addRows(file.shape)
		}
		if err != nil {
			return nil, fault.InFile(err, in.Name)
		}
		if file.isPartial {
			unfinished = append(unfinished, file.shape)
		}
	}
	if slices.ContainsFunc(unfinished, func(file *shape) bool { return file.borrowsSpelling(all) }) {
		return nil, ErrSample // the rest of that file may have a value that can be read in two ways
	}
	b := schemaBuilder{Options: &o}
	s := column.Schema{Fields: b.fields(all, "")}
	if unfinished != nil && (len(s.Fields) == 0 || !b.typed.all(o.spelling())) {
		return nil, ErrSample // the rest of the text may have what is missing
	}
	if len(s.Fields) == 0 {
		return nil, fault.InFile(fault.Schema("there are no columns to infer a schema from; give --schema"), inputs[0].Name)
	}
	err := cmp.Or(fault.InFile(vec.CheckSchema(s), inputs[0].Name),
		b.checkFlag("--date-order", o.DateOrder, orders|oddDates), b.checkFlag("--decimal-mark", o.DecimalMark, marks))
	if err != nil {
		return nil, err
	}
	return &Plan{s, o, rootTarget(s, all, &o)}, nil
}

// An observation is the shape of one input's rows.
type observation struct {
	*shape
	isPartial bool
}

// observe reads that many chunks of the input, or all if it is negative.
func observe(ctx context.Context, in Input, o *Options, chunks int) (file observation, err error) {
	t, err := openStream(in, o)
	if err != nil {
		return file, err
	}
	defer t.Close()
	file = observation{shape: new(shape)}
	err = each(ctx, t, o,
		func(c *chunk, seen *shape) error {
			*seen = shape{}
			if t.csv != nil {
				return observeCSV(t.csv, c, seen, o)
			}
			return observeJSON(c, seen, o)
		},
		func(c *chunk, seen *shape) (bool, error) {
			chunks--
			file.isPartial = !c.last
			return chunks != 0, file.addRows(seen)
		})
	if t.csv != nil {
		file.shareSpellings(t.csv.delimiter)
	}
	return file, err
}

// Batches returns the rows of the inputs. A batch is lent until the next one.
func (p *Plan) Batches(ctx context.Context, inputs ...Input) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		more := true
		for i := 0; more && i < len(inputs); i++ {
			err := p.read(ctx, inputs[i], func(b *column.Batch) bool {
				more = b.Len == 0 || yield(b, nil)
				return more
			})
			if err != nil && more {
				yield(nil, fault.InFile(err, inputs[i].Name))
				return
			}
		}
	}
}

// Copy passes the rows of the inputs to write, until either fails.
func (p *Plan) Copy(ctx context.Context, write func(*column.Batch) error, inputs ...Input) error {
	for b, err := range p.Batches(ctx, inputs...) {
		if err == nil {
			err = write(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) read(ctx context.Context, in Input, yield func(*column.Batch) bool) error {
	t, err := openStream(in, &p.options)
	if err != nil {
		return err
	}
	defer t.Close()
	if t.csv != nil {
		if err := t.csv.match(p.root); err != nil {
			return err
		}
	}
	parse := func(c *chunk, b *column.Batch) error {
		if b.Columns == nil {
			*b = *column.NewBatch(p.Schema)
		}
		b.Reset()
		if t.csv != nil {
			return p.fillCSV(t.csv, c, b)
		}
		return p.fillJSON(c, b)
	}
	blank := 0
	err = each(ctx, t, &p.options, parse, func(c *chunk, b *column.Batch) (bool, error) {
		for yield(b) {
			if len(c.text) == 0 {
				blank += c.blankRows
				return true, nil
			}
			if err := parse(c, b); err != nil {
				return false, err
			}
		}
		return false, nil
	})
	if err == nil && blank > 0 {
		p.options.notice("%s: skipped the rows with only empty cells (%d); --keep-blank-rows keeps them as nulls", in.Name, blank)
	}
	return err
}

func atLine(err error, line int64) error { return fault.InPart(err, fmt.Sprint("line ", line)) }
