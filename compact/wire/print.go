package wire

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// A Printer shows a value as JSON or as text. The text is like JSON, with names
// unquoted and binaries as Go strings or in hexadecimal.
type Printer struct {
	out  []byte
	json bool
	more bool // the next item is not the first of its struct or list
}

// Text returns the text that print makes.
func Text(print func(*Printer)) string {
	var p Printer
	print(&p)
	return string(p.out)
}

// JSON returns the JSON that print makes.
func JSON(print func(*Printer)) ([]byte, error) {
	p := Printer{json: true}
	print(&p)
	return p.out, nil
}

// Open starts a struct or a list with its bracket.
func (p *Printer) Open(bracket byte) { p.out, p.more = append(p.out, bracket), false }

// Close ends a struct or a list with its bracket.
func (p *Printer) Close(bracket byte) { p.out, p.more = append(p.out, bracket), true }

// Item starts an element of a list.
func (p *Printer) Item() *Printer {
	if p.more {
		p.punctuate(',')
	}
	p.more = true
	return p
}

// Field starts a field of a struct.
func (p *Printer) Field(name string) *Printer {
	p.Item().word(name)
	p.punctuate(':')
	return p
}

func (p *Printer) punctuate(c byte) {
	p.out = append(p.out, c)
	if !p.json {
		p.out = append(p.out, ' ')
	}
}

// word prints s, which needs no escapes.
func (p *Printer) word(s string) {
	if p.json {
		p.out = strconv.AppendQuote(p.out, s)
	} else {
		p.out = append(p.out, s...)
	}
}

// Bool prints a bool.
func (p *Printer) Bool(v bool) { p.out = strconv.AppendBool(p.out, v) }

// Int prints an integer.
func (p *Printer) Int(v int64) { p.out = strconv.AppendInt(p.out, v, 10) }

// Double prints a double. JSON has no NaN and no infinities, so they are strings.
func (p *Printer) Double(v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		p.word(strconv.FormatFloat(v, 'g', -1, 64))
	} else {
		p.marshal(v)
	}
}

// Name prints an enum or a uuid.
func (p *Printer) Name(v fmt.Stringer) { p.word(v.String()) }

// String prints a string.
func (p *Printer) String(v string) {
	if p.json {
		p.marshal(v)
	} else {
		p.out = strconv.AppendQuote(p.out, v)
	}
}

// Binary prints a binary. In JSON it is base64, as encoding/json has it.
func (p *Printer) Binary(v []byte) {
	switch {
	case p.json:
		p.word(base64.StdEncoding.EncodeToString(v))
	case utf8.Valid(v) && !slices.ContainsFunc([]rune(string(v)), unicode.IsControl):
		p.String(string(v))
	default:
		p.out = fmt.Appendf(p.out, "%#x", v)
	}
}

// Struct prints a struct of another generated package.
func (p *Printer) Struct(v json.Marshaler) {
	if p.json {
		p.marshal(v)
	} else {
		p.out = fmt.Append(p.out, v)
	}
}

// Unknown prints unknown fields under their ids.
func (p *Printer) Unknown(u Unknown) {
	for f := range u.all() {
		p.Field(strconv.Itoa(int(f.id)))
		if canonical(f.typ) == Bool {
			p.Bool(f.typ == Bool)
		} else {
			p.Binary(f.value)
		}
	}
}

// marshal prints a string, a finite double or a generated struct, none of which
// can fail.
func (p *Printer) marshal(v any) {
	text, _ := json.Marshal(v)
	p.out = append(p.out, text...)
}

// An Enum lists the values of an enum, in the IDL's order.
type Enum []struct {
	Value int32
	Name  string
}

// Name returns the first name of v, or its digits if it has none.
func (e Enum) Name(v int32) string {
	for _, known := range e {
		if known.Value == v {
			return known.Name
		}
	}
	return strconv.Itoa(int(v))
}

// Parse sets *v to the value that text names or spells in digits.
func (e Enum) Parse(text []byte, v *int32) error {
	for _, known := range e {
		if known.Name == string(text) {
			*v = known.Value
			return nil
		}
	}
	n, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil {
		return fmt.Errorf("the enum has no value %q", text)
	}
	*v = int32(n)
	return nil
}

// ParseJSON is [Enum.Parse] for a JSON string or number. It ignores null.
func (e Enum) ParseJSON(text []byte, v *int32) error {
	var name string
	if string(text) != "null" && json.Unmarshal(text, &name) == nil {
		return e.Parse([]byte(name), v)
	}
	return json.Unmarshal(text, v)
}
