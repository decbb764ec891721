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
