package rpc_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// sleeper's Fail sleeps for the duration that it is given, whatever its context does.
func sleeper() *scripted {
	return &scripted{fail: func(_ context.Context, how string) error {
		time.Sleep(must(time.ParseDuration(how)))
		return errors.New("slept " + how)
	}}
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// simulate runs f on a clock that moves only when every goroutine waits.
func simulate(t *testing.T, f func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Hour) }) // for sleeping handlers
		f(t)
	})
}

func took(t *testing.T, since time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(since); got != want {
		t.Fatalf("took %v, want %v", got, want)
	}
}

func TestLateReplyIsDiscarded(t *testing.T) {
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		simulate(t, func(t *testing.T) {
			conn, _ := pipe(t, newServer(sleeper()))
			client := rpc.NewClient(conn, o)
			defer client.Close()
			c, start := probe.NewProbeClient(client), time.Now()
			is(t, c.Fail(within(t, time.Second), "5s"), context.DeadlineExceeded)
			is(t, c.Fail(within(t, time.Second), "1ms"), context.DeadlineExceeded)
			took(t, start, 2*time.Second)
			says(t, c.Fail(t.Context(), "2ms"), "slept 2ms")
		})
	})
}

func TestAbandonedCallDelaysNoOther(t *testing.T) {
	simulate(t, func(t *testing.T) {
		client, dials := dialPipes(t, newServer(sleeper()), rpc.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		is(t, probe.NewProbeClient(client).Fail(ctx, "1m"), context.Canceled)
		works(t, client)
		is(t, probe.NewProbeClient(client).Ping(ctx), context.Canceled)
		works(t, client)
		took(t, start, time.Second)
		says(t, dials(), "2")
	})
}

func TestDeadlineInsideReply(t *testing.T) {
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		simulate(t, func(t *testing.T) {
			near, far := net.Pipe()
			go newServer(nil).ServeConn(t.Context(), duplex{far, dribble{far}})
			client := rpc.NewClient(near, o)
			defer client.Close()
			c := probe.NewProbeClient(client)
			for i := range int32(15) {
				_, err := c.Multiply(within(t, time.Duration(i)*time.Second+time.Millisecond), i, 1)
				is(t, err, context.DeadlineExceeded)
				if got := must(c.Multiply(t.Context(), i, 1000)); got != i*1000 {
					t.Fatalf("%d x 1000 = %d", i, got)
				}
			}
		})
	})
}

// dribble writes a byte a second.
type dribble struct{ io.Writer }

func (d dribble) Write(b []byte) (int, error) {
	for i := range b {
		time.Sleep(time.Second)
		if _, err := d.Writer.Write(b[i : i+1]); err != nil {
			return i, err
		}
	}
	return len(b), nil
}

func TestDeadlineInsideCall(t *testing.T) {
	simulate(t, func(t *testing.T) {
		near, far := net.Pipe()
		c := probe.NewProbeClient(rpc.NewClient(near, nil))
		is(t, c.Ping(within(t, time.Second)), context.DeadlineExceeded) // nothing was sent
		go far.Read(make([]byte, 3))
		is(t, c.Ping(within(t, time.Second)), context.DeadlineExceeded)
		is(t, c.Ping(t.Context()), net.ErrClosed)
	})
}

func TestCancelWithoutDeadlines(t *testing.T) {
	simulate(t, func(t *testing.T) {
		silent, _ := io.Pipe()
		c := probe.NewProbeClient(rpc.NewClient(struct {
			io.ReadCloser
			io.Writer
		}{silent, io.Discard}, nil))
		is(t, c.Ping(within(t, time.Second)), context.DeadlineExceeded)
		is(t, c.Ping(t.Context()), net.ErrClosed)
	})
}

func TestRandomDeadlinesCrossNoReplies(t *testing.T) {
	address := serve(t, newServer(nil), loopback())
	fixed := rpc.NewClient(must(net.Dial("tcp", address.String())), nil)
	defer fixed.Close()
	var wg sync.WaitGroup
	for i, client := range []*rpc.Client{fixed, dial(t, address, &rpc.Options{MaxConns: 2, Unframed: true})} {
		for g := range 4 {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(uint64(i), uint64(g)))
				for range 300 {
					n := random.Int32()
					got, err := probe.NewProbeClient(client).Multiply(within(t, time.Duration(random.IntN(400))*time.Microsecond), n, 1)
					if err == nil && got != n || err != nil && !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("%d x 1 = %d, %v", n, got, err)
					}
				}
				works(t, client)
			})
		}
	}
	wg.Wait()
}

func TestMaxConns(t *testing.T) {
	for limit, conns := range map[int]int{0: 64, 4: 4} {
		simulate(t, func(t *testing.T) {
			client, dials := dialPipes(t, newServer(sleeper()), rpc.Options{MaxConns: limit})
			c, start := probe.NewProbeClient(client), time.Now()
			var wg sync.WaitGroup
			for range 2 * conns {
				wg.Go(func() { says(t, c.Fail(t.Context(), "1s"), "slept") })
			}
			synctest.Wait()
			is(t, c.Ping(within(t, time.Millisecond)), context.DeadlineExceeded)
			wg.Wait()
			took(t, start, 2*time.Second)
			if dials() != conns {
				t.Errorf("%d connections, want %d", dials(), conns)
			}
		})
	}
}

func TestIdleConnectionIsKeptThenReplaced(t *testing.T) {
	simulate(t, func(t *testing.T) {
		s := newServer(nil)
		s.IdleTimeout = 5 * time.Minute
		client, dials := dialPipes(t, s, rpc.Options{})
		for _, step := range []struct {
			pause time.Duration
			dials int
		}{{0, 1}, {15 * time.Millisecond, 1}, {time.Second, 1}, {299 * time.Second, 1}, {301 * time.Second, 2}} {
			time.Sleep(step.pause)
			works(t, client)
			if dials() != step.dials {
				t.Fatalf("after %v: %d connections, want %d", step.pause, dials(), step.dials)
			}
		}
	})
}

func TestCloseEndsCalls(t *testing.T) {
	simulate(t, func(t *testing.T) {
		client, _ := dialPipes(t, newServer(sleeper()), rpc.Options{MaxConns: 2})
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() { is(t, probe.NewProbeClient(client).Fail(t.Context(), "1m"), net.ErrClosed) })
		}
		time.Sleep(time.Second)
		start := time.Now()
		is(t, errors.Join(client.Close(), client.Close()), nil)
		wg.Wait()
		took(t, start, 0)
		is(t, probe.NewProbeClient(client).Ping(t.Context()), net.ErrClosed)
	})
}

func TestDialFails(t *testing.T) {
	_, err := rpc.Dial(t.Context(), "unix", t.TempDir()+"/absent", nil)
	says(t, err, "rpc: dial unix")
}

func TestUnsendableCallLosesNothing(t *testing.T) {
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		conn, _ := pipe(t, newServer(nil))
		o.MaxFrame = 1000
		client := rpc.NewClient(conn, o)
		c := probe.NewProbeClient(client)
		is(t, c.Note(t.Context(), strings.Repeat("x", 1000)), compact.ErrLimit)
		is(t, probe.NewProbeClient(client.Service(strings.Repeat("x", 1020))).Ping(t.Context()), compact.ErrLimit)
		_, err := c.Echo(t.Context(), &probe.Everything{Choice: new(probe.Choice)})
		says(t, err, "union Choice has 0 members")
		works(t, client)
	})
}

func TestBadReplies(t *testing.T) {
	for _, test := range []struct{ reply, want string }{
		{"", "may not accept framed compact"},
		{"HTTP/1.1 400 Bad Request\r\n", "speaks HTTP"},
		{"\x01\x00\x00\x01", "over MaxFrame, 16777216"},
		{"\x82\x41\x01\x04pi", "unexpected EOF"},
		{"\x82\x41\x02\x04ping\x00", "reply is to call number 2, not 1"},
		{"\x82\x41\x00\x04ping\x00", "reply is to call number 0, not 1"},
		{"\x82\x41\x01\x04pong\x00", `from method "pong"`},
		{"\x82\x21\x01\x04ping\x00", "no reply"},
		{"\x00\x00\x00\x09\x82\x41\x01\x04ping\x15", "decoding the reply"},
		{"\x00\x00\x00\x09\x82\x61\x01\x04ping\x18", "decoding the exception"},
		{"\x82\x61\x01\x00\x18\x02no\x15\x10\x00", "(kind 8): no"},
		{"\x82\x41\x01\x04ping\x3c\x00\x00", "(missing result): ping threw exception 3"},
		{"\x80\x01\x00\x02\x00\x00\x00\x04ping\x00\x00\x00\x01\x0c\x00\x03\x00\x00", "ping threw exception 3"},
		{`[1,"ping",2,1,{"3":{"rec":{}}}]`, "ping threw exception 3"},
	} {
		c := probe.NewProbeClient(rpc.NewClient(duplex{iotest.DataErrReader(strings.NewReader(test.reply)), io.Discard}, nil))
		says(t, c.Ping(t.Context()), test.want)
	}
	c := probe.NewProbeClient(rpc.NewClient(duplex{strings.NewReader("\x82\x41\x01\x08multiply\x00"), io.Discard}, nil))
	_, err := c.Multiply(t.Context(), 1, 1)
	says(t, rpctest.Kind(err), "missing result")
}
