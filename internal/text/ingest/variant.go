package ingest

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// ParseVariant returns the value of a JSON text.
func ParseVariant(text string) (variant.Value, error) {
	p := variantParser{lexer: &lexer{text: text}}
	x, err := p.value()
	return x, p.finish(err)
}

// A variantParser reads any JSON value. What it returns holds until it is reset.
type variantParser struct {
	*lexer
	strings []byte
	items   []variant.Value // of the containers that have ended
	pending []variant.Value // of those that are open
}

func (p *variantParser) reset(x *lexer) {
	p.lexer = x
	p.strings = p.strings[:0]
	p.items = p.items[:0]
	p.pending = p.pending[:0]
}

// keep returns the bytes of a key or a string that has been read.
func (p *variantParser) keep(s string, err error) ([]byte, error) {
	if err == nil && !utf8.ValidString(s) {
		err = fault.Schema("%s is not UTF-8", scalar.Quote(s))
	}
	p.strings = append(p.strings, s...)
	return p.strings[len(p.strings)-len(s):], err
}

func (p *variantParser) value() (x variant.Value, err error) {
	switch p.peek() {
	case '{':
		return p.container(column.Struct, '}')
	case '[':
		return p.container(column.List, ']')
	case '"':
		x.Kind = column.String
		x.Bytes, err = p.keep(p.string())
		return x, err
	}
	s, err := p.literal()
	if err != nil {
		return x, err
	}
	switch s {
	case "null":
		return variant.Value{Kind: column.Null}, nil
	case "false":
		return variant.Value{Kind: column.Bool}, nil
	case "true":
		return variant.Value{Kind: column.Bool, Bits: 1}, nil
	case "NaN", "Infinity", "-Infinity":
		f, err := strconv.ParseFloat(s, 64)
		return variant.Value{Kind: column.Float64, Bits: int64(math.Float64bits(f))}, err
	}
	return variant.Number(s)
}

func (p *variantParser) container(kind column.Kind, end byte) (variant.Value, error) {
	first := len(p.pending)
	more, err := p.open(end)
	for ; more; more, err = p.next(end) {
		if len(p.items)+len(p.pending) >= MaxRowValues {
			return variant.Value{}, fault.Limit("a row has more than %d values", MaxRowValues)
		}
		var key []byte
		if kind == column.Struct {
			key, err = p.keep(p.key())
			if err != nil {
				return variant.Value{}, err
			}
		}
		item, err := p.value()
		if err != nil {
			return item, err
		}
		item.Key = key
		p.pending = append(p.pending, item)
	}
	start := len(p.items)
	p.items = append(p.items, p.pending[first:]...)
	p.pending = p.pending[:first]
	return variant.Value{Kind: kind, Items: p.items[start:]}, err
}

// variant appends any value to a VARIANT. JSON's null is the column's null, if it has one.
func (f *filling) variant(t *target, v *column.Vector) error {
	f.parser.reset(&f.lexer)
	x, err := f.parser.value()
	if err != nil {
		return err
	}
	if x.Kind == column.Null && t.Nullable {
		return t.appendNull(v)
	}
	if f.writers == nil {
		f.writers = map[*target]*variant.Writer{}
	}
	if f.writers[t] == nil {
		f.writers[t] = variant.NewWriter(&t.Type)
	}
	f.values += len(f.parser.items) * t.leaves
	if f.values-f.rowStart > MaxRowValues {
		return fault.Limit("a row has more than %d values", MaxRowValues)
	}
	_, err = f.writers[t].Append(v, &x)
	return err
}
