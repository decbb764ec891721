package publish

import (
	"io/fs"
	"sync"
)

// pending has the temporary paths that are neither committed nor discarded, for [DiscardAll].
var pending struct {
	// mu is held for reading while a path is renamed or given a file, and for writing
	// while all are removed. So a folder that is partly removed is never published.
	mu    sync.RWMutex
	temps sync.Map // each path has the func(string) that removes it
}

// DiscardAll removes every file and folder that is not yet committed, and makes its Commit
// fail. It is for a process that is about to exit while its writers are still at work.
func DiscardAll() {
	pending.mu.Lock()
	defer pending.mu.Unlock()
	for temp, remove := range pending.temps.Range {
		remove.(func(string))(temp.(string))
	}
	pending.temps.Clear()
}

// track notes that temp has been made, and how it is removed.
func (t target) track(remove func(temp string)) { pending.temps.Store(t.temp, remove) }

// untrack notes that temp is gone.
func (t target) untrack() { pending.temps.Delete(t.temp) }

// whilePending calls change, unless temp has been discarded.
func (t target) whilePending(change func() error) error {
	pending.mu.RLock()
	defer pending.mu.RUnlock()
	if _, ok := pending.temps.Load(t.temp); !ok {
		return fs.ErrClosed
	}
	return change()
}

// Track has [DiscardAll] call discard, for an output that is not on disk, until untrack is called.
func Track(discard func()) (untrack func()) {
	t := target{temp: TemporaryName()}
	t.track(func(string) { discard() })
	return t.untrack
}
