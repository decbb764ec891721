package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Group is a [sync.WaitGroup] for goroutines that run the user's code. If that panics or
// calls [runtime.Goexit], as t.Fatal does, the goroutine that waits does the same.
type Group struct {
	running sync.WaitGroup
	aborted atomic.Pointer[abort] // the first
}

// An abort is a panic and where it happened, or a Goexit if it has no value.
type abort struct {
	value any
	stack []byte
}

func (a *abort) Error() string { return fmt.Sprintf("%v\n\n%s", a.value, a.stack) }

func (a *abort) Unwrap() error {
	err, _ := a.value.(error)
	return err
}

// Go runs work on a new goroutine. If work does not return, Go calls wake, which must end
// any wait for its results.
func (g *Group) Go(work, wake func()) {
	g.running.Go(func() {
		returned := false
		defer func() {
			if returned {
				return
			}
			value := recover()
			a, isPassedOn := value.(*abort)
			if !isPassedOn {
				a = &abort{value, debug.Stack()}
			}
			g.aborted.CompareAndSwap(nil, a)
			wake()
		}()
		work()
		returned = true
	})
}

// Aborted reports whether Wait will not return.
func (g *Group) Aborted() bool { return g.aborted.Load() != nil }

// Wait waits for the goroutines to end.
func (g *Group) Wait() {
	g.running.Wait()
	a := g.aborted.Load()
	switch {
	case a == nil:
	case a.value == nil:
		runtime.Goexit()
	default:
		panic(a)
	}
}
