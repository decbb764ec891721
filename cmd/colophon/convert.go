package main

import (
	"flag"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/query"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/text/ingest"
)

var convertCommand = &command{
	name:     "convert",
	operands: "IN... OUT",
	summary:  "write Parquet, CarbonData, CSV or JSON Lines from any of them",
	details: `IN is CSV, JSON, Parquet or CarbonData, and - is standard input. The types
		of text are inferred without rounding any value. OUT is a folder for CarbonData,
		--partition-by and --file-size. It appears whole or not at all, and replaces nothing
		without --overwrite; - is standard output.`,
	examples: []string{
		"colophon convert trips.csv trips.parquet",
		"colophon convert jan.parquet feb.parquet all.parquet",
		`colophon convert trips.parquet oslo.csv --where "city = 'Oslo'" --columns id,fare`,
		"colophon convert trips.parquet by-city --partition-by city --sort-by km:desc",
		"colophon convert trips.parquet trips.carbondata --sort-by city --inverted city",
		"colophon convert - log.parquet --schema log.schema --compression zstd < log.jsonl",
	},
	writesData: true,
	setup:      setupConvert,
}

// A conversion is one run of convert.
type conversion struct {
	*rowFlags
	convertFlags
	query    columnar.Query // of --where
	operands []query.Input
	inputs   []input
	out      string
	outStore *objects.FS // whose root is out; nil for the disk
}

// An input is a table, or else text.
type input struct {
	table *columnar.Table
	text  ingest.Input
}

func setupConvert(s *session, flags *flag.FlagSet) func([]string) error {
	c := &conversion{rowFlags: &rowFlags{session: s}}
	s.openFlags(flags)
	s.textFlags(flags)
	s.keysHint = ", and --encrypt-keys encrypts OUT"
	fileFlag(flags, &s.schemaPath, "schema", "give the rows the schema in `file`, as the schema command prints it, and guess nothing about text")
	c.whereFlag(flags)
	c.declareOutput(flags)
	return func(args []string) error {
		if err := c.prepare(flags, args); err != nil {
			return err
		}
		err := c.run()
		c.notices.Drain(s.notice)
		return err
	}
}

// prepare checks the command line, and opens the inputs.
func (c *conversion) prepare(flags *flag.FlagSet, args []string) (err error) {
	if len(args) < 2 || slices.Contains(args, "") {
		return usagef("name at least one IN, and then OUT")
	}
	paths := args[:len(args)-1]
	c.out = args[len(paths)]
	c.query, err = c.rowFlags.query()
	if err != nil {
		return err
	}
	if isStoreURL(c.out) {
		c.outStore, err = c.store(c.out)
		if err != nil {
			return err
		}
		isFolder := strings.HasSuffix(c.out, "/")
		c.out = c.outStore.URL(".") // which has no secret
		if isFolder {
			c.out += "/"
		}
	}
	if err := c.settleOutput(flags, c.out); err != nil {
		return err
	}
	if c.toTerminal() && !c.writesText() {
		return usagef("OUT is a terminal; name a file, or redirect the output")
	}
	c.encryption.Keys, err = readKeys("--encrypt-keys", c.encryptPath)
	if err != nil {
		return err
	} else if c.encryption.Keys != nil {
		c.writer.Encryption = &c.encryption
	}
	c.writer.MemoryLimit = c.options.MemoryLimit
	c.writer.Concurrency = c.options.Concurrency
	c.writer.Notice = c.notices.Add
	if err := c.openAll(paths); err != nil {
		return err
	}
	isEncrypted := slices.ContainsFunc(c.inputs, func(in input) bool { return in.table != nil && in.table.Encrypted() })
	switch {
	case isEncrypted && c.writesText() && !c.writer.Decrypt:
		return usagef("an input is encrypted, and OUT would be plain text: give --decrypt to allow that")
	case isEncrypted && c.encryptPath == "" && !c.writer.Decrypt:
		return usagef("an input is encrypted, and OUT would be plain: give --encrypt-keys to encrypt it, or --decrypt")
	case !isEncrypted && c.writer.Decrypt && c.keysPath == "":
		return usagef("--decrypt needs --keys")
	}
	return nil
}

// openAll opens the inputs. Tables that stand side by side become one. Text goes straight
// into OUT, unless it takes a table to filter it or to give it its partition's columns.
func (c *conversion) openAll(paths []string) (err error) {
	c.operands, err = c.resolve(paths)
	if err != nil {
		return err
	}
	if err := c.checkTextFlags(); err != nil {
		return err
	}
	declared, err := c.declaredSchema()
	if err != nil {
		return err
	}
	if c.textSizes != nil && (c.selects() || c.writesText() || query.HasPartitionedText(c.operands)) {
		if err := c.checkOutput(paths); err != nil { // before the long part
			return err
		}
		if c.schemaPath == "" {
			c.need.Columns = c.columns
		}
		t, err := c.openInputs(c.operands, declared)
		if err != nil {
			return err
		}
		c.inputs = []input{{table: t}}
		return c.checkOutput(paths)
	}
	for rest := c.operands; len(rest) > 0; {
		tables := slices.IndexFunc(rest, func(in query.Input) bool { return in.Text != nil })
		if tables == 0 {
			c.inputs = append(c.inputs, input{text: *rest[0].Text})
			rest = rest[1:]
			continue
		}
		if tables < 0 {
			tables = len(rest)
		}
		t, err := c.openInputs(rest[:tables], declared)
		if err != nil {
			return err
		}
		c.inputs = append(c.inputs, input{table: t})
		rest = rest[tables:]
	}
	return c.checkOutput(paths)
}

// selects reports whether OUT gets only some rows or columns. All the inputs are then one table.
func (c *conversion) selects() bool { return c.where != nil || c.columns != nil }

func (c *conversion) texts() (texts []ingest.Input) {
	for _, in := range c.inputs {
		if in.table == nil {
			texts = append(texts, in.text)
		}
	}
	return texts
}

func (c *conversion) run() error {
	schema, err := c.knownSchema()
	switch {
	case err != nil:
		return err
	case c.selects() || c.writesText():
		return c.writeSelection(schema)
	case schema.Fields != nil || len(c.texts()) == 0:
		c.inheritMetadata()
		options := c.textOptions()
		options.Borrowed = c.schemaPath == ""
		return c.write(ingest.Given(schema, options))
	}
	return ingest.Attempt(!c.streaming(), func(infer ingest.Inference) error {
		c.notices.Drain(nil)
		c.track("finding types", nil)
		plan, err := infer(c.ctx, c.texts(), c.textOptions())
		if err != nil {
			return err
		}
		return c.write(plan)
	})
}

func (c *conversion) write(plan *ingest.Plan) error {
	w, err := c.create(plan.Schema)
	if err != nil {
		return err
	}
	defer w.Abort()
	c.track("converting", w)
	for _, in := range c.inputs {
		if err := c.copy(w, in, plan); err != nil {
			return err
		}
	}
	c.stats.RowsScanned, c.stats.RowsReturned = w.NumRows(), w.NumRows()
	return c.finish(w)
}

func (c *conversion) finish(w *columnar.Writer) error {
	c.progress.show("finishing", func() (float64, int64) { return -1, w.NumRows() })
	return w.CloseContext(c.ctx)
}

func (c *conversion) copy(w *columnar.Writer, in input, plan *ingest.Plan) error {
	if in.table == nil {
		return c.explainMisfit(plan.Copy(c.ctx, w.WriteBatch, in.text), c.operands)
	}
	c.stats.GroupsRead += int64(len(in.table.Splits()))
	t, err := c.present(in.table, plan.Schema)
	if err != nil {
		return err
	}
	return w.WriteTable(c.ctx, t)
}

// present returns t's rows with the columns of schema.
func (c *conversion) present(t *columnar.Table, schema column.Schema) (*columnar.Table, error) {
	present := filesOf(t).As
	if c.schemaPath != "" {
		present = filesOf(t).Cast
	}
	data, err := present(schema)
	if err != nil {
		return nil, err
	}
	return (*columnar.Table)(data.Handle()), nil
}

// track shows the progress of a pass over the inputs: in bytes if all are text,
// and in rows if all are tables.
func (c *conversion) track(stage string, w *columnar.Writer) {
	var rows int64
	for _, t := range c.tables() {
		rows += t.Rows
	}
	hasText := len(c.texts()) > 0
	textShare := c.measureText(c.operands)
	c.progress.show(stage, func() (share float64, written int64) {
		if w != nil {
			written = w.NumRows()
		}
		switch {
		case hasText == (rows > 0):
			return -1, written
		case hasText:
			return textShare(), written
		}
		return float64(written) / float64(rows), written
	})
}
