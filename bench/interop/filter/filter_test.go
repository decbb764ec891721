// Package filter gives the same random conditions to Colophon and to DuckDB, on
// files that each has written.
package filter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var shape = randtable.Options{Depth: 1, Tame: true, Kinds: []column.Kind{
	column.Bool, column.Int8, column.Int16, column.Int32, column.Int64, column.Uint8, column.Uint32, column.Uint64,
	column.Float32, column.Float64, column.Decimal, column.Date, column.Timestamp, column.String, column.String,
}}

type job struct {
	Path       string   `json:"path"`
	Conditions []string `json:"conditions"`
}

// literal writes an argument in a way that both programs read.
func literal(arg any) string {
	switch x := arg.(type) {
	case nil:
		return "null"
	case string:
		return "'" + strings.ReplaceAll(x, "'", "''") + "'"
	case time.Time:
		return x.Format("'2006-01-02 15:04:05.999999999'")
	case *big.Rat:
		digits, _ := x.FloatPrec()
		return literal(x.FloatString(digits))
	case float32, float64:
		if f := reflect.ValueOf(x).Float(); !math.IsInf(f, 0) {
			return fmt.Sprintf("%.17e", f)
		}
		return literal(strings.TrimPrefix(fmt.Sprint(x), "+"))
	case []any:
		return "(" + literal(x[0]) + ", " + literal(x[1]) + ")"
	}
	return fmt.Sprint(arg)
}

// soften removes what DuckDB holds differently: NaN, which it puts above every
// number, and nanoseconds in UTC, which it cuts to microseconds.
func soften(vectors []column.Vector) {
	for _, v := range vectors {
		soften(v.Children)
		switch v.Type.Kind {
		case column.Float32:
			replaceNaN(column.Values[float32](v))
		case column.Float64:
			replaceNaN(column.Values[float64](v))
		case column.Timestamp:
			v.Type.UTC = v.Type.UTC && v.Type.Unit != column.Nanos
		}
	}
}

func replaceNaN[T float32 | float64](values []T) {
	for i, x := range values {
		if math.IsNaN(float64(x)) {
			values[i] = 0.5
		}
	}
}

func newJob(t *testing.T, seed uint64, path string) job {
	r := rand.New(rand.NewPCG(seed, 8))
	s := randtable.Schema(r, shape)
	s.Fields = append(s.Fields, tabletest.Schema(t, "id: int64 not null").Fields...)
	b := randtable.Batch(r, s, 1+r.IntN(6000), shape)
	ids := column.Values[int64](b.Columns[len(s.Fields)-1])
	for i := range ids {
		ids[i] = int64(i)
	}
	soften(b.Columns)
	tabletest.Write(t, path, s, b, tabletest.RandomOptions(r, s, columnar.Parquet), b.Len/3, b.Len/2)
	return job{path, conditions(r, s, b)}
}

func conditions(r *rand.Rand, s column.Schema, b *column.Batch) (all []string) {
	for len(all) < 25 {
		f := randtable.NewFilter(r, s, b)
		parts := strings.Split(f.Text, "?")
		for i, arg := range f.Args {
			parts[i] += literal(arg)
		}
		// DuckDB's text ends at a NUL, and has no half characters.
		if cond := strings.Join(parts, ""); !strings.Contains(cond, "\x00") && strings.ToValidUTF8(cond, "") == cond {
			all = append(all, cond)
		}
	}
	return all
}

// An answer has the ids that DuckDB finds for each condition of a job.
type answer struct{ Loaded, Pushed [][]int64 }

func askDuckDB(t *testing.T, jobs []job) (answers []answer) {
	if exec.Command("python3", "-c", "import duckdb").Run() != nil {
		sharedtest.Missing(t, "duckdb")
	}
	cmd := exec.Command("python3", "duck.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must.Get(json.Marshal(jobs))), os.Stderr
	response, err := cmd.Output()
	must.Succeed(t, err, json.Unmarshal(response, &answers))
	return answers
}

func ids(t *testing.T, table *columnar.Table, cond string) (ids []int64) {
	for b, err := range table.Batches(t.Context(), columnar.Query{Columns: []string{"id"}, Where: columnar.Where(cond)}) {
		if err != nil {
			t.Fatalf("%s: %v", cond, err)
		}
		ids = append(ids, column.Values[int64](b.Columns[0])...)
	}
	slices.Sort(ids)
	return ids
}

func TestFiltersAgreeWithDuckDB(t *testing.T) {
	dir, jobs := t.TempDir(), []job{}
	for seed := range uint64(60) {
		jobs = append(jobs, newJob(t, seed, filepath.Join(dir, fmt.Sprint(seed))))
	}
	answers := askDuckDB(t, jobs)
	for seed, j := range jobs {
		ours, theirs := tabletest.Open(t, j.Path, nil), tabletest.Open(t, j.Path+".duck", nil)
		for i, cond := range j.Conditions {
			want := answers[seed].Loaded[i]
			for how, got := range map[string][]int64{
				"we find in our file": ids(t, ours, cond), "we find in DuckDB's file": ids(t, theirs, cond), "DuckDB finds by our indexes": answers[seed].Pushed[i],
			} {
				if !slices.Equal(got, want) {
					t.Errorf("seed %d, %.300s: %s %d rows, want %d\n%v", seed, cond, how, len(got), len(want), ours.Schema())
				}
			}
		}
	}
}

func TestEvolvingTablesAgreeWithDuckDB(t *testing.T) {
	var jobs []job
	var dirs []string
	for seed := range uint64(40) {
		r, dir, twin := rand.New(rand.NewPCG(seed, 10)), t.TempDir(), filepath.Join(t.TempDir(), "twin")
		if h := tabletest.WriteHistory(t, r, dir, twin, soften); h.Live.Len > 0 {
			dirs = append(dirs, dir)
			jobs = append(jobs, job{twin, conditions(r, h.Schema, h.Live)})
		}
	}
	for i, answer := range askDuckDB(t, jobs) {
		table := tabletest.Open(t, dirs[i], nil)
		for k, cond := range jobs[i].Conditions {
			if got, want := ids(t, table, cond), answer.Loaded[k]; !slices.Equal(got, want) {
				t.Errorf("table %d, %.300s: %d rows, and DuckDB finds %d\n%v", i, cond, len(got), len(want), table.Schema())
			}
		}
	}
}
