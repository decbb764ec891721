package beamio

import (
	"errors"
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
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

// A job drives Write's DoFns as a runner would that retries bundles, which Prism does not.
type job struct {
	t       *testing.T
	to      target
	writer  *writeFn[sale]
	shards  [2][][]byte
	bundles []func() error // all that have run
	// attempts runs a bundle as often as it likes. A bundle keeps the output of its last success.
	attempts func(bundle func() error) error
}

func newJob(t *testing.T, p place, o columnar.WriterOptions, rows []sale) *job {
	j := &job{t: t, to: targetOf(p.path, o), writer: must.Get(newWriteFn[sale](p.path, must.Get(columnar.SchemaOf[sale]()), o))}
	j.attempts = func(bundle func() error) error { return bundle() }
	assign := assignFn[sale]{Shards: len(j.shards)}
	must.Succeed(t, assign.Setup())
	for _, row := range rows {
		shard, data, err := assign.ProcessElement(row)
		must.Succeed(t, err)
		j.shards[shard] = append(j.shards[shard], data)
	}
	return j
}

// runBundle drops what a failed attempt has emitted.
func runBundle[T any](j *job, process func(emit func(T)) error) (output []T, err error) {
	var mu sync.Mutex
	bundle := func() error {
		var emitted []T
		err := process(func(v T) { emitted = append(emitted, v) })
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			output = emitted
		}
		return err
	}
	j.bundles = append(j.bundles, bundle)
	err = j.attempts(bundle)
	return output, err
}

func (j *job) stage() (staged []stagedFile, err error) {
	for _, rows := range j.shards {
		files, err := runBundle(j, func(emit func(stagedFile)) error {
			return j.writer.ProcessElement(j.t.Context(), 0, iterate(rows), nil, func(_ int, f stagedFile) { emit(f) })
		})
		if err != nil {
			return nil, err
		}
		staged = append(staged, files...)
	}
	return staged, nil
}

func (j *job) claim(staged []stagedFile) ([]stagedFile, error) {
	return runBundle(j, func(emit func(stagedFile)) error {
		return (&claimFn{j.to}).ProcessElement(j.t.Context(), 0, iterate(staged), emit)
	})
}

func (j *job) move(claimed []stagedFile) {
	for _, file := range claimed {
		must.Get(runBundle(j, func(func(int)) error {
			f := &moveFn{Path: j.to.Path}
			must.Succeed(j.t, f.StartBundle(j.t.Context()))
			_, _, err := f.ProcessElement(file)
			return err
		}))
	}
}

func (j *job) finish(moved []stagedFile) ([]string, error) {
	return runBundle(j, func(emit func(string)) error {
		return (&finishFn{j.to}).ProcessElement(j.t.Context(), 0, iterate(moved), emit)
	})
}

func (j *job) run() (names []string) {
	claimed := must.Get(j.claim(must.Get(j.stage())))
	j.move(claimed)
	return must.Get(j.finish(claimed))
}

func TestEveryBundleRunsTwiceAtOnceAndThenLate(t *testing.T) {
	eachLayout(t, everywhere, func(t *testing.T, p place, o columnar.WriterOptions) {
		j := newJob(t, p, o, sales(60))
		j.attempts = func(bundle func() error) error {
			other := make(chan error)
			go func() { other <- bundle() }()
			return errors.Join(bundle(), <-other)
		}
		names := j.run()
		p.checkTable(t, sales(60), names, o)
		whole := p.contents()
		for i, bundle := range j.bundles {
			if err := bundle(); (err != nil) != (i < len(j.shards)) {
				t.Errorf("late bundle %d: %v", i, err)
			}
			if !maps.Equal(p.contents(), whole) {
				t.Fatalf("late bundle %d has changed the table", i)
			}
		}
	})
}

func TestAttemptThatOutlivesTheJobLeavesNothing(t *testing.T) {
	eachLayout(t, everywhere, func(t *testing.T, p place, o columnar.WriterOptions) {
		j := newJob(t, p, o, sales(60))
		var names []string
		next := iterate(j.shards[0])
		err := j.writer.ProcessElement(t.Context(), 0, func(row *[]byte) bool {
			if next(row) {
				return true
			}
			names = j.run()
			return false
		}, nil, func(int, stagedFile) { t.Error("the late attempt has output") })
		checkError(t, err, "the output exists")
		p.checkTable(t, sales(60), names, o)
	})
}

// Each request in turn is refused, or is served and its reply lost, and the bundle is tried again.
func TestEachRequestFailsOnce(t *testing.T) {
	for _, o := range []columnar.WriterOptions{{PartitionBy: []string{"city"}}, {Format: columnar.CarbonData}} {
		p := newPlace(t, "s3")
		rows := sales(2)
		retries := 0
		for _, isServed := range []bool{false, true} {
			for bad, isReached := 1, true; isReached && !t.Failed(); bad++ {
				var hasFailed atomic.Bool
				p.server.Reset(nil)
				p.server.SetHook(func(w http.ResponseWriter, r *http.Request, n int, serve http.HandlerFunc) {
					if n != bad {
						serve(w, r)
						return
					}
					hasFailed.Store(true)
					if isServed {
						serve(httptest.NewRecorder(), r)
					}
					storetest.Refuse(w, http.StatusInternalServerError, "InternalError")
				})
				j := newJob(t, p, o, rows)
				j.attempts = func(bundle func() error) error {
					if bundle() == nil {
						return nil
					}
					retries++
					if seen, err := p.rows(t.Context()); err == nil { // all or nothing
						checkRows(t, seen, rows)
					}
					return bundle()
				}
				names := j.run()
				isReached = hasFailed.Load()
				p.server.SetHook(nil)
				p.checkTable(t, rows, names, o)
			}
		}
		if retries < 40 {
			t.Errorf("only %d bundles failed", retries)
		}
	}
}

func TestIndexesAndSuccessComeLast(t *testing.T) {
	eachLayout(t, []string{"s3"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		newJob(t, p, o, sales(60)).run()
		requests, _ := p.server.Requests()
		var order []int
		for _, r := range requests {
			if strings.HasPrefix(r, "PUT") && !strings.Contains(r, staging) {
				order = append(order, slices.IndexFunc([]string{marker, "/part-", ".carbonindex", success}, func(kind string) bool { return strings.Contains(r, kind) }))
			}
		}
		if len(order) < 4 || order[0] != 0 || !slices.IsSorted(order) || order[len(order)-1] < 2 {
			t.Errorf("the order is %v", order)
		}
	})
}

func TestOfTwoRunsOneWins(t *testing.T) {
	eachLayout(t, []string{"disk", "s3", "webhdfs"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		winner := newJob(t, p, o, sales(60))
		loser := newJob(t, p, o, sales(30))
		staged := must.Get(loser.stage())
		claimed := must.Get(winner.claim(must.Get(winner.stage())))
		checkLoses := func() {
			if _, err := loser.claim(staged); !errors.Is(err, fs.ErrExist) {
				t.Errorf("the second run's claim gives %v", err)
			}
		}
		checkLoses()
		winner.move(claimed)
		p.checkUnreadable(t)
		checkLoses()
		names := must.Get(winner.finish(claimed))
		checkLoses()
		p.checkTable(t, sales(60), names, o)
	})
}

func TestLostFileIsAnError(t *testing.T) {
	p := newPlace(t, "disk")
	j := newJob(t, p, columnar.WriterOptions{}, sales(60))
	claimed := must.Get(j.claim(must.Get(j.stage())))
	j.move(claimed[1:])
	_, err := j.finish(claimed)
	checkError(t, err, "is gone")
	p.checkUnreadable(t)
}
