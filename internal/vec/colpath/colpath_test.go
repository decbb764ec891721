package colpath_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec/colpath"
)

func TestFind(t *testing.T) {
	s, err := text.ParseSchema(`"a.b": int8, a: struct<b: int8, "c\"d": int8, "": int8>, l: list<list<struct<x: int8>>>,
		m: map<string, struct<x: int8>>, Total: int8, twice: int8`)
	if err != nil {
		t.Fatal(err)
	}
	s.Fields = append(s.Fields, s.Fields[5])
	for path, want := range map[string]string{
		"a.b": "[0]", `"a".b`: "[1 0]", `a."c""d"`: "[1 1]", `a.""`: "[1 2]", "l": "[2]", "l.x": "[2 0 0 0]", "m.key": "[3 0]", "m.value.x": "[3 1 0]",
		"total":     `no column "total"; the nearest name is "Total"`,
		"m.values":  `no column "m.values"; the nearest name is "m.value"`,
		"l.element": `no column "l.element"; the nearest name is "l.x"`,
		"Total.x":   `no column "Total.x": "Total" has no members`,
		"twice":     `two columns are named "twice"`,
		`"a"b`:      `the quotes in the column path "a"b do not pair up`,
	} {
		route, err := colpath.Find(s, path)
		got := fmt.Sprint(route)
		if errors.Is(err, fault.ErrSchema) {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestFindReadsWhatJoinWrites(t *testing.T) {
	for name, want := range map[string]string{"x": "s.x", "": `s.""`, "x.y": `s."x.y"`, `"`: `s.""""`, "é y": "s.é y"} {
		inner := column.Type{Kind: column.Struct, Fields: []column.Field{{Name: "other"}, {Name: name}}}
		path := colpath.Join("s", name)
		route, err := colpath.Find(column.Schema{Fields: []column.Field{{Name: "s", Type: inner}}}, path)
		if path != want || !slices.Equal(route, []int{0, 1}) {
			t.Errorf("%q is written %s, and leads to %v, %v", name, path, route, err)
		}
	}
}
