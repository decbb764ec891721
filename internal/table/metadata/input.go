package metadata

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// An input is one file, with its descriptions parsed. One that is absent or
// malformed is nil.
type input struct {
	schema column.Schema
	nodes  map[string]colpath.Node
	rows   int64
	pairs  map[string]format.KeyValue // of the footer

	arrow       *arrow.Schema
	pandas, geo *document
}

func inputOf(f format.File) *input {
	var rows int64
	for group := range f.Groups() {
		rows += f.Rows(group)
	}
	return newInput(f.Schema(), f.Metadata(), rows)
}

func newInput(s column.Schema, pairs []format.KeyValue, rows int64) *input {
	in := &input{schema: s, rows: rows, pairs: map[string]format.KeyValue{}, nodes: colpath.Index(s)}
	for _, kv := range pairs {
		in.pairs[kv.Key] = kv
	}
	in.arrow, _ = arrow.Decode(in.pairs[arrow.Key].Value)
	in.pandas = parseDocument(in.value(pandasKey))
	in.geo = parseDocument(in.value(geoKey))
	return in
}

// value returns that of a pair in the footer or else in Arrow's schema, where
// alone some writers put it.
func (in *input) value(key string) string {
	if kv, ok := in.pairs[key]; ok || in.arrow == nil {
		return kv.Value
	}
	return lookUp(in.arrow.Metadata, key)
}

// has reports whether the input has a top-level column.
func (in *input) has(name string) bool {
	_, ok := in.nodes[keyOf(name)]
	return ok
}

// keyOf returns the key of a top-level column's node.
func keyOf(name string) string { return "." + colpath.Join(name) }

// A Categorical is a leaf whose dictionary some reader takes for its categories.
type Categorical struct {
	From, To int // its numbers in the input and in the output
}

func (in *input) categoricals(out *Output) (leaves []Categorical) {
	keys := map[string]bool{}
	for key, f := range in.arrowFields() {
		keys[key] = f.Dictionary != nil
	}
	for name, entry := range in.pandasColumns() {
		keys[keyOf(name)] = keys[keyOf(name)] || isCategorical(entry)
	}
	for key, categorical := range keys {
		from, stored := in.nodes[key]
		to, wanted := out.nodes[key]
		if categorical && stored && wanted && from.Leaf >= 0 && from.Type.Equal(to.Type) {
			leaves = append(leaves, Categorical{from.Leaf, to.Leaf})
		}
	}
	return leaves
}

// An object is decoded JSON, in which a number is a json.Number.
type object = map[string]any

// A document is a JSON object and its text.
type document struct {
	object
	text string
}

// Python writes floats that JSON lacks as bare words. While a document is decoded,
// each is a string that starts with a NUL.
var (
	stringOrWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)
	hiddenWord   = regexp.MustCompile(`"\\u0000(-?Infinity|NaN)"`)
)

func parseDocument(text string) *document {
	valid := text
	if !json.Valid([]byte(text)) {
		valid = stringOrWord.ReplaceAllStringFunc(text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return `"\u0000` + token + `"`
		})
	}
	d := json.NewDecoder(strings.NewReader(valid))
	d.UseNumber()
	var o object
	if d.Decode(&o) != nil || o == nil {
		return nil
	}
	return &document{o, text}
}

// rewrite returns o as text: the document's own, if that says the same.
func (d *document) rewrite(o object) string {
	if reflect.DeepEqual(o, d.object) {
		return d.text
	}
	return encode(o)
}

// encode returns decoded JSON as text, with its keys in order.
func encode(v any) string {
	text, _ := json.Marshal(v) // what was decoded can be encoded
	return hiddenWord.ReplaceAllString(string(text), "$1")
}

// member returns one of an object's members, or the zero value if it is not a T.
func member[T any](o object, name string) T {
	v, _ := o[name].(T)
	return v
}
