// Command convert times the colophon command beside DuckDB: text to Parquet, Parquet to
// text, and Parquet into partitions. Both infer the types, use their default options and get the
// same number of threads. It needs python3 with duckdb.
//
// Colophon's time is that of the whole process, which syncs its output. DuckDB's
// leaves out starting Python and loading the module.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
)

//go:embed duck.py
var script string

var binary = flag.String("colophon", "", "the `path` of the colophon command; by default it is built")

var modes = []string{", 1 thread, CPU", ", 2 threads, elapsed"}

// duck runs a statement, and returns its CPU and elapsed time and its first value.
func duck(threads int, sql string) (cpu, wall time.Duration, value string) {
	cmd := exec.Command("python3", "-c", script, strconv.Itoa(threads), sql)
	cmd.Stderr = os.Stderr
	measure.Must(fmt.Sscan(string(measure.Must(cmd.Output())), (*int64)(&cpu), (*int64)(&wall), &value))
	return cpu, wall, value
}

// colophon runs the command, with its standard output going to a file if one is named.
func colophon(threads int, stdout string, args ...string) (cpu, wall time.Duration) {
	cmd := exec.Command(*binary, append(args, "--threads", strconv.Itoa(threads))...)
	cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(threads))
	start := time.Now()
	if stdout != "" {
		f := measure.Must(os.Create(stdout))
		defer f.Close()
		cmd.Stdout = f
	}
	measure.Check(cmd.Run())
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(start)
}

// fingerprint is DuckDB's sum of the hashes of a file's rows.
func fingerprint(path string) string {
	_, _, sum := duck(2, fmt.Sprintf("select sum(hash(t)) from '%s' t", path))
	return sum
}

// compare times one conversion, in CPU time on one thread and in elapsed time on
// two, and checks that both outputs have the same rows.
func compare(dir, name, in, format string) {
	ours, theirs := filepath.Join(dir, "colophon."+format), filepath.Join(dir, "duckdb."+format)
	size := func(path string) func() string {
		return func() string { return fmt.Sprintf("%.1f MB", float64(measure.Must(os.Stat(path)).Size())/1e6) }
	}
	both := false
	for threads, mode := range modes {
		threads++
		pick := func(cpu, wall time.Duration) time.Duration { return []time.Duration{cpu, wall}[threads-1] }
		results := measure.Compare(name+mode,
			measure.Case{Peer: "DuckDB", Note: size(theirs), Self: func() time.Duration {
				cpu, wall, _ := duck(threads, fmt.Sprintf("copy (from '%s') to '%s'", in, theirs))
				return pick(cpu, wall)
			}},
			measure.Case{Peer: "colophon", Note: size(ours), Self: func() time.Duration {
				if format == "parquet" {
					os.Remove(ours) // convert does not replace a file
					return pick(colophon(threads, "", "convert", in, ours))
				}
				return pick(colophon(threads, ours, "cat", in, "--format", format))
			}})
		both = both || len(results) == 2
	}
	if both && fingerprint(ours) != fingerprint(theirs) {
		log.Panicf("%s: the two outputs have different rows", name)
	}
	os.Remove(ours)
	os.Remove(theirs)
}

func main() {
	flag.Parse()
	defer measure.Finish()
	dir := measure.Must(os.MkdirTemp("", "colophon-convert"))
	defer os.RemoveAll(dir)
	if *binary == "" {
		*binary = filepath.Join(dir, "colophon.exe")
		build := exec.Command("go", "build", "-o", *binary, "github.com/colophon/colophon/cmd/colophon")
		build.Stderr = os.Stderr
		measure.Check(build.Run())
	}
	for _, job := range []struct{ name, from, to string }{
		{"CSV to Parquet", "csv", "parquet"},
		{"JSON Lines to Parquet", "jsonl", "parquet"},
		{"Parquet to JSON Lines", "parquet", "jsonl"},
		{"Parquet to CSV", "parquet", "csv"},
	} {
		if !selected(job.name) {
			continue
		}
		// The peer makes the inputs from the table's first million rows.
		in := strings.TrimSuffix(lineitem.CSV(), "csv") + job.from
		if _, err := os.Stat(in); err != nil {
			duck(2, fmt.Sprintf("copy (from '%s') to '%s' (use_tmp_file true)", lineitem.CSV(), in))
		}
		compare(dir, job.name, in, job.to)
	}
	for _, job := range []struct{ name, key string }{
		{"100 partitions by scattered integers", "l_partkey % 100"},
		{"100 partitions by scattered strings", "'tenant ' || l_suppkey % 100"},
		{"100 partitions by dates in order", "date '2025-01-01' + (ntile(100) over (order by l_orderkey))::int"},
	} {
		if selected(job.name) {
			partition(dir, job.name, job.key)
		}
	}
}

// partition times the writing of the whole table into 100 partitions. key is in SQL.
func partition(dir, name, key string) {
	in := filepath.Join(dir, "keyed.parquet")
	ours, theirs := filepath.Join(dir, "colophon"), filepath.Join(dir, "duckdb")
	duck(2, fmt.Sprintf("copy (select *, %s as part from '%s' order by l_orderkey) to '%s'", key, lineitem.Parquet("snappy"), in))
	size := func(folder string) func() string {
		return func() string {
			files := measure.Must(filepath.Glob(folder + "/*/*"))
			var bytes int64
			for _, path := range files {
				bytes += measure.Must(os.Stat(path)).Size()
			}
			return fmt.Sprintf("%.1f MB in %d files", float64(bytes)/1e6, len(files))
		}
	}
	both := false
	for threads, mode := range modes {
		threads++
		pick := func(cpu, wall time.Duration) time.Duration { return []time.Duration{cpu, wall}[threads-1] }
		results := measure.Compare(name+mode,
			measure.Case{Peer: "DuckDB", Note: size(theirs), Self: func() time.Duration {
				os.RemoveAll(theirs)
				cpu, wall, _ := duck(threads, fmt.Sprintf("copy (from '%s') to '%s' (format parquet, partition_by part)", in, theirs))
				return pick(cpu, wall)
			}},
			measure.Case{Peer: "colophon", Note: size(ours), Self: func() time.Duration {
				os.RemoveAll(ours)
				return pick(colophon(threads, "", "convert", in, ours, "--partition-by", "part"))
			}})
		both = both || len(results) == 2
	}
	if both && fingerprint(ours+"/*/*.parquet") != fingerprint(theirs+"/*/*.parquet") {
		log.Panicf("%s: the two outputs have different rows", name)
	}
}

func selected(name string) bool {
	for _, mode := range modes {
		if measure.Selected(name+mode, "DuckDB") || measure.Selected(name+mode, "colophon") {
			return true
		}
	}
	return false
}
