package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// A mishap is what happens to a request in place of its reply.
type mishap = func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

func throttle(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
	storetest.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
}

func loseReply(_ http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	serve(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func refuse(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
	storetest.Refuse(w, http.StatusConflict, "Refused")
}

// inTurn runs do with the mishap at its first request, then at its second, and so on to its last.
// It runs check after each, when the server is well again.
func (s *testStore) inTurn(m mishap, do func() error, check func(turn string, err error)) {
	before := s.Objects()
	for at := 1; !s.Failed(); at++ {
		s.Reset(before)
		s.SetHook(func(w http.ResponseWriter, r *http.Request, n int, serve http.HandlerFunc) {
			if n == at {
				m(w, r, serve)
			} else {
				serve(w, r)
			}
		})
		err := do()
		requests, _ := s.Requests()
		s.SetHook(nil)
		if at > len(requests) {
			must.Succeed(s.T, err)
			break
		}
		check(fmt.Sprintf("request %d, %s", at, requests[at-1]), err)
		if testing.Short() {
			at += 6
		}
	}
	s.Reset(before)
}

// Each partition of newRows needs two parts but Rome, which needs one request.
var oldRows, newRows = visits(0, 4, "Oslo", "Bern"), append(visits(10, 500, "Oslo"), visits(600, 2, "Rome")...)

// eachReplacement runs a test for each store, and each layout of a table that has oldRows.
func eachReplacement(t *testing.T, test func(s *testStore, name string, o columnar.WriterOptions)) {
	eachStore(t, func(s *testStore) {
		for _, name := range []string{"one.parquet", "parts", "parts.carbondata"} {
			s.Reset(nil)
			must.Succeed(s.T, s.write(s.Context(), name, oldRows, layouts[name]))
			test(s, name, layouts[name])
		}
	})
}

func TestAWriteOutlivesEachPassingFailure(t *testing.T) {
	eachReplacement(t, func(s *testStore, name string, o columnar.WriterOptions) {
		for _, m := range []mishap{throttle, loseReply} {
			// Without the old table, the write is exclusive.
			for _, name := range []string{name, "new/" + name} {
				o.Exclusive = strings.HasPrefix(name, "new/")
				s.inTurn(m, func() error { return s.write(s.Context(), name, newRows, o) }, func(turn string, err error) {
					if err != nil {
						s.Errorf("%s: %v", turn, err)
					}
					s.has(name, newRows)
				})
			}
		}
	})
}

// checkUndone wants all as it was before a write that has failed, unless that was too late and its error says so.
func (s *testStore) checkUndone(name, turn string, err error, before map[string][]byte) {
	switch {
	case err == nil:
		s.has(name, newRows)
	case strings.Contains(err.Error(), "the new files are in place"):
		if _, err := s.read(name, columnar.Query{}); err == nil || !strings.Contains(err.Error(), objects.Marker) {
			s.Errorf("%s: the folder is read: %v", turn, err)
		}
	case strings.Contains(err.Error(), "may have been written"):
		s.has(name, newRows)
	case !maps.EqualFunc(before, s.Objects(), bytes.Equal):
		s.Errorf("%s: %v, and the keys are %q", turn, err, s.keys())
	}
	// Azure cannot drop the blocks that were to replace a blob.
	if s.Unfinished() > 0 && (!strings.HasPrefix(s.URL, "az") || name != "one.parquet") {
		s.Errorf("%s: %v, and an upload is not aborted", turn, err)
	}
}

func TestAWriteThatIsRefusedIsUndone(t *testing.T) {
	eachReplacement(t, func(s *testStore, name string, o columnar.WriterOptions) {
		before := s.Objects()
		s.inTurn(refuse, func() error { return s.write(s.Context(), name, newRows, o) }, func(turn string, err error) {
			s.checkUndone(name, turn, err, before)
		})
	})
}

func TestAWriteThatIsCancelledIsUndone(t *testing.T) {
	eachReplacement(t, func(s *testStore, name string, o columnar.WriterOptions) {
		before := s.Objects()
		var cancel atomic.Value
		s.inTurn(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			cancel.Load().(context.CancelFunc)()
			serve(w, r)
		}, func() error {
			ctx, stop := context.WithCancel(s.Context())
			defer stop()
			cancel.Store(stop)
			return s.write(ctx, name, newRows, o)
		}, func(turn string, err error) {
			if err != nil && !errors.Is(err, context.Canceled) {
				s.Errorf("%s: %v", turn, err)
			}
			s.checkUndone(name, turn, err, before)
		})
	})
}

// Each state that the store passes through is also what a kill at that moment leaves.
func TestReadersSeeOneWholeTableOrAnError(t *testing.T) {
	eachReplacement(t, func(s *testStore, name string, o columnar.WriterOptions) {
		var mu sync.Mutex
		var states []map[string][]byte
		s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
			mu.Lock()
			defer mu.Unlock()
			serve(w, r)
			states = append(states, s.Objects())
		})
		must.Succeed(s.T, s.write(s.Context(), name, newRows, o))
		s.SetHook(nil)
		mu.Lock()
		defer mu.Unlock()
		for _, state := range slices.CompactFunc(states, func(a, b map[string][]byte) bool { return maps.EqualFunc(a, b, bytes.Equal) }) {
			s.Reset(state)
			rows, err := s.read(name, columnar.Query{})
			if !slices.Equal(rows, oldRows) && !slices.Equal(rows, newRows) && (err == nil || !strings.Contains(err.Error(), objects.Marker)) {
				s.Errorf("%q: %d rows, %v", s.keys(), len(rows), err)
			}
			must.Succeed(s.T, s.write(s.Context(), name, oldRows[:1], o))
			s.has(name, oldRows[:1])
		}
	})
}

func TestAReadIsRightOrAnErrorWhicheverRequestFails(t *testing.T) {
	eachReplacement(t, func(s *testStore, name string, _ columnar.WriterOptions) {
		s.SetPageSize(2)
		for i, m := range []mishap{refuse, throttle, loseReply} {
			var rows []visit
			s.inTurn(m, func() (err error) {
				rows, err = s.read(name, columnar.Query{})
				return err
			}, func(turn string, err error) {
				if !slices.Equal(rows, oldRows) && (i > 0 || err == nil || !strings.Contains(err.Error(), "Refused")) {
					s.Errorf("%s: %v, %v", turn, rows, err)
				}
			})
		}
	})
}

func TestOfWritersThatRaceOneWins(t *testing.T) {
	eachStore(t, func(s *testStore) {
		for name, o := range layouts {
			for _, o.Exclusive = range []bool{true, false} {
				s.Reset(nil)
				rival := o
				s.inTurn(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
					if err := s.write(s.Context(), name, oldRows, rival); err == nil {
						defer s.Put("won", nil)
					}
					serve(w, r)
				}, func() error { return s.write(s.Context(), name, newRows[498:], o) }, func(turn string, err error) {
					_, rivalWon := s.Objects()["won"]
					rows, readErr := s.read(name, columnar.Query{})
					switch {
					case err != nil && !errors.Is(err, fs.ErrExist), o.Exclusive && rivalWon == (err == nil):
						s.Errorf("%s, %s: %v, and the rival's success is %v", name, turn, err, rivalWon)
					case err == nil && slices.Equal(rows, newRows[498:]), rivalWon && slices.Equal(rows, oldRows):
					default:
						s.Errorf("%s, %s: %v; %v, %v; the keys are %q", name, turn, err, rows, readErr, s.keys())
					}
				})
			}
		}
	})
}

func TestAnErrorInsideASuccessIsOne(t *testing.T) {
	s := newTestStore(t, "s3")
	for code, succeeds := range map[string]bool{"InternalError": true, "EntityTooSmall": false} {
		s.Reset(nil)
		var once sync.Once
		s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
			if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
				once.Do(func() {
					serve = func(w http.ResponseWriter, _ *http.Request) { storetest.Refuse(w, http.StatusOK, code) }
				})
			}
			serve(w, r)
		})
		err := s.write(t.Context(), "a.parquet", newRows, columnar.WriterOptions{})
		if succeeds != (err == nil) || succeeds != (len(s.keys()) == 1) || err != nil && !strings.Contains(err.Error(), code) || s.Unfinished() > 0 {
			t.Errorf("%s: %v, and the keys are %q", code, err, s.keys())
		}
	}
}

func TestAFolderWithOtherFilesIsNotReplaced(t *testing.T) {
	eachStore(t, func(s *testStore) {
		s.Put("parts/city=Oslo/notes.txt", []byte("keep"))
		err := s.write(s.Context(), "parts", oldRows, layouts["parts"])
		if !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), "notes.txt") || len(s.keys()) != 1 {
			s.Errorf("%v, and the keys are %q", err, s.keys())
		}
	})
}
