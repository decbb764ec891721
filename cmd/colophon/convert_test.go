package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func (sh shell) table(path string) *columnar.Table {
	sh.Helper()
	t, err := columnar.Open(sh.Context(), path, nil)
	must.Succeed(sh.T, err)
	sh.Cleanup(func() { t.Close() })
	return t
}

func TestConvertReadsEachKindOfInput(t *testing.T) {
	sh := newShell(t)
	csv, want := sh.load("trips.csv"), sh.output("cat trips.parquet")
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	fmt.Fprint(z, csv)
	must.Succeed(t, z.Close())
	for name, content := range map[string]string{
		"a.CSV": csv, "b.txt": csv, "c.jsonl": want, "d": want, "e.csv.gz": zipped.String(), "f": sh.load("trips.parquet"),
	} {
		sh.save(name, content)
	}
	sh.save("schema", sh.output("schema trips.parquet"))
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	for _, in := range []string{"a.CSV", "b.txt", "c.jsonl", "d", "e.csv.gz", "f", "c.js*nl --from jsonl", "a.CSV --schema schema",
		server.URL + "/a.CSV", server.URL + "/f", "f --compression zstd --tight", "f --compression none --bloom city"} {
		sh.ends(0, "", "convert "+in+" out.parquet --overwrite")
		sh.prints(want, "cat out.parquet")
	}
	for _, name := range []string{"a.CSV", "d", "f"} {
		for _, line := range []string{"convert - -", "convert - - --schema schema"} {
			sh.pipe(sh.pipe(sh.load(name)).output(line)).prints(want, "cat -")
		}
	}
	sh.save("cut.csv.gz", zipped.String()[:zipped.Len()-20])
	sh.ends(exitFailed, "cut.csv.gz: unexpected EOF", "convert cut.csv.gz cut.parquet")
}

// The sample was written by the first release, and later ones must read it.
func TestSampleParquetHasTheSampleRows(t *testing.T) {
	sh := newShell(t)
	sh.prints(strings.ReplaceAll(sh.load("trips.csv"), ":00Z", ":00.000000Z"), "cat trips.parquet --format csv")
}

func TestConvertDropsARestatedSchemaThatNoLongerHolds(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.csv in.parquet --metadata owner=a --metadata ARROW:schema=x")
	sh.pipe("other\n1\n").output("convert - more.parquet --metadata owner=a --metadata ARROW:schema=x")
	sh.save("parts/year=2025/in.parquet", sh.load("in.parquet"))
	for line, kept := range map[string]bool{
		"in.parquet 1.parquet --compression zstd": true,
		"parts 4.parquet":                         false,
		"in.parquet 2.carbondata":                 false,
		"in.parquet more.parquet 3.parquet":       false,
	} {
		sh.output("convert " + line)
		got := sh.table(regexp.MustCompile(`\d\.\w+`).FindString(line)).Metadata()
		if got["owner"] != "a" || (got["ARROW:schema"] != "") != kept {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestConvertJoinsInputs(t *testing.T) {
	sh := newShell(t)
	sh.pipe("a,b\n1,x\n").output("convert - 1.parquet --metadata same=1 --metadata other=1")
	sh.pipe("c,a\ntrue,2\n").output("convert - 2.parquet --metadata same=1 --metadata other=2")
	sh.pipe("a\nx\n").output("convert - text.parquet")
	sh.save("3.csv", "b;a\ny;3\n")
	sh.output("convert 1.parquet 2.parquet 3.csv out.parquet --metadata new=a=b")
	sh.prints("a,b,c\n1,x,\n2,,true\n3,y,\n", "cat out.parquet --format csv")
	if got := sh.table("out.parquet").Metadata(); !maps.Equal(got, map[string]string{"same": "1", "new": "a=b"}) {
		t.Errorf("metadata %v", got)
	}
	sh.save("folder/2.parquet", sh.load("2.parquet"))
	sh.output("convert folder 3.csv 1.parquet mixed.parquet")
	sh.prints("c,a,b\ntrue,2,\n,3,y\n,1,x\n", "cat mixed.parquet --format csv")
	sh.ends(exitFailed, "text.parquet: column a: the type is string here, but int64 in 1.parquet", "convert 1.parquet text.parquet bad.parquet")
}

func TestOneFileIsCopiedAndSmallOnesAreJoined(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.csv z.parquet --compression gzip --bloom rider")
	sh.output("convert z.parquet copy.parquet")
	if !strings.Contains(sh.load("copy.parquet"), sh.load("z.parquet")[4:200]) {
		t.Error("the output lacks the input's pages")
	}
	sh.output("convert z.parquet z.parquet out.parquet")
	sh.prints(strings.Repeat(sh.output("cat trips.parquet"), 2), "cat out.parquet")
	sh.prints("ok: 24 rows\n", "verify out.parquet")
	if meta := sh.output("meta out.parquet"); !strings.Contains(meta, "24 in 1 row group") || !strings.Contains(meta, "GZIP") || !strings.Contains(meta, "bloom") {
		t.Errorf("want one group, with the inputs' codec and filter:\n%s", meta)
	}
}

func TestConvertIntoPartitions(t *testing.T) {
	sh := newShell(t)
	for _, out := range []string{"out", "out.carbondata"} {
		sh.output("convert trips.csv --partition-by city --sort-by km:desc " + out)
		sh.ends(exitUsage, "--overwrite", "convert trips.csv --partition-by city "+out)
		sh.output("convert trips.parquet --partition-by city --sort-by id:desc --file-size 1M --overwrite " + out)
		sh.prints("id,city\n10,Kyoto\n", "cat --format csv --columns id,city --where id=10 "+out)
		sh.prints("ok: 12 rows\n", "verify "+out)
	}
	sh.ends(exitUsage, "a stream", "convert trips.csv - --file-size 1M")
	sh.ends(exitUsage, "--to is parquet", "convert trips.csv x.carbondata --to parquet")
	sh.ends(exitFailed, "town", "convert trips.csv bad --partition-by town")
}

func TestConvertRestartsForALateValue(t *testing.T) {
	sh := newShell(t)
	sh.save("in.csv", "n,s\n"+strings.Repeat("1,"+strings.Repeat("x", 100)+"\n", 40_000)+"00123,last\n")
	sh.output("convert in.csv out.parquet")
	sh.prints(`{"n":"00123","s":"last"}`+"\n", "cat out.parquet --offset 40000")
	sh.pipe(sh.output("convert in.csv -")).prints("n: string\ns: string\n", "schema -")
	if got := sh.list(); got != "in.csv out.parquet trips.csv trips.parquet" {
		t.Errorf("the folder has %s", got)
	}
}

func TestEveryTypeReadsBackFromItsPrint(t *testing.T) {
	sh := newShell(t)
	var schema, row, nulls string
	for i, c := range [][2]string{
		{"null", "null"}, {"bool", "false"}, {"int8", "-128"}, {"int16", "32767"}, {"int32", "0"}, {"int64", "-9223372036854775808"},
		{"uint8", "255"}, {"uint16", "65535"}, {"uint32", "4294967295"}, {"uint64", "18446744073709551615"},
		{"float16", "0.33325195"}, {"float32", "1.1"}, {"list<float64>", `[-0.0,1e+21,5e-324,"NaN","-Infinity",null]`},
		{"decimal(4, 2)", `"-12.30"`}, {"decimal(40, 1)", `"123456789012345678901234567890123456789.0"`},
		{"date", `"-0001-12-31"`}, {"time(ms)", `"13:05:00.250"`}, {"time(ns, utc)", `"23:59:59.999999999"`},
		{"timestamp(us, utc)", `"10000-02-29T13:05:00.250000Z"`}, {"wide_timestamp", `"0001-01-01T00:00:00.000000001"`},
		{"string", `" \"é\"\r\n"`}, {"string", `""`}, {"enum", `"RED"`}, {"json", `"{\"a\": 1}"`}, {"binary", `"AAE="`}, {"fixed(1)", `"/w=="`},
		{"uuid", `"123e4567-e89b-12d3-a456-426614174000"`}, {"bson", `"BQAAAAA="`}, {"interval", `"AQAAAAIAAAADAAAA"`},
		{"geometry", `"AQcAAAAAAAAA"`}, {"geography", `"AQcAAAAAAAAA"`},
		{"map<int32 not null id 70, list<string> id 71>", `{"1":[],"2":null}`}, {"struct<a: int8 not null id 72, b: struct<c: bool>>", `{"a":1,"b":{"c":null}}`},
	} {
		schema += fmt.Sprintf("c%d: %s id %d\n", i, c[0], i)
		row, nulls = row+fmt.Sprintf(`,"c%d":%s`, i, c[1]), nulls+fmt.Sprintf(`,"c%d":null`, i)
	}
	rows := "{" + row[1:] + "}\n{" + nulls[1:] + "}\n"
	sh.save("schema", schema)
	sh.pipe(rows).output("convert - 1.parquet --schema schema")
	sh.pipe(sh.output("cat 1.parquet --format csv")).output("convert - 2.parquet --schema schema")
	sh.output("convert 2.parquet 3.parquet --compression lz4")
	for _, name := range []string{"1.parquet", "2.parquet", "3.parquet"} {
		sh.prints(rows, "cat "+name)
		sh.prints(schema, "schema "+name)
	}
	sh.pipe(rows+`{"c2":128}`).ends(exitFailed, `standard input: line 3, column c2: "128" does not fit int8`, "convert - 1.parquet --schema schema --overwrite")
	sh.prints(rows, "cat 1.parquet")
}

func TestConvertBetweenTheFormats(t *testing.T) {
	sh := newShell(t)
	sh.output("convert trips.parquet trips.carbondata --sort-by city,id --inverted city --compression zstd")
	sh.output("convert trips.carbondata grouped --to carbondata --group km,fare")
	sh.output("convert grouped back.parquet")
	for _, name := range []string{"trips.carbondata", "grouped", "back.parquet"} {
		sh.prints("ok: 12 rows\n", "verify "+name)
		sh.prints("id,started,fare\n10,2025-03-03T11:00:00.000Z,48.5\n2,2025-03-01T08:10:00.000Z,7.4\n", "cat --format csv --columns id,started,fare --offset 2 --limit 2 "+name)
	}
	long := sh.pipe("s\n" + strings.Repeat("x\n", 700_000) + strings.Repeat("y", 40_000))
	long.ends(exitFailed, "--long-strings", "convert - long.carbondata")
	long.output("convert - long.carbondata --long-strings s")
	sh.prints(`{"s":"`+strings.Repeat("y", 40_000)+"\"}\n", "cat long.carbondata --offset 700000")
	fine := sh.pipe("t\n2025-03-01T07:45:00.000001Z\n")
	fine.ends(exitFailed, "column t, row 0", "convert - fine.carbondata")
	fine.ends(0, "colophon: column t", "convert - fine.carbondata --lossy")
	sh.prints(`{"t":"2025-03-01T07:45:00.000Z"}`+"\n", "cat fine.carbondata")
}

func TestOutIsNotAnInput(t *testing.T) {
	sh := newShell(t)
	before := sh.load("trips.parquet")
	sh.save("parts/a.parquet", before)
	sh.save("text", "a\n1\n")
	sh.save("schema", "a: int8")
	must.Succeed(t, os.Link("trips.parquet", "linked.parquet"))
	for _, operands := range []string{
		"trips.parquet ./trips.parquet", "trips.csv trips.parquet linked.parquet", "t*.parquet trips.parquet",
		"parts/a.parquet parts --to carbondata", "text text", "text schema --schema schema",
	} {
		sh.ends(exitUsage, "is also an input", "convert --overwrite "+operands)
	}
	if sh.load("trips.parquet") != before || sh.load("parts/a.parquet") != before {
		t.Error("an input has changed")
	}
}

func TestKillingConvertLosesNothing(t *testing.T) {
	sh := newShell(t)
	const rows = 100_000
	var csv strings.Builder
	for i := range rows {
		fmt.Fprintf(&csv, "%d,name %d\n", i, i*7919%rows)
	}
	sh.save("in.csv", "id,name\n"+csv.String())
	r := rand.New(rand.NewPCG(9, 9))
	for _, out := range []string{"out.parquet", "out.carbondata"} {
		args := []string{"convert", "in.csv", out, "--row-group-size", "256K", "--sort-by", "name", "--overwrite"}
		start := time.Now()
		must.Succeed(t, process(t, args...).Run())
		whole, stopped := time.Since(start), 0
		for i := range 12 {
			if testmode.Omits(i) {
				continue
			}
			sh.output("convert trips.csv --overwrite " + out)
			before, signal := sh.list(), []os.Signal{os.Kill, os.Interrupt}[i%2]
			if runtime.GOOS == "windows" {
				signal = os.Kill
			}
			cmd := process(t, args...)
			must.Succeed(t, cmd.Start())
			time.Sleep(time.Duration(r.Float64() * float64(whole) * float64(i) / 10))
			if err := cmd.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
				must.Succeed(t, err)
			}
			err, got := cmd.Wait(), sh.output("verify "+out)
			if got == "ok: 12 rows\n" && err != nil {
				stopped++
			} else if got != fmt.Sprintf("ok: %d rows\n", rows) {
				t.Fatalf("%s after %v: %s, %v", out, signal, got, err)
			}
			visible, _ := filepath.Glob("[^.]*")
			if signal == os.Interrupt && sh.list() != before || slices.ContainsFunc(visible, func(name string) bool { return !strings.Contains(before, name) }) {
				t.Fatalf("after %v the folder has %s", signal, sh.list())
			}
		}
		if stopped == 0 {
			t.Errorf("%s: no run was stopped", out)
		}
	}
}

func TestProgressLine(t *testing.T) {
	var out strings.Builder
	p, measured := progress{w: &out}, make(chan bool, 100)
	p.show("converting", func() (float64, int64) {
		measured <- true
		return 0.5, 7
	})
	<-measured
	p.end()
	const line = "converting [===============               ]  50% 7 rows"
	if got := out.String(); !strings.HasPrefix(got, "\r"+line) || !strings.HasSuffix(got, "\r"+strings.Repeat(" ", len(line))+"\r") {
		t.Errorf("drew %q", got)
	}
}
