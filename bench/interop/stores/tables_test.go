package stores

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/colophon/colophon/bench/internal/javasdk"
	"github.com/colophon/colophon/bench/internal/servers"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var byCity = columnar.WriterOptions{PartitionBy: []string{"city"}}

func TestThePeerReadsOurParquet(t *testing.T) {
	eachStore(t, func(s *store) {
		must.Succeed(s.T, s.write("t", visits(9, 5, "Oslo", "a b"), byCity))
		rows := visits(100, 5, oddNames...)
		must.Succeed(s.T, s.write("t", rows[:80], byCity))
		w := must.Get(columnar.AppendFS(s.Context(), open(s.Context(), s.url("t")), ".", schema, &byCity))
		must.Succeed(s.T, columnar.Write(w, rows[80:]...), w.Close())
		s.has("t", rows)
		s.peerHas("t", rows)
	})
}

func TestWeQueryAndReplaceThePeersParquet(t *testing.T) {
	eachStore(t, func(s *store) {
		rows := visits(100, 5, oddNames...)
		s.peerWrites("t", rows)
		s.has("t", rows)
		for _, city := range oddNames {
			got, err := s.read(s.url("t"), columnar.Where("city = ? and id < 50", city))
			must.Succeed(s.T, err)
			s.same(city, got, slices.DeleteFunc(slices.Clone(rows[:50]), func(v visit) bool { return v.City != city }))
		}
		must.Succeed(s.T, s.write("t", rows[:2], byCity))
		s.has("t", rows[:2])
		if entries := must.Get(fs.ReadDir(open(s.Context(), s.url("t")), ".")); len(entries) != 3 {
			s.Errorf("want _SUCCESS and two folders: %v", entries)
		}
	})
}

// The SDK reads one local folder at a time, so the peer copies the table for it.
func TestThePeerReadsOurCarbonData(t *testing.T) {
	java, err := javasdk.Start(t.TempDir(), sharedtest.Path(t, "carbondata", "java", "CarbonCat.java"), []string{"-XX:TieredStopAtLevel=1"}, "--batch")
	if errors.Is(err, javasdk.ErrMissing) {
		sharedtest.Missing(t, "Java and Maven")
	}
	must.Succeed(t, err)
	defer java.Close()
	eachStore(t, func(s *store) {
		rows := visits(100, 5, oddNames...)
		must.Succeed(s.T, s.write("t", rows, columnar.WriterOptions{Format: columnar.CarbonData, PartitionBy: byCity.PartitionBy}))
		s.has("t", rows)
		var got []visit
		for _, folder := range must.Get(filepath.Glob(s.peerGets("t") + "/city=*")) {
			city := must.Get(url.PathUnescape(strings.TrimPrefix(filepath.Base(folder), "city=")))
			plain := filepath.Join(s.TempDir(), "table") // the SDK takes a path for a URL
			must.Succeed(s.T, os.Rename(folder, plain))
			for line := range bytes.Lines(must.Get(java.Ask(plain))) {
				row := visit{City: city}
				must.Succeed(s.T, json.Unmarshal(line, &row))
				got = append(got, row)
			}
		}
		slices.SortFunc(got, byID)
		s.same("the SDK", got, rows)
	})
}

func TestWeQueryThePeersCarbonData(t *testing.T) {
	local := t.TempDir()
	written := sharedtest.Path(t, "carbondata", "corpus", "multi_file")
	want := rowtest.Load(t, filepath.Join(written, "expected.jsonl.gz"))
	for _, folder := range []string{"site=a b", "site=東+京"} {
		must.Succeed(t, os.MkdirAll(filepath.Join(local, folder), 0o777))
		for _, file := range must.Get(filepath.Glob(written + "/*.carbon*")) {
			must.Succeed(t, os.WriteFile(filepath.Join(local, folder, filepath.Base(file)), must.Get(os.ReadFile(file)), 0o666))
		}
	}
	q := columnar.Query{Where: columnar.Where("site = '東+京'")}
	for _, f := range tabletest.Open(t, written, nil).Schema().Fields {
		q.Columns = append(q.Columns, f.Name)
	}
	eachStore(t, func(s *store) {
		s.peerCopies("put", "t", local)
		table := must.Get(columnar.OpenFS(s.Context(), open(s.Context(), s.url("t")), ".", nil))
		defer table.Close()
		must.Succeed(s.T, rowtest.Compare(want, []byte(tabletest.Rows(s.T, table, q))))
	})
}

func TestKeysMeanTheSameToThePeer(t *testing.T) {
	files := fstest.MapFS{"empty": {}, "dir/a": {Data: []byte("a")}, "dir.txt": {Data: []byte("b")}, "dir-x/c": {Data: []byte("c")}}
	for _, name := range oddNames {
		files[name+"/"+name] = &fstest.MapFile{Data: []byte(name)}
	}
	local := t.TempDir()
	must.Succeed(t, os.CopyFS(local, files))
	eachStore(t, func(s *store) {
		s.peerCopies("put", "theirs", local)
		fsys := open(s.Context(), s.url("theirs"))
		must.Succeed(s.T, fstest.TestFS(must.Get(fs.Sub(fsys, "dir")), "a"))
		found := 0
		must.Succeed(s.T, fs.WalkDir(fsys, ".", func(name string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return err
			}
			found++
			data, err := fs.ReadFile(fsys, name)
			if files[name] == nil || !bytes.Equal(data, files[name].Data) {
				s.Errorf("%q has %q", name, data)
			}
			return err
		}))
		if found != len(files) {
			s.Errorf("found %d files of %d", found, len(files))
		}

		rows := visits(len(oddNames), 5, "Oslo")
		for i, name := range oddNames {
			must.Succeed(s.T, s.write("ours/"+name+".parquet", rows[i:i+1], columnar.WriterOptions{}))
		}
		copied := s.peerGets("ours")
		for i, name := range oddNames {
			got, err := columnar.OpenSources(s.Context(), nil, bytes.NewReader(must.Get(os.ReadFile(filepath.Join(copied, name+".parquet")))))
			must.Succeed(s.T, err)
			if text := tabletest.Rows(s.T, got, columnar.Query{Columns: []string{"id"}}); !strings.Contains(text, fmt.Sprintf(":%d}", i)) {
				s.Errorf("%q has %s", name, text)
			}
		}
	})
}

// The proxy cannot shorten a page of S3, whose query is signed, so the table has over 1,000 files there.
// Azurite's page has 5,000, and a SAS does not sign the query.
func TestListingsInPages(t *testing.T) {
	eachStore(t, func(s *store) {
		files := map[string]int{"s3": 1010, "gs": 1010, "az": 30, "webhdfs": 120}[s.scheme]
		var cities []string
		for i := range files {
			cities = append(cities, fmt.Sprint(oddNames[i%len(oddNames)], i))
		}
		rows := visits(files, 1, cities...)
		must.Succeed(s.T, s.write("t", rows, byCity))
		var laterPages atomic.Int64
		s.intercept(func(r *http.Request) bool {
			q := r.URL.Query()
			if q.Has("continuation-token") || q.Has("marker") || q.Has("startafter") {
				laterPages.Add(1)
			}
			if q.Get("comp") == "list" && !q.Has("maxresults") {
				r.URL.RawQuery += "&maxresults=7"
			}
			return true
		})
		s.Setenv("AZURE_STORAGE_KEY", "")
		s.Setenv("AZURE_STORAGE_SAS_TOKEN", servers.SAS("rl"))
		s.has("t", rows)
		entries := must.Get(fs.ReadDir(open(s.Context(), s.url("t")), "."))
		if len(entries) != files+1 || laterPages.Load() < 2 {
			s.Errorf("%d entries, want %d, after %d later pages", len(entries), files+1, laterPages.Load())
		}
		if _, err := s.read(s.url("absent"), columnar.Filter{}); !errors.Is(err, fs.ErrNotExist) {
			s.Errorf("an empty listing: %v", err)
		}
	})
}

// intercept puts a proxy before the server.
func (s *store) intercept(before func(*http.Request) bool) {
	proxy := servers.NewProxy(s.address, before)
	s.Cleanup(proxy.Close)
	s.connect(proxy.Listener.Addr().String())
}

func TestAWrongSecretIsRefused(t *testing.T) {
	const wrong = "d3Jvbmcgc2VjcmV0"
	eachStore(t, func(s *store) {
		rows := visits(3, 5, "Oslo")
		must.Succeed(s.T, s.write("a.parquet", rows, columnar.WriterOptions{}))
		variable := map[string]string{"s3": "AWS_SECRET_ACCESS_KEY", "gs": "GS_SECRET_ACCESS_KEY", "az": "AZURE_STORAGE_KEY", "webhdfs": "HADOOP_USER_NAME"}[s.scheme]
		right := os.Getenv(variable)
		s.Setenv(variable, wrong)
		errs := []error{s.write("a.parquet", rows[:1], columnar.WriterOptions{}), s.write("t", rows, byCity)}
		if s.cluster == nil { // which has no secrets, and lets all users read
			for _, name := range []string{"a.parquet", ""} {
				_, err := s.read(s.url(name), columnar.Filter{})
				errs = append(errs, err)
			}
		}
		for i, err := range errs {
			if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), wrong) {
				s.Errorf("call %d: %v", i, err)
			}
		}
		s.Setenv(variable, right)
		s.has("", rows)
	})
}
