// Package query has what the command asks of tables beyond one scan: one table of text and
// other files, and its last rows.
//
// Text is converted, as convert would do it, into Parquet in an encrypted temporary file. So
// it has the same types and values, and the engine needs to know nothing of it.
package query

import (
	"context"
	"errors"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/tempfile"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
)

// An Input is some files of a table, or else one file of text, which is below Folders.
type Input struct {
	table.Location
	Text *ingest.Input
}

// Options say how inputs are opened.
type Options struct {
	table.Options
	Text ingest.Options
	// TextSchema, if it has fields, is that of the text. The default is that of the other
	// inputs, and without those it is inferred.
	TextSchema column.Schema
	Need       Need
	// Pass is called before each pass over the text, with words for what it does.
	Pass func(stage string)
}

// Open opens the inputs as one table. It is to be closed with release.
func Open(ctx context.Context, o Options, inputs []Input) (t *columnar.Table, release func() error, err error) {
	c := &converter{Options: o, ctx: ctx, inputs: inputs, spool: new(tempfile.Spool)}
	data, err := c.open()
	if err != nil {
		c.spool.Close()
		return nil, nil, err
	}
	release = func() error { return errors.Join(data.Close(), c.spool.Close()) }
	return (*columnar.Table)(data.Handle()), release, nil
}

func (c *converter) open() (*table.Dataset, error) {
	var texts []ingest.Input
	var stored []table.Location
	for _, in := range c.inputs {
		if in.Text != nil {
			texts = append(texts, *in.Text)
		} else {
			stored = append(stored, in.Location)
		}
	}
	if texts == nil {
		return table.OpenLocations(c.ctx, c.Options.Options, stored, false)
	}
	if err := c.convertText(texts, stored); err != nil {
		return nil, err
	}
	return table.OpenLocations(c.ctx, c.Options.Options, c.locations, false)
}

// convertText settles the text's schema, and sets c.locations.
func (c *converter) convertText(texts []ingest.Input, stored []table.Location) (err error) {
	schema := c.TextSchema
	if schema.Fields == nil && stored != nil {
		c.Text.Borrowed = true
		schema, err = c.schemaOf(stored)
	}
	if err != nil {
		return err
	}
	if schema.Fields != nil {
		return c.convertAll(ingest.Given(schema, c.Text), true)
	}
	var notices ingest.Notices // of the last attempt
	defer notices.Drain(c.Text.Notice)
	options := c.Text
	options.Notice = notices.Add
	attempts := 0
	return ingest.Attempt(true, func(infer ingest.Inference) error {
		attempts++
		c.isSampled = attempts == 1
		notices.Drain(nil)
		c.Pass("finding types")
		plan, err := infer(c.ctx, texts, options)
		if err != nil {
			return err
		}
		return c.convertAll(plan, false)
	})
}

func (c *converter) schemaOf(stored []table.Location) (column.Schema, error) {
	whole := c.Options.Options
	whole.Partitions = nil
	data, err := table.OpenLocations(c.ctx, whole, stored, true)
	if err != nil {
		return column.Schema{}, err
	}
	defer data.Close()
	s, err := table.Union{data}.Schema()
	s.Fields = vec.CloneFields(s.Fields)
	allowNulls(s.Fields)
	return s, err
}

// allowNulls lets text have nulls where the tables beside it happen to have none.
func allowNulls(fields []column.Field) {
	for i := range fields {
		f := &fields[i]
		f.Nullable = true
		switch {
		case f.Type.Kind == column.Map:
			allowNulls(f.Type.Fields[1:])
		case !f.Type.IsVariant():
			allowNulls(f.Type.Fields)
		}
	}
}

// HasPartitionedText reports whether some text lies in a key=value folder.
func HasPartitionedText(inputs []Input) bool {
	return slices.ContainsFunc(inputs, func(in Input) bool { return in.Text != nil && in.Keys() != nil })
}
