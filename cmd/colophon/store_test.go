package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

func TestEveryCommandTakesAStore(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind, func(t *testing.T) {
			sh, s := newShell(t), storetest.New(t, kind)
			s.Put("in/trips.csv", []byte(sh.load("trips.csv")))
			s.Put("in/trips.parquet", []byte(sh.load("trips.parquet")))
			for _, command := range []string{"cat", "schema", "pages"} {
				url := s.URL + "/in/trips.parquet"
				sh.prints(strings.Replace(sh.output(command+" trips.parquet"), "trips.parquet", url, 1), command, url)
			}
			const sums = " --by city count(*) max(fare)"
			want := sh.output("agg trips.parquet" + sums)
			for out, line := range map[string]string{
				"/a.parquet":    "/in/trips.csv",
				"/b.carbondata": "/in/trips.parquet",
				"/c":            "/in/*.parquet --partition-by city",
			} {
				line = "convert " + s.URL + line
				sh.output(line, s.URL+out)
				sh.ends(exitUsage, "--overwrite", line, s.URL+out)
				sh.output(line, s.URL+out, "--overwrite")
				sh.prints(want, "agg "+s.URL+out+sums)
				sh.output("verify", s.URL+out)
			}
			for _, name := range []string{"/a.parquet", "/b.carbondata"} {
				if got := sh.output("meta", s.URL+name); !strings.Contains(got, "rider") {
					t.Errorf("meta of %s: %s", name, got)
				}
			}
			for _, line := range []string{"/c @/c", "/c @/c/more.parquet", "/c/city=Oslo @/c", "/*.parquet @/a.parquet"} {
				if status, _, _ := sh.run("convert --overwrite " + s.URL + strings.Replace(line, "@", s.URL, 1)); status == 0 {
					t.Errorf("%s: OUT and an input overlap", line)
				}
			}
			sh.ends(exitFailed, s.URL+"/none.parquet", "cat", s.URL+"/none.parquet")
		})
	}
}

func TestStatsCountWhatCrossedTheNetwork(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind, func(t *testing.T) {
			sh, s := newShell(t), storetest.New(t, kind)
			for _, line := range []string{"convert trips.parquet --partition-by city", "cat"} {
				s.SetHook(nil)
				_, _, stderr := sh.run(line, s.URL+"/t", "--stats")
				var stats struct {
					Reads, Writes int
					BytesRead     int64 `json:"bytes_read"`
				}
				must.Succeed(t, json.Unmarshal([]byte(stderr), &stats))
				requests, sent := s.Requests()
				writes := 0
				for _, r := range requests {
					if !strings.HasPrefix(r, "GET") && !strings.HasPrefix(r, "HEAD") {
						writes++
					}
				}
				if stats.Writes != writes || line == "cat" && (stats.Reads != len(requests) || stats.BytesRead != sent) {
					t.Errorf("%s: %s, after %d requests, %d of them writes, and %d bytes", line, stderr, len(requests), writes, sent)
				}
			}
		})
	}
}

func TestSeveralURLsAreOneTable(t *testing.T) {
	for _, kind := range storetest.Kinds {
		t.Run(kind, func(t *testing.T) {
			sh, s := newShell(t), storetest.New(t, kind)
			sh.save("k.csv", "k,n\n1,10\nx,20\ny,30\n")
			for _, format := range []string{"parquet", "carbondata"} {
				folder := s.URL + "/" + format
				sh.output("convert k.csv --partition-by k --to", format, folder)
				sh.output("convert --overwrite", folder+"/k=1", folder+"/k=x/*."+format, "out.parquet")
				sh.prints("n,k\n10,1\n20,x\n", "cat out.parquet --format csv")
				sh.output("convert k.csv --partition-by k --to", format, format)
				sh.output("convert --overwrite", format+"/k=x", folder+"/k=y", "out.parquet")
				sh.prints("n,k\n20,x\n30,y\n", "cat out.parquet --format csv")
				sh.output("convert --overwrite", folder+"/k=1", "out.parquet")
				sh.prints("n\n10\n", "cat out.parquet --format csv")
				sh.ends(exitUsage, "each row twice", "convert", folder+"/k=1", folder+"/k=x", folder+"/k=x/more.parquet")
				sh.ends(exitUsage, "each row twice", "convert", folder+"/k=*", folder+"/k=x/more.parquet")
			}
		})
	}
}

func TestASecretServesOnlyItsOwnURL(t *testing.T) {
	sh, s := newShell(t), storetest.New(t, "az")
	s.Put("a/k=x/t.parquet", []byte(sh.load("trips.parquet")))
	s.Put("b/k=y/t.parquet", []byte(sh.load("trips.parquet")))
	s.Put("c/t?token=1.csv", []byte(sh.load("trips.csv")))
	sh.output("convert", s.URL+"/a/k=x?sig=a", s.URL+"/b/k=y", s.URL+"/o/t.parquet?sig=o")
	sh.output("convert", s.URL+"/c/*.csv?sig=c", "c.parquet")
	sh.output("meta", s.URL+"/a?sig=a")
	requests, _ := s.Requests()
	for _, r := range requests {
		for folder, want := range map[string]string{"a": "a", "b": "", "c": "c", "o": "o"} {
			u := must.Get(url.Parse(strings.Fields(r)[1]))
			if strings.HasPrefix(u.Path, "/bucket/"+folder+"/") && u.Query().Get("sig") != want {
				t.Errorf("%s: want the signature %q", r, want)
			}
		}
	}
	sh.prints("k\nx\ny\n", "agg --by k --format csv", s.URL+"/o/t.parquet")
}

func TestAMisplacedURLShowsNoSecret(t *testing.T) {
	sh := newShell(t)
	for _, line := range []string{"agg @", "head trips.parquet -n @", "cat trips.parquet --schema @", "cat trips.parquet --schema=@", "@"} {
		status, _, stderr := sh.run(strings.Replace(line, "@", "az://bucket/t?sv=1&sig=s3cr3t", 1))
		if status == 0 || strings.Contains(stderr, "s3cr3t") || !strings.Contains(stderr, "az://bucket/t") {
			t.Errorf("%s: status %d: %s", line, status, stderr)
		}
	}
}

func TestSeveralURLsNeedNoListingOfTheirFolder(t *testing.T) {
	sh, s := newShell(t), storetest.New(t, "s3")
	line := "convert"
	for _, key := range []string{"a.parquet", "b.parquet", "x/t.parquet", "y/t.parquet"} {
		s.Put("d/"+key, []byte(sh.load("trips.parquet")))
		line += " " + s.URL + "/d/" + strings.TrimSuffix(key, "/t.parquet")
	}
	s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
		if query := r.URL.Query(); query.Has("prefix") && len(query.Get("prefix")) <= len("d/") {
			storetest.Refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		serve(w, r)
	})
	sh.output(line, "remote.parquet")
	sh.output("convert" + strings.Repeat(" trips.parquet", 4) + " local.parquet")
	sh.prints(sh.output("cat local.parquet"), "cat remote.parquet")
}

func TestVerifyWaitsForManyGroupsAtOnce(t *testing.T) {
	const files = 6
	sh, s := newShell(t), storetest.New(t, "s3")
	text := []byte("n\n")
	for i := range uint64(50_000) { // too many bytes to be fetched when the table is opened
		text = fmt.Appendln(text, int64(i*0x9e3779b97f4a7c15))
	}
	sh.save("n.csv", string(text))
	sh.output("convert n.csv n.parquet")
	for i := range files {
		s.Put(fmt.Sprintf("t/%d.parquet", i), []byte(sh.load("n.parquet")))
	}
	var waiting atomic.Int32
	all, release := context.WithTimeout(t.Context(), 20*time.Second)
	defer release()
	s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") {
			if waiting.Add(1) == files {
				release()
			}
			<-all.Done()
		}
		serve(w, r)
	})
	sh.prints("ok: 300000 rows\n", "verify --threads 1", s.URL+"/t")
	if all.Err() != context.Canceled {
		t.Errorf("the first bytes of the %d files were not asked for at once", files)
	}
}
