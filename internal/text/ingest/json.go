package ingest

import (
	"encoding/json"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A filling appends values to the vectors of one batch.
type filling struct {
	lexer
	nulls       []string // of CSV
	doubtsPoint bool     // 1.500 in CSV may be one and a half, or 1500
	values      int      // in the batch
	rowStart    int      // values before this row

	parser  variantParser
	writers map[*target]*variant.Writer
}

func (f *filling) startRow(leaves int) { f.rowStart, f.values = f.values, f.values+leaves }

func (p *Plan) fillJSON(c *chunk, b *column.Batch) error {
	var f filling
	return f.eachRow(c, func() (bool, error) {
		f.startRow(p.root.leaves)
		err := f.members(p.root, b.Columns, b.Len)
		b.Len++
		return f.values < batchValues, err
	})
}

// embedded appends the JSON that a cell of CSV or a map's key holds.
func (f *filling) embedded(t *target, v *column.Vector, text string) error {
	outer := f.lexer
	f.lexer = lexer{text: text, depth: outer.depth}
	err := f.finish(f.value(t, v))
	f.lexer = outer
	return err
}

func (f *filling) value(t *target, v *column.Vector) (err error) {
	switch c, kind := f.peek(), t.Type.Kind; {
	case (c-'0' <= 9 || c == '-') && (kind == column.Int64 || kind == column.Float64):
		if s := f.word(); scalar.AppendCommon(v, s, t.mark) {
			f.at += len(s)
			return nil
		}
		return fault.InColumn(f.leaf(t, v, c), t.path)
	case t.isVariant:
		return fault.InColumn(f.variant(t, v), t.path)
	case c == '{' && kind == column.Struct:
		err = f.members(t, v.Children, v.Len)
	case c == '{' && kind == column.Map:
		err = f.items(t, v, '}')
	case c == '[' && kind == column.List:
		err = f.items(t, v, ']')
	default:
		return fault.InColumn(f.leaf(t, v, c), t.path)
	}
	if err == nil {
		v.AppendNested()
	}
	return err
}

// members appends an object to vectors that each have n slots.
func (f *filling) members(t *target, vectors []column.Vector, n int) error {
	found := 0
	more, err := f.open('}')
	for i := 0; more; more, err = f.next('}') {
		f.peek()
		if i < len(vectors) && strings.HasPrefix(f.text[f.at:], t.children[i].key) {
			f.at += len(t.children[i].key) // keys mostly keep their order
		} else if name, err := f.key(); err != nil {
			return err
		} else if i, more = t.index[name]; !more {
			return t.unknown(name)
		}
		if vectors[i].Len > n {
			return fault.InColumn(fault.Schema("an object has this key twice"), t.children[i].path)
		}
		if err := f.value(t.children[i], &vectors[i]); err != nil {
			return err
		}
		i, found = i+1, found+1
	}
	for i := 0; err == nil && found < len(vectors); i++ {
		if vectors[i].Len == n {
			found, err = found+1, t.children[i].appendNull(&vectors[i])
		}
	}
	return err
}

// items appends the elements of a list, or the entries of a map.
func (f *filling) items(t *target, v *column.Vector, end byte) error {
	last := len(t.children) - 1
	more, err := f.open(end)
	for ; more; more, err = f.next(end) {
		f.values += t.leaves
		if f.values-f.rowStart > MaxRowValues {
			return fault.InColumn(fault.Limit("a row has more than %d values", MaxRowValues), t.path)
		}
		if last > 0 {
			if err := f.mapKey(t.children[0], &v.Children[0]); err != nil {
				return err
			}
		}
		if err := f.value(t.children[last], &v.Children[last]); err != nil {
			return err
		}
	}
	return err
}

// mapKey reads a key, which is a string even if its type is not.
func (f *filling) mapKey(t *target, v *column.Vector) error {
	key, err := f.key()
	switch {
	case err != nil:
		return err
	case vec.Nested(&t.Type) || key == "null" && t.Nullable && !t.bytes:
		return fault.InColumn(f.embedded(t, v, key), t.path)
	}
	return fault.InColumn(t.appendText(v, key, false), t.path)
}

// leaf appends a value that starts with c, and that is not a list, map or struct
// where one is expected.
func (f *filling) leaf(t *target, v *column.Vector, c byte) (err error) {
	var s string
	switch isJSON := t.Type.Kind == column.JSON; {
	case isJSON && c != 'n':
		return f.jsonText(t, v)
	case c == '"':
		s, err = f.string()
	case c == '{' || c == '[':
		s, err = f.raw()
		if err == nil {
			err = t.misfit(s)
		}
	default:
		s, err = f.literal()
		if s == "null" {
			return t.appendNull(v)
		}
	}
	isTime := t.Type.Kind == column.Date || t.Type.Kind == column.Timestamp
	switch {
	case err != nil:
		return err
	case t.anyText:
		v.AppendString(s)
		return nil
	case (c == '"') == isTime && (!isTime || scalar.StartsAsISO(s)) && scalar.AppendCommon(v, s, t.mark):
		return nil
	case vec.Nested(&t.Type):
		return t.misfit(s)
	case t.guess != nil && c == '"' && !t.guess.holds(guessString(s, t.spelling)),
		t.guess != nil && c != '"' && !t.guess.holds(guessLiteral(s)):
		return ErrSample
	case t.guess == nil && c != '"' && !vec.IsNumber(&t.Type) && t.Type.Kind != column.Bool && t.Type.Kind != column.Null: // 1234 is not base64
		return t.misfit(s)
	}
	return t.appendText(v, s, false)
}

func (t *target) misfit(s string) error {
	if t.guess != nil {
		return ErrSample
	}
	return fault.Schema("%s does not fit %v", scalar.Quote(s), t.Type)
}

// jsonText appends any value to a column of JSON. With a given schema, a string
// that holds JSON stands for that, since such a column is printed so.
func (f *filling) jsonText(t *target, v *column.Vector) error {
	s, err := f.raw()
	switch {
	case err != nil:
		return err
	case t.guess != nil && t.guess.kinds&valueKinds == objects && (s[0] != '{' || strings.TrimSpace(s[1:]) != "}"):
		return ErrSample // only empty objects were seen
	case t.guess == nil && s[0] == '"':
		if inner, _ := (&lexer{text: s}).string(); json.Valid([]byte(inner)) {
			s = inner
		}
	}
	return scalar.Append(v, s)
}
