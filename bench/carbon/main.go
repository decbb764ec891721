// Command carbon times Colophon's CarbonData reader and writer beside Apache's
// Java SDK, warmed up, in CPU time. It needs Java 17 or later, and Maven.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/colophon/colophon/bench/internal/javasdk"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
)

//go:embed Peer.java
var peerSource []byte

var (
	data = flag.String("data", filepath.Join(os.TempDir(), "colophon-bench"), "`folder` that keeps the benchmark files between runs")
	rows = flag.Int("rows", 2_000_000, "rows in the table")

	work string // a temporary folder
	jvm  *javasdk.Program
)

const java = "Java SDK"

func main() {
	flag.Parse()
	work = measure.Must(os.MkdirTemp("", "colophon-carbon"))
	defer os.RemoveAll(work)
	defer func() {
		if jvm != nil {
			measure.Check(jvm.Close())
		}
	}()
	defer measure.Finish()
	scans()
	openAndFetch()
	lookups()
	writes()
}

// ask has Java do a job, and returns the rows that it counted and its CPU time.
func ask(job ...string) (rows int, spent time.Duration) {
	if jvm == nil {
		source := filepath.Join(work, "Peer.java")
		measure.Check(os.WriteFile(source, peerSource, 0o644))
		jvm = measure.Must(javasdk.Start(work, source, []string{"-Xmx6g"}))
	}
	measure.Must(fmt.Sscan(string(measure.Must(jvm.Ask(job...))), &rows, &spent))
	return rows, spent
}

// kept returns the path of a file or folder, which it makes on the first run.
func kept(name string, build func(path string)) func() string {
	return sync.OnceValue(func() string {
		path := measure.Must(filepath.Abs(filepath.Join(*data, fmt.Sprintf("carbon-%d-%s", *rows, name))))
		if _, err := os.Stat(path); err != nil {
			measure.Check(os.MkdirAll(*data, 0o755))
			measure.Check(os.RemoveAll(path + ".new"))
			build(path + ".new")
			measure.Check(os.Rename(path+".new", path))
		}
		return path
	})
}

func ours(name string, times int, o columnar.WriterOptions) func() string {
	return kept(name, func(dir string) { create(dir, times**rows, o) })
}

var (
	sortBy = []string{key}

	plain   = ours("plain", 1, columnar.WriterOptions{})
	sorted  = ours("sorted", 1, columnar.WriterOptions{SortBy: sortBy})
	tenfold = ours("tenfold", 10, columnar.WriterOptions{SortBy: sortBy})
	grouped = ours("grouped", 1, columnar.WriterOptions{SortBy: sortBy, Groups: [][]string{otherColumns()}})
	text    = kept("text", func(name string) { printText(name, open(plain())) })

	loadText   = sync.OnceFunc(func() { ask("load", text(), declarations) })
	javaPlain  = kept("java-plain", func(dir string) { javaWrite(dir, *rows, nil) })
	javaSorted = kept("java-sorted", func(dir string) { javaWrite(dir, *rows, sortBy) })
)

func otherColumns() (names []string) {
	for _, f := range schema.Fields {
		if f.Name != key {
			names = append(names, f.Name)
		}
	}
	return names
}

func javaWrite(dir string, n int, sortBy []string) time.Duration {
	loadText()
	measure.Check(os.RemoveAll(dir))
	_, spent := ask(append([]string{"write", dir, strconv.Itoa(n)}, sortBy...)...)
	return spent
}

func open(dir string) *columnar.Table {
	return measure.Must(columnar.Open(context.Background(), dir, nil))
}

func count(t *columnar.Table, q columnar.Query) (n int) {
	for b, err := range t.Batches(context.Background(), q) {
		measure.Check(err)
		n += b.Len
	}
	return n
}

func expect(got, want int) {
	if got != want {
		log.Panicf("%d rows, not %d", got, want)
	}
}

// warmed returns a case for Java, which does the job some times before it counts.
func warmed(times int, job func() time.Duration) measure.Case {
	return measure.Case{Peer: java, Self: func() time.Duration {
		for ; times > 0; times-- {
			job()
		}
		return job()
	}}
}

func scans() {
	scan := map[string]func(*columnar.Table) int{
		"vectors": func(t *columnar.Table) int { return count(t, columnar.Query{}) },
		"rows": func(t *columnar.Table) (n int) {
			for _, err := range columnar.Rows[row](context.Background(), t, columnar.Query{}) {
				measure.Check(err)
				n++
			}
			return n
		},
	}
	for _, into := range []string{"vectors", "rows"} {
		on := func(dir func() string) func() {
			return func() {
				t := open(dir())
				defer t.Close()
				expect(scan[into](t), *rows)
			}
		}
		measure.Compare("scan into "+into,
			warmed(5, func() time.Duration {
				n, spent := ask(into, javaPlain())
				expect(n, *rows)
				return spent
			}),
			measure.Case{Peer: "Colophon, Java's file", Run: on(javaPlain)},
			measure.Case{Peer: "Colophon, own file", Run: on(plain)})
	}
}

// fetch returns the rows of one key, with all their columns.
func fetch(t *columnar.Table, k int) int {
	return count(t, columnar.Query{Where: columnar.Where(key+" = ?", k)})
}

func openAndFetch() {
	const keys = 40 // at once, since the JVM's clock ticks in hundredths of a second
	r := rand.New(rand.NewPCG(2, 2))
	on := func(dir func() string) func() {
		return func() {
			t := open(dir())
			defer t.Close()
			fetch(t, 1+r.IntN(*rows/rowsPerKey))
		}
	}
	measure.Compare("open and fetch one key",
		warmed(5, func() time.Duration {
			t := open(sorted())
			list := []string{}
			want := 0
			defer t.Close()
			for range keys {
				k := 1 + r.IntN(*rows/rowsPerKey)
				list, want = append(list, strconv.Itoa(k)), want+fetch(t, k)
			}
			n, spent := ask("lookup", javaSorted(), key, strings.Join(list, ","))
			expect(n, want)
			return spent / keys
		}),
		measure.Case{Peer: "Colophon, Java's file", Run: on(javaSorted)},
		measure.Case{Peer: "Colophon, own file", Run: on(sorted)},
		measure.Case{Peer: "Colophon, column group", Run: on(grouped)})
}

func lookups() {
	r := rand.New(rand.NewPCG(3, 3))
	opened := func(peer string, dir func() string, job func(*columnar.Table)) measure.Case {
		table := sync.OnceValue(func() *columnar.Table { return open(dir()) })
		return measure.Case{Peer: peer, Run: func() { job(table()) }, Note: func() string { return size(dir()) }}
	}
	scan := func(t *columnar.Table) { expect(count(t, columnar.Query{}), *rows) }
	oneKey := func(t *columnar.Table) { fetch(t, 1+r.IntN(int(t.NumRows())/rowsPerKey)) }
	measure.Compare("open sorted table",
		opened("full scan", sorted, scan),
		opened("one key", sorted, oneKey),
		opened("one key, ten times the rows", tenfold, oneKey),
		opened("column group, full scan", grouped, scan),
		opened("column group, one key", grouped, oneKey))
}

func writes() {
	input := sync.OnceValue(func() fields { return loadFields(text()) })
	for _, job := range []string{"write unsorted", "write sorted"} {
		var by []string
		if job == "write sorted" {
			by = sortBy
		}
		theirs, own := filepath.Join(work, "theirs"), filepath.Join(work, "own")
		warm := sync.OnceFunc(func() { javaWrite(theirs, *rows/4, by) })
		measure.Compare(job,
			measure.Case{Peer: java, Note: func() string { return size(theirs) }, Self: func() time.Duration {
				warm()
				return javaWrite(theirs, *rows, by)
			}},
			measure.Case{Peer: "Colophon", Note: func() string { return size(own) }, Run: func() { input().write(own, by) }})
	}
}

func size(dir string) string {
	total := int64(0)
	for _, e := range measure.Must(os.ReadDir(dir)) {
		total += measure.Must(e.Info()).Size()
	}
	return fmt.Sprintf("%.2f MB", float64(total)/1e6)
}
