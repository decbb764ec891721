package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const calc = "/** Two numbers. */\nstruct Pair {\n  1: i32 a\n  2: i32 b\n}\n"

func save(t *testing.T, name, text string) {
	t.Helper()
	os.MkdirAll(filepath.Dir(name), 0o777)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// contents returns the files below dir.
func contents(dir string) map[string]string {
	files := map[string]string{}
	filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			files[filepath.ToSlash(path)] = string(data)
		}
		return nil
	})
	return files
}

// expect runs a command line, and checks its status and a part of all that it prints.
func expect(t *testing.T, line string, status int, message string) {
	t.Helper()
	var out strings.Builder
	if got := run(strings.Fields(line), &out, &out); got != status || !strings.Contains(filepath.ToSlash(out.String()), message) || message == "" && out.Len() > 0 {
		t.Errorf("%s: status %d and %q, want %d and %q", line, got, &out, status, message)
	}
}

func TestUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, "-help", 0, "Examples:")
	expect(t, "--version", 0, "thriftgen ")
	expect(t, "", 2, "name a .thrift file")
	expect(t, "a.thrift", 2, "-out")
	expect(t, "-out gen -gen go a.thrift", 2, "not defined: -gen")
	expect(t, "-out gen -package my-api a.thrift", 2, "try my_api")
	expect(t, "-compat a.thrift", 2, "two files")
	expect(t, "-out gen a.thrift", 1, "a.thrift")
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "calc.thrift", calc)
	expect(t, "-out gen -check calc.thrift", 1, "gen/calc/calc_thrift.go is missing or stale")
	if _, err := os.Stat("gen"); err == nil {
		t.Error("-check made the folder")
	}
	expect(t, "calc.thrift -out gen", 0, "")
	expect(t, "-out gen -check calc.thrift", 0, "")

	save(t, "calc.thrift", "\ufeff"+strings.ReplaceAll(calc, "\n", "\r\n"))
	expect(t, "-out gen -check calc.thrift", 0, "")

	before := contents("gen")
	save(t, "calc.thrift", calc+"struct More {}")
	expect(t, "-out gen -check calc.thrift", 1, "stale")
	if !maps.Equal(contents("gen"), before) {
		t.Error("-check wrote")
	}
}

func TestFailureLeavesTheOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "go.mod", "module example\n")
	save(t, "calc.thrift", calc)
	expect(t, "-out gen calc.thrift", 0, "")
	save(t, "gen/top/top_thrift.go", "package top // by hand")
	before := contents("gen")

	save(t, "calc.thrift", calc+"struct More {}")
	save(t, "top.thrift", "include 'calc.thrift'\nstruct Top { 1: Pair pair }")
	expect(t, "-out gen top.thrift", 1, "top.thrift:2:17: unknown type Pair; write calc.Pair")
	save(t, "top.thrift", "include 'calc.thrift'\nstruct Top { 1: calc.Pair pair }")
	expect(t, "-out gen top.thrift", 1, "was not written by thriftgen")
	if !maps.Equal(contents("gen"), before) {
		t.Error("a failed run changed the output")
	}

	os.Remove("gen/top/top_thrift.go")
	expect(t, "-out gen top.thrift", 0, "")
	if code := contents("gen")["gen/top/top_thrift.go"]; !strings.Contains(code, `"example/gen/calc"`) || strings.Contains(code, "compact/rpc") {
		t.Errorf("imports of\n%.400s", code)
	}
}

func TestPackagesThatCannotImportOneAnother(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.thrift", "namespace go one\nstruct A {}")
	save(t, "b.thrift", "namespace go two\ninclude 'a.thrift'\nstruct B { 1: a.A a }")
	save(t, "c.thrift", "namespace go one\ninclude 'b.thrift'\nstruct C { 1: b.B b }")
	expect(t, "-out gen b.thrift", 1, "give -import-prefix or -package")
	expect(t, "-out gen -import-prefix x c.thrift", 1, "(one -> two -> one)")
	expect(t, "-out gen -package all c.thrift", 0, "")
}

func TestCompat(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, version := range []string{"v1", "v2"} {
		save(t, version+"/top.thrift", "include 'calc.thrift'\nstruct Top { 1: calc.Pair pair }")
		save(t, version+"/calc.thrift", calc)
	}
	expect(t, "-compat v1/top.thrift v2/top.thrift", 0, "")
	save(t, "v2/calc.thrift", strings.Replace(calc, "i32 b", "string b", 1))
	expect(t, "-compat v1/top.thrift v2/top.thrift", 1, "v2/calc.thrift:4:13: Pair.b changes type from i32 to string")
}

func TestNamespacesThatEndAlike(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "go.mod", "module example\n")
	save(t, "users.thrift", "namespace go acme.users.v1\nstruct Request {}")
	save(t, "orders.thrift", "namespace go acme.orders.v1\ninclude 'users.thrift'\nstruct Request { 1: users.Request user }")
	expect(t, "-out gen orders.thrift", 1, "orders.thrift:1:14: namespaces acme.orders.v1 and acme.users.v1, of users.thrift, would both be package v1; give -apache-paths")
	expect(t, "-out gen -apache-paths -package all orders.thrift", 2, "does not go with")
	expect(t, "-out gen -apache-paths orders.thrift", 0, "")
	code := contents("gen")["gen/acme/orders/v1/orders_thrift.go"]
	for _, want := range []string{"\npackage v1\n", `acme_users_v1 "example/gen/acme/users/v1"`, "type Request struct", "User *acme_users_v1.Request"} {
		if !strings.Contains(code, want) {
			t.Errorf("no %q in\n%.900s", want, code)
		}
	}
}

func TestNamespacesThatEndAlikeInTwoRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "users/api.thrift", "namespace go acme.users.v1\nstruct User {}")
	save(t, "orders/api.thrift", "namespace go acme.orders.v1\nstruct Order {}")
	expect(t, "-out gen users/api.thrift", 0, "")
	expect(t, "-out gen users/api.thrift", 0, "")
	expect(t, "-out gen orders/api.thrift", 1, "gen/v1/api_thrift.go is of namespace acme.users.v1, which would share a package with acme.orders.v1; give -apache-paths")
}

func TestWarnings(t *testing.T) {
	t.Chdir(t.TempDir())
	for field, warning := range map[string]string{
		`i8 n = 255`:                                  "a.thrift:1:22: warning: 255 does not fit in i8, and becomes -1",
		`i8 n (go.tag = 'json:"m" db:n')`:             `warning: go.tag has " db:n", which is not of the form`,
		`optional i64 n (go.tag = 'json:"n,string"')`: "warning: encoding/json does not apply the option string",
	} {
		save(t, "a.thrift", "struct S { 1: "+field+" }")
		expect(t, "-out gen a.thrift", 0, warning)
	}
}
