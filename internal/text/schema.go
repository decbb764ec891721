package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/variant"
)

// ParseSchema reads what column.Schema.String writes. Fields may also be joined
// by commas, keywords may be in any case, and # starts a comment.
func ParseSchema(text string) (column.Schema, error) {
	p := schemaParser{text: strings.TrimPrefix(text, "\ufeff")}
	p.next()
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return column.Schema{}, fault.Schema("the schema is not UTF-8 text")
	}
	s := column.Schema{Fields: p.members("", 0)}
	if p.err == nil {
		p.err = vec.CheckSchema(s)
	}
	if p.err != nil {
		return column.Schema{}, p.err
	}
	return s, nil
}

// A schemaParser looks at one token. After an error it sees only the end, "".
type schemaParser struct {
	text  string
	at    int // where token starts
	token string
	err   error
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (p *schemaParser) next() {
	rest := strings.TrimLeftFunc(p.text[p.at+len(p.token):], unicode.IsSpace)
	for strings.HasPrefix(rest, "#") {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	}
	n := len(rest) - len(strings.TrimLeftFunc(rest, isWordRune))
	if n == 0 {
		_, n = utf8.DecodeRuneInString(rest)
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
			n = len(quoted)
		}
	}
	p.at, p.token = len(p.text)-len(rest), rest[:n]
}

// fail records the first error, at the current token.
func (p *schemaParser) fail(err error) {
	if p.err == nil {
		p.err = fault.InPart(err, fmt.Sprintf("line %d", 1+strings.Count(p.text[:p.at], "\n")))
	}
	p.at, p.token = len(p.text), ""
}

func (p *schemaParser) expected(what string) {
	found := "the end"
	if p.token != "" {
		found = scalar.Quote(p.token)
	}
	p.fail(fault.Schema("expected %s, found %s", what, found))
}

func (p *schemaParser) accept(token string) bool {
	ok := strings.EqualFold(p.token, token)
	if ok {
		p.next()
	}
	return ok
}

func (p *schemaParser) expect(token string) {
	if !p.accept(token) {
		p.expected(strconv.Quote(token))
	}
}

// acceptKeyword is accept for a word that could also name the next field.
func (p *schemaParser) acceptKeyword(word string) bool {
	ahead := *p
	return ahead.accept(word) && ahead.token != ":" && p.accept(word)
}

func (p *schemaParser) members(end string, depth int) (fields []column.Field) {
	for p.token != end && p.token != "" {
		name, err := strconv.Unquote(p.token)
		if r, _ := utf8.DecodeRuneInString(p.token); isWordRune(r) {
			name = p.token
		} else if err != nil {
			p.expected("a column's name")
		}
		p.next()
		if !p.accept(":") {
			p.expected(fmt.Sprintf(`":" after %s (a name with spaces or signs goes in double quotes)`, scalar.Quote(name)))
		}
		fields = append(fields, p.field(name, depth))
		p.accept(",")
	}
	return fields
}

func (p *schemaParser) field(name string, depth int) column.Field {
	f := column.Field{Name: name, Type: p.fieldType(depth), Nullable: true}
	if p.acceptKeyword("not") {
		p.expect("null")
		f.Nullable = false
	}
	f.HasID = p.acceptKeyword("id")
	if f.HasID {
		f.ID = int32(p.number())
	}
	return f
}

func (p *schemaParser) number() int {
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	n, err := strconv.ParseInt(sign+p.token, 10, 32)
	if err != nil {
		p.expected("a number of 32 bits")
	}
	p.next()
	return int(n)
}

func (p *schemaParser) kind() column.Kind {
	for _, k := range vec.Kinds {
		if p.accept(k.String()) {
			return k
		}
	}
	p.expected("a type such as bool, int64, float64, decimal(9, 2), string, date, timestamp(us) or list<string>")
	return 0
}

func (p *schemaParser) fieldType(depth int) column.Type {
	if depth > vec.MaxDepth {
		p.fail(fault.Limit("types nest more than %d deep", vec.MaxDepth))
	}
	if p.accept("variant") {
		return p.variant(depth)
	}
	if p.accept("duration") {
		return p.duration()
	}
	t := column.Type{Kind: p.kind()}
	switch t.Kind {
	case column.Decimal:
		p.expect("(")
		t.Precision = p.number()
		if p.accept(",") {
			t.Scale = p.number()
		}
		p.expect(")")
	case column.FixedBinary:
		p.expect("(")
		t.Length = p.number()
		p.expect(")")
	case column.Time, column.Timestamp:
		p.clock(&t)
	case column.List, column.Map, column.Struct:
		p.expect("<")
		t.Fields = p.children(t.Kind, depth+1)
		p.expect(">")
	}
	return t
}

// variant reads the fields that store a variant, if they are there.
func (p *schemaParser) variant(depth int) column.Type {
	if !p.accept("<") {
		return variant.Type()
	}
	t := variant.Type(p.members(">", depth+1)...)
	if err := variant.CheckType(&t); err != nil {
		p.fail(fault.Schema("%v", err))
	}
	p.expect(">")
	return t
}

func (p *schemaParser) children(k column.Kind, depth int) []column.Field {
	switch k {
	case column.List:
		return []column.Field{p.field("element", depth)}
	case column.Map:
		key := p.field("key", depth)
		p.expect(",")
		return []column.Field{key, p.field("value", depth)}
	}
	return p.members(">", depth)
}

// duration reads the unit of an int64 that counts time.
func (p *schemaParser) duration() column.Type {
	p.expect("(")
	unit, ok := map[string]vec.Duration{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[strings.ToLower(p.token)]
	if !ok {
		p.expected("s, ms, us or ns")
	}
	p.next()
	p.expect(")")
	return column.Type{Kind: column.Int64, Origin: unit}
}

// clock reads the unit and the zone of a time or timestamp, if they are there.
func (p *schemaParser) clock(t *column.Type) {
	t.Unit = column.Micros
	if !p.accept("(") {
		return
	}
	for t.Unit = column.Millis; !p.accept(t.Unit.String()); t.Unit++ {
		if t.Unit == column.Nanos {
			p.expected("ms, us or ns")
			return
		}
	}
	t.UTC = p.accept(",")
	if t.UTC {
		p.expect("utc")
	}
	p.expect(")")
}
