// Package filter parses conditions on rows, binds them to a schema, and
// evaluates them on vectors and on bounds.
//
// Parsing pushes each "not" down to the comparisons, so that a bound filter is
// a tree of "and" and "or" over sets of values. A row passes if the condition is
// true; what SQL calls unknown is then simply outside every set.
package filter

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
)

// MaxDepth is how deep parentheses and "not" may nest.
const MaxDepth = 200

// A Condition is a parsed filter. It is immutable.
type Condition struct{ root *syntax }

type op uint8

const (
	opAnd op = iota
	opOr
	opEq // with any number of values, so also "in"
	opLess
	opLessEq
	opGreater
	opGreaterEq
	opIsNull
	opLike // values: the pattern, and perhaps the escape character
)

var comparisons = map[string]op{"=": opEq, "==": opEq, "!=": opEq, "<>": opEq, "<": opLess, "<=": opLessEq, ">": opGreater, ">=": opGreaterEq}

// mirror is the operator that means the same with its operands swapped.
var mirror = [...]op{opEq: opEq, opLess: opGreater, opLessEq: opGreaterEq, opGreater: opLess, opGreaterEq: opLessEq}

// A syntax node is an "and" or "or" of its parts, or a test of a column.
type syntax struct {
	op     op
	parts  []*syntax
	not    bool
	column operand
	values []operand
	source string // the condition that a test was parsed from, in which its operands have positions
}

// An operand is a column, if it has a path, or else a literal.
type operand struct {
	path []string
	literal
	pos  int
	list *list // if it stands for many literals of its kind
}

type parser struct {
	text   string
	tokens []token
	args   []any
	used   int // of args
	depth  int
	err    error
}

// Parse reads a condition, taking the value of each ? from args.
func Parse(cond string, args ...any) (*Condition, error) {
	tokens, err := lex(cond)
	if err != nil {
		return nil, err
	}
	p := parser{text: cond, tokens: tokens, args: args}
	root := p.junction(opOr, false)
	if p.tokens[0].kind != tokenEnd {
		p.fail("expected and, or, or the end")
	}
	if p.used < len(args) {
		p.fail("there are %d arguments, but only %d of ?", len(args), p.used)
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Condition{root}, nil
}

func (p *parser) fail(format string, args ...any) {
	p.failAt(p.tokens[0].pos, fault.Schema(format, args...))
}

// failAt records the first error and skips to the end, which unwinds the parser.
func (p *parser) failAt(pos int, err error) {
	if p.err == nil {
		p.err = mistake(p.text, pos, err)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

// accept takes the next token if it is that keyword or symbol.
func (p *parser) accept(text string) bool {
	t := p.tokens[0]
	ok := (t.kind == tokenWord || t.kind == tokenSymbol) && strings.EqualFold(t.text, text)
	if ok {
		p.next()
	}
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected %s", text)
	}
}

// join makes the "and" or "or" of parts, which are already negated if not is set.
func join(o op, not bool, parts ...*syntax) *syntax {
	if len(parts) == 1 {
		return parts[0]
	}
	if not {
		o = opAnd + opOr - o
	}
	return &syntax{op: o, parts: parts}
}

func (p *parser) junction(o op, not bool) *syntax {
	var parts []*syntax
	for more := true; more; {
		if o == opOr {
			parts, more = append(parts, p.junction(opAnd, not)), p.accept("or")
		} else {
			parts, more = append(parts, p.factor(not)), p.accept("and")
		}
	}
	return join(o, not, parts...)
}

func (p *parser) factor(not bool) *syntax {
	defer func() { p.depth-- }()
	p.depth++
	if p.depth > MaxDepth {
		p.failAt(p.tokens[0].pos, fault.Limit("nested more than %d deep", MaxDepth))
	}
	switch {
	case p.accept("not"):
		return p.factor(!not)
	case p.accept("("):
		defer p.expect(")")
		return p.junction(opOr, not)
	}
	return p.test(not)
}

func (p *parser) test(not bool) *syntax {
	left := p.operand()
	if t := p.tokens[0]; t.kind == tokenSymbol && comparisons[t.text] != 0 {
		p.next()
		return p.compare(left, comparisons[t.text], p.operand(), not != (t.text == "!=" || t.text == "<>"))
	}
	if left.path == nil {
		p.fail("expected a comparison with a column")
	}
	if p.accept("is") {
		not = not != p.accept("not")
		return p.is(left, not)
	}
	negated := p.accept("not")
	not = not != negated
	switch {
	case p.accept("in"):
		return &syntax{op: opEq, not: not, source: p.text, column: left, values: p.list()}
	case p.accept("between"):
		low := p.compare(left, opGreaterEq, p.operand(), not)
		p.expect("and")
		return join(opAnd, not, low, p.compare(left, opLessEq, p.operand(), not))
	case p.accept("like"):
		values := []operand{p.value()}
		if p.accept("escape") {
			values = append(values, p.value())
		}
		return &syntax{op: opLike, not: not, source: p.text, column: left, values: values}
	case negated:
		p.fail("expected in, between or like")
	}
	if t := p.tokens[0]; t.kind != tokenEnd && t.text != ")" && !isReserved(t) {
		p.fail("expected =, !=, <, <=, >, >=, in, between, like or is; a name with spaces goes in double quotes")
	}
	return p.compare(left, opEq, operand{literal: literal{kind: boolLiteral, truth: true}, pos: left.pos}, not)
}

// is reads null, true or false. Such a test is never unknown.
func (p *parser) is(left operand, not bool) *syntax {
	right := operand{literal: literal{kind: boolLiteral}, pos: p.tokens[0].pos}
	right.truth = p.accept("true")
	if right.truth || p.accept("false") {
		return join(opAnd, not, &syntax{op: opIsNull, not: !not, source: p.text, column: left}, p.compare(left, opEq, right, not))
	}
	p.expect("null")
	return &syntax{op: opIsNull, not: not, source: p.text, column: left}
}

func (p *parser) compare(left operand, o op, right operand, not bool) *syntax {
	if left.path == nil {
		if right.path == nil {
			p.failAt(left.pos, fault.Schema("one side of a comparison must be a column"))
		}
		left, o, right = right, mirror[o], left
	}
	return &syntax{op: o, not: not, source: p.text, column: left, values: []operand{right}}
}

// list reads the values of "in". A ? stands for one value or a slice of them.
func (p *parser) list() (values []operand) {
	if p.tokens[0].text == "?" && p.tokens[0].kind == tokenSymbol {
		return p.argument(true)
	}
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		if t := p.tokens[0]; t.text == "?" && t.kind == tokenSymbol {
			values = append(values, p.argument(true)...)
		} else {
			values = append(values, p.value())
		}
	}
	p.expect(")")
	return values
}

// argument reads a ?. It returns one operand, unless spread is set.
func (p *parser) argument(spread bool) []operand {
	pos := p.next().pos
	p.used++
	if p.used > len(p.args) {
		p.failAt(pos, fault.Schema("there is no argument for this ?"))
		return []operand{{}}
	}
	arg := reflect.ValueOf(p.args[p.used-1])
	if !spread || !isList(arg) {
		return []operand{p.element(arg, pos)}
	}
	if packed, ok := pack(arg); ok {
		packed.pos = pos
		return []operand{packed}
	}
	operands := make([]operand, arg.Len())
	for i := range operands {
		operands[i] = p.element(arg.Index(i), pos)
	}
	return operands
}

func (p *parser) element(v reflect.Value, pos int) operand {
	l, err := fromValue(v)
	if err != nil {
		p.failAt(pos, fmt.Errorf("argument %d: %w", p.used, err))
	}
	return operand{literal: l, pos: pos}
}

func (p *parser) value() operand {
	o := p.operand()
	if o.path != nil {
		p.failAt(o.pos, fault.Schema("expected a value; text goes in single quotes"))
	}
	return o
}

func isReserved(t token) bool {
	return t.kind == tokenWord && slices.Contains([]string{"and", "or", "not", "in", "is", "between", "like"}, strings.ToLower(t.text))
}

func (p *parser) operand() operand {
	if t := p.tokens[0]; t.text == "?" && t.kind == tokenSymbol {
		return p.argument(false)[0]
	}
	t := p.next()
	o, word := operand{pos: t.pos}, ""
	if t.kind == tokenWord {
		word = strings.ToLower(t.text)
	}
	switch {
	case t.kind == tokenString:
		o.literal = literal{kind: stringLiteral, text: t.text}
	case t.kind == tokenHex:
		o.literal = literal{kind: bytesLiteral, text: t.text}
	case t.kind == tokenNumber:
		var err error
		o.literal, err = parseNumber(t.text)
		if err != nil {
			p.failAt(t.pos, err)
		}
	case word == "true" || word == "false":
		o.literal = literal{kind: boolLiteral, truth: word == "true"}
	case word == "null":
	case (word == "date" || word == "time" || word == "timestamp") && p.tokens[0].kind == tokenString:
		o.literal = literal{kind: stringLiteral, text: p.next().text}
	case namedKinds[word] != nil && p.tokens[0].kind == tokenString:
		var err error
		o.literal, err = namedKinds[word](p.next().text)
		if err != nil {
			p.failAt(t.pos, err)
		}
	case t.kind == tokenName || t.kind == tokenWord && !isReserved(t):
		for o.path = []string{t.text}; p.accept("."); o.path = append(o.path, p.next().text) {
			if k := p.tokens[0].kind; k != tokenName && k != tokenWord {
				p.fail("expected a name after the dot")
			}
		}
	default:
		p.failAt(t.pos, fault.Schema("expected a column or a value"))
	}
	return o
}
