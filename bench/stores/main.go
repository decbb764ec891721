// Stores times queries on SeaweedFS, behind a proxy that delays and counts requests, beside DuckDB
// and pyarrow. Each run lists and opens its table anew, and must give the same sum. It needs weed,
// python3 with pyarrow, and for -duckdb a Python whose DuckDB has the extension httpfs.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/bench/internal/servers"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/remote"
)

//go:embed peer.py
var script string

var (
	delay   = flag.Duration("delay", 30*time.Millisecond, "what is added to each request")
	duckDB  = flag.String("duckdb", "python3", "the `Python` that runs DuckDB")
	threads = flag.String("threads", "4,16,64,256", "the `numbers` of threads that each peer is tried with")
	trace   = flag.Bool("trace", false, "log each request")
)

// A job sums l_partkey. Unless it is filtered, it also decodes all other columns.
type job struct {
	name     string
	Path     string
	Filtered bool
}

var jobs = []job{
	{"1,000 small files", servers.Bucket + "/small", false},
	{"one large file", servers.Bucket + "/large.parquet", false},
	{"filtered partitions", servers.Bucket + "/months", true},
}

type answer struct {
	Seconds float64
	Sum     int64
}

func colophon(j job) answer {
	ctx, start := context.Background(), time.Now()
	var q columnar.Query
	if j.Filtered {
		q = columnar.Query{Columns: []string{"l_partkey"}, Where: columnar.Where("year = 1995 and l_quantity < 24")}
	}
	fsys := measure.Must(remote.FS(ctx, "s3://"+j.Path, nil))
	table := measure.Must(columnar.OpenFS(ctx, fsys, ".", &columnar.Options{Partitions: q.Where}))
	defer table.Close()
	at := 0
	if !j.Filtered {
		at = table.Schema().Index("l_partkey")
	}
	var total atomic.Int64
	measure.Check(table.Each(ctx, q, func(_ int, b *column.Batch) error {
		var sum int64
		for _, key := range column.Values[int64](b.Columns[at]) {
			sum += key
		}
		total.Add(sum)
		return nil
	}))
	return answer{time.Since(start).Seconds(), total.Load()}
}

func python(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, append([]string{"-c", script}, args...)...)
	cmd.Stderr = os.Stderr
	return cmd
}

// peer returns what asks a process, which starts at the first call and ends with this one.
func peer(cmd *exec.Cmd) func(job) answer {
	start := sync.OnceValues(func() (*json.Encoder, *json.Decoder) {
		in, out := measure.Must(cmd.StdinPipe()), measure.Must(cmd.StdoutPipe())
		measure.Check(cmd.Start())
		return json.NewEncoder(in), json.NewDecoder(out)
	})
	return func(j job) (a answer) {
		in, out := start()
		measure.Check(in.Encode(j))
		measure.Check(out.Decode(&a))
		return a
	}
}

func connect(address string) {
	for name, value := range servers.S3Env(address) {
		measure.Check(os.Setenv(name, value))
	}
}

func hold(r *http.Request) bool {
	if *trace {
		log.Println(r.Method, r.URL, r.Header.Get("Range"))
	}
	time.Sleep(*delay)
	return true
}

// caseOf checks each sum against *want, which the first run sets.
func caseOf(name string, run func(job) answer, j job, proxy *servers.Proxy, want *int64) measure.Case {
	var note string
	return measure.Case{
		Peer: name,
		Note: func() string { return note },
		Self: func() time.Duration {
			proxy.Requests.Store(0)
			proxy.Bytes.Store(0)
			a := run(j)
			note = fmt.Sprintf("%d requests, %.1f MB", proxy.Requests.Load(), float64(proxy.Bytes.Load())/1e6)
			if *want != 0 && a.Sum != *want {
				log.Panicf("%s: the sum of %s is %d, and another's %d", j.name, name, a.Sum, *want)
			}
			*want = a.Sum
			return time.Duration(a.Seconds * float64(time.Second))
		},
	}
}

func main() {
	flag.Parse()
	log.SetFlags(log.Lmicroseconds)
	defer measure.Finish()
	dir := measure.Must(os.MkdirTemp("", "colophon-store"))
	defer os.RemoveAll(dir)
	server := measure.Must(servers.SeaweedFS(dir))
	defer server.Close()
	connect(server.Address)
	measure.Check(python("python3", "upload", lineitem.Parquet("snappy")).Run())
	proxy := servers.NewProxy(server.Address, hold)
	defer proxy.Close()
	connect(proxy.Listener.Addr().String())

	var names []string
	engines := map[string]func(job) answer{"colophon": colophon}
	for _, p := range [][2]string{{"DuckDB", *duckDB}, {"DuckDB-whole", *duckDB}, {"pyarrow", "python3"}} {
		for n := range strings.SplitSeq(*threads, ",") {
			name := p[0] + ", threads: " + n
			names = append(names, name)
			engines[name] = peer(python(p[1], p[0], n))
		}
	}
	for _, j := range jobs {
		var cases []measure.Case
		var sum int64
		for _, name := range append(names, "colophon") {
			cases = append(cases, caseOf(name, engines[name], j, proxy, &sum))
		}
		measure.Compare(j.name, cases...)
	}
}
