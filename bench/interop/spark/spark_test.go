// Package spark exchanges a partitioned table with Apache Spark, on a cluster of two
// executors on loopback. It needs Java and pyspark, and runs only when asked:
//
//	go test ./interop/spark -spark
package spark

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var wanted = flag.Bool("spark", false, "start a local Spark cluster")

const (
	days, groups, groupRows = 4, 5, 5000
	allRows                 = days * groups * groupRows
)

// write makes a file in a folder for each day.
func write(t *testing.T, dir string) {
	const schema = "id: int64, token: string, city: string, fare: decimal(9, 2), at: timestamp(us, utc), stops: list<int32>"
	for day := range days {
		var texts []string
		for group := range groups {
			var rows strings.Builder
			for i := range groupRows {
				id := (day*groups+group)*groupRows + i
				fmt.Fprintf(&rows, `{"id":%d,"token":"t%d","city":%s,"fare":"%d.25","at":%q,"stops":%s}`+"\n", id, id*7919%allRows,
					[]string{`"Oslo"`, `"São Paulo"`, `"a/b=c: 5%"`, "null"}[id%4], id/10-100,
					time.Unix(1.7e9+int64(id), 5000).UTC().Format(time.RFC3339Nano), []string{"null", "[]", "[1,null]"}[id%3])
			}
			texts = append(texts, rows.String())
		}
		tabletest.WriteJSON(t, filepath.Join(dir, fmt.Sprintf("day=2025-03-0%d", day+1), "part.parquet"), schema, texts...)
	}
}

func TestSpark(t *testing.T) {
	if !*wanted {
		t.Skip("run with -spark")
	}
	queries := []struct {
		where       string
		mostScanned int64
	}{
		{"id >= 0", allRows},
		{"id = 54321", groupRows},
		{"fare < -50.00", groupRows},
		{"at >= timestamp '2023-11-16 01:30:00'", groupRows},
		{"day = date '2025-03-02' and city = 'São Paulo'", allRows / days},
		{"city = 'Paris'", 0},
		{"token in ('t17', 't4000') or city is null", allRows},
	}
	dir := t.TempDir()
	ours, theirs := filepath.Join(dir, "ours"), filepath.Join(dir, "theirs")
	write(t, ours)
	script, err := filepath.Abs("cluster.py")
	must.Succeed(t, err)
	cmd, log := exec.Command("python3", script, ours, theirs), new(bytes.Buffer)
	for _, q := range queries {
		cmd.Args = append(cmd.Args, q.where)
	}
	cmd.Dir, cmd.Stderr, cmd.Env = dir, log, append(cmd.Environ(), "LC_ALL=C.UTF-8")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	var spark struct {
		Executors int
		Answers   []struct {
			Rows, IDs, Scanned int64
			Pushed             string
		}
	}
	must.Succeed(t, json.Unmarshal(out[bytes.LastIndex(out, []byte(`{"executors"`)):], &spark))
	if spark.Executors != 2 {
		t.Errorf("%d executors", spark.Executors)
	}

	tables := []*columnar.Table{tabletest.Open(t, ours, nil), tabletest.Open(t, theirs, nil)}
	for i, q := range queries {
		a := spark.Answers[i]
		t.Logf("%s: %+v", q.where, a)
		if a.Pushed == "[]" || a.Scanned > q.mostScanned {
			t.Errorf("%s was not pushed down", q.where)
		}
		for _, table := range tables {
			if rows, ids := totalBySplits(t, table, q.where); rows != a.Rows || ids != a.IDs {
				t.Errorf("%s: we find %d rows whose ids total %d", q.where, rows, ids)
			}
		}
	}
	// Spark stores a timestamp as INT96, which has nine digits and no zone.
	q := columnar.Query{Columns: []string{"id", "token", "city", "day", "fare", "stops", "at"}}
	want := strings.ReplaceAll(tabletest.Rows(t, tables[0], q), `Z"}`, `000"}`)
	if got := tabletest.Rows(t, tables[1], q); !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(want))) {
		t.Errorf("Spark's rows differ:\n%.300s\nwant\n%.300s", got, want)
	}
}

func totalBySplits(t *testing.T, table *columnar.Table, where string) (rows, ids int64) {
	for split := range slices.Chunk(table.Splits(), 1) {
		for b, err := range table.Batches(t.Context(), columnar.Query{Columns: []string{"id"}, Where: columnar.Where(where), Splits: split}) {
			must.Succeed(t, err)
			for _, id := range column.Values[int64](b.Columns[0]) {
				rows, ids = rows+1, ids+id
			}
		}
	}
	return rows, ids
}
