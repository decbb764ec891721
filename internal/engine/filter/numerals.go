package filter

import (
	"math/big"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// accepted says, for each comparison, whether it holds below, at and above its operand.
var accepted = [...][3]bool{
	opEq: {false, true, false}, opLess: {true, false, false}, opLessEq: {true, true, false},
	opGreater: {false, false, true}, opGreaterEq: {false, true, true},
}

// respell turns a comparison of [vec.Numerals] with numbers into a list of the
// spellings that satisfy it. It returns any other test as it is.
func respell(t *column.Type, s *syntax) (*syntax, error) {
	numerals, ok := t.Origin.(vec.Numerals)
	if !ok || s.op == opLike || !s.has(numberLiteral) {
		return s, nil
	}
	numbers := make([]*big.Rat, len(numerals))
	for i, text := range numerals {
		n, err := parseNumber(text)
		if err != nil {
			return nil, fault.Schema("%q is not a number", text)
		}
		numbers[i] = n.number
	}
	list := &syntax{op: opEq, not: s.not, column: s.column}
	for v := range s.operands {
		if v.path != nil || v.kind != numberLiteral {
			list.values = append(list.values, v)
			continue
		}
		for i, text := range numerals {
			if accepted[s.op][numbers[i].Cmp(v.number)+1] {
				list.values = append(list.values, operand{literal: literal{kind: stringLiteral, text: text}, pos: v.pos})
			}
		}
	}
	return list, nil
}
