package stores

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/testkit/must"
)

// isPart reports whether a request adds a part to an upload. In HDFS, the first part does not count.
func isPart(r *http.Request) bool {
	q := r.URL.Query()
	return q.Has("partNumber") || q.Has("blockid") || q.Get("op") == "APPEND"
}

func TestAnUploadInParts(t *testing.T) {
	eachStore(t, func(s *store) {
		var parts atomic.Int64
		s.intercept(func(r *http.Request) bool {
			if isPart(r) {
				parts.Add(1)
			}
			return true
		})
		must.Succeed(s.T, s.write("t/a.parquet", largeRows(), columnar.WriterOptions{Exclusive: true}))
		if parts.Load() < 2 {
			s.Errorf("%d parts", parts.Load())
		}
		s.has("t", largeRows())
		s.has("t/a.parquet", largeRows())
		s.peerHas("t", largeRows())
	})
}

// Both writers find the name free, so only the store's condition can stop the second.
func TestOfTwoExclusiveWritersOneWins(t *testing.T) {
	eachStore(t, func(s *store) {
		few := visits(3, 5, "Rome")
		for name, rows := range map[string][]visit{"put.parquet": few[:1], "parts.parquet": largeRows(), "folder": few[:1]} {
			o := columnar.WriterOptions{Exclusive: true}
			if name == "folder" {
				o.PartitionBy = byCity.PartitionBy
			}
			late := must.Get(s.create(name, rows, o))
			must.Succeed(s.T, s.write(name, few, o))
			if err := late.Close(); !errors.Is(err, fs.ErrExist) {
				s.Errorf("%s: %v", name, err)
			}
			s.has(name, few)
		}
	})
}

func TestAReplacedObjectIsNotMixedWithTheOld(t *testing.T) {
	eachStore(t, func(s *store) {
		for i, name := range []string{"t", "t/a.parquet"} {
			must.Succeed(s.T, s.write("t/a.parquet", largeRows()[:1000], columnar.WriterOptions{}))
			table := must.Get(columnar.OpenFS(s.Context(), open(s.Context(), s.url(name)), ".", nil))
			defer table.Close()
			must.Succeed(s.T, s.write("t/a.parquet", largeRows()[1000:2000+i], columnar.WriterOptions{}))
			if err := table.Verify(s.Context()); !errors.Is(err, remote.ErrChanged) {
				s.Errorf("%s: %v", name, err)
			}
		}
	})
}

// uploadVariable has the test binary upload to a URL, in place of running tests.
const uploadVariable = "COLOPHON_TEST_UPLOAD"

// upload writes one file, or a partitioned folder if the URL has no extension.
func upload(ctx context.Context, url string) error {
	var o columnar.WriterOptions
	if path.Ext(url) == "" {
		o = byCity
	}
	w, err := columnar.CreateFS(ctx, open(ctx, url), ".", schema, &o)
	if err != nil {
		return err
	}
	return errors.Join(columnar.Write(w, largeRows()...), w.Close())
}

// Each way to stop an upload does so once the channel is closed.
var interruptions = map[string]func(s *store, url string, now <-chan struct{}){
	"killed": func(s *store, url string, now <-chan struct{}) {
		cmd := exec.CommandContext(until(s, now), os.Args[0])
		cmd.Env = append(os.Environ(), uploadVariable+"="+url)
		if out, err := cmd.CombinedOutput(); err == nil || len(out) > 0 {
			s.Fatalf("the upload was not killed: %v, %s", err, out)
		}
	},
	"cancelled": func(s *store, url string, now <-chan struct{}) {
		if err := upload(until(s, now), url); !errors.Is(err, context.Canceled) {
			s.Fatalf("the upload was not cancelled: %v", err)
		}
	},
}

func until(s *store, now <-chan struct{}) context.Context {
	ctx, cancel := context.WithCancel(s.Context())
	go func() {
		defer cancel()
		select {
		case <-now:
		case <-ctx.Done():
		}
	}()
	return ctx
}

// unfinished counts the uploads that the server has parts of.
func (s *store) unfinished() (n int) {
	if s.cluster == nil {
		return must.Get(s.server.Unfinished())
	}
	must.Succeed(s.T, fs.WalkDir(open(s.Context(), "webhdfs://"+s.address), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".tmp" {
			n++
		}
		return err
	}))
	return n
}

// interrupt lets one part through, and drops the others. It stops the upload once the server
// has so many that are unfinished.
func (s *store) interrupt(how, name string, unfinished int) {
	defer s.connect(s.address)
	now := make(chan struct{})
	var stop sync.Once
	var parts atomic.Int64
	s.intercept(func(r *http.Request) bool {
		if !isPart(r) || parts.Add(1) < 2 {
			return true
		}
		stop.Do(func() {
			for s.unfinished() < unfinished {
				time.Sleep(10 * time.Millisecond)
			}
			close(now)
		})
		return false
	})
	interruptions[how](s, s.url(name), now)
}

func TestAnInterruptedUploadLeavesNoObject(t *testing.T) {
	eachStore(t, func(s *store) {
		old := visits(3, 5, "Rome")
		for how := range interruptions {
			for name, o := range map[string]columnar.WriterOptions{how + "/file/a.parquet": {}, how + "/t": byCity} {
				before := s.unfinished()
				s.interrupt(how, name, before+1)
				if left := s.unfinished() - before; left != map[string]int{"killed": 1, "cancelled": 0}[how] {
					s.Errorf("%s leaves %d unfinished uploads", name, left)
				}
				if rows, err := s.read(s.url(name), columnar.Filter{}); !errors.Is(err, fs.ErrNotExist) {
					s.Errorf("%s has %d rows: %v", name, len(rows), err)
				}
				o.Exclusive = true
				must.Succeed(s.T, s.write(name, old, o))
				s.interrupt(how, name, 0)
				s.has(name, old)
			}
			s.peerHas(how+"/file", old)
			s.peerHas(how+"/t", old)
		}
	})
}
