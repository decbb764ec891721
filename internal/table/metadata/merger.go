// Package metadata keeps what other programs say about a table's data true of a
// rewrite or a merge of it: Arrow's schema, pandas' index and types, GeoParquet's
// reference system and box, and Spark's types.
//
// A claim is kept where it still holds, and recomputed where that is possible. It is
// dropped if no value changes its meaning by that. Otherwise the write is refused.
package metadata

import (
	"cmp"
	"maps"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// An Output is the table that is being written.
type Output struct {
	Schema column.Schema // of its files
	Keys   column.Schema // the partition columns
	// Given are the pairs that the caller wants in the footer. One that describes the
	// data is taken to be about all the rows, unless it is that of an input. An empty
	// one leaves that description out.
	Given map[string]string
	// Sorted is set if a file need not have all the rows, in the order that they came.
	Sorted bool
	// Bare is set for a format whose readers heed neither Arrow's schema nor
	// Parquet's annotations.
	Bare bool
	// Lossy drops a claim in place of refusing the write.
	Lossy bool

	filtered, projected bool // see Merger.Choose
	nodes               map[string]colpath.Node
}

// A Merger gathers the claims of the files that go into one output.
type Merger struct {
	out       *Output
	claims    claims
	inherited map[string]bool // the keys whose given values are those of an input
}

// NewMerger returns a merger that has no inputs yet.
func NewMerger(out Output) *Merger {
	given := map[string]string{}
	maps.Copy(given, out.Given)
	out.Given = given
	return &Merger{out: &out, claims: claims{Output: &out}, inherited: map[string]bool{}}
}

// Set adds a pair to those that were given.
func (m *Merger) Set(key, value string) {
	m.out.Given[key] = value
	delete(m.inherited, key)
}

// claims are what some inputs have in common.
type claims struct {
	*Output
	files      int
	rows       int64
	unvouched  bool                       // some rows before the latest input came from none
	reshaped   bool                       // some input has other columns than the output
	common     map[string]format.KeyValue // the pairs on which all the inputs agree
	disputed   map[string]bool            // the keys of all other pairs
	referenced []reference

	arrow  arrowClaims
	pandas pandasClaims
	geo    geoClaims
}

// Reach says that the output has so many rows, before more files are added. Any beyond
// those of the files so far came from elsewhere.
func (m *Merger) Reach(rows int64) {
	m.claims.unvouched = m.claims.unvouched || rows > m.claims.rows
	m.claims.rows = rows
}

// Choose says that the output may have only some rows, or some columns, of the files that
// are added from now on.
func (m *Merger) Choose(rows, columns bool) {
	m.out.filtered = m.out.filtered || rows
	m.out.Sorted = m.out.Sorted || rows
	m.out.projected = m.out.projected || columns
}

// Add takes in a file whose rows are going to be written next. It returns the
// file's categorical leaves. An error matches fault.ErrSchema, and names a column.
func (m *Merger) Add(f format.File) ([]Categorical, error) {
	in := inputOf(f)
	for key, kv := range in.pairs {
		if given, ok := m.out.Given[key]; ok && given == kv.Value {
			m.inherited[key] = true
		}
	}
	if err := m.claims.add(in); err != nil {
		return nil, err
	}
	if in.rows == 0 {
		return nil, nil
	}
	return in.categoricals(m.out), nil
}

func (c *claims) add(in *input) error {
	if c.nodes == nil {
		c.nodes = colpath.Index(c.Schema)
	}
	c.reshaped = c.reshaped || in.schema.String() != c.Schema.String()
	if c.files == 0 {
		c.common = maps.Clone(in.pairs)
		c.disputed = map[string]bool{}
	}
	for _, pairs := range []map[string]format.KeyValue{in.pairs, c.common} {
		for key := range pairs {
			if in.pairs[key] != c.common[key] {
				c.disputed[key] = true
				delete(c.common, key)
			}
		}
	}
	// A file with no rows has a say only while there is no other.
	if in.rows == 0 && c.files > 0 {
		return nil
	}
	if c.rows == 0 {
		c.arrow = arrowClaims{}
		c.pandas = pandasClaims{}
		c.geo = geoClaims{}
	}
	c.files++
	c.rows += in.rows
	return cmp.Or(c.checkAnnotations(in), c.geo.add(c.Output, in), c.arrow.add(c.Output, in), c.pandas.add(c.Output, in, &c.arrow), c.addReferences(in))
}

// refuse returns the error for a loss of meaning in a column, or nil under Lossy.
func (o *Output) refuse(path, reason string, args ...any) error {
	if o.Lossy {
		return nil
	}
	return fault.InColumn(fault.Schema(reason+"; Lossy (--lossy) accepts the loss", args...), path)
}

// An outcome is what became of the output, once all its rows are written.
type outcome struct {
	format.Storage
	rows int64
	// unvouched is set if some rows came from no input, so that nothing is known of
	// their values. They mean what the other rows of their columns do.
	unvouched bool
}

// Pairs returns the footer's pairs, in order of key, for an output of so many rows.
// storage is nil for a bare format.
func (m *Merger) Pairs(rows int64, storage format.Storage) ([]format.KeyValue, error) {
	pairs := map[string]format.KeyValue{}
	var own []format.KeyValue
	for key, value := range m.out.Given {
		kv := format.KeyValue{Key: key, Value: value}
		if common, ok := m.claims.common[key]; ok && common.Value == value {
			kv = common // which may have no value at all
		}
		if !m.inherited[key] {
			own = append(own, kv)
		}
		if !m.inherited[key] || !describes(key) {
			pairs[key] = kv
		}
	}
	stated := &claims{Output: m.out}
	if in := newInput(m.out.Schema, own, rows); in.arrow != nil || in.pandas != nil || in.geo != nil {
		if err := cmp.Or(stated.add(in), stated.checkAgainst(&m.claims)); err != nil {
			return nil, err
		}
	}
	m.claims.addUnparsed(pairs, m.inherited, rows)
	m.claims.setPartitions(pairs)
	maps.DeleteFunc(pairs, namesLegacyCalendar)

	// Arrow's schema comes last, since it embeds the other pairs.
	for _, key := range []string{geoKey, pandasKey, arrow.Key} {
		c := &m.claims
		kv, given := pairs[key]
		if given && kv.Value == "" { // which no reader of that key could parse
			delete(pairs, key)
			continue
		}
		if given || c.files == 0 {
			c = stated
		}
		if err := c.restate(key, pairs, outcome{storage, rows, c.unvouched || rows > c.rows}); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(pairs), func(a, b format.KeyValue) int { return cmp.Compare(a.Key, b.Key) }), nil
}

// checkAgainst refuses given claims that contradict those of the inputs, and makes a
// given box cover theirs. Under Lossy the given ones stand.
func (c *claims) checkAgainst(inputs *claims) (err error) {
	if c.Lossy {
		return nil
	}
	for n := range colpath.Walk(c.Schema) {
		ours, theirs := c.arrow.fields[n.Key], inputs.arrow.fields[n.Key]
		if c.arrow.first != nil && ours != nil && theirs != nil && theirs.meaning != "" && theirs.meaning != ours.meaning {
			err = cmp.Or(err, c.refuse(n.Path, "the values are %.200s, and the given %s says otherwise", theirs.meaning, arrow.Key))
		}
	}
	for _, f := range c.Schema.Fields {
		ours, theirs := c.geo.columns[f.Name], inputs.geo.columns[f.Name]
		if ours != nil && theirs != nil && ours.claims != nil && theirs.claims != nil {
			err = cmp.Or(err, ours.merge(c.Output, f.Name, theirs.claims, "the given metadata"))
		}
	}
	return err
}

// restate puts the claims under one key into pairs, if there are any.
func (c *claims) restate(key string, pairs map[string]format.KeyValue, o outcome) (err error) {
	var value string
	switch {
	case key == geoKey && c.geo.first != nil:
		value = c.geo.result(c.Output, o)
	case key == pandasKey && c.pandas.first != nil:
		value, err = c.pandas.result(c.Output, o)
	case key == arrow.Key && c.arrow.first != nil:
		value = c.arrow.result(c.Output, o, pairs)
	default:
		return nil
	}
	pairs[key] = format.KeyValue{Key: key, Value: value}
	if value == "" {
		delete(pairs, key)
	}
	return err
}
