package idl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// outline spells what a file means, without its comments and places.
func outline(f *File) string {
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	if f.Namespace.Name != "" {
		add("package %s", f.Namespace.Name)
	}
	for _, t := range f.Typedefs {
		add("%s=%s", t.Name, t.Type)
	}
	for _, e := range f.Enums {
		for _, v := range e.Values {
			add("%s.%s=%d", e.Name, v.Name, v.Value)
		}
	}
	for _, s := range f.Structs {
		add("%s{%s}", s.Name, outlineFields(s.Fields))
	}
	for _, c := range f.Consts {
		add("%s=%s", c.Name, outlineValue(c.Value, c.Type))
	}
	for _, s := range f.Services {
		for _, m := range s.AllMethods() {
			if m.Oneway {
				add("%s.%s(%s) oneway", s.Name, m.Name, outlineFields(m.Args.Fields))
			} else {
				add("%s.%s(%s) {%s}", s.Name, m.Name, outlineFields(m.Args.Fields), outlineFields(m.Result.Fields))
			}
		}
	}
	return strings.Join(parts, "; ")
}

// outlineFields marks a required field with ! and an optional one with ?.
func outlineFields(fields []*Field) string {
	var parts []string
	for _, f := range fields {
		text := fmt.Sprintf("%d:%s %s", f.ID, f.Type, f.Name)
		if f.Required {
			text += "!"
		} else if f.Optional {
			text += "?"
		}
		if f.Default != nil {
			text += "=" + outlineValue(f.Default, f.Type)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func outlineValue(v *Value, t *Type) string {
	var parts []string
	switch t.Kind {
	case Double:
		return fmt.Sprint(v.Float)
	case String, Binary, UUID:
		return fmt.Sprintf("%q", v.Text)
	case List, Set:
		for _, elem := range v.Elems {
			parts = append(parts, outlineValue(elem, t.Elem))
		}
	case Map:
		for i, elem := range v.Elems {
			parts = append(parts, outlineValue(v.Keys[i], t.Key)+":"+outlineValue(elem, t.Elem))
		}
	case StructKind:
		for i, f := range v.Fields {
			parts = append(parts, f.Name+":"+outlineValue(v.Elems[i], f.Type))
		}
	default:
		return fmt.Sprint(v.Int)
	}
	return fmt.Sprint(parts)
}

var grammar = []struct{ name, src, want string }{
	{"separators", "struct P { 1: i32 a, 2: i32 b; 3: i32 c 4: i32 d, }\nenum E { A; B, C D; }\nconst i32 X = 1;\nservice S { void f(1: i32 a; 2: i32 b,), void g(); }",
		"E.A=0; E.B=1; E.C=2; E.D=3; P{1:i32 a, 2:i32 b, 3:i32 c, 4:i32 d}; X=1; S.f(1:i32 a, 2:i32 b) {}; S.g() {}"},
	{"comments", "/** doc */ /* é\n */ /**/ /***/ struct P {} # struct Q {}\n// struct R {}", "P{}"},
	{"namespaces", "namespace py.twisted a.b\nnamespace * c.d", "package c.d"},
	{"the namespace for Go wins", "namespace go g\nnamespace * c.d", "package g"},
	{"annotations", `typedef i32 (a = "b") T (c) enum E { A (d = "e") } () struct P { 1: i64 (js.type = "Long") t (a, b = 'x') } (c = "y") service S { void f() (g = "h") } (i)`,
		"T=i32; E.A=0; P{1:i64 t}; S.f() {}"},
	{"strings", `const string RE = '^\\d+"$' const string S = "\n\r\t\"\'"`, `RE="^\\d+\"$"; S="\n\r\t\"'"`},
	{"numbers", "const list<double> D = [1, -0x1F, +.5, 1e-3, 010] const i64 L = -9223372036854775808", "D=[1 -31 0.5 0.001 10]; L=-9223372036854775808"},
	{"bool as integer", "struct P { 1: optional bool on = 0, 2: bool b = 2, 3: bool c = true }", "P{1:bool on?=0, 2:bool b=1, 3:bool c=1}"},
	{"constant references", "enum E { X = 5 } const i32 A = 1 const set<i32> S = [A, 2] const list<E> L = [E.X, 5] const double D = A", "E.X=5; A=1; S=[1 2]; L=[5 5]; D=1"},
	{"a value under the name of an enum that lacks it", "enum E { A = 3 } enum F { B } const E X = F.A", "E.A=3; F.B=0; X=3"},
	{"container constants", `const map<string, list<i32>> M = {"a": [1], "b": {}} const map<i32, i32> N = []`, `M=["a":[1] "b":[]]; N=[]`},
	{"struct constants", `struct P { 1: optional i32 x, 2: i32 y = 4, 3: optional i32 z = 5 } const P O = {"x": 1}`, "P{1:i32 x?, 2:i32 y=4, 3:i32 z?=5}; O=[x:1 y:4]"},
	{"enums", "enum E { A, B = 0x10, C, LAST = 17, N = -1 }", "E.A=0; E.B=16; E.C=17; E.LAST=17; E.N=-1"},
	{"implicit ids", "service S { void f(1: string n, bool a, bool b) }", "S.f(1:string n, -1:bool a, -2:bool b) {}"},
	{"ids below 1", "struct P { -5: i32 a, 0: i32 b }", "P{-1:i32 a, -2:i32 b}"},
	{"id order", "struct P { 450: i32 a, 10: i32 b }", "P{450:i32 a, 10:i32 b}"},
	{"requiredness", "struct P { 1: required i32 a, 2: optional i32 b, 3: i32 c } union U { 1: required i32 a }", "P{1:i32 a!, 2:i32 b?, 3:i32 c}; U{1:i32 a?}"},
	{"defaults", "struct P { 1: optional i32 n = -1, 2: optional map<string, i64> m = {} }", "P{1:i32 n?=-1, 2:map<string,i64> m?=[]}"},
	{"forward use", "struct A { 1: B b, 2: Id i } struct B {} typedef i64 Id", "Id=i64; A{1:B b, 2:i64 i}; B{}"},
	{"keywords as names", "struct P { 1: string uuid, 2: i32 list, 3: bool optional, 4: uuid id }", "P{1:string uuid, 2:i32 list, 3:bool optional, 4:uuid id}"},
	{"services", "service A { i32 a() } service B extends A { oneway void poke() }", "A.a() {0:i32 success?}; B.a() {0:i32 success?}; B.poke() oneway"},
	{"throws", "exception X {} service S { i32 f(1: required i32 a) throws (1: X e1, 2: X e2) }", "X{}; S.f(1:i32 a!) {0:i32 success?, 1:X e1?, 2:X e2?}"},
	{"legacy", `cpp_include "x.h" struct P xsd_all { 1: byte a xsd_optional xsd_nillable, 2: list<byte> cpp_type "v" b xsd_attrs { 1: i32 z }, 3: P & c } service S { async void f() }`,
		"P{1:i8 a, 2:list<i8> b, 3:P c}; S.f() oneway"},
}

func TestGrammar(t *testing.T) {
	for _, c := range grammar {
		for _, src := range []string{c.src, "\ufeff" + strings.ReplaceAll(c.src, "\n", "\r\n"), strings.ReplaceAll(c.src, "\n", "\r")} {
			if f, err := Parse("x.thrift", []byte(src)); err != nil {
				t.Errorf("%s: %v", c.name, err)
			} else if got := outline(f); got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
			}
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for src, want := range map[string]string{
		"struct P {\n  1: i32 a\n":                          `3:1: expected "}", found the end of the file`,
		"/* é */ struct P { 1: Nope a }":                    "1:23: unknown type Nope",
		"struct P { 1: base.Id a }":                         "1:15: unknown type base.Id; this file does not include base.thrift",
		"struct P {};":                                      `1:12: Thrift allows no ";" here; remove it`,
		"senum S {}":                                        "1:1: senum is no longer part of Thrift; write string instead",
		"struct P { 1: slist s }":                           "1:15: slist is no longer part of Thrift; write string instead",
		"php_namespace a":                                   "1:1: php_namespace is no longer part of Thrift; write namespace php instead",
		"\xff\xfes\x00":                                     "1:1: the file is UTF-16; save it as UTF-8",
		"const string S = “x”":                              "1:18: unexpected character U+201C '“'",
		`const string S = "\u0041"`:                         "1:19: unknown escape",
		"const string S = \"x\n\"":                          "1:18: this string has no closing quote",
		"/* open":                                           "1:1: this comment has no closing */",
		"struct P { 1: i32 a, 1: i32 b }":                   "1:29: b has id 1, which a has already",
		"struct P {}\nenum P {}":                            "2:6: P is already declared on line 1",
		"struct P { 32768: i32 a }":                         "1:12: field id 32768 does not fit in 16 bits",
		"enum E { A = 2147483647, B }":                      "1:26: B is 2147483648, which does not fit in an i32",
		"enum E { A } const E B = 0xFFFFFFFF":               "1:26: 4294967295 does not fit in E",
		"const i64 B = 9223372036854775808":                 "1:15: 9223372036854775808 is not an integer of 64 bits",
		"const i32 B = 1.5":                                 "1:15: a fraction is not a value of type i32",
		`const uuid U = "12"`:                               `1:16: "12" is not a uuid`,
		"const i32 A = B const i32 B = A":                   "1:11: A is defined by itself",
		"typedef list<T> T":                                 "is defined by itself",
		"enum E { A } enum F { A } const E X = F.A":         "1:39: F.A is not a value of E",
		`struct P {} const P O = {"x": 1}`:                  `1:26: P has no field "x"`,
		"service S extends S {}":                            "1:9: S extends itself",
		"struct X {} service S { void f() throws (1: X e)}": "1:47: f throws X, which is not an exception",
		"service S { oneway void f() throws (1: X e) }":     "1:25: oneway method f gets no reply, so it cannot throw",
	} {
		if _, err := Parse("x.thrift", []byte(src)); err == nil || !strings.HasPrefix(err.Error(), "x.thrift:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", src, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	lists := func(n int) string {
		return "typedef " + strings.Repeat("list<", n) + "i32" + strings.Repeat(">", n) + " T"
	}
	if _, err := Parse("x", []byte(lists(MaxNesting-1))); err != nil {
		t.Error(err)
	}
	// Each line doubles the size of the one before.
	types, values := "typedef i32 T0\n", "struct N { 1: optional N a, 2: optional N b }\nconst N C0 = {}\n"
	for i := range 40 {
		types += fmt.Sprintf("typedef map<T%d, T%[1]d> T%d\n", i, i+1)
		values += fmt.Sprintf("const N C%d = {'a': C%d, 'b': C%[2]d}\n", i+1, i)
	}
	copies := "const string S = '" + strings.Repeat("x", 100_000) + "'\n"
	for i := range 100 {
		copies += fmt.Sprintf("const string S%d = S\n", i)
	}
	// A constant takes the defaults of the fields that it leaves out.
	implied := "struct S0 { 1: i32 a = 1 }\n"
	for i := range 12 {
		implied += fmt.Sprintf("struct S%d { 1: S%d a = {}, 2: S%[2]d b = {} }\n", i+1, i)
	}
	for i := range 30 {
		implied += fmt.Sprintf("const S12 C%d = {}\n", i)
	}
	for src, want := range map[string]string{
		implied:        "more than 300000 parts in all",
		copies:         "more than 300000 parts in all",
		lists(100_000): "nested more than 64 deep",
		"const list<i32> L = " + strings.Repeat("[", 100_000): "nested more than 64 deep",
		types:  "more than 256 parts",
		values: "more than 100000 parts",
	} {
		if _, err := Parse("x", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %s", src, err, want)
		}
	}
}

// save writes files into a new working directory.
func save(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		os.MkdirAll(filepath.Dir(name), 0o777)
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestIncludes(t *testing.T) {
	save(t, map[string]string{
		"lib/if/health.thrift": "typedef i64 Id const i32 A = 7 enum Color { RED = 3 } service Base { void ping() }",
		"lib/near.thrift":      "typedef string Name",
		"src/near.thrift":      `include "if/health.thrift" typedef health.Id Name service Mid extends health.Base {}`,
	})
	absolute, _ := filepath.Abs("lib/if/health.thrift")
	top := fmt.Sprintf(`include "near.thrift" include %q
		struct P { 1: near.Name n = health.A, 2: health.Color c = health.Color.RED } service Top extends near.Mid {}`, absolute)
	os.WriteFile("src/top.thrift", []byte(top), 0o666)

	files, err := Load([]string{"src/top.thrift"}, Options{IncludeDirs: []string{"lib"}})
	if err != nil || len(files) != 3 {
		t.Fatalf("%d files of a diamond of three, %v", len(files), err)
	}
	if got := outline(files[2]); got != "P{1:i64 n=7, 2:Color c=3}; Top.ping() {}" {
		t.Error(got)
	}
	if _, err := Load([]string{"src/top.thrift"}, Options{}); err == nil || !strings.Contains(err.Error(), `near.thrift:1:9: cannot find "if/health.thrift"`) {
		t.Error(err)
	}
}

func TestIncludeCycleAndDepth(t *testing.T) {
	files := map[string]string{"a.thrift": `include "b.thrift"`, "b.thrift": `include "a.thrift"`, "f65.thrift": ""}
	for i := 1; i <= MaxIncludeDepth; i++ {
		files[fmt.Sprintf("f%d.thrift", i)] = fmt.Sprintf(`include "f%d.thrift"`, i+1)
	}
	save(t, files)
	for path, want := range map[string]string{
		"a.thrift":  "b.thrift:1:9: includes form a cycle: a.thrift -> b.thrift -> a.thrift",
		"f1.thrift": "f64.thrift:1:9: includes are nested more than 64 deep",
		"f2.thrift": "<nil>",
	} {
		if _, err := Load([]string{path}, Options{}); fmt.Sprint(err) != want {
			t.Errorf("%s: %v, want %s", path, err, want)
		}
	}
}

func TestNegativeIDs(t *testing.T) {
	save(t, map[string]string{"p.thrift": "struct P { -5: i32 a, i32 b, 0: i32 c }"})
	files, err := Load([]string{"p.thrift"}, Options{NegativeIDs: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(files[0]); got != "P{-5:i32 a, -6:i32 b, 0:i32 c}" {
		t.Error(got)
	}
}

func TestIntegersKeepTheirLowBits(t *testing.T) {
	f, err := Parse("f", []byte("const i32 A = 0xFFFFFFFF const i64 B = A const i32 C = A struct S { 1: i8 n = 255, 2: i16 m = -40000 }"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := outline(f), "S{1:i8 n=-1, 2:i16 m=25536}; A=-1; B=4294967295; C=-1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	want := `f:1:15: warning: 4294967295 does not fit in i32, and becomes -1
f:1:79: warning: 255 does not fit in i8, and becomes -1
f:1:95: warning: -40000 does not fit in i16, and becomes 25536`
	if got := strings.Join(f.Warnings, "\n"); got != want {
		t.Errorf("the warnings are\n%s", got)
	}
}
