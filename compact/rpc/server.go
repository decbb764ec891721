package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/compact/rpc/internal/message"
	"github.com/colophon/colophon/compact/rpc/sasl"
)

const (
	defaultTimeout     = 30 * time.Second
	defaultServerConns = 10000
	defaultMaxBuffered = 256 << 20
)

// A Server answers calls. It serves connections concurrently, and the calls of
// each one in order. Every call is answered in the protocol and transport that it
// came in. The fields must not change once the server is in use.
//
// A handler may keep its arguments. Its context ends when [Server.Shutdown] runs
// out of time and, unless the method is oneway, when the client has gone or the
// deadline that it sent has passed. [PeerOf] and [MetadataOf] read the context.
type Server struct {
	Processor Processor
	// SASL, unless it is nil, has the mechanisms of which a client must pass one
	// before any of its calls is run.
	SASL []sasl.Server

	// MaxFrame limits the bytes of a call or a reply, framed or not, and after
	// decompression. 0 means 16 MiB.
	MaxFrame int
	// MaxDepth and MaxMemory limit the decoding of each call, as those of a
	// compact.Decoder do.
	MaxDepth  int
	MaxMemory int64
	// MaxBuffered limits the bytes of all calls that are being read or run, but for
	// one call and a few KiB on each connection. Further calls wait to be read.
	// Unless MaxMemory is set, it also counts arguments that take far more memory than bytes.
	// 0 means 256 MiB, and a negative value no limit.
	MaxBuffered int64
	// MaxConns limits the connections of all calls of Serve. Further ones wait to
	// be accepted. 0 means 10,000, and a negative value no limit.
	MaxConns int

	// Timeout limits the time to authenticate, to read a call once it has begun,
	// and to write a reply. It does not limit handlers. 0 means 30 seconds, and a
	// negative value no limit.
	Timeout time.Duration
	// IdleTimeout limits the wait for a connection's next call. 0 means no limit:
	// a client that does not notice the closing loses its next oneway call.
	IdleTimeout time.Duration
	// ErrorLog gets the faults that no client is told of: panics with their
	// stacks, failed oneway calls and dropped connections. Nil means [log.Default].
	ErrorLog *log.Logger

	// Invariants:
	//   - mu guards the fields from listeners to loggedFull.
	//   - closing is set once, under mu, and from then on nothing is registered. So
	//     sessions only shrinks, and drained is closed exactly once.
	//   - drained is nil until closing is set.
	//   - No connection is closed under mu, since that can block.
	closing    atomic.Bool
	mu         sync.Mutex
	listeners  map[*net.Listener]bool
	sessions   map[*session]bool
	drained    chan struct{} // made by Shutdown, and closed once no session is left
	accepted   int           // connections of Serve that are open
	vacancy    sync.Cond     // of accepted having fallen, or closing having been set
	loggedFull time.Time
	budget     message.Budget
}

// Serve answers the connections that l accepts, and closes l. It returns nil as
// soon as [Server.Shutdown] has begun, and otherwise the listener's error.
func (s *Server) Serve(l net.Listener) error {
	defer l.Close()
	if !register(s, &s.listeners, &l) {
		return nil
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, &l)
	}()
	for pause := time.Duration(0); ; {
		conn, err := l.Accept()
		if err == nil {
			pause = 0
			if !s.admit() {
				conn.Close()
				return nil
			}
			go func() {
				defer s.leave()
				if err := s.ServeConn(context.Background(), conn); err != nil {
					s.logf("%v; dropped the connection from %v", err, conn.RemoteAddr())
				}
			}()
			continue
		}
		if s.closing.Load() {
			return nil
		}
		// Running out of file descriptors passes, as connections end.
		var e interface{ Temporary() bool }
		if !errors.As(err, &e) || !e.Temporary() || message.Interrupted(err) {
			return fmt.Errorf("rpc: %w", err)
		}
		pause = min(2*pause+5*time.Millisecond, time.Second)
		s.logf("rpc: %v; trying again in %v", err, pause)
		time.Sleep(pause)
	}
}

// admit waits until another connection may be served, unless the server shuts down.
func (s *Server) admit() bool {
	limit := cmp.Or(s.MaxConns, defaultServerConns)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.vacancy.L == nil {
		s.vacancy.L = &s.mu
	}
	if s.accepted == limit && time.Since(s.loggedFull) > time.Minute {
		s.loggedFull = time.Now()
		s.logf("rpc: MaxConns, %d, are open; new connections wait", limit)
	}
	for s.accepted == limit && !s.closing.Load() {
		s.vacancy.Wait()
	}
	if s.closing.Load() {
		return false
	}
	s.accepted++
	return true
}

func (s *Server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accepted--
	s.vacancy.Signal()
}

// ServeConn answers the calls that it reads from rw: a connection, one end of a
// [net.Pipe], or a file or buffer of oneway calls. Then it closes rw, if that is
// an [io.Closer]. Handlers' contexts derive from ctx.
//
// On a [net.UDPConn] it runs the oneway calls of every datagram, in order, and
// sends nothing.
//
// It returns nil when the input ends or stays idle between two calls, or the
// server is shut down. The timeouts apply if rw has deadlines as a [net.Conn] has.
func (s *Server) ServeConn(ctx context.Context, rw io.ReadWriter) error {
	c := newSession(ctx, s, rw)
	if !register(s, &s.sessions, c) {
		c.close()
		return nil
	}
	defer s.unregister(c)
	defer context.AfterFunc(ctx, c.close)()
	if err := c.serve(rw); c.ctx.Err() == nil && err != nil {
		return fmt.Errorf("rpc: %w", err)
	}
	return ctx.Err()
}

// register adds a member to one of the server's sets, unless it is shutting down.
func register[T comparable](s *Server, set *map[T]bool, member T) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Load() {
		return false
	}
	if *set == nil {
		*set = map[T]bool{}
	}
	(*set)[member] = true
	return true
}

func (s *Server) unregister(c *session) {
	c.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, c)
	if len(s.sessions) == 0 && s.drained != nil {
		close(s.drained)
	}
}

// Shutdown closes the server's listeners and idle connections, and waits until
// the calls that it has begun to read are answered. If ctx ends first it cancels
// their contexts, closes their connections and returns ctx.Err(). The server
// cannot be used again.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	if !s.closing.Swap(true) {
		s.drained = make(chan struct{})
		if len(s.sessions) == 0 {
			close(s.drained)
		}
	}
	s.vacancy.Broadcast()
	for l := range s.listeners {
		(*l).Close()
	}
	// Closing a connection can block, as TLS does to send its closing alert.
	for c := range s.sessions {
		if !c.request && c.idle.CompareAndSwap(true, false) {
			go c.close()
		}
	}
	s.mu.Unlock()
	select {
	case <-s.drained:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.sessions {
		c.cancel()
		go c.close()
	}
	if len(s.sessions) == 0 {
		return nil
	}
	return ctx.Err()
}

func (s *Server) limits() message.Limits {
	return message.Limits{MaxFrame: s.MaxFrame, MaxDepth: s.MaxDepth, MaxMemory: s.MaxMemory}
}

func (s *Server) logf(format string, args ...any) {
	cmp.Or(s.ErrorLog, log.Default()).Printf(format, args...)
}
