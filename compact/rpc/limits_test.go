package rpc_test

import (
	"context"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
)

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // empties the pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestIdleConnectionsHoldLittle(t *testing.T) {
	const conns = 10
	value := &probe.Everything{Blob: make([]byte, 500_000)}
	for name, o := range rpctest.Transports {
		address := serve(t, newServer(nil), loopback())
		before := heapInUse()
		for range conns {
			must(probe.NewProbeClient(dial(t, address, &o)).Echo(t.Context(), value))
		}
		most := int64(24 << 10) // of both ends
		if o.Zlib && (o.Unframed || !o.Header) {
			most = 200 << 10 // each has a window to keep
		}
		each := (heapInUse() - before) / conns
		// The server may not yet be done with the last call.
		for tries := 0; each > most && tries < 20; tries++ {
			time.Sleep(10 * time.Millisecond)
			each = (heapInUse() - before) / conns
		}
		if each > most {
			t.Errorf("%s: an idle connection holds %d bytes", name, each)
		}
	}
}

func TestOnewayAfterLongSilence(t *testing.T) {
	simulate(t, func(t *testing.T) {
		conn, _ := pipe(t, newServer(nil))
		c := probe.NewProbeClient(rpc.NewClient(conn, nil))
		is(t, c.Note(t.Context(), strings.Repeat("x", 100_000)), nil)
		time.Sleep(1000 * time.Hour)
		is(t, c.Note(t.Context(), "late"), nil)
		says(t, must(c.Notes(t.Context()))[1:], "[late]")
	})
}

func TestInflationIsBounded(t *testing.T) {
	bomb := "\x82\x21\x01\x04ping" + strings.Repeat("\x11", 4<<20)
	deflated := deflate(bomb)
	for _, input := range []string{deflated, frame(deflated), headerFrame("\x02\x01\x01\x00", deflated)} {
		s := newServer(nil)
		s.MaxFrame = 100_000
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		is(t, s.ServeConn(t.Context(), duplex{strings.NewReader(input), io.Discard}), compact.ErrLimit)
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 1<<20 {
			t.Errorf("allocated %d bytes", n)
		}
	}
}

func TestDecoderLimits(t *testing.T) {
	for _, protocol := range rpctest.Protocols {
		for _, o := range []rpc.Options{{MaxMemory: 1000}, {MaxDepth: 1}} {
			o.Protocol = protocol
			client, _ := dialPipes(t, newServer(nil), o)
			_, err := probe.NewProbeClient(client).Relay(t.Context(), rpctest.Orders(100))
			is(t, err, compact.ErrLimit)
			works(t, client)

			s := newServer(nil)
			s.MaxMemory, s.MaxDepth = o.MaxMemory, o.MaxDepth
			client, _ = dialPipes(t, s, rpc.Options{Protocol: protocol})
			_, err = probe.NewProbeClient(client).Relay(t.Context(), rpctest.Orders(100))
			says(t, err, "(protocol error): decoding the arguments of relay")
			works(t, client)
		}
	}
}

func TestRaisedDepth(t *testing.T) {
	deep := "\x82\x21\x01\x04ping" + strings.Repeat("\x1c", 200) + strings.Repeat("\x00", 201)
	s := newServer(nil)
	s.MaxDepth = 300
	var out strings.Builder
	is(t, s.ServeConn(t.Context(), duplex{strings.NewReader(deep), &out}), nil)
	says(t, &out, pingBack)
}

func TestMaxBuffered(t *testing.T) {
	for _, o := range []rpc.Options{{}, {Unframed: true}, {Header: true, Zlib: true}} {
		simulate(t, func(t *testing.T) {
			var running, most atomic.Int32
			s := newServer(&scripted{fail: func(context.Context, string) error {
				if n := running.Add(1); n > most.Load() {
					most.Store(n)
				}
				time.Sleep(time.Minute) // longer than Timeout, which must not count the wait
				running.Add(-1)
				return nil
			}})
			s.MaxBuffered = 1 << 20
			client, _ := dialPipes(t, s, o)
			var wg sync.WaitGroup
			for range 20 {
				wg.Go(func() {
					for range 2 { // a connection expects a second call like the first
						if err := probe.NewProbeClient(client).Fail(t.Context(), strings.Repeat("x", 400_000)); err != nil {
							t.Error(err)
						}
					}
				})
			}
			synctest.Wait()
			start := time.Now()
			works(t, client) // a small call does not wait
			took(t, start, 0)
			wg.Wait()
			if most.Load() > 3 {
				t.Errorf("%d calls of 400 KB were held at once", most.Load())
			}
		})
	}
}

func TestSparseArgumentsCountInMaxBuffered(t *testing.T) {
	for _, protocol := range []compact.Protocol{compact.Compact, compact.Binary} { // in JSON these are not sparse
		simulate(t, func(t *testing.T) {
			sparse := &every.Sparse{Rows: make([]every.Optionals, 100_000)}
			var running, most atomic.Int32
			s := &rpc.Server{MaxBuffered: 3 << 20, Processor: rpc.Processor{"rows": {
				NewArgs: func() compact.Struct { return new(every.Sparse) },
				Handle: func(_ context.Context, args compact.Struct) (compact.Struct, error) {
					most.Store(max(most.Load(), running.Add(1)))
					time.Sleep(time.Second)
					running.Add(-1)
					return args, nil
				},
			}}}
			client, _ := dialPipes(t, s, rpc.Options{Protocol: protocol})
			var wg sync.WaitGroup
			for range 6 {
				wg.Go(func() {
					var reply every.Sparse
					if err := client.Call(t.Context(), "rows", sparse, &reply); err != nil || len(reply.Rows) != len(sparse.Rows) {
						t.Errorf("%v: %d rows, %v", protocol, len(reply.Rows), err)
					}
				})
			}
			wg.Wait()
			if most.Load() > 1 {
				t.Errorf("%v: %d calls of about 10 MB were held at once", protocol, most.Load())
			}
		})
	}
}

// pipes is a listener whose connections are in memory.
type pipes struct {
	net.Listener
	conns  chan net.Conn
	closed context.Context
	close  func()
}

func (p pipes) Close() error { p.close(); return nil }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed.Done():
		return nil, net.ErrClosed
	}
}

func TestServerMaxConns(t *testing.T) {
	simulate(t, func(t *testing.T) {
		s, l := newServer(nil), pipes{conns: make(chan net.Conn, 10)}
		l.closed, l.close = context.WithCancel(t.Context())
		s.MaxConns = 2
		served := make(chan error)
		go func() { served <- s.Serve(l) }()
		var clients []*rpc.Client
		for range 4 {
			near, far := net.Pipe()
			l.conns <- far
			clients = append(clients, rpc.NewClient(near, nil))
		}
		works(t, clients[0])
		works(t, clients[1])
		start := time.Now()
		time.AfterFunc(time.Hour, func() { clients[0].Close() })
		works(t, clients[2])
		took(t, start, time.Hour)
		says(t, logged(s), "MaxConns, 2, are open")
		is(t, s.Shutdown(t.Context()), nil)
		is(t, <-served, nil)
		is(t, probe.NewProbeClient(clients[3]).Ping(t.Context()), io.ErrClosedPipe)
	})
}

func TestAnIdleConnectionHoldsNoneOfMaxBuffered(t *testing.T) {
	password := strings.Repeat("x", 20_000)
	for _, c := range []struct {
		input string
		sasl  bool
	}{
		{saslMessage(1, "PLAIN") + saslMessage(5, "\x00ann\x00"+password), true},
		{`[1,"ping",1,1,{` + strings.Repeat(" ", 20_000) + `}][1,"ping",1,2,{}]` + strings.Repeat(" ", 5000), false},
	} {
		simulate(t, func(t *testing.T) {
			s, o := newServer(nil), rpc.Options{}
			s.MaxBuffered = 1
			if c.sasl {
				s.SASL = []sasl.Server{sasl.PlainServer(func(context.Context, string, string) bool { return true })}
				o.SASL = sasl.PlainClient("bob", "short")
			}
			idle, _ := pipe(t, s)
			go io.Copy(io.Discard, idle)
			must(io.WriteString(idle, c.input))
			synctest.Wait()
			client, _ := dialPipes(t, s, o)
			_, err := probe.NewProbeClient(client).Relay(within(t, time.Hour), rpctest.Orders(1000))
			is(t, err, nil)
		})
	}
}
