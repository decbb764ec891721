package ingest

import (
	"sync"
)

// Notices gathers messages, each once, so that those of an attempt that failed can be
// dropped. It is safe for concurrent use.
type Notices struct {
	mu  sync.Mutex
	all []string
	has map[string]bool // the same, since each of thousands of columns may have one
}

// Add keeps a message, unless it has it already.
func (n *Notices) Add(message string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.has == nil {
		n.has = map[string]bool{}
	}
	if !n.has[message] {
		n.has[message] = true
		n.all = append(n.all, message)
	}
}

// Drain passes the messages to tell, which may be nil, and forgets them.
func (n *Notices) Drain(tell func(message string)) {
	n.mu.Lock()
	all := n.all
	n.all, n.has = nil, nil
	n.mu.Unlock()
	for i := 0; tell != nil && i < len(all); i++ {
		tell(all[i])
	}
}
