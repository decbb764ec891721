package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func TestCatForms(t *testing.T) {
	sh := newShell(t)
	const query = "cat trips.parquet --columns rider,id --columns tip --offset 1 --limit 2 --where id>6 --where id<>9"
	sh.prints(`{"rider":null,"id":8,"tip":null}`+"\n"+`{"rider":"Haruki","id":10,"tip":0.0}`+"\n", query)
	sh.prints("rider,id,tip\n,8,\nHaruki,10,0.0\n", query+" --format csv")
	sh.prints("rider   id   tip\n------  --  ----\nnull     8  null\nHaruki  10   0.0\n", query+" --format table")
	sh.prints("id\n", "cat --format csv --limit 0 --columns id -- trips.parquet")
	sh.pipe(sh.load("trips.parquet")).prints(`{"started":"2025-03-01T07:45:00.000000Z"}`+"\n", "cat - --columns started --limit 1")
	sh.prints("id: int64\nstarted: timestamp(us, utc)\ncity: string\nrider: string\nkm: float64\nfare: float64\ntip: float64\npaid: bool\n", "schema trips.parquet")
}

// onTerminal runs cat as if standard output were a terminal.
func onTerminal(t *testing.T, args ...string) string {
	var out strings.Builder
	s := &session{ctx: t.Context(), stdout: &out, terminal: true, width: 80}
	defer s.close()
	must.Succeed(t, s.execute(catCommand, args))
	return out.String()
}

func TestControlCharactersNeverReachATerminal(t *testing.T) {
	sh := newShell(t)
	const name, value = `a\u001b[2J`, `\u0007\r\n\u009b\u202e\u007f`
	sh.pipe(`{"` + name + `":"` + value + `"}`).output("convert - odd.parquet")
	for format, want := range map[string]string{
		"table": name + "\n" + strings.Repeat("-", len(value)) + "\n" + value + "\n",
		"jsonl": `{"` + name + `":"` + value + "\"}\n",
		"csv":   name + "\n" + value + "\n",
	} {
		if got := onTerminal(t, "odd.parquet", "--format", format); got != want {
			t.Errorf("%s: %q, want %q", format, got, want)
		}
	}
	if got := onTerminal(t, "odd.parquet"); !strings.Contains(got, "\n---") {
		t.Errorf("the default is not a table: %q", got)
	}
	sh.prints("a\x1b[2J\n\"\a\r\n\u009b\u202e\x7f\"\n", "cat odd.parquet --format csv")
	sh.prints(`"a\x1b[2J": string`+"\n", "schema odd.parquet")
	sh.ends(exitFailed, `\x1b`, "cat", "absent\x1b[2J")
}

func TestCSVKeepsNullsAndFormulas(t *testing.T) {
	sh := newShell(t)
	sh.pipe(`{"=a":"=1+1","n":-1,"l":["x"]}` + "\n" + `{"=a":""}` + "\n" + `{"n":2}` + "\n" + `{"=a":" @x"}`).output("convert - t.parquet")
	sh.prints("=a,n,l\n=1+1,-1,\"[\"\"x\"\"]\"\n\"\",,\n,2,\n\" @x\",,\n", "cat t.parquet --format csv")
	sh.prints("'=a,n,l\n'=1+1,-1,\"[\"\"x\"\"]\"\n\"\",,\n,2,\n' @x,,\n", "cat t.parquet --spreadsheet")
}

// records returns the lines of a file of tab-separated values, after its header.
func (sh shell) records(path string) (records [][]string) {
	for _, line := range strings.Split(strings.TrimSpace(sh.load(path)), "\n")[1:] {
		records = append(records, strings.Split(line, "\t"))
	}
	return records
}

func TestCatPrintsTheParquetCorpus(t *testing.T) {
	dir := sharedtest.Path(t, "parquet", "corpus")
	sh := newShell(t)
	keys := map[string]string{}
	for _, r := range sh.records(filepath.Join(dir, "keys.tsv")) {
		keys[r[0]] += r[1] + "\t" + r[2] + "\t" + r[4] + "\n"
	}
	for i, r := range sh.records(filepath.Join(dir, "manifest.tsv")) {
		if testmode.Omits(i) {
			continue
		}
		t.Run(r[0], func(t *testing.T) {
			sh, args := shell{T: t}, []string{filepath.Join(dir, r[0])}
			if keys[r[0]] != "" {
				sh.save("keys", keys[r[0]])
				args = append(args, "--keys", "keys")
			}
			switch stem, _, _ := strings.Cut(r[0], ".parquet"); r[1] {
			case "rows":
				rowtest.Check(t, filepath.Join(dir, stem+".jsonl.gz"), []byte(sh.output("cat", args...)))
			case "error:checksum":
				sh.ends(exitFailed, "checksum", "cat", args...)
			default:
				sh.output("schema", args...)
			}
		})
	}
}

func TestCatPrintsTheCarbonDataCorpus(t *testing.T) {
	expected, _ := filepath.Glob(sharedtest.Path(t, "carbondata", "corpus", "*", "expected.jsonl.gz"))
	if len(expected) == 0 {
		t.Fatal("the corpus is empty")
	}
	for _, path := range expected {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			rowtest.Check(t, path, []byte(shell{T: t}.output("cat", filepath.Dir(path))))
		})
	}
}

func TestACountMayBeWrittenAsForUnixHead(t *testing.T) {
	sh := newShell(t)
	sh.save("a.csv", "a\n-1\n2\n3\n")
	sh.prints("a\n-1\n2\n", "head --skip-checksums -2 a.csv --format csv")
	sh.prints("a\n3\n", "tail a.csv -n1 --format csv")
	sh.prints(`{"a":null}`+"\n", "head a.csv --null -1 -1")
}

func TestAPathIntoAVariantSaysWhyItFails(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "v: variant")
	sh.pipe(`{"v":{"a":1}}`).output("convert - t.parquet --schema schema")
	for _, flag := range []string{"--where v.a=1", "--columns v.a"} {
		sh.ends(exitFailed, `"v" is a variant`, "cat t.parquet "+flag)
	}
}
