// Package nginx reads tables from a real web server, which the test starts on loopback.
package nginx

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// Each location serves the same folder in another manner.
const config = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	limit_req_zone $server_port zone=few:1m rate=20r/s;
	server {
		listen %s;
		location /plain/ { alias files/; }
		location /signed/ { alias files/; if ($arg_signature != s3cr3t) { return 403; } if ($request_method != GET) { return 403; } }
		location /whole/ { alias files/; max_ranges 0; }
		location /untagged/ { alias files/; etag off; }
		location /gzip/ { alias files/; gzip on; gzip_types *; }
		location /busy/ { alias files/; limit_req zone=few burst=3 nodelay; limit_req_status 429; }
		location /moved/ { rewrite ^/moved/(.*) /plain/$1 redirect; }
	}
}`

// start returns the server's URL, and the folder that it serves.
func start(t *testing.T) (url, files string) {
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
		if err != nil {
			sharedtest.Missing(t, "nginx")
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	dir, address := t.TempDir(), free.Addr().String()
	must.Succeed(t, cmp.Or(free.Close(), os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, config, address), 0o666)))
	cmd := exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = os.Stderr
	must.Succeed(t, cmd.Start())
	t.Cleanup(func() {
		cmd.Process.Kill()
		cmd.Wait()
	})
	for range 1000 { // it writes this file once it holds the port
		if _, err := os.Stat(filepath.Join(dir, "nginx.pid")); err == nil {
			return "http://" + address, filepath.Join(dir, "files")
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("nginx did not start")
	return "", ""
}

// write makes a file of about 2 MB in three groups.
func write(t *testing.T, path string, f columnar.Format) {
	s, r := tabletest.Schema(t, "id: int64, noise: int64, city: string"), rand.New(rand.NewPCG(1, 1))
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o777))
	out, err := os.Create(path)
	must.Succeed(t, err)
	w, err := columnar.NewWriter(out, s, &columnar.WriterOptions{Format: f})
	must.Succeed(t, err)
	for group := range int64(3) {
		b := column.NewBatch(s)
		for ; b.Len < 50_000; b.Len++ {
			column.Append(&b.Columns[0], group*50_000+int64(b.Len))
			column.Append(&b.Columns[1], r.Int64())
			b.Columns[2].AppendString(fmt.Sprint("city ", r.IntN(100)))
		}
		must.Succeed(t, cmp.Or(w.WriteBatch(b), w.Flush()))
	}
	must.Succeed(t, cmp.Or(w.Close(), out.Close()))
}

func open(t *testing.T, url string) *columnar.Table {
	t.Helper()
	f, err := remote.Open(t.Context(), url, nil)
	must.Succeed(t, err)
	t.Cleanup(func() { f.Close() })
	table, err := columnar.OpenSources(t.Context(), nil, f)
	must.Succeed(t, err)
	return table
}

func TestRowsEqualThoseOnDisk(t *testing.T) {
	url, files := start(t)
	for format, name := range []string{columnar.Parquet: "t.parquet", columnar.CarbonData: "t.carbondata"} {
		t.Run(name, func(t *testing.T) {
			write(t, filepath.Join(files, name), columnar.Format(format))
			local := tabletest.Open(t, filepath.Join(files, name), nil)
			for i, q := range []columnar.Query{
				{},
				{Where: columnar.Where("id = 77777")},
				{Columns: []string{"noise"}, Where: columnar.Where("city = 'city 7'"), Offset: 600, Limit: 500},
			} {
				want := tabletest.Rows(t, local, q)
				for _, manner := range []string{"plain", "signed", "whole", "untagged", "gzip", "busy", "moved"} {
					q.Stats = new(columnar.Stats)
					most := cmp.Or(map[string]int64{"moved": 2 * 9, "busy": 4 * 9}[manner], 9) // redirects and retries are requests too
					if got := tabletest.Rows(t, open(t, url+"/"+manner+"/"+name+"?signature=s3cr3t"), q); got != want || want == "" || q.Stats.Reads > most {
						t.Errorf("query %d from /%s: %d bytes of rows, want %d; %+v", i, manner, len(got), len(want), q.Stats)
					}
				}
			}
		})
	}
}

func TestAFileThatIsReplaced(t *testing.T) {
	url, files := start(t)
	path := filepath.Join(files, "t")
	write(t, path, columnar.Parquet)
	for i, manner := range []string{"plain", "untagged"} {
		table := open(t, url+"/"+manner+"/t")
		must.Succeed(t, os.Chtimes(path, time.Time{}, time.Unix(1e9+int64(i), 0)))
		if err := table.Verify(t.Context()); !errors.Is(err, remote.ErrChanged) {
			t.Errorf("/%s: %v", manner, err)
		}
	}
}

func TestTheCommand(t *testing.T) {
	url, files := start(t)
	write(t, filepath.Join(files, "t"), columnar.Parquet)
	must.Succeed(t, os.WriteFile(filepath.Join(files, "empty"), nil, 0o666))
	program := filepath.Join(t.TempDir(), "colophon")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/colophon/colophon/cmd/colophon").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	const secret = "?signature=s3cr3t"
	for _, c := range []struct{ args, want string }{
		{"agg /signed/t" + secret + " count(*) sum(id)", `{"count(*)":150000,"sum(id)":11249925000}`},
		{"cat /signed/t" + secret + " --where id=5 --columns id", `{"id":5}`},
		{"schema /signed/t" + secret, "city: string"},
		{"verify /signed/t" + secret, "150"},
		{"meta /signed/t" + secret, "noise"},
		{"pages /signed/t" + secret, "noise"},
		{"convert /signed/t" + secret + " copy.parquet", ""},
		{"cat /signed/t" + secret + "x", "/signed/t: HTTP 403 Forbidden"},
		{"convert /signed/t" + secret + "x other.parquet", "/signed/t: HTTP 403 Forbidden"},
		{"cat /plain/none" + secret, "/plain/none: HTTP 404 Not Found"},
		{"cat /plain/empty" + secret, "/plain/empty: the file is empty"},
	} {
		cmd := exec.Command(program, strings.Fields(strings.Replace(c.args, " /", " "+url+"/", 1))...)
		cmd.Dir = t.TempDir()
		out, err := cmd.CombinedOutput()
		if !strings.Contains(string(out), c.want) || strings.Contains(string(out), "s3cr3t") || (err != nil) != strings.HasPrefix(c.want, "/") {
			t.Errorf("%s: %v: %.500s", c.args, err, out)
		}
	}
	if _, err := remote.Open(t.Context(), url+"/plain/none", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}
