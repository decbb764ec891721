package main

import (
	"encoding/json"
	"strings"
	"testing"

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
