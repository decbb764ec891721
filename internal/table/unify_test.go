package table_test

import (
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func TestColumnsAreMatchedByName(t *testing.T) {
	inFolder(t)
	tabletest.WriteJSON(t, "t/1", "a: int32 not null, s: struct<x: string, y: int8>, l: list<struct<p: int8>>, z: null, m: map<string, struct<u: int8>>",
		`{"a":1,"s":{"x":"one","y":1},"l":[{"p":1},null],"m":{"k":{"u":1}}}`+"\n"+`{"a":2}`)
	tabletest.WriteJSON(t, "t/2", "z: list<bool>, l: list<struct<q: string, p: int8>>, s: struct<w: bool not null, x: string>, b: string not null, m: map<string, struct<v: int8>>",
		`{"z":[true],"l":[{"q":"q","p":2}],"s":{"w":true,"x":"two"},"b":"b","m":{"j":{"v":2}}}`)
	want := "a: int32\ns: struct<x: string, y: int8, w: bool>\nl: list<struct<p: int8, q: string>>\nz: list<bool>\nm: map<string not null, struct<u: int8, v: int8>>\nb: string\n"
	if got := tabletest.Open(t, "t", nil).Schema().String(); got != want {
		t.Error(got)
	}
	checkRows(t, "t", "", "{a:1,s:{x:one,y:1,w:null},l:[{p:1,q:null},null],z:null,m:{k:{u:1,v:null}},b:null}{a:2,s:null,l:null,z:null,m:null,b:null}"+
		"{a:null,s:{x:two,y:null,w:true},l:[{p:2,q:q}],z:[true],m:{j:{u:null,v:2}},b:b}")
	checkRows(t, "t", "", "{s:{w:null},l:[{q:null},null]}{s:null,l:null}{s:{w:true},l:[{q:q}]}", "s.w", "l.q")
	checkRows(t, "t", "", "{m:{k:{v:null}}}{m:null}{m:{j:{v:2}}}", "m.value.v")
	checkRows(t, "t", "", "{m:[k]}{m:null}{m:[j]}", "m.key")
	checkRows(t, "t", "s.y is null", "{a:2}{a:null}", "a")
	checkRows(t, "t", "s.w or a = 1", "{b:null}{b:b}", "b")
	checkRows(t, "t", "s.x = 'two' and z is not null", "{b:b}", "b")
	must.Succeed(t, tabletest.Open(t, "t", nil).Verify(t.Context()))
}

func TestAConflictNamesBothFiles(t *testing.T) {
	inFolder(t, "t/0")
	tabletest.WriteJSON(t, "t/1", "s: struct<l: list<int32>>", "{}")
	tabletest.WriteJSON(t, "t/2", "s: struct<l: list<string>>")
	checkRows(t, "t", "", "{n:0,s:null}{n:null,s:null}") // a file with no rows has no say
	tabletest.WriteJSON(t, "t/2", "s: struct<l: list<string>>", "{}")
	err := scanError(t, tabletest.Open(t, "t", nil), columnar.Query{})
	checkError(t, err, columnar.ErrSchema, "t/2: column s.l: the type is string here, but int32 in t/1")
	checkRows(t, "t", "n = 0", "{n:0}", "n")
}

func TestColumnsAreWidened(t *testing.T) {
	for _, c := range []struct{ older, a, newer, b, where, want string }{
		{"int32", "1", "int64", "1099511627776", "x != 2", "{x:1}{x:1099511627776}"},
		{"uint64", "18446744073709551615", "int8", "-1", "x > 0", "{x:18446744073709551615}"},
		{"float32", "0.5", "float64", "0.1", "x > 0", "{x:0.5}{x:0.1}"},
		{"decimal(9, 2)", "1.25", "decimal(20, 3)", "1.125", "x = 1.25", "{x:1.250}"},
		{"timestamp(ms)", `"2025-03-01 00:00:00"`, "timestamp(us)", `"2025-03-01 00:00:00.000007"`, "x < '2025-03-01 00:00:00.000001'", "{x:2025-03-01T00:00:00.000000}"},
		{"list<struct<a: int8>>", `[{"a":1}]`, "list<struct<a: int32>>", `[{"a":70000}]`, "", "{x:[{a:1}]}{x:[{a:70000}]}"},
	} {
		inFolder(t)
		tabletest.WriteJSON(t, "t/1", "x: "+c.older, `{"x":`+c.a+"}")
		tabletest.WriteJSON(t, "t/2", "x: "+c.newer, `{"x":`+c.b+"}")
		checkRows(t, "t", c.where, c.want)
	}
}

func TestColumnsAreMatchedByID(t *testing.T) {
	inFolder(t)
	write := func(path, schema string, ids []int32, row map[string]any) {
		s := tabletest.Schema(t, schema)
		for i, id := range ids {
			s.Fields[i].ID, s.Fields[i].HasID = id, true
		}
		w, err := columnar.Create(path, s, nil)
		must.Succeed(t, err)
		must.Succeed(t, columnar.Write(w, row), w.Close())
	}
	write("1", "a: int32, b: string", []int32{1, 2}, map[string]any{"a": 1, "b": "dropped"})
	write("2", "renamed: int64, b: bool", []int32{1, 3}, map[string]any{"renamed": 2, "b": true})
	checkRows(t, ".", "", "{renamed:1,b_2:dropped,b:null}{renamed:2,b_2:null,b:true}")
}

func TestADeclaredSchemaIsExactOrFails(t *testing.T) {
	inFolder(t)
	tabletest.WriteJSON(t, "t/k=007/f", "n: int64, s: string", `{"n":300}`)
	open := func(schema string) *columnar.Table {
		return tabletest.Open(t, "t", &columnar.Options{Schema: tabletest.Schema(t, schema)})
	}
	if got := show(t, open("k: int8, n: decimal(5, 1), added: date"), columnar.Query{}); got != "{k:7,n:300.0,added:null}" {
		t.Error(got)
	}
	for schema, want := range map[string]string{"n: int8": "300", "s: string not null": "a value is null", "k: date": `"007" is no date`, "n: list<int64>": "cannot be read as"} {
		checkError(t, scanError(t, open(schema), columnar.Query{}), columnar.ErrSchema, want)
	}
}
