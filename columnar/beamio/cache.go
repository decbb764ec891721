package beamio

import (
	"sync"
	"time"
)

// idleTime is how long a snapshot stays open for the next bundle. Beam does not promise a Teardown.
const idleTime = time.Minute

// cache has this process's snapshots, by plan. Its lock also guards the fields of each entry.
var cache = struct {
	sync.Mutex
	entries map[string]*cached
}{entries: map[string]*cached{}}

type cached struct {
	open  func() (*snapshot, error) // which does its work once
	users int
	uses  int // so far, by which a timer knows that it is stale
}

// borrow returns the snapshot of a plan, which open makes for the first of its users. A failure is not kept.
func borrow(plan string, open func() (*snapshot, error)) (t *snapshot, release func(), err error) {
	cache.Lock()
	c := cache.entries[plan]
	if c == nil {
		c = &cached{open: sync.OnceValues(open)}
		cache.entries[plan] = c
	}
	c.users++
	c.uses++
	cache.Unlock()

	t, err = c.open()
	if err != nil {
		cache.Lock()
		defer cache.Unlock()
		if cache.entries[plan] == c {
			delete(cache.entries, plan)
		}
		return nil, nil, err
	}
	return t, func() { c.release(plan, t) }, nil
}

func (c *cached) release(plan string, t *snapshot) {
	cache.Lock()
	defer cache.Unlock()
	c.users--
	if c.users > 0 {
		return
	}
	uses := c.uses
	time.AfterFunc(idleTime, func() {
		cache.Lock()
		defer cache.Unlock()
		if c.uses == uses {
			delete(cache.entries, plan)
			t.Close()
		}
	})
}
