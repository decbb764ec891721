package columnar_test

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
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

// A brittleID cannot parse one number.
type brittleID struct{}

func (*brittleID) UnmarshalText(text []byte) error {
	if string(text) == "150000" {
		panic(errThrown)
	}
	return nil
}

func TestAPanicInUnmarshalTextComesInItsTurn(t *testing.T) {
	rows := make([]struct{ ID string }, 200_000)
	for i := range rows {
		rows[i].ID = strconv.Itoa(i)
	}
	table := tableOf(t, rows)
	var want int
	for _, workers := range []int{1, 2, 8} {
		n := 0
		_, got := outcome(func() {
			for range columnar.Rows[struct{ ID brittleID }](t.Context(), table, columnar.Query{Concurrency: workers}) {
				n++
			}
		})
		want = cmp.Or(want, n)
		if got != errThrown || n != want {
			t.Errorf("%d workers: %v after %d rows, want %d", workers, got, n, want)
		}
	}
}
