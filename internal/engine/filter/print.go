package filter

import (
	"slices"
	"strings"
)

var operators = [...]string{
	opAnd: " and ", opOr: " or ", opLess: " < ", opLessEq: " <= ", opGreater: " > ", opGreaterEq: " >= ",
}

// String returns text that Parse reads as the same condition, with no arguments.
func (c *Condition) String() string {
	var b strings.Builder
	c.root.print(&b)
	return b.String()
}

// encloses reports whether one of its parts needs parentheses in s.
func (s *syntax) encloses(part *syntax) bool { return s.op == opAnd && part.op == opOr }

func (s *syntax) print(b *strings.Builder) {
	if s.parts == nil {
		s.printTest(b)
	}
	for i, part := range s.parts {
		if i > 0 {
			b.WriteString(operators[s.op])
		}
		if s.encloses(part) {
			b.WriteByte('(')
			part.print(b)
			b.WriteByte(')')
		} else {
			part.print(b)
		}
	}
}

func (s *syntax) printTest(b *strings.Builder) {
	var values []string
	for v := range s.operands {
		values = append(values, v.spelling())
	}
	column := s.column.spelling()
	not := ""
	if s.not {
		not = "not "
	}
	switch {
	case s.op == opIsNull:
		b.WriteString(column + " is " + not + "null")
	case s.op == opLike:
		b.WriteString(column + " " + not + "like " + strings.Join(values, " escape "))
	case s.op != opEq: // "not a < 1" is not "a >= 1", since it keeps NaN
		b.WriteString(not + column + operators[s.op] + values[0])
	case len(values) != 1:
		b.WriteString(column + " " + not + "in (" + strings.Join(values, ", ") + ")")
	case s.not:
		b.WriteString(column + " != " + values[0])
	default:
		b.WriteString(column + " = " + values[0])
	}
}

func (o operand) spelling() string {
	if o.path == nil {
		return o.literal.spelling()
	}
	steps := slices.Clone(o.path)
	for i, step := range steps {
		if !isBareName(step) {
			steps[i] = quote(`"`, step)
		}
	}
	return strings.Join(steps, ".")
}

// isBareName reports whether name needs no quotes.
func isBareName(name string) bool {
	tokens, err := lex(name)
	if err != nil || tokens[0].kind != tokenWord || tokens[0].text != name || isReserved(tokens[0]) {
		return false
	}
	return !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(name))
}

func quote(mark, text string) string {
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}
