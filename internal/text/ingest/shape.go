package ingest

import (
	"fmt"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// maxMembers is the most keys that objects below the top have between them and
// are still taken for a struct, not a map.
const maxMembers = 500

// A shape is what inference has seen of a column, or of the rows.
type shape struct {
	guess
	name     string
	optional bool // a CSV column with no name, which is dropped if it has no value

	element *shape   // of arrays
	members []*shape // of objects, in order of first sight
	index   map[string]int
	value   *shape // of all members, in their place, once they are too many

	// These are only for notices.
	values, words int64  // words counts the values that no flag would read
	culprit       string // describes the value that makes the column text, if it is
}

// see adds a value that is not an array or an object.
func (s *shape) see(g guess, text string, line int64, spelling kinds) {
	k := g.kinds
	g.spell(spelling)
	if (g.kinds&^s.kinds != 0 || g.whole > s.whole || g.scale > s.scale) && s.widen(g) {
		s.culprit = fmt.Sprintf("line %d has %s%s", line, scalar.Quote(text), advice(k&^spelling&^pointMark, text))
	}
	s.values++
	if k == words {
		s.words++
	}
}

// widen merges g into s, and reports whether that gave s a new reason to be text.
func (s *shape) widen(g guess) bool {
	before := s.guess
	s.merge(g)
	return s.guess != before && !before.settled() && (s.settled() || !before.kinds.ambiguous())
}

func errColumns() error { return fault.Limit("more than %d columns", MaxColumns) }

// member returns the shape of a key's values, which is new if the key is.
func (s *shape) member(name string) *shape {
	if s.value != nil {
		return s.value
	}
	if i, ok := s.index[name]; ok {
		return s.members[i]
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	m := &shape{name: strings.Clone(name), optional: true}
	s.index[m.name], s.members = len(s.members), append(s.members, m)
	return m
}

// becomeMap pools the members of s.
func (s *shape) becomeMap() {
	if s.value == nil {
		s.value = new(shape)
		for _, m := range s.members {
			s.value.add(m, true)
		}
		s.members, s.index = nil, nil
	}
}

// addRows adds the rows that t has seen to those of s.
func (s *shape) addRows(t *shape) error {
	s.add(t, false)
	if s.size() > MaxColumns+1 {
		return errColumns()
	}
	return nil
}

func (s *shape) add(t *shape, nested bool) {
	isUnresolved := t.kinds&^s.kinds&unresolved != 0 && !s.settled()
	if s.widen(t.guess) || isUnresolved {
		s.culprit = t.culprit
	}
	s.values, s.words = s.values+t.values, s.words+t.words
	s.optional = s.optional && t.optional
	if t.element != nil {
		if s.element == nil {
			s.element = new(shape)
		}
		s.element.add(t.element, true)
	}
	if t.value != nil {
		s.becomeMap()
		s.value.add(t.value, true)
	}
	for _, m := range t.members {
		s.member(m.name).add(m, true)
		if nested && len(s.members) > maxMembers {
			s.becomeMap()
		}
	}
}

// nameCulprits says in which file the values are that make columns text.
func (s *shape) nameCulprits(file string) {
	if s == nil {
		return
	}
	if s.culprit != "" {
		s.culprit = "in " + file + ", " + s.culprit
	}
	s.element.nameCulprits(file)
	s.value.nameCulprits(file)
	for _, m := range s.members {
		m.nameCulprits(file)
	}
}

// size counts s and the shapes below it.
func (s *shape) size() int {
	if s == nil {
		return 0
	}
	n := 1 + s.element.size() + s.value.size()
	for _, m := range s.members {
		n += m.size()
	}
	return n
}

// child returns the shape of a field of the type that s gave.
func (s *shape) child(parent column.Kind, name string) *shape {
	switch {
	case s == nil, parent == column.Map && name == "key":
		return nil
	case parent == column.List:
		return s.element
	}
	return s.member(name)
}
