package ingest

import (
	"slices"
	"sync"
)

// Notices gathers messages, each once, so that those of an attempt that failed can be
// dropped. It is safe for concurrent use.
type Notices struct {
	mu  sync.Mutex
	all []string
}

// Add keeps a message, unless it has it already.
func (n *Notices) Add(message string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.all, message) {
		n.all = append(n.all, message)
	}
}

// Drain passes the messages to tell, which may be nil, and forgets them.
func (n *Notices) Drain(tell func(message string)) {
	n.mu.Lock()
	all := n.all
	n.all = nil
	n.mu.Unlock()
	for i := 0; tell != nil && i < len(all); i++ {
		tell(all[i])
	}
}
