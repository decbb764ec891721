package remote

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// The request that has the object appear gets a 502. From then on the store tells nothing of the object.
func TestACommitOfUnknownEffectSaysSo(t *testing.T) {
	eachStore(t, func(s *testStore) {
		for _, after := range []string{"outage", "cancelled", "only reads fail"} {
			for _, rows := range [][]visit{oldRows, newRows} {
				s.Reset(nil)
				ctx, cancel := context.WithCancel(s.Context())
				var isWritten atomic.Bool
				s.SetHook(func(w http.ResponseWriter, r *http.Request, _ int, serve http.HandlerFunc) {
					isRead := r.Method == http.MethodGet || r.Method == http.MethodHead
					switch {
					case isWritten.Load() && (isRead || after != "only reads fail"):
						storetest.Refuse(w, http.StatusInternalServerError, "InternalError")
					case isWritten.Load():
						serve(w, r)
					default:
						reply := httptest.NewRecorder()
						serve(reply, r)
						if s.Objects()["a.parquet"] == nil {
							storetest.Replay(w, reply)
							return
						}
						isWritten.Store(true)
						if after == "cancelled" {
							cancel()
						}
						w.WriteHeader(http.StatusBadGateway)
					}
				})
				err := s.write(ctx, "a.parquet", rows, columnar.WriterOptions{Exclusive: true})
				cancel()
				if err == nil || !strings.Contains(err.Error(), "may have been written") || errors.Is(err, fs.ErrExist) {
					s.Errorf("%s, %d rows: %v", after, len(rows), err)
				}
				s.SetHook(nil)
				s.has("a.parquet", rows)
			}
		}
	})
}

func TestACommitThatIsRefusedIsNotInDoubt(t *testing.T) {
	eachStore(t, func(s *testStore) {
		s.SetHook(func(w http.ResponseWriter, _ *http.Request, _ int, _ http.HandlerFunc) {
			storetest.Refuse(w, http.StatusForbidden, "AccessDenied")
		})
		err := s.write(s.Context(), "a.parquet", oldRows, columnar.WriterOptions{})
		if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "may have been written") {
			s.Error(err)
		}
	})
}

func TestThePartsOfAKilledUploadDoNotTakeItsName(t *testing.T) {
	eachStore(t, func(s *testStore) {
		killed := s.fs().(*objects.FS).Store.Upload("a.parquet", true)
		must.Succeed(s.T, killed.Start(s.Context()), killed.Part(s.Context(), 0, []byte("part")))
		must.Succeed(s.T, s.write(s.Context(), "a.parquet", oldRows, columnar.WriterOptions{Exclusive: true}))
		s.has("a.parquet", oldRows)
	})
}
