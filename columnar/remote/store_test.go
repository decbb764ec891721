package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// A testStore is a server, and the options with which a test reaches it.
type testStore struct {
	*storetest.Server
	*testing.T
	options Options
	open    columnar.Options
}

func newTestStore(t *testing.T, kind string) *testStore {
	was := firstPause
	firstPause = 20 * time.Microsecond
	t.Cleanup(func() { firstPause = was })
	return &testStore{Server: storetest.New(t, kind), T: t, options: Options{PartBytes: 4 << 10}}
}

func eachStore(t *testing.T, test func(s *testStore)) {
	for _, kind := range storetest.Kinds {
		t.Run(kind, func(t *testing.T) { test(newTestStore(t, kind)) })
	}
}

func (s *testStore) fs() fs.FS { return must.Get(FS(s.Context(), s.URL, &s.options)) }

func (s *testStore) keys() []string { return slices.Sorted(maps.Keys(s.Objects())) }

type visit struct {
	ID    int64  `column:"id"`
	Noise int64  `column:"noise"`
	City  string `column:"city"`
}

var visitSchema = must.Get(columnar.SchemaOf[visit]())

// visits returns rows that do not compress.
func visits(first, n int, cities ...string) []visit {
	r := rand.New(rand.NewPCG(1, uint64(first)))
	rows := make([]visit, n)
	for i := range rows {
		rows[i] = visit{int64(first + i), r.Int64(), cities[i%len(cities)]}
	}
	return rows
}

func encode(rows []visit, o *columnar.WriterOptions) []byte {
	var file bytes.Buffer
	w := must.Get(columnar.NewWriter(&file, visitSchema, o))
	return must.Get(&file, errors.Join(columnar.Write(w, rows...), w.Close())).Bytes()
}

func (s *testStore) write(ctx context.Context, name string, rows []visit, o columnar.WriterOptions) error {
	w, err := columnar.CreateFS(ctx, s.fs(), name, visitSchema, &o)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := columnar.Write(w, rows...); err != nil {
		return err
	}
	return w.Close()
}

// read returns the rows in the order of their ids.
func (s *testStore) read(pattern string, q columnar.Query) (rows []visit, err error) {
	table, err := columnar.OpenFS(s.Context(), s.fs(), pattern, &s.open)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for row, err := range columnar.Rows[visit](s.Context(), table, q) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b visit) int { return cmp.Compare(a.ID, b.ID) })
	return rows, nil
}

func (s *testStore) has(pattern string, want []visit) {
	s.Helper()
	if got, err := s.read(pattern, columnar.Query{}); err != nil || !slices.Equal(got, want) {
		s.Errorf("%s has %d rows, want %d: %v; the keys are %q", pattern, len(got), len(want), err, s.keys())
	}
}

var oddNames = []string{"a b", "a+b", "100%", "%2F", "東京", "a&b=c", "#1", "<x>", "a\tb", "é;,'"}

func TestAStoreIsAFileSystem(t *testing.T) {
	eachStore(t, func(s *testStore) {
		names := []string{"empty", "dir/a", "dir/sub/b", "dir.txt", "dir-x/c"}
		for _, name := range oddNames {
			names = append(names, "odd/"+name)
		}
		for i, name := range names {
			s.Put(name, object[:i])
		}
		s.Put("dir/", nil)
		s.SetPageSize(3)
		must.Succeed(s.T, fstest.TestFS(s.fs(), names...))
		if _, err := fs.Stat(s.fs(), "di"); !errors.Is(err, fs.ErrNotExist) {
			s.Errorf("the start of a name: %v", err)
		}
	})
}

var layouts = map[string]columnar.WriterOptions{
	"one.parquet":      {},
	"parts":            {PartitionBy: []string{"city"}},
	"one.carbondata":   {Format: columnar.CarbonData},
	"parts.carbondata": {Format: columnar.CarbonData, PartitionBy: []string{"city"}},
}

func TestTablesAreWrittenReplacedAndRead(t *testing.T) {
	eachStore(t, func(s *testStore) {
		s.SetPageSize(4)
		for name, o := range layouts {
			name = "a b+c%/東/" + name
			for _, rows := range [][]visit{visits(0, 3000, "Oslo", "Rome"), visits(5000, 50, oddNames...)} {
				must.Succeed(s.T, s.write(s.Context(), name, rows, o))
				s.has(name, rows)
			}
			before := s.Objects()
			o.Exclusive = true
			err := s.write(s.Context(), name, visits(0, 1, "Oslo"), o)
			if !errors.Is(err, fs.ErrExist) || !maps.EqualFunc(before, s.Objects(), bytes.Equal) || s.Unfinished() > 0 {
				s.Errorf("%s, which exists: %v", name, err)
			}
		}
	})
}

func TestGlobsAndFolderMarkers(t *testing.T) {
	eachStore(t, func(s *testStore) {
		rows := visits(0, 4, "Oslo")
		for i, key := range []string{"t/x1/a.parquet", "t/x2/b.parquet", "t/y/c.parquet", "t2/d.parquet"} {
			s.Put(key, encode(rows[i:i+1], nil))
		}
		for _, key := range []string{"t/", "t/x1/", "t/y_$folder$", "t/_SUCCESS"} {
			s.Put(key, nil)
		}
		s.Put("t/_temporary/0/e.parquet", encode(rows, nil))
		s.has("t", rows[:3])
		s.has("t/x*/*.parquet", rows[:2])
		s.has("t/x?", rows[:2])
		s.has("t*/d.parquet", rows[3:])
		s.has("t/y/c.parquet", rows[2:3])
		for _, pattern := range []string{"t/z*", "t/x", "u.parquet"} {
			if _, err := s.read(pattern, columnar.Query{}); !errors.Is(err, fs.ErrNotExist) {
				s.Errorf("%s: %v", pattern, err)
			}
		}
	})
}

func TestALogAboveTheFolderIsSeen(t *testing.T) {
	eachStore(t, func(s *testStore) {
		s.Put("lake/t/day=1/a.parquet", encode(visits(0, 1, "Oslo"), nil))
		s.Put("lake/t/_delta_log/00000000000000000000.json", []byte("{}"))
		for _, pageSize := range []int{1000, 1} {
			s.SetPageSize(pageSize)
			for _, pattern := range []string{"lake/t", "lake/t/day=1", "lake/t/*/*.parquet", "lake"} {
				if _, err := s.read(pattern, columnar.Query{}); err == nil || !strings.Contains(err.Error(), "Delta") {
					s.Errorf("%s, in pages of %d: %v", pattern, pageSize, err)
				}
			}
		}
	})
}

func TestAFilterSparesTheRequestsOfOtherPartitions(t *testing.T) {
	s := newTestStore(t, "s3")
	all := visits(0, 20, "Oslo")
	for day := range all {
		s.Put(fmt.Sprintf("t/day=%d/a.parquet", day), encode(all[day:day+1], nil))
	}
	s.open.Partitions = columnar.Where("day = 7")
	rows, err := s.read("t", columnar.Query{})
	s.open.Partitions = columnar.Filter{}
	requests, _ := s.Requests()
	if err != nil || !slices.Equal(rows, all[7:8]) || len(requests) > 5 {
		t.Errorf("%v, %v after %q", rows, err, requests)
	}
	s.SetHook(nil)
	s.has("t", all)
	if requests, _ := s.Requests(); len(requests) != 22 {
		t.Errorf("20 small files should cost one request each, and two listings: %q", requests)
	}
}

func TestRequestsInFlightDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := newTestStore(t, "s3")
	rows := visits(0, 100, "Oslo")
	for i := range rows {
		s.Put(fmt.Sprintf("t/%03d.parquet", i), encode(rows[i:i+1], nil))
	}
	// No reply but the first file's is sent until this many requests wait.
	const crowd = 40
	ctx, release := context.WithTimeoutCause(t.Context(), time.Minute, errors.New("too few requests overlap"))
	defer release()
	var mu sync.Mutex
	waiting := 0
	s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
		if strings.HasSuffix(r.URL.Path, ".parquet") && !strings.HasSuffix(r.URL.Path, "000.parquet") && !strings.HasSuffix(r.URL.Path, "099.parquet") {
			mu.Lock()
			waiting++
			if waiting == crowd {
				release()
			}
			mu.Unlock()
			<-ctx.Done()
		}
		serve(w, r)
	})
	s.has("t", rows)
	if err := context.Cause(ctx); err != context.Canceled {
		t.Error(err)
	}
}

func TestAnObjectThatIsReplacedIsNotMixedWithTheOld(t *testing.T) {
	eachStore(t, func(s *testStore) {
		file := encode(visits(0, 40_000, "Oslo"), nil)
		s.Put("t/a.parquet", file)
		for _, pattern := range []string{"t", "t/a.parquet"} {
			table := must.Get(columnar.OpenFS(s.Context(), s.fs(), pattern, nil))
			s.Put("t/a.parquet", file)
			if err := table.Verify(s.Context()); !errors.Is(err, ErrChanged) {
				s.Errorf("%s: %v", pattern, err)
			}
			table.Close()
		}
	})
}

func TestWritersAppendSideBySide(t *testing.T) {
	eachStore(t, func(s *testStore) {
		for _, format := range []columnar.Format{columnar.Parquet, columnar.CarbonData} {
			rows := visits(0, 4000, "Oslo", "Rome")
			var writers sync.WaitGroup
			for some := range slices.Chunk(rows, 1000) {
				writers.Go(func() {
					w, err := columnar.AppendFS(s.Context(), s.fs(), format.String(), visitSchema, &columnar.WriterOptions{Format: format, PartitionBy: []string{"city"}})
					if err == nil {
						err = errors.Join(columnar.Write(w, some[:10]...), w.Flush(), columnar.Write(w, some[10:]...), w.Close())
					}
					if err != nil {
						s.Error(err)
					}
				})
			}
			writers.Wait()
			s.has(format.String(), rows)
		}
	})
}

func TestStoreURLsThatAreRefused(t *testing.T) {
	storetest.ClearEnv(t)
	for url, message := range map[string]string{
		"s3:/bucket":                           "like s3://bucket/path",
		"s3://id:s3cr3t@bucket/t":              "has a password",
		"s3://bucket/t?X-Amz-Signature=s3cr3t": "only a bucket and a path",
		"hdfs://host/t":                        "webhdfs",
		"az://container/t?sig=s3cr3t":          "AZURE_STORAGE_ACCOUNT",
		"abfss://c@example.com/t?sig=s3cr3t":   "not one of Azure's",
	} {
		if _, err := FS(t.Context(), url, nil); err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%s: %v, want %q", url, err, message)
		}
	}
}

func TestAPageMayEndAtANameWithAnEscape(t *testing.T) {
	eachStore(t, func(s *testStore) {
		rows := visits(0, 4, "Oslo")
		for i, name := range []string{"a%7A", "b", "c%20", "c+"} {
			s.Put("t/"+name+".parquet", encode(rows[i:i+1], nil))
		}
		s.SetPageSize(1)
		s.has("t", rows)
	})
}
