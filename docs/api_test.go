package docs

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite api.txt")

const module = "github.com/colophon/colophon/"

// forGeneratedCode is no part of the API. Its own tests compile what the released
// generator wrote.
const forGeneratedCode = "compact/wire"

func output(t *testing.T, name string, args ...string) string {
	out, err := exec.Command(name, args...).Output()
	if err != nil {
		t.Fatalf("%s %v: %v", name, args, err)
	}
	return string(out)
}

// exported returns a line for each name that another module can use.
func exported(t *testing.T) []string {
	return slices.Concat(
		exportedBy(t, "..", "./compact/...", "./gen/...", "./columnar/..."),
		exportedBy(t, "../columnar/arrowio", "."),
		exportedBy(t, "../columnar/beamio", "."),
	)
}

// exportedBy returns the lines of some packages of the module in dir, and of those that they import.
func exportedBy(t *testing.T, dir string, patterns ...string) (lines []string) {
	exports := map[string]string{}
	list := append([]string{"-C", dir, "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, patterns...)
	for line := range strings.Lines(output(t, "go", list...)) {
		pkg, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[pkg] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(pkg string) (io.ReadCloser, error) { return os.Open(exports[pkg]) })
	for pkg := range exports {
		short, ours := strings.CutPrefix(pkg, module)
		if !ours || strings.Contains(short, "internal/") || short == forGeneratedCode {
			continue
		}
		p, err := packages.Import(pkg)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() {
				for _, line := range describe(o) {
					lines = append(lines, short+": "+line)
				}
			}
		}
	}
	return lines
}

func describe(o types.Object) []string {
	qualify := func(p *types.Package) string {
		if p == o.Pkg() {
			return ""
		}
		return p.Name()
	}
	line := types.ObjectString(o, qualify)
	if c, ok := o.(*types.Const); ok {
		line += " = " + c.Val().ExactString()
	}
	if _, ok := o.(*types.TypeName); !ok {
		return []string{line}
	}
	var members []string
	if s, ok := o.Type().Underlying().(*types.Struct); ok {
		if head, _, cut := strings.Cut(line, "struct{"); cut {
			line = head + "struct"
		}
		for f := range s.Fields() {
			if f.Exported() {
				members = append(members, fmt.Sprintf("field %s.%s %s", o.Name(), f.Name(), types.TypeString(f.Type(), qualify)))
			}
		}
	}
	for m := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if m.Obj().Exported() {
			members = append(members, fmt.Sprintf("method %s.%s%s", o.Name(), m.Obj().Name(), strings.TrimPrefix(types.TypeString(m.Type(), qualify), "func")))
		}
	}
	return append(members, line)
}

var (
	commandLine = regexp.MustCompile(`(?m)^  (\w+)  +\w`)
	// A description is indented further, and one of its lines may start with a flag.
	flagLine = regexp.MustCompile(`(?m)^  (--?[\w-]+(?: [A-Z]+\b)?)`)
)

// flags returns a line for each flag that a --help lists.
func flags(t *testing.T) (lines []string) {
	commands := [][]string{{"thriftgen"}}
	for _, m := range commandLine.FindAllStringSubmatch(output(t, filepath.Join(bin, "colophon"), "--help"), -1) {
		commands = append(commands, []string{"colophon", m[1]})
	}
	for _, c := range commands {
		help := output(t, filepath.Join(bin, c[0]), append(c[1:], "--help")...)
		if !strings.Contains(help, "Example") {
			t.Errorf("the help of %v has no example", c)
		}
		for _, m := range flagLine.FindAllStringSubmatch(help, -1) {
			lines = append(lines, strings.Join(c, " ")+": "+m[1])
		}
	}
	return lines
}

var (
	declaration   = regexp.MustCompile(`^(\S+): (?:const|var|func|type|field|method) ([\w.]+)`)
	parameterName = regexp.MustCompile(`(\(|, )[\w#]+ `)
)

// nameOf returns what a changelog must call the subject of a line, as in
// "columnar.Table.Close" or "colophon cat --limit". A bare name would not do:
// the changelog has many for other reasons.
func nameOf(line string) string {
	if m := declaration.FindStringSubmatch(line); m != nil {
		return path.Base(m[1]) + "." + m[2]
	}
	command, usage, _ := strings.Cut(line, ": ")
	name, _, _ := strings.Cut(usage, " ")
	return command + " " + name
}

// contract returns a line without its parameters' names, on which no program depends.
func contract(line string) string {
	if strings.Contains(line, ": const ") {
		return line
	}
	return parameterName.ReplaceAllString(strings.ReplaceAll(line, "chan ", "chan·"), "$1")
}

// unannounced returns the listed lines that are gone or changed, and that the
// changelog does not name. The name of a type that is gone covers its members,
// and "p.*.M" the member M of every type in p.
func unannounced(listed, now []string, changelog string) (lines []string) {
	contracts, names := map[string]bool{}, map[string]bool{}
	for _, line := range now {
		contracts[contract(line)] = true
		names[nameOf(line)] = true
	}
	announced := func(name string) bool { return strings.Contains(changelog, "`"+name+"`") }
	for _, line := range listed {
		name := nameOf(line)
		if contracts[contract(line)] || announced(name) {
			continue
		}
		owner := strings.TrimSuffix(name, path.Ext(name))
		pkg, _, _ := strings.Cut(name, ".")
		if strings.Count(name, ".") == 2 && (!names[owner] && announced(owner) || announced(pkg+".*"+path.Ext(name))) {
			continue
		}
		lines = append(lines, line)
	}
	return lines
}

// checkListing compares the sorted lines now with the listing in file. With
// rewrite it makes them the listing, unless that would hide a removal.
func checkListing(t *testing.T, file string, now []string, changelog string, rewrite bool) (problems []string) {
	listed := strings.Split(strings.TrimSpace(read(t, file)), "\n")
	for _, line := range unannounced(listed, now, changelog) {
		problems = append(problems, fmt.Sprintf("gone or changed, which breaks programs; restore it, or give `%s` an upgrade step in CHANGELOG.md: %s", nameOf(line), line))
	}
	if rewrite {
		if problems == nil {
			if err := os.WriteFile(file, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		return problems
	}
	for _, line := range now {
		if !slices.Contains(listed, line) {
			problems = append(problems, "not in api.txt; if it is to stay for good, run this test with -update: "+line)
		}
	}
	if problems == nil && !slices.Equal(listed, now) {
		problems = append(problems, "api.txt is out of date; run this test with -update")
	}
	return problems
}

// TestAPI compares the exported names and the flags with api.txt.
func TestAPI(t *testing.T) {
	now := append(exported(t), flags(t)...)
	slices.Sort(now)
	for _, problem := range checkListing(t, "api.txt", slices.Compact(now), read(t, "../CHANGELOG.md"), *update) {
		t.Error(problem)
	}
}

func TestAPIRemovalsNeedTheChangelog(t *testing.T) {
	const (
		open    = "a/p: func Open(name string, c chan int) (*T, error)"
		typ     = "a/p: type T struct"
		method  = "a/p: method T.Close() error"
		limit   = "tool cat: --limit N"
		listing = open + "\n" + method + "\n" + typ + "\n" + limit + "\n"
	)
	changed := func(old, new string) []string {
		return []string{strings.Replace(open, old, new, 1), method, typ, limit}
	}
	for _, c := range []struct {
		name      string
		now       []string
		changelog string
		allowed   bool
	}{
		{"addition", []string{open, method, typ, "a/p: var V int", limit}, "", true},
		{"removal", []string{method, typ, limit}, "", false},
		{"named removal", []string{method, typ, limit}, "`p.Open` is gone", true},
		{"other names", []string{method, typ, limit}, "`Open`, `p.OpenFS`, `p` and p.Open", false},
		{"signature", changed("string", "[]byte"), "", false},
		{"named signature", changed("string", "[]byte"), "`p.Open`", true},
		{"channel", changed("chan int", "int"), "", false},
		{"parameter's name", changed("name", "path"), "", true},
		{"named method", []string{open, typ, limit}, "`p.T.Close`", true},
		{"method of every type", []string{open, typ, limit}, "`p.*.Close`", true},
		{"another method of every type", []string{open, typ, limit}, "`p.*.Open` and `q.*.Close`", false},
		{"method of a type that stays", []string{open, typ, limit}, "`p.T`", false},
		{"type with its methods", []string{open, limit}, "`p.T`", true},
		{"flag", []string{open, method, typ}, "`--limit` and `tool agg --limit`", false},
		{"named flag", []string{open, method, typ}, "`tool cat --limit`", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "api.txt")
			if err := os.WriteFile(file, []byte(listing), 0o644); err != nil {
				t.Fatal(err)
			}
			if checkListing(t, file, c.now, c.changelog, false) == nil {
				t.Error("a stale listing passes")
			}
			for _, rewrite := range []bool{true, false} {
				problems := checkListing(t, file, c.now, c.changelog, rewrite)
				if (problems == nil) != c.allowed {
					t.Errorf("with -update=%v the problems are %q", rewrite, problems)
				}
			}
			if !c.allowed && read(t, file) != listing {
				t.Error("a refused update changed the listing")
			}
		})
	}
}

func TestAPIFlagsAreNotTakenFromDescriptions(t *testing.T) {
	got := flagLine.FindAllString("  --from FILE\n        like that of\n        --keys\n", -1)
	if !slices.Equal(got, []string{"  --from FILE"}) {
		t.Errorf("the flags are %q", got)
	}
}
