package query

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/sys/tempfile"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Need is what is going to be read of a table. The rest of its text is checked, but not kept.
// The zero value needs everything.
type Need struct {
	Columns []string          // nil means all
	Where   *filter.Condition // whose columns are needed too
	// IsLimited says that only the first Rows are needed. With a schema, the others are not even read.
	IsLimited bool
	Rows      int64
}

// fields returns the positions of the needed columns. That is all of them if a name is
// not found, so that the error can suggest another.
func (n Need) fields(s column.Schema) (kept []int) {
	all := make([]int, len(s.Fields))
	for i := range all {
		all[i] = i
	}
	if n.Columns == nil {
		return all
	}
	for _, path := range n.Columns {
		route, err := colpath.Find(s, path)
		if err != nil {
			return all
		}
		kept = append(kept, route[0])
	}
	if n.Where != nil {
		bound, err := n.Where.Bind(s)
		if err != nil {
			return all
		}
		for _, route := range bound.Columns {
			kept = append(kept, route[0])
		}
	}
	if kept == nil {
		return all[:1] // a file has a column
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

// A converter puts Parquet in the place of text.
type converter struct {
	Options
	ctx    context.Context
	inputs []Input

	spool     *tempfile.Spool
	locations []table.Location // one for each input
	room      int64            // the rows that are still needed
	isSampled bool             // the types come from the start of the text
}

func (c *converter) convertAll(plan *ingest.Plan, isGiven bool) (err error) {
	c.Pass("reading text")
	c.spool.Close() // that of an earlier attempt
	c.spool = new(tempfile.Spool)
	c.locations = nil
	c.room = math.MaxInt64
	if c.Need.IsLimited {
		c.room = c.Need.Rows
	}
	for _, in := range c.inputs {
		switch {
		case in.Text == nil:
		case isGiven && in.Keys() != nil:
			in.Source, err = c.convertPartition(plan, in)
		default:
			in.Source, err = c.convert(plan, *in.Text)
		}
		if err != nil {
			return err
		}
		c.locations = append(c.locations, in.Location)
	}
	return nil
}

// convertPartition leaves out the columns that the folders give, since stored nulls would
// hide their values. If the text has them itself, it keeps them.
func (c *converter) convertPartition(plan *ingest.Plan, in Input) (table.Copy, error) {
	own := slices.DeleteFunc(slices.Clone(plan.Schema.Fields), func(f column.Field) bool {
		return slices.ContainsFunc(in.Keys(), func(key string) bool { return strings.EqualFold(key, f.Name) })
	})
	if len(own) > 0 {
		room := c.room
		file, err := c.convert(ingest.Given(column.Schema{Fields: own}, c.Text), *in.Text)
		if !errors.Is(err, columnar.ErrSchema) {
			return file, err
		}
		c.room = room
	}
	return c.convert(plan, *in.Text)
}

func (c *converter) convert(plan *ingest.Plan, in ingest.Input) (table.Copy, error) {
	file, err := c.spool.AddWritten(func(w io.Writer) error { return c.write(w, plan, in) })
	return table.Copy{SectionReader: file, Of: in.Name}, err
}

// write spends as little as it can on a file that is read once.
func (c *converter) write(out io.Writer, plan *ingest.Plan, in ingest.Input) error {
	kept := c.Need.fields(plan.Schema)
	var schema column.Schema
	for _, i := range kept {
		schema.Fields = append(schema.Fields, plan.Schema.Fields[i])
	}
	w, err := columnar.NewWriter(out, schema, &columnar.WriterOptions{
		Compression: columnar.Uncompressed, DictionaryBytes: 64 << 10, RowGroupBytes: 16 << 20, MemoryLimit: c.MemoryLimit, Concurrency: c.Concurrency,
		Metadata: metadata.DurationPairs(schema),
	})
	if err != nil {
		return err
	}
	defer w.Abort()
	if c.hasEnough() {
		return w.Close()
	}
	for b, err := range plan.Batches(c.ctx, in) {
		if err != nil {
			return err
		}
		part := choose(b, kept, int(min(int64(b.Len), c.room)))
		if err := w.WriteBatch(part); err != nil {
			return err
		}
		c.room -= int64(part.Len)
		if c.hasEnough() {
			break
		}
	}
	return w.CloseContext(c.ctx)
}

// hasEnough reports whether the rest of the text can go unread. Types from a sample
// hold only once every value has been parsed.
func (c *converter) hasEnough() bool { return c.room == 0 && !c.isSampled }

// choose returns the first rows of some columns.
func choose(b *column.Batch, kept []int, rows int) *column.Batch {
	part := &column.Batch{Len: rows, Columns: make([]column.Vector, len(kept))}
	for i, c := range kept {
		if rows == b.Len {
			part.Columns[i] = b.Columns[c]
			continue
		}
		part.Columns[i].Reset(b.Columns[c].Type)
		vec.AppendRange(&part.Columns[i], &b.Columns[c], 0, rows, vec.Own)
	}
	return part
}
