package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// stats runs a command that must succeed, and returns its output and what --stats says.
func (sh shell) stats(line string) (stdout string, stats columnar.Stats) {
	sh.Helper()
	status, stdout, stderr := sh.run(line + " --stats")
	if status != 0 || json.Unmarshal([]byte(stderr), &stats) != nil {
		sh.Fatalf("%s: status %d: %s", line, status, stderr)
	}
	return stdout, stats
}

// numbers returns CSV whose id counts from 0, and whose odd is 0 or 1.
func numbers(rows int) string {
	var b strings.Builder
	b.WriteString("id,odd,text\n")
	for i := range rows {
		fmt.Fprintf(&b, "%d,%d,row %x\n", i, i%2, uint32(i)*2654435761)
	}
	return b.String()
}

func TestTextReadsAsItConverts(t *testing.T) {
	sh := newShell(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	must.Get(w.Write([]byte(sh.load("trips.csv"))))
	must.Succeed(t, w.Close())
	sh.save("trips.csv.gz", packed.String())
	sh.save("trips.jsonl", sh.output("cat trips.parquet"))
	sh.save("semi.txt", strings.ReplaceAll(sh.output("cat trips.parquet --format csv --columns id,city,fare"), ",", "#"))
	sh.save("s", "id: int32\ncity: string\nfare: decimal(5, 2)")
	sh = sh.pipe(sh.load("trips.csv"))
	for _, in := range []string{
		"trips.csv", "trips.csv.gz", "trips.jsonl", "-", "semi.txt --delimiter #", "semi.txt --delimiter # --schema s",
		"trips.csv trips.jsonl", "trips.csv trips.parquet -",
	} {
		sh.output("convert --overwrite " + in + " out")
		for _, command := range []string{
			"schema", "cat", "verify", "count", "count --where fare>20", "head -n 3 --columns city", "tail -n 2 --where id<7 --columns fare",
			"cat --offset 10 --limit 4", "agg --by city",
		} {
			sh.prints(sh.output(command+" out"), command+" "+in)
		}
		sh.prints(sh.output("agg out count(*) max(fare)"), "agg "+in+" count(*) max(fare)")
	}
	sh.ends(exitFailed, `the nearest name is "fare"`, "agg trips.csv sum(far)")
	if left := must.Get(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestTheLastValueOfTextTypesItsFirstRows(t *testing.T) {
	sh := newShell(t)
	text := numbers(150_000)
	sh.save("late.csv", text+"0.5,1,x\n")
	sh.prints(`{"id":0.0}`+"\n", "head late.csv -n 1 --columns id")
	sh.prints("id: float64\nodd: int64\ntext: string\n", "schema late.csv")

	sh.save("s", "id: int64\nodd: int64\ntext: string")
	out, stats := sh.stats("head late.csv -n 1 --columns id --schema s --threads 1")
	if out != `{"id":0}`+"\n" || stats.BytesRead > int64(len(text))/2 {
		t.Errorf("printed %q after %d bytes of %d", out, stats.BytesRead, len(text))
	}
	sh.ends(exitFailed, "line 150002, column id", "count late.csv --schema s")
}

func TestSeveralPathsHaveTheKeysOfTheirGlob(t *testing.T) {
	sh := newShell(t)
	sh.save("up=0/k=1/a.csv", "n\n1\n")
	sh.save("up=0/k=2/a.csv", "n\n2\n")
	sh.output("convert up=0/k=2/a.csv up=0/k=2/a.parquet")
	const all = "n,up,k\n1,0,1\n2,0,2\n"
	sh.prints(all, "cat --format csv up=0/k=1/a.csv up=0/k=2/a.csv")
	sh.prints(all, "cat --format csv up=0/k=1/a.csv up=0/k=2/a.parquet")
	sh.prints(all, "cat --format csv **/a.csv")
	sh.prints(all, "convert up=0/k=1/a.csv up=0/k=2/a.parquet - --to csv")
	sh.prints("n,k\n1,1\n2,2\n", "cat --format csv ./up=0/*/a.csv")
	sh.prints("n\n1\n", "cat --format csv up=0/k=1/a.csv")
	sh.prints("1\n", "count up=0/*/a.csv --where k=2")
	sh.output("convert up=0/*/a.csv out")
	sh.prints("n,k\n1,1\n2,2\n", "cat --format csv out")
	sh.save("up=0/k=1/z.parquet", sh.load("trips.parquet"))
	sh.ends(exitFailed, "give a glob", "cat up=0/k=1")
	if got := sh.output("meta trips.parquet out"); strings.Count(got, "  format ") != 2 {
		t.Errorf("meta printed %s", got)
	}

	sh.save("s", "n: int8\nk: string")
	sh.save("up=0/k=3/b.csv", "n,k\n3,own\n")
	sh.prints(`{"n":1,"k":"1"}`+"\n"+`{"n":3,"k":"own"}`+"\n", "cat up=0/k=1/a.csv up=0/k=3/b.csv --schema s")

	s := storetest.New(t, storetest.Kinds[0])
	s.Put("k=3/a.parquet", []byte(sh.load("up=0/k=2/a.parquet")))
	s.Put("k=4/a.csv", []byte("n\n4\n"))
	sh.prints("k,n\n1,1\n2,2\n3,2\n4,4\n", "cat --format csv --columns k,n up=0/k=1/a.csv up=0/k=2/a.parquet", s.URL+"/k=3/a.parquet", s.URL+"/k=4/a.csv")
	sh.prints("n,k\n4,4\n", "cat --format csv", s.URL+"/*/a.csv")
}

func TestAggTellsPathsFromAggregates(t *testing.T) {
	sh := newShell(t)
	for _, name := range []string{"copy(1)", "count(id)"} {
		sh.save(name, sh.load("trips.parquet"))
	}
	sh.prints(`{"count(id)":36}`+"\n", "agg trips.csv copy(1) count(id) ./count(id)")
	sh.ends(exitFailed, "absent.csv", "agg trips.csv absent.csv count(*)")
	sh.ends(exitUsage, "is not count(*)", "agg trips.csv mean(fare.tip)")
}

func TestHeadTailAndCountReadOnlyWhatTheyNeed(t *testing.T) {
	sh := newShell(t)
	sh.pipe(numbers(100_000)).output("convert - t --row-group-size 100K")
	size := int64(len(sh.load("t")))
	const ids = " --columns id --format csv"
	for _, c := range []struct {
		line, want string
		groups     int64
	}{
		{"head t -n 2" + ids, "id\n0\n1\n", 1},
		{"head t -n 2 --where id>70000" + ids, "id\n70001\n70002\n", 2},
		{"tail t -n 2" + ids, "id\n99998\n99999\n", 1},
		{"tail t -n 2 --where odd=0" + ids, "id\n99996\n99998\n", 2},
		{"tail t --limit 5 --where id<3" + ids, "id\n0\n1\n2\n", 2},
		{"tail t --where id<0" + ids, "id\n", 0},
		{"tail t -n 0" + ids, "id\n", 0},
		{"count t", "100000\n", 0},
		{"count t t --where id>99989", "20\n", 2},
	} {
		out, stats := sh.stats(c.line + " --threads 1")
		if out != c.want || stats.GroupsRead > c.groups || stats.BytesRead > size/10 {
			t.Errorf("%s printed %q, with %+v of %d bytes", c.line, out, stats, size)
		}
	}
	sh.prints(sh.output("cat t --where odd=1 --offset 30000"), "tail t --where odd=1 -n 20000")
	sh.prints(sh.output("cat t --limit 10"), "head t")
}

func TestSchemaAsJSON(t *testing.T) {
	sh := newShell(t)
	sh.save("s", "a: decimal(4) not null id 0\nb: list<timestamp(ms)>")
	sh.pipe("a\n").prints(`[{"name":"a","type":"decimal(4, 0)","kind":"decimal","nullable":false,"id":0,"precision":4,"scale":0},`+
		`{"name":"b","type":"list<timestamp(ms)>","kind":"list","nullable":true,"fields":[`+
		`{"name":"element","type":"timestamp(ms)","kind":"timestamp","nullable":true,"unit":"ms","utc":false}]}]`+"\n", "schema - --schema s --json")
}

func TestSchemaTextNamesADuration(t *testing.T) {
	sh := newShell(t)
	sh.save("ms", "d: duration(ms)")
	sh.save("us", "d: duration(us)")
	sh.pipe("d\n1500\n").output("convert - t --schema ms")
	sh.prints(`{"d":1500000}`+"\n", "cat t --schema us")
	sh.output("convert t finer --schema us")
	sh.prints(`{"d":1500000}`+"\n"+`{"d":1500000}`+"\n", "cat t finer")
	sh.ends(exitFailed, "durations", "convert t t.carbondata --schema ms")
}

func TestASchemaMayComeFromAPipe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe has no path")
	}
	sh := newShell(t)
	r, w, err := os.Pipe()
	must.Succeed(t, err)
	defer r.Close()
	fmt.Fprintln(w, "id: int16")
	w.Close()
	must.Succeed(t, os.WriteFile("ids.csv", []byte("id\n7\n"), 0o666))
	sh.prints("", fmt.Sprintf("convert ids.csv ids.parquet --schema /dev/fd/%d", r.Fd()))
	sh.prints("id: int16\n", "schema ids.parquet")
}

func TestAFolderOfText(t *testing.T) {
	sh := newShell(t)
	sh.save("up=0/spark.csv/_SUCCESS", "")
	sh.save("up=0/spark.csv/k=1/.part-0.csv", "a\n9\n")
	sh.save("up=0/spark.csv/k=1/part-0.csv", "a\n1\n")
	sh.save("up=0/spark.csv/k=2/part-0.csv", "a\n2.5\n")
	const want = "a,k\n1.0,1\n2.5,2\n"
	for _, path := range []string{"up=0", "up=0/spark.csv/", "./up=0/spark.csv/*", "up=0/*.csv", "up=0/spark.csv/*/*.csv", "up=0/**/*.csv"} {
		sh.prints(want, "cat --format csv "+path)
	}
	sh.output("convert up=0 all.parquet")
	sh.prints(want, "cat --format csv all.parquet")
	sh.ends(exitUsage, "lies inside the input folder", "convert up=0 up=0/all.csv")
	sh.ends(exitUsage, "is also an input", "convert up=0 up=0 --to carbondata --overwrite")
	sh.save("up=0/summary.json", `{"rows":2}`)
	sh.ends(exitFailed, "give a glob", "count up=0")
}

func TestTextThatDoesNotFitATableSaysWhoseSchemaItIs(t *testing.T) {
	sh := newShell(t)
	sh.save("more.csv", "id,extra\n13,x\n")
	for _, line := range []string{"cat trips.parquet more.csv", "convert trips.parquet more.csv out.parquet", "convert more.csv trips.parquet out.csv"} {
		sh.ends(exitFailed, "is read with that table's schema", line)
	}
}

func TestTextBesideATableMayHaveNullsAndIsNotRounded(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "x: float32 not null, s: struct<a: int8 not null> not null")
	sh.pipe(`{"x":0.5,"s":{"a":1}}`).output("convert - t.parquet --schema schema")
	sh.save("nulls.jsonl", `{"s":{"a":null}}`)
	sh.prints(`{"x":0.5,"s":{"a":1}}`+"\n"+`{"x":null,"s":{"a":null}}`+"\n", "cat t.parquet nulls.jsonl")
	sh.save("fine.jsonl", `{"x":16777217,"s":{"a":1}}`)
	for _, line := range []string{"cat t.parquet fine.jsonl", "convert t.parquet fine.jsonl out"} {
		sh.ends(exitFailed, `"16777217" does not fit float32`, line)
	}
}

func TestTheUnitOfADurationIsTold(t *testing.T) {
	sh := newPeerShell(t)
	if got := sh.output("schema pandas-types-2.parquet --json"); !strings.Contains(got, `"kind":"int64","nullable":true,"unit":"s"}`) {
		t.Errorf("got %s", got)
	}
	sh.ends(0, "column d: the values are counts of a duration(s)", "convert pandas-types-2.parquet out.csv")
	sh.ends(0, "", "convert pandas-types-2.parquet other.csv --columns n")
}

func TestTextIsNotWrittenAsParquetUnderAnotherCodecsName(t *testing.T) {
	sh := newShell(t)
	sh.ends(exitUsage, "only with gzip", "convert trips.csv out.csv.zst")
	sh.ends(exitUsage, "only with gzip", "convert trips.csv out.JSONL.BZ2")
	sh.ends(0, "", "convert trips.csv out.parquet.snappy")
}
