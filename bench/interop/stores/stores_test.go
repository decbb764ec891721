// Package stores writes and reads tables in real servers, which the tests start on loopback:
// SeaweedFS for s3:// and gs://, and Azurite for az://. Hadoop's mini cluster runs only when asked:
//
//	COLOPHON_HDFS=1 go test ./interop/stores
package stores

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/colophon/colophon/bench/internal/servers"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// All tests share the servers, each of which starts when it is first needed.
var (
	cleanUps  []func()
	seaweedFS = shared(servers.SeaweedFS)
	azurite   = shared(servers.Azurite)
	hdfs      = shared(servers.HDFS)
)

func shared[T interface{ Close() }](start func(dir string) (T, error)) func(*testing.T) T {
	once := sync.OnceValues(func() (T, error) {
		dir := must.Get(os.MkdirTemp("", "colophon-store"))
		cleanUps = append(cleanUps, func() { os.RemoveAll(dir) })
		server, err := start(dir)
		if err == nil {
			cleanUps = append(cleanUps, server.Close)
		}
		return server, err
	})
	return func(t *testing.T) T {
		server, err := once()
		if e, ok := errors.AsType[*exec.Error](err); ok {
			sharedtest.Missing(t, e.Name)
		}
		must.Succeed(t, err)
		return server
	}
}

func TestMain(m *testing.M) {
	if url := os.Getenv(uploadVariable); url != "" {
		fmt.Println(upload(context.Background(), url))
		return
	}
	m.Run()
	for _, cleanUp := range slices.Backward(cleanUps) {
		cleanUp()
	}
}

// A store is a folder of one server, which only one test uses.
type store struct {
	*testing.T
	scheme  string
	address string
	path    string // starts with the bucket
	server  *servers.Server
	cluster *servers.Cluster
}

func eachStore(t *testing.T, test func(s *store)) {
	for _, scheme := range storetest.Kinds {
		t.Run(scheme, func(t *testing.T) { test(newStore(t, scheme)) })
	}
}

func newStore(t *testing.T, scheme string) *store {
	s := &store{T: t, scheme: scheme, path: fmt.Sprintf("%s/%x/a b+c%%2F東", servers.Bucket, rand.Uint64())}
	switch {
	case scheme == "az":
		s.server = azurite(t)
	case scheme != "webhdfs":
		s.server = seaweedFS(t)
	case os.Getenv("COLOPHON_HDFS") == "":
		t.Skip("COLOPHON_HDFS is not set")
	default:
		s.cluster = hdfs(t)
		s.server = s.cluster.Server
	}
	storetest.ClearEnv(t)
	s.connect(s.server.Address)
	return s
}

// connect leads Colophon and the peers to the server at address.
func (s *store) connect(address string) {
	s.address = address
	for _, env := range []map[string]string{servers.S3Env(address), servers.AzureEnv(address), {"HADOOP_USER_NAME": servers.HadoopUser}} {
		for name, value := range env {
			s.Setenv(name, value)
		}
	}
}

func (s *store) url(name string) string {
	if s.cluster != nil {
		return "webhdfs://" + s.address + "/" + s.path + "/" + name
	}
	return s.scheme + "://" + s.path + "/" + name
}

// smallestPart is the least that S3 takes.
const smallestPart = 5 << 20

func open(ctx context.Context, url string) fs.FS {
	return must.Get(remote.FS(ctx, url, &remote.Options{PartBytes: smallestPart}))
}

type visit struct {
	ID   int64  `column:"id" json:"id"`
	Note string `column:"note" json:"note"`
	City string `column:"city" json:"city"`
}

var (
	schema   = must.Get(columnar.SchemaOf[visit]())
	oddNames = []string{"a b", "a+b", "100%", "%2F", "東京", "Łódź", "a&b=c", "#1?", "<x>", "é;,'", "~(*)!$@"}
)

// visits returns rows whose notes have so many random letters.
func visits(n, letters int, cities ...string) []visit {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	rows := make([]visit, n)
	note := make([]byte, letters)
	for i := range rows {
		for j := range note {
			note[j] = byte('?' + r.IntN(64))
		}
		rows[i] = visit{int64(i), string(note), cities[i%len(cities)]}
	}
	return rows
}

// largeRows need three parts.
var largeRows = sync.OnceValue(func() []visit { return visits(15_000, 1000, "Oslo") })

func (s *store) create(name string, rows []visit, o columnar.WriterOptions) (*columnar.Writer, error) {
	w, err := columnar.CreateFS(s.Context(), open(s.Context(), s.url(name)), ".", schema, &o)
	if err != nil {
		return nil, err
	}
	return w, columnar.Write(w, rows...)
}

func (s *store) write(name string, rows []visit, o columnar.WriterOptions) error {
	w, err := s.create(name, rows, o)
	if err != nil {
		return err
	}
	return w.Close()
}

func (s *store) read(url string, where columnar.Filter) (rows []visit, err error) {
	table, err := columnar.OpenFS(s.Context(), open(s.Context(), url), ".", &columnar.Options{Partitions: where})
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for row, err := range columnar.Rows[visit](s.Context(), table, columnar.Query{Where: where}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, byID)
	return rows, nil
}

func byID(a, b visit) int { return cmp.Compare(a.ID, b.ID) }

func (s *store) same(who string, got, want []visit) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("%s reads %d rows, want %d: %.200s", who, len(got), len(want), fmt.Sprint(got))
	}
}

func (s *store) has(name string, want []visit) {
	s.Helper()
	got, err := s.read(s.url(name), columnar.Filter{})
	must.Succeed(s.T, err)
	s.same("Colophon, in "+name+",", got, want)
}

// python runs peer.py.
func (s *store) python(input any, args ...string) []byte {
	s.Helper()
	kind := map[string]string{"s3": "s3", "gs": "s3", "az": "az", "webhdfs": "local"}[s.scheme]
	var log strings.Builder
	cmd := exec.Command("python3", append([]string{"peer.py", kind}, args...)...)
	cmd.Stdin = bytes.NewReader(must.Get(json.Marshal(input)))
	cmd.Stderr = &log
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) || strings.Contains(log.String(), "ModuleNotFoundError") {
		sharedtest.Missing(s.T, "python3 with pyarrow")
	}
	if err != nil {
		s.Fatalf("peer.py %q: %v\n%s", args, err, &log)
	}
	return out
}

// peerCopies has the store's own library "get" or "put" a folder.
func (s *store) peerCopies(direction, name, local string) {
	s.Helper()
	if s.cluster != nil {
		must.Succeed(s.T, s.cluster.Copy(direction, "/"+s.path+"/"+name, local))
	} else {
		s.python(nil, direction, s.path+"/"+name, local)
	}
}

func (s *store) peerGets(name string) (local string) {
	local = filepath.Join(s.TempDir(), "copy")
	s.peerCopies("get", name, local)
	return local
}

// peerHas compares what pyarrow reads. It has no WebHDFS, so there Hadoop's client copies the files for it.
func (s *store) peerHas(name string, want []visit) {
	s.Helper()
	path := s.path + "/" + name
	if s.cluster != nil {
		path = s.peerGets(name)
	}
	var got []visit
	must.Succeed(s.T, json.Unmarshal(s.python(nil, "read", path), &got))
	s.same("pyarrow", got, want)
}

func (s *store) peerWrites(name string, rows []visit) {
	if s.cluster == nil {
		s.python(rows, "write", s.path+"/"+name)
		return
	}
	local := s.TempDir()
	s.python(rows, "write", local)
	s.peerCopies("put", name, local)
}
