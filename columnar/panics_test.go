package columnar_test

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var errThrown = errors.New("thrown")

// outcome runs f on a goroutine of its own, and tells how that ended.
func outcome(f func()) (returned bool, thrown error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { thrown, _ = recover().(error) }()
		f()
		returned = true
	}()
	<-done
	return returned, thrown
}

func TestPanicsAndExitsReachTheCallerOfEach(t *testing.T) {
	defer func(was int64) { scan.TaskRows = was }(scan.TaskRows)
	scan.TaskRows = 1
	for _, groupBytes := range []int64{0, 32 << 10} {
		path, _ := writeLog(t, columnar.WriterOptions{RowGroupBytes: groupBytes})
		table := tabletest.Open(t, path, &columnar.Options{Concurrency: 2})
		for _, want := range []error{errThrown, nil} {
			for last := range int64(8) {
				synctest.Test(t, func(t *testing.T) {
					var calls atomic.Int64
					visit := func(int, *column.Batch) error {
						call := calls.Add(1)
						time.Sleep(time.Second) // so that the other worker has its turn
						switch {
						case call != last+1:
						case want == nil:
							runtime.Goexit()
						default:
							panic(want)
						}
						return nil
					}
					returned, got := outcome(func() { t.Log(table.Each(t.Context(), columnar.Query{}, visit)) })
					if returned || !errors.Is(got, want) || calls.Load() > last+4 {
						t.Errorf("call %d of %d: returned %v, panicked with %v, want %v", last+1, calls.Load(), returned, got, want)
					}
				})
			}
		}
	}
}
