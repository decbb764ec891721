// Package storetest is an object store in memory, on loopback, into which tests put faults. It checks
// no signature: real servers do that in bench/interop.
package storetest

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Kinds are the schemes that a server speaks.
var Kinds = []string{"s3", "gs", "az", "webhdfs"}

// A Server has one bucket.
type Server struct {
	URL      string // of the bucket, as in s3://bucket
	Endpoint string

	mu       sync.Mutex
	serve    func(w http.ResponseWriter, r *http.Request, key string, body []byte)
	objects  map[string]*object
	parts    map[string]map[string][]byte // by upload, and then by the part's name
	versions int
	pageSize int
	requests []string
	sent     int64
	hook     Hook
}

type object struct {
	data    []byte
	version int
	owner   string
}

func (o *object) etag() string        { return fmt.Sprintf(`"v%d"`, o.version) }
func (o *object) modified() time.Time { return time.Unix(1e9+int64(o.version), 0).UTC() }

// A Hook stands before the server. n counts requests from 1, since the hook was set.
type Hook func(w http.ResponseWriter, r *http.Request, n int, serve http.HandlerFunc)

// New starts a server, and gives the test an environment that leads to it and to nothing else.
func New(t testing.TB, kind string) *Server {
	s := &Server{objects: map[string]*object{}, parts: map[string]map[string][]byte{}, pageSize: 1000}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Endpoint = server.URL
	s.URL = kind + "://bucket"
	s.serve = map[string]func(http.ResponseWriter, *http.Request, string, []byte){"s3": s.s3, "gs": s.s3, "az": s.azure, "webhdfs": s.webHDFS}[kind]
	if kind == "webhdfs" {
		s.URL = strings.Replace(server.URL, "http", kind, 1)
	}
	ClearEnv(t)
	for _, name := range []string{"AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST", "AZURE_STORAGE_SERVICE_ENDPOINT"} {
		t.Setenv(name, server.URL)
	}
	return s
}

// ClearEnv hides the credentials of whoever runs a test, and returns its new home folder.
func ClearEnv(t testing.TB) string {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		prefix, _, _ := strings.Cut(name, "_")
		if slices.Contains(strings.Fields("AWS AZURE GOOGLE GS CLOUDSDK BOTO HADOOP STORAGE APPDATA"), prefix) {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

// SetHook replaces the hook, which may be nil, and forgets the requests so far.
func (s *Server) SetHook(h Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = h
	s.requests = nil
	s.sent = 0
}

// SetPageSize sets the most entries in a page of a listing.
func (s *Server) SetPageSize(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageSize = n
}

// Requests returns the method and the target of each request, and the bytes of the replies.
func (s *Server) Requests() (requests []string, sent int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests), s.sent
}

// Put stores an object.
func (s *Server) Put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(key, data, "")
}

func (s *Server) put(key string, data []byte, owner string) {
	s.versions++
	s.objects[key] = &object{data, s.versions, owner}
}

// Objects returns all of them, by key.
func (s *Server) Objects() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string][]byte{}
	for key, o := range s.objects {
		all[key] = o.data
	}
	return all
}

// Reset leaves the bucket with only these objects.
func (s *Server) Reset(objects map[string][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.objects)
	clear(s.parts)
	for key, data := range objects {
		s.put(key, data, "")
	}
}

// Unfinished returns the number of uploads that have parts, and are neither complete nor aborted.
func (s *Server) Unfinished() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, parts := range s.parts {
		if len(slices.DeleteFunc(slices.Collect(maps.Keys(parts)), func(name string) bool { return name == ownerPart })) > 0 {
			n++
		}
	}
	return n
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.RequestURI)
	n, hook := len(s.requests), s.hook
	s.mu.Unlock()
	if hook == nil {
		s.answer(w, r)
	} else {
		hook(w, r, n, s.answer)
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	key := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/webhdfs/v1"), "/bucket")
	reply := httptest.NewRecorder()
	s.mu.Lock()
	s.serve(reply, r, strings.TrimPrefix(key, "/"), body)
	s.sent += int64(reply.Body.Len())
	s.mu.Unlock()
	Replay(w, reply)
}

// Replay sends a reply that has been held back.
func Replay(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	w.Write(reply.Body.Bytes())
}

// Refuse answers as S3 and Azure do.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

// list returns a page of keys, in which a folder's ends in a slash, and the marker of the next.
func (s *Server) list(prefix, after string, deep bool) (keys []string, next string) {
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		rest, ok := strings.CutPrefix(key, prefix)
		if folder, _, isBelow := strings.Cut(rest, "/"); isBelow && !deep {
			key = prefix + folder + "/"
		}
		if ok && key > after {
			keys = append(keys, key)
		}
	}
	keys = slices.Compact(keys)
	if len(keys) > s.pageSize {
		return keys[:s.pageSize], keys[s.pageSize-1]
	}
	return keys, ""
}

func (s *Server) get(w http.ResponseWriter, r *http.Request, key, ownerHeader string) {
	o := s.objects[key]
	if o == nil {
		Refuse(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	w.Header().Set("ETag", o.etag())
	w.Header().Set(ownerHeader, o.owner)
	http.ServeContent(w, r, "", o.modified(), bytes.NewReader(o.data))
}
