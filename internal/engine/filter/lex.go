package filter

import (
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a keyword or a bare name
	tokenName             // "quoted" or `quoted`
	tokenString           // 'quoted'
	tokenHex              // x'00ff', decoded
	tokenNumber
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string
	pos  int // byte offset in the condition
}

var (
	numberPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	symbols       = []string{"<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",", ".", "?"}
)

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// lex splits cond into tokens, the last of which is tokenEnd.
func lex(cond string) ([]token, error) {
	var tokens []token
	for rest := cond; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		t := token{pos: len(cond) - len(rest)}
		if rest == "" {
			return append(tokens, t), nil
		}
		var problem string
		rest, problem = t.read(rest)
		if problem != "" {
			return nil, mistake(cond, t.pos, fault.Schema("%s", problem))
		}
		tokens = append(tokens, t)
	}
}

// read fills t from the front of s.
func (t *token) read(s string) (rest, problem string) {
	first, _ := utf8.DecodeRuneInString(s)
	switch {
	case first == '\'':
		return t.readQuoted(tokenString, s)
	case first == '"' || first == '`':
		return t.readQuoted(tokenName, s)
	case (first == 'x' || first == 'X') && strings.HasPrefix(s[1:], "'"):
		rest, problem = t.readQuoted(tokenHex, s[1:])
		b, err := hex.DecodeString(t.text)
		t.text = string(b)
		if err != nil {
			problem = "x'...' takes pairs of hexadecimal digits"
		}
		return rest, problem
	case strings.ContainsRune("0123456789+-.", first) && numberPattern.MatchString(s):
		t.kind, t.text = tokenNumber, numberPattern.FindString(s)
		rest = s[len(t.text):]
		if next, _ := utf8.DecodeRuneInString(rest); next == '-' || next == ':' || next == '/' || isWordRune(next) {
			problem = "this is not a number; dates, times and text go in single quotes"
		}
		return rest, problem
	case isWordRune(first):
		rest = strings.TrimLeftFunc(s, isWordRune)
		t.kind, t.text = tokenWord, s[:len(s)-len(rest)]
		return rest, ""
	case strings.ContainsRune("‘’“”", first):
		return "", "this is a curly quote; text goes in straight single quotes"
	case first == '&' || first == '|':
		return "", "conditions are joined by the words and, or"
	}
	for _, symbol := range symbols {
		if rest, ok := strings.CutPrefix(s, symbol); ok {
			t.kind, t.text = tokenSymbol, symbol
			return rest, ""
		}
	}
	return "", "this character has no meaning in a filter"
}

func (t *token) readQuoted(kind tokenKind, s string) (rest, problem string) {
	text, rest, ok := colpath.Unquote(s)
	t.kind, t.text = kind, text
	if !ok {
		problem = "this quote is never closed"
	}
	return rest, problem
}

// mistake says where in cond the error is, counting characters from 1.
func mistake(cond string, pos int, err error) error {
	place := "the end"
	if pos < len(cond) {
		place = quoteFront(cond[pos:])
	}
	return fault.New(fault.ErrSchema, "filter: position %d, at %s: %w", utf8.RuneCountInString(cond[:pos])+1, place, err)
}
