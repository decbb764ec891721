package main

import (
	"io"
	"strings"
	"testing"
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
	for _, format := range []string{"csv", "jsonl"} {
		text := sh.output("cat t.parquet --format " + format)
		sh.pipe(text).ends(0, "the same values (3 rows)", "diff - t.parquet --ignore-types")
		for _, change := range [][2]string{{"1.50", "1.5"}, {"0.1,", "0.100000001,"}, {"0.1}", "0.100000001}"}, {"AAE=", "AAI="}, {"[2]", "[3]"}, {"10:00", "10:00:00"}} {
			sh.save("changed."+format, strings.Replace(text, change[0], change[1], 1))
			sh.ends(1, "the tables differ\n", "diff t.parquet --ignore-types changed."+format)
		}
	}
}
