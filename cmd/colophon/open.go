package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/table"
)

// readFlags declares the flags of a command that reads the rows of tables or of text.
func (s *session) readFlags(flags *flag.FlagSet) {
	s.openFlags(flags)
	s.textFlags(flags)
	fileFlag(flags, &s.schemaPath, "schema", "read the table as the schema in `file`, as the schema command prints it, partition keys included; nothing about text is then guessed")
}

// declaredSchema returns that of --schema, which has no fields if the flag is absent.
func (s *session) declaredSchema() (schema column.Schema, err error) {
	if s.schemaPath == "" || s.declared.Fields != nil {
		return s.declared, nil
	}
	text, err := readSmallFile(s.schemaPath)
	if err == nil {
		schema, err = columnar.ParseSchema(text)
	}
	if err != nil {
		return schema, fmt.Errorf("--schema: %w", err)
	}
	s.declared = schema
	return schema, nil
}

// open opens PATH operands as one table, which is closed when the command returns. They may
// be text. A command that will read only a part of the table can first set s.need.
func (s *session) open(paths ...string) (*columnar.Table, error) {
	tables, err := s.openEach(paths)
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

// openEach is open for a command that reads several tables. A flag for text need suit only one.
func (s *session) openEach(operands ...[]string) (tables []*columnar.Table, err error) {
	all, err := s.resolveEach(operands...)
	for i := 0; err == nil && i < len(all); i++ {
		var t *columnar.Table
		t, err = s.openInputs(all[i], s.options.Schema)
		tables = append(tables, t)
	}
	return tables, err
}

func (s *session) resolveEach(operands ...[]string) (all [][]query.Input, err error) {
	s.options.Schema, err = s.declaredSchema()
	if err != nil {
		return nil, err
	}
	for _, paths := range operands {
		inputs, err := s.resolve(paths)
		if err != nil {
			return nil, err
		}
		all = append(all, inputs)
	}
	return all, s.checkTextFlags()
}

// openInputs reads any text among the inputs as textSchema, if that has fields.
func (s *session) openInputs(inputs []query.Input, textSchema column.Schema) (*columnar.Table, error) {
	o := query.Options{Text: s.textOptions(), TextSchema: textSchema, Need: s.need}
	o.Options = table.Options{
		MemoryLimit: s.options.MemoryLimit, Concurrency: s.threads(), SkipChecksums: s.options.SkipChecksums, Counters: new(fetch.Counters),
		Keys: (*format.Keys)(s.options.Keys), AllowPlain: s.options.AllowPlain, Schema: s.options.Schema, Partitions: s.partitions,
	}
	if s.options.Concurrency > 0 {
		o.Concurrency = s.options.Concurrency
	}
	o.Pass = func(stage string) {
		measure := s.measureText(inputs)
		s.progress.show(stage, func() (float64, int64) { return measure(), 0 })
	}
	t, release, err := query.Open(s.ctx, o, inputs)
	s.notices.Drain(s.notice)
	s.showScans()
	if e, ok := errors.AsType[*columnar.Error](err); ok && errors.Is(err, columnar.ErrCorrupt) && hasTextName(e.File) && s.textSizes == nil {
		err = fmt.Errorf("%w\nunless a local folder has only CSV or only JSON, name the files, or give a glob such as 'folder/**/*.csv'", err)
	}
	if err != nil {
		return nil, s.explainMisfit(err, inputs)
	}
	s.cleanup = append(s.cleanup, release)
	return t, nil
}

// explainMisfit says where the schema came from, if err is of text that does not fit the tables beside it.
func (s *session) explainMisfit(err error, inputs []query.Input) error {
	e, ok := errors.AsType[*columnar.Error](err)
	if !ok || !errors.Is(err, columnar.ErrSchema) || s.schemaPath != "" {
		return err
	}
	isOfText := slices.ContainsFunc(inputs, func(in query.Input) bool { return in.Text != nil && in.Text.Name == e.File })
	hasTable := slices.ContainsFunc(inputs, func(in query.Input) bool { return in.Text == nil })
	if !isOfText || !hasTable {
		return err
	}
	return fmt.Errorf("%w\ntext beside a table is read with that table's schema: convert the text by itself first, or give --schema", err)
}
