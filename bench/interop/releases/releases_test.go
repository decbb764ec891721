// Package releases checks filters on files that old releases of pyarrow, Polars, DuckDB
// and fastparquet write. A wrong answer points to a flaw in a writer's statistics or
// indexes that the reader's knownQuirks lacks. It runs only when asked:
//
//	go test ./interop/releases -releases -v -timeout 30m
//
// It needs python3.7, python3.8 and python3.12 on PATH, each with pip, and installs the
// releases in colophon-releases in the user's cache folder. With -artifacts it keeps each
// release's files, and in refused.txt what the release could not write.
package releases

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var wanted = flag.Bool("releases", false, "install old releases of other writers with pip")

// releases has a version of Python, a writer, and what else that needs.
var releases = []string{
	"3.7 pyarrow==0.11.1 numpy==1.19.5",
	"3.8 pyarrow==2.0.0 numpy==1.19.5",
	"3.8 pyarrow==4.0.1 numpy==1.19.5",
	"3.8 pyarrow==6.0.1",
	"3.8 pyarrow==8.0.0",
	"3.8 pyarrow==10.0.1",
	"3.8 pyarrow==11.0.0",
	"3.8 pyarrow==13.0.0",
	"3.12 pyarrow==27.0.0",
	"3.8 polars==0.7.3 numpy==1.19.5",
	"3.8 polars==0.13.62 pyarrow==8.0.0",
	"3.8 polars==0.18.15 pyarrow==13.0.0",
	"3.8 polars==0.20.31 pyarrow==13.0.0",
	"3.12 polars==1.36.1 pyarrow==27.0.0",
	"3.12 polars==1.44.2 pyarrow==27.0.0",
	"3.12 polars==2.2.0 pyarrow==27.0.0",
	"3.8 duckdb==0.2.2",
	"3.8 duckdb==0.3.4",
	"3.8 duckdb==0.7.1",
	"3.8 duckdb==0.10.3",
	"3.12 duckdb==1.2.2",
	"3.12 duckdb==1.5.6",
	"3.12 duckdb==2.0.1",
	"3.8 fastparquet==0.8.0 pandas==1.2.5 numpy==1.21.6",
	"3.8 fastparquet==2022.12.0 pandas==1.5.3",
	"3.8 fastparquet==2023.10.1 pandas==2.0.3",
	"3.12 fastparquet==2024.11.0 pandas==2.2.3",
	"3.12 fastparquet==2026.11.0 pandas==3.1.2",
}

// damaged matches files with malformed pages, which pyarrow and DuckDB refuse too.
var damaged = regexp.MustCompile(`polars==0.18.15/category-nested|polars==0.20.31/(category-nested-v2|decimal.(24|38),2.-nested)`)

func TestReleases(t *testing.T) {
	if !*wanted {
		t.Skip("run with -releases")
	}
	for _, release := range releases {
		words := strings.Fields(release)
		t.Run(words[1], func(t *testing.T) {
			t.Parallel()
			python := "python" + words[0]
			packages := filepath.Join(must.Get(os.UserCacheDir()), "colophon-releases", strings.Join(words, "_"))
			install(t, python, packages, words[1:])
			library, _, _ := strings.Cut(words[1], "==")
			dir := t.ArtifactDir()
			cmd := exec.Command(python, "-S", "write.py", library, dir)
			cmd.Env = append(cmd.Environ(), "PYTHONPATH="+packages, "POLARS_ACTIVATE_DECIMAL=1")
			refused := run(t, cmd)
			must.Succeed(t, os.WriteFile(filepath.Join(dir, "refused.txt"), refused, 0o666))
			paths := must.Get(filepath.Glob(filepath.Join(dir, "*.parquet")))
			if len(paths) < 10 {
				t.Fatalf("only %d files were written:\n%s", len(paths), refused)
			}
			var c checker
			for _, path := range paths {
				t.Run(filepath.Base(path), func(t *testing.T) {
					if damaged.MatchString(t.Name()) {
						t.Skip("the writer damages this file")
					}
					c.checkFile(t, path)
					c.files++
				})
			}
			t.Logf("%s: %d files, %d filters, %d of them pruned", words[1], c.files, c.filters, c.pruned)
		})
	}
}

func install(t *testing.T, python, dir string, requirements []string) {
	if _, err := os.Stat(dir); err == nil {
		return
	}
	partial := dir + ".partial"
	must.Succeed(t, os.RemoveAll(partial))
	cmd := exec.Command(python, "-m", "pip", "install", "--no-compile", "--only-binary", ":all:", "--target", partial)
	cmd.Args = append(cmd.Args, requirements...)
	run(t, cmd)
	must.Succeed(t, os.Rename(partial, dir))
}

func run(t *testing.T, cmd *exec.Cmd) []byte {
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &log)
	}
	return out
}

// A checker compares filtered scans with full scans, and counts them.
type checker struct{ files, filters, pruned int }

func (c *checker) checkFile(t *testing.T, path string) {
	table := tabletest.Open(t, path, &columnar.Options{Concurrency: 1})
	for i, v := range tabletest.Load(t, table).Columns {
		c.checkColumn(t, table, table.Schema().Fields[i].Name, v)
	}
	// A range of rows makes the reader skip pages of the columns that are not tested.
	lines := slices.Collect(strings.Lines(tabletest.Rows(t, table, columnar.Query{})))
	for _, first := range []int{1100, 4000, 6000} {
		c.filters++
		q := columnar.Query{Where: columnar.Where("id >= ? and id < ?", first, first+100)}
		if tabletest.Rows(t, table, q) != strings.Join(lines[first:first+100], "") {
			t.Errorf("the 100 rows from %d differ from those of a full scan", first)
		}
	}
}

// checkColumn stops at a column's first wrong answer. A row's id is its position.
func (c *checker) checkColumn(t *testing.T, table *columnar.Table, name string, v column.Vector) {
	if v.Type.Kind == column.Struct {
		for i, member := range v.Children {
			c.checkColumn(t, table, name+"."+v.Type.Fields[i].Name, member)
		}
	}
	for _, f := range filters(v) {
		var got, want []int64
		for i := range v.Len {
			if f.keeps(i) {
				want = append(want, int64(i))
			}
		}
		var stats columnar.Stats
		q := columnar.Query{Columns: []string{"id"}, Where: columnar.Where(name+" "+f.test, f.args...), Stats: &stats}
		for b, err := range table.Batches(t.Context(), q) {
			must.Succeed(t, err)
			got = append(got, column.Values[int64](b.Columns[0])...)
		}
		c.filters++
		if stats.RowsScanned < table.NumRows() {
			c.pruned++
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s %s %.60q: %d rows, want %d", name, f.test, fmt.Sprint(f.args...), len(got), len(want))
			return
		}
	}
}

type filter struct {
	test  string
	args  []any
	keeps func(row int) bool
}

// filters returns tests of v at the values where bounds matter most: the least and the
// greatest of each stretch of rows, which include those of each row group.
func filters(v column.Vector) []filter {
	list := []filter{
		{"is null", nil, v.IsNull},
		{"is not null", nil, func(i int) bool { return !v.IsNull(i) }},
	}
	values, ranks := rank(v)
	var probes []int
	for stretch := range slices.Chunk(ranks, 1024) {
		ordered := slices.DeleteFunc(slices.Clone(stretch), func(r int) bool { return r < 0 })
		if len(ordered) > 0 {
			probes = append(probes, slices.Min(ordered), slices.Max(ordered), ordered[len(ordered)/2])
		}
	}
	if slices.Contains(ranks, nanRank) {
		list = append(list, filter{"= 'NaN'", nil, func(i int) bool { return ranks[i] == nanRank }})
	}
	slices.Sort(probes)
	probes = slices.Compact(probes)
	for n, p := range probes {
		other := probes[n/2]
		args := []any{values[p]}
		list = append(list,
			filter{"= ?", args, func(i int) bool { return ranks[i] == p }},
			filter{"!= ?", args, func(i int) bool { return ranks[i] != nullRank && ranks[i] != p }},
			filter{"< ?", args, func(i int) bool { return ranks[i] >= 0 && ranks[i] < p }},
			filter{"<= ?", args, func(i int) bool { return ranks[i] >= 0 && ranks[i] <= p }},
			filter{"> ?", args, func(i int) bool { return ranks[i] > p }},
			filter{">= ?", args, func(i int) bool { return ranks[i] >= p }},
			filter{"in (?, ?)", []any{values[p], values[other]}, func(i int) bool { return ranks[i] == p || ranks[i] == other }},
		)
	}
	return list
}

const nullRank, nanRank = -1, -2

// rank returns v's distinct values in order, as arguments of a filter, and each row's
// position among them. It returns nothing for a type without an order.
func rank(v column.Vector) (values []any, ranks []int) {
	ranker := numberRankers[v.Type.Kind]
	if ranker != nil {
		return ranker(v)
	}
	switch v.Type.Kind {
	case column.Bool:
		byName := func(a, b bool) int { return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b)) }
		return rankBy(v, func(i int) bool { return column.Values[bool](v)[i] }, byName)
	case column.Decimal:
		return rankBy(v, func(i int) *big.Rat { return decimal(v, i) }, (*big.Rat).Cmp)
	case column.Date, column.Timestamp, column.WideTimestamp:
		return rankBy(v, v.Time, time.Time.Compare)
	case column.Time:
		return rankBy(v, func(i int) time.Duration { return v.Time(i).Sub(time.Unix(0, 0)) }, cmp.Compare)
	case column.String, column.Enum, column.Binary, column.FixedBinary, column.UUID:
		return rankBy(v, v.Bytes, bytes.Compare)
	}
	return nil, nil
}

var numberRankers = map[column.Kind]func(column.Vector) ([]any, []int){
	column.Int8: rankNumbers[int8], column.Int16: rankNumbers[int16], column.Int32: rankNumbers[int32], column.Int64: rankNumbers[int64],
	column.Uint8: rankNumbers[uint8], column.Uint16: rankNumbers[uint16], column.Uint32: rankNumbers[uint32], column.Uint64: rankNumbers[uint64],
	column.Float16: rankNumbers[float32], column.Float32: rankNumbers[float32], column.Float64: rankNumbers[float64],
}

func rankNumbers[T interface {
	column.Value
	cmp.Ordered
}](v column.Vector) (values []any, ranks []int) {
	numbers := column.Values[T](v)
	values, ranks = rankBy(v, func(i int) T { return numbers[i] }, cmp.Compare)
	for i, x := range numbers {
		if math.IsNaN(float64(x)) {
			ranks[i] = nanRank
		}
	}
	return values, ranks
}

func rankBy[T any](v column.Vector, at func(int) T, compare func(T, T) int) (values []any, ranks []int) {
	ranks = slices.Repeat([]int{nullRank}, v.Len)
	all := make([]T, v.Len)
	var rows []int
	for i := range v.Len {
		if !v.IsNull(i) {
			all[i] = at(i)
			rows = append(rows, i)
		}
	}
	slices.SortFunc(rows, func(i, j int) int { return compare(all[i], all[j]) })
	for n, i := range rows {
		if n == 0 || compare(all[rows[n-1]], all[i]) != 0 {
			values = append(values, all[i])
		}
		ranks[i] = len(values) - 1
	}
	return values, ranks
}

func decimal(v column.Vector, i int) *big.Rat {
	unscaled := new(big.Int)
	if v.Type.Precision <= 18 {
		unscaled.SetInt64(column.Values[int64](v)[i])
	} else {
		b := v.Bytes(i)
		unscaled.SetBytes(b)
		if b[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	return new(big.Rat).SetFrac(unscaled, big.NewInt(int64(math.Pow10(v.Type.Scale))))
}
