package main

import (
	"cmp"
	"flag"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/text/ingest"
)

var convertCommand = &command{
	name:     "convert",
	operands: "IN... OUT",
	summary:  "write Parquet or CarbonData from text or from other tables",
	details: `IN is CSV, JSON, Parquet or CarbonData, and - is standard input. The types
		of text are inferred without rounding any value. OUT is a folder for CarbonData,
		--partition-by and --file-size. It appears whole or not at all, and replaces nothing
		without --overwrite; - is standard output.`,
	examples: []string{
		"colophon convert trips.csv trips.parquet",
		"colophon convert jan.parquet feb.parquet all.parquet",
		"colophon convert trips.parquet by-city --partition-by city --sort-by km:desc",
		"colophon convert trips.parquet trips.carbondata --sort-by city --inverted city",
		"colophon convert - log.parquet --schema log.schema --compression zstd < log.jsonl",
	},
	setup: setupConvert,
}

// A conversion is one run of convert.
type conversion struct {
	*session
	convertFlags
	inputs   []input
	out      string
	outStore *objects.FS // whose root is out; nil for the disk

	progress progress
	textRead atomic.Int64   // bytes, in this pass
	notices  ingest.Notices // kept until the progress line is gone
}

func setupConvert(s *session, flags *flag.FlagSet) func([]string) error {
	c := &conversion{session: s}
	s.openFlags(flags)
	c.declareText(flags)
	c.declareOutput(flags)
	return func(args []string) error {
		if err := c.prepare(flags, args); err != nil {
			return err
		}
		if isTerminal(s.stderr) {
			c.progress.w = s.stderr
		}
		err := c.run()
		c.progress.clear()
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
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return usagef("standard input can be read only once")
	}
	if c.terminal && (c.out == "-" || c.out == "/dev/stdout") {
		return usagef("OUT is a terminal; name a file, or redirect the output")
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
	c.encryption.Keys, err = readKeys("--encrypt-keys", c.encryptPath)
	if err != nil {
		return err
	} else if c.encryption.Keys != nil {
		c.writer.Encryption = &c.encryption
	}
	c.writer.MemoryLimit = c.options.MemoryLimit
	c.writer.Concurrency = c.options.Concurrency
	c.writer.Notice = c.notices.Add
	c.text.Concurrency, c.text.Notice = c.threads(), c.notices.Add
	if err := c.openInputs(paths); err != nil {
		return err
	}
	if texts := c.texts(); len(texts) > 0 && c.options.Keys != nil && !c.options.AllowPlain {
		return usagef("%s is not encrypted, though --keys was given: --allow-plain reads it, and --encrypt-keys encrypts OUT", texts[0].Name)
	}
	if c.encryptPath == "" && !c.writer.Decrypt && slices.ContainsFunc(c.inputs, func(in input) bool { return in.table != nil && in.table.Encrypted() }) {
		return usagef("an input is encrypted, and OUT would be plain: give --encrypt-keys to encrypt it, or --decrypt")
	}
	return cmp.Or(c.checkTextFlags(flags), c.checkOutput(paths))
}

func (c *conversion) run() error {
	schema, err := c.knownSchema()
	switch {
	case err != nil:
		return err
	case schema.Fields != nil || len(c.texts()) == 0:
		c.inheritMetadata()
		return c.write(ingest.Given(schema, c.text))
	}
	return ingest.Attempt(!c.streaming(), func(infer ingest.Inference) error {
		c.notices.Drain(nil)
		c.track("finding types", nil)
		plan, err := infer(c.ctx, c.texts(), c.text)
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
	c.progress.show("finishing", func() (float64, int64) { return -1, w.NumRows() })
	c.stats.RowsScanned, c.stats.RowsReturned = w.NumRows(), w.NumRows()
	return w.CloseContext(c.ctx)
}

func (c *conversion) copy(w *columnar.Writer, in input, plan *ingest.Plan) error {
	if in.table == nil {
		return plan.Copy(c.ctx, w.WriteBatch, in.text)
	}
	c.stats.GroupsRead += int64(len(in.table.Splits()))
	present := filesOf(in.table).As
	if c.schemaPath != "" {
		present = filesOf(in.table).Cast
	}
	data, err := present(plan.Schema)
	if err != nil {
		return err
	}
	return w.WriteTable(c.ctx, (*columnar.Table)(data.Handle()))
}

// track shows the progress of a pass over the inputs: in bytes if all are text,
// and in rows if all are tables.
func (c *conversion) track(stage string, w *columnar.Writer) {
	var bytes, rows int64
	known := true
	for _, in := range c.inputs {
		bytes, known = bytes+in.size, known && in.size >= 0
		if in.table != nil {
			rows += in.table.NumRows()
		}
	}
	c.textRead.Store(0)
	c.progress.show(stage, func() (share float64, written int64) {
		if w != nil {
			written = w.NumRows()
		}
		switch {
		case !known || (bytes > 0) == (rows > 0):
			return -1, written
		case rows > 0:
			return float64(written) / float64(rows), written
		}
		return float64(c.textRead.Load()) / float64(bytes), written
	})
}
