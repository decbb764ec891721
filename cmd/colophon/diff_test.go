package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
)

func TestDiff(t *testing.T) {
	sh := newShell(t)
	long := strings.Repeat("é", 300)
	sh.save("a.csv", "id,s,old\n1,x,1\n2,"+long+"a,1\n3,\"\",1\n")
	sh.save("b.csv", "s,id\nx,1\n"+long+"b,2\n,3\nz,4\n")
	sh.save("bad.parquet", sh.load("trips.parquet")[:500])
	sh.output("convert trips.parquet trips.carbondata")
	short := "…" + strings.Repeat("é", 20)
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"trips.csv trips.parquet", 0, "", "the tables are the same (12 rows)"},
		{"trips.parquet trips.carbondata", 1, "column started: timestamp(us, utc) in A, timestamp(ms, utc) in B\n", "in no value of the columns that they share (12 rows)"},
		{"trips.parquet trips.carbondata --ignore-types", 0, "", "the same values (12 rows)"},
		{"a.csv b.csv", 1, "column old: only in A: int64\norder of columns: id, s in A, s, id in B\nrows: 3 in A, 4 in B\n" +
			"row 1, s: " + short + `a" in A, ` + short + "b\" in B\nrow 2, s: \"\" in A, null in B\nrow 3: only in B: {\"s\":\"z\",\"id\":4}\n", "the tables differ\n"},
		{"a.csv b.csv --columns s --where id=3 --stats", 1, "row 0, s: \"\" in A, null in B\n", "differ\n{\"reads\""},
		{"a.csv b.csv --columns s --where id=3 --limit 0", 1, "", "the tables differ, in more than"},
		{"a.csv b.csv --columns id --where id<4", 0, "", "the same (3 rows)"},
		{"a.csv b.csv --ignore-types --where id=1", 1, "column old: only in A: int64\n", "differ in their schemas"},
		{"trips.parquet bad.parquet", 1, "", "the tables could not be compared: bad.parquet"},
		{"a.csv", exitUsage, "", "expected A and B"},
		{"a.csv b.csv --where (", exitUsage, "", "--where"},
	} {
		status, stdout, stderr := sh.run("diff " + c.line)
		if status != c.status || stdout != c.stdout || !strings.Contains(stderr, c.stderr) {
			t.Errorf("%s: status %d\n%s%s", c.line, status, stdout, stderr)
		}
	}

	r, w := io.Pipe()
	r.Close()
	if status := run(t.Context(), []string{"diff", "a.csv", "b.csv"}, nil, w, io.Discard); status != 1 {
		t.Errorf("into a closed pipe: status %d", status)
	}
}

func TestATableEqualsItsText(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "s: string, f: float32, d: decimal(9, 2), b: binary, m: map<string, float32>, v: variant, l: list<struct<s: string>>")
	const rows = `{"s":"1.50","f":0.1,"d":"0.10","b":"AAE=","m":{"a":0.1},"v":{"a":1},"l":[{"s":"2025-01-01 10:00"}]}
{"s":"2","f":"NaN","m":{"b":null},"v":{"b":[2]},"l":[]}
{}
`
	sh.pipe(rows).output("convert - t.parquet --schema schema")
	sh.equalsItsText("t.parquet", "3 rows", [][2]string{
		{"1.50", "1.5"}, {"0.1,", "0.100000001,"}, {"0.1}", "0.100000001}"}, {"AAE=", "AAI="}, {"[2]", "[3]"}, {"10:00", "10:00:00"},
	})
}

// equalsItsText checks that a table has the values of its CSV and its JSON, until one of the changes is made to them.
func (sh shell) equalsItsText(table, rows string, changes [][2]string) {
	sh.Helper()
	for _, format := range []string{"csv", "jsonl"} {
		text := sh.output("cat " + table + " --format " + format)
		sh.pipe(text).ends(0, "the same values ("+rows+")", "diff --ignore-types - "+table)
		for _, change := range changes {
			sh.save("changed."+format, strings.Replace(text, change[0], change[1], 1))
			sh.ends(1, "the tables differ\n", "diff "+table+" --ignore-types changed."+format)
		}
	}
}

func TestDiffComparesANamedRangeIndex(t *testing.T) {
	sh := newPeerShell(t)
	sh.save("same.csv", "sales,year\n30,2021\n10,2022\n20,2023\n")
	sh.save("later.csv", "sales,year\n30,2021\n10,2022\n20,2024\n")
	sh.ends(0, "the tables are the same", "diff pandas-range.parquet same.csv")
	sh.ends(0, "(1 row)", "diff same.csv pandas-range.parquet --where year=2022 --columns year")
	if _, got, _ := sh.run("diff pandas-range.parquet later.csv"); got != "row 2, year: 2023 in A, 2024 in B\n" {
		t.Errorf("got %q", got)
	}
}

func TestARangeIndexIsNotHiddenByAColumnOfItsName(t *testing.T) {
	sh := newPeerShell(t)
	sh.save("keyed/year=1/a.parquet", sh.load("pandas-range.parquet"))
	sh.save("mixed/a.parquet", sh.load("pandas-range.parquet"))
	sh.pipe("sales,year\n1,last\n").output("convert - mixed/b.parquet")
	for _, folder := range []string{"keyed", "mixed"} {
		for _, line := range []string{"diff F F", "convert F F.csv", "convert F F.parquet"} {
			line = strings.ReplaceAll(line, "F", folder)
			sh.ends(exitFailed, "a.parquet: column year: the file has this pandas index only as a range", line)
			sh.output(line + " --columns sales")
		}
	}
}

func TestDiffComparesWhatValuesStandFor(t *testing.T) {
	sh := newShell(t)
	sh.save("schema", "g: binary")
	sh.save("g.jsonl", `{"g":"AQ=="}`)
	sh.output("convert g.jsonl bare --schema schema")
	for name, claims := range map[string]string{
		"degrees": "", "also-degrees": `,"crs":"EPSG:4326"`, "metres": `,"crs":"EPSG:3857"`, "curved": `,"edges":"spherical"`,
	} {
		sh.output("convert bare "+name, "--metadata", `geo={"version":"1.1.0","primary_column":"g","columns":{"g":{"encoding":"WKB"`+claims+`}}}`)
	}
	for path, name := range map[string]string{"dm/1": "degrees", "dm/2": "metres", "md/1": "metres", "md/2": "degrees"} {
		sh.save(path, sh.load(name))
	}
	for line, want := range map[string]string{
		"dm dm":                         "",
		"dm md":                         "column g: in OGC:CRS84 (rows: 1), then in EPSG:3857 (rows: 1) in A, in EPSG:3857 (rows: 1), then in OGC:CRS84 (rows: 1) in B\n",
		"degrees also-degrees":          "",
		"degrees metres --ignore-types": "column g: in OGC:CRS84 in A, in EPSG:3857 in B\n",
		"degrees curved":                "column g: in OGC:CRS84 in A, in OGC:CRS84 with spherical edges in B\n",
		"metres bare":                   "column g: in EPSG:3857 in A, of no further type in B\n",
		"metres bare --ignore-types":    "",
		"metres g.jsonl --ignore-types": "",
	} {
		if status, got, _ := sh.run("diff " + line); got != want || status != min(len(want), 1) {
			t.Errorf("%s: status %d and %q", line, status, got)
		}
	}
	sh.ends(0, "column g: the values are in EPSG:3857, which text does not say", "convert metres metres.csv")
}

func TestAVariantEqualsItsText(t *testing.T) {
	sh := newShell(t)
	type row struct {
		V any `column:"v,variant"`
	}
	noon := time.Date(2020, 1, 2, 12, 0, 0, 0, time.UTC)
	must.Succeed(t, columnar.WriteFile("v.parquet", []row{{noon}, {float32(0.1)}, {[]byte{0, 1}}, {[]any{json.Number("1.50"), "7"}}}, nil))
	sh.equalsItsText("v.parquet", "4 rows", [][2]string{{"T12", "T13"}, {"0.1", "0.100000001"}, {"AAE=", "AAI="}, {"1.5", "1.6"}, {"7", "7.0"}})
}

func TestAVariantsOwnNullIsTheNullOfText(t *testing.T) {
	sh := newShell(t)
	sh.save("own", "v: variant not null")
	sh.save("column", "v: variant")
	sh.save("null.jsonl", `{"v":null} {"v":1}`)
	sh.save("other.jsonl", `{"v":"null"} {"v":1}`)
	sh.output("convert null.jsonl own.parquet --schema own")
	sh.output("convert null.jsonl column.parquet --schema column")
	for _, table := range []string{"own.parquet", "column.parquet"} {
		sh.ends(0, "the same values", "diff --ignore-types null.jsonl "+table)
		sh.ends(1, "the tables differ", "diff --ignore-types other.jsonl "+table)
	}
	if _, got, _ := sh.run("diff own.parquet column.parquet --ignore-types"); got != "row 0, v: null (a variant's own) in A, null in B\n" {
		t.Errorf("got %q", got)
	}
}
