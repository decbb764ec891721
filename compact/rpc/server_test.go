package rpc_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

const (
	ping     = "\x82\x21\x01\x04ping\x00"
	pingBack = "\x82\x41\x01\x04ping\x00"
)

func TestFailingHandlers(t *testing.T) {
	s := newServer(&scripted{fail: func(_ context.Context, how string) error {
		switch how {
		case "panic":
			panic("secret")
		case "exit":
			runtime.Goexit()
		}
		return map[string]error{
			"kind":          &rpc.ApplicationError{Kind: 42, Message: "mine"},
			"passed on":     errors.Join(&rpc.ApplicationError{Kind: rpc.UnknownMethod}),
			"nil exception": (*base.Refused)(nil),
			"nil kind":      (*rpc.ApplicationError)(nil),
			"long":          errors.New(strings.Repeat("x", 2000)),
		}[how]
	}})
	s.MaxFrame = 1000
	client, dials := dialPipes(t, s, rpc.Options{})
	c := probe.NewProbeClient(client)
	for how, want := range map[string]string{
		"panic": "(internal error): fail panicked", "kind": "(kind 42): mine", "passed on": "(internal error)",
		"nil exception": "(internal error)", "nil kind": "(internal error)", "long": "over MaxFrame",
	} {
		err := c.Fail(t.Context(), how)
		says(t, err, want)
		if strings.Contains(err.Error(), "secret") {
			t.Error("the client was told the panic's value")
		}
		works(t, client)
	}
	says(t, logged(s), "fail panicked: secret\ngoroutine")
	says(t, dials(), "1")
	is(t, c.Fail(t.Context(), "exit"), io.ErrUnexpectedEOF)
	works(t, client)
}

func TestFailedOnewayIsLogged(t *testing.T) {
	s := newServer(nil)
	client, _ := dialPipes(t, s, rpc.Options{})
	is(t, client.Call(t.Context(), "absent", new(base.Refused), nil), nil)
	is(t, client.Call(t.Context(), "fail", &base.Refused{Reason: "oops"}, nil), nil)
	works(t, client)
	says(t, logged(s), `oneway call of "absent": there is no method`)
	says(t, logged(s), `oneway call of "fail": fail: oops`)
}

// keeper keeps its arguments.
type keeper struct {
	rpctest.Handler
	kept []*probe.Everything
}

func (k *keeper) Echo(_ context.Context, v *probe.Everything) (*probe.Everything, error) {
	k.kept = append(k.kept, v)
	return nil, nil
}

func TestArgumentsAreTheHandlers(t *testing.T) {
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		h := new(keeper)
		s := newServer(h)
		if o.Unframed {
			s.MaxDepth = 10 // takes another way through the decoder
		}
		client, _ := dialPipes(t, s, *o)
		var sent []*probe.Everything
		for i := range 20 {
			v := rpctest.Everything()
			v.Text, v.Blob = strings.Repeat(string(rune('a'+i)), 100), bytes.Repeat([]byte{byte(i)}, 1<<(i*7%22))
			sent = append(sent, v)
			_, err := probe.NewProbeClient(client).Echo(t.Context(), v)
			says(t, err, "echo returned no result")
		}
		if !reflect.DeepEqual(h.kept, sent) {
			t.Error("kept arguments changed")
		}
	})
}

func TestMaxFrame(t *testing.T) {
	overhead := map[bool]int{false: 12, true: 24} // of a note, by Binary
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		s := newServer(nil)
		s.MaxFrame = 1000
		conn, served := pipe(t, s)
		client := rpc.NewClient(conn, o)
		c, most := probe.NewProbeClient(client), strings.Repeat("x", 1000-overhead[o.Binary])
		is(t, errors.Join(c.Note(t.Context(), most), c.Note(t.Context(), most)), nil)
		_, err := c.Notes(t.Context())
		says(t, err, "(internal error): notes: a message of at least")
		works(t, client)
		c.Note(t.Context(), most+"x")
		is(t, <-served, compact.ErrLimit)
	})
}

func TestBadInputEndsTheConnectionAtOnce(t *testing.T) {
	const binaryPing = "\x80\x01\x00\x01\x00\x00\x00\x04ping\x00\x00\x00\x01"
	for _, test := range []struct{ input, want string }{
		{"\x01\x00\x00\x01", "16777217 bytes is over MaxFrame, 16777216"},
		{"\x7f\xff\xff\xff", "over MaxFrame"},
		{"\x00\x00\x00\x00", "frame is empty"},
		{"\x00\x00\x00\x02\x82\x21", "longer than its frame"},
		{"\xff\xff\xff\xff", "neither the compact nor the binary"},
		{"\x82\x22\x01\x00", "neither"},
		{"\x80\x02\x00\x01", "neither"},
		{"\x82\x21\x01\x81\x08", "name of 1025 bytes"},
		{"\x80\x01\x00\x01\xff\xff\xff\xff", "name of 4294967295 bytes"},
		{"\x82\x21" + strings.Repeat("\xff", 11), "out of range"},
		{pingBack, "no call"},
		{`[2,"ping",1,1,{}]`, "not of the form"},
		{`[1,ping`, "not of the form"},
		{`[1,"ping",1,1,[`, "not of the form"},
		{`[1,"ping",1,1,{}}`, "not of the form"},
		{`[1,"` + strings.Repeat("x", 1025) + `",1,1,`, "name of 1025 bytes"},
		{`[1,"ping",1,1,` + strings.Repeat("{", 300), "deep"},
		{frame("\x0f\xff\x00\x00"), "header is malformed"},
		{frame("\x0f\xff\x00\x00\x00\x00\x00\x01\xff\xff"), "header is malformed"},
		{headerFrame("\x02\x00\x01\x7f", ping), "header is malformed"},
		{headerFrame("\x05\x00\x00\x00", ping), "protocol 5 is not supported"},
		{headerFrame("\x02\x01\x03\x00", ping), "transform 3 (Snappy) is not supported"},
		{headerFrame("\x02\x02\x01\x01", ping), "compressed twice"},
		{headerFrame("\x02\x01\x01\x00", ping), "zlib: invalid header"},
		{headerFrame("\x02\x00\x00\x00", ""), "frame is empty"},
		{"\x78\x9c\xff\xff", "corrupt input"},
		{ping[:8] + "\x18\x80\x80\x80\x08", "over MaxFrame"},
		{ping[:8] + "\x19\xf7\x80\x80\x80\x01", "over MaxFrame"},
		{ping[:8] + "\x1b\xff\xff\xff\xff\x07\x55", "over MaxFrame"},
		{ping[:8] + "\x1e", "invalid type code"},
		{ping[:8] + "\x19\x10", "invalid type code"},
		{ping[:8] + strings.Repeat("\x1c", 200), "too deep"},
		{ping[:8] + strings.Repeat("\x19", 200), "too deep"},
		{binaryPing + "\x0b\x00\x01\x7f\xff\xff\xff", "over MaxFrame"},
		{binaryPing + "\x0b\x00\x01\xff\xff\xff\xff", "length is -1"},
		{binaryPing + "\x0f\x00\x01\x10\x7f\xff\xff\xff", "over MaxFrame"},
		{binaryPing + "\x0d\x00\x01\x0a\x0a\x01\x00\x00\x00", "over MaxFrame"},
		{binaryPing + "\x0f\x00\x01\x01\x00\x00\x00\x01", "invalid type code 1"},
		{binaryPing + "\x0d\x00\x01\x05\x02\x00\x00\x00\x01\x00", "invalid type code 5"},
		{binaryPing + "\x0d\x00\x01\x02\x07\x00\x00\x00\x01\x00", "invalid type code 7"},
		{binaryPing + "\x11", "invalid type code 17"},
		{binaryPing + strings.Repeat("\x0c\x00\x01", 200), "too deep"},
		{binaryPing + "\x0f\x00\x01" + strings.Repeat("\x0f\x00\x00\x00\x01", 200), "too deep"},
		{binaryPing + "\x0d\x00\x01" + strings.Repeat("\x0d\x0d\x00\x00\x00\x01", 200), "too deep"},
	} {
		simulate(t, func(t *testing.T) {
			conn, served := pipe(t, newServer(nil))
			start := time.Now()
			go io.WriteString(conn, test.input)
			says(t, <-served, test.want)
			took(t, start, 0)
		})
	}
}

func TestClaimedSizeIsNotAllocated(t *testing.T) {
	for _, input := range []string{"\x01\x00\x00\x00" + ping, ping[:8] + "\x18\x80\x80\x80\x07"} {
		s, in := newServer(nil), duplex{strings.NewReader(input + strings.Repeat("x", 10000)), io.Discard}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		is(t, s.ServeConn(t.Context(), in), io.ErrUnexpectedEOF)
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 200<<10 {
			t.Errorf("allocated %d bytes", n)
		}
	}
}

func TestBadArgumentsCostOneCall(t *testing.T) {
	for _, bad := range []string{
		"\x82\x21\x01\x05relay\x19\x1c\x00\x00", // an order without its required fields
		"\x00\x00\x00\x09\x82\x21\x01\x04ping\x1e",
		binaryCall[:20] + "\x02\x00\x01\x02\x00", // a bool that is 2
		"\x00\x00\x00\x12\x80\x01\x00\x01\x00\x00\x00\x04ping\x00\x00\x00\x01\x08\x00",
	} {
		var out bytes.Buffer
		is(t, newServer(nil).ServeConn(t.Context(), duplex{strings.NewReader(bad + ping), &out}), nil)
		says(t, &out, "decoding the arguments of")
		says(t, &out, pingBack)
	}
}

func TestTimeouts(t *testing.T) {
	for _, test := range []struct {
		name          string
		timeout, idle time.Duration
		peer          func(net.Conn)
		after         time.Duration
		want          string
	}{
		{"idle", 0, 0, func(c net.Conn) {
			time.Sleep(1000 * time.Hour)
			c.Close()
		}, 1000 * time.Hour, "<nil>"},
		{"idle, set", 0, time.Second, func(net.Conn) {}, time.Second, "<nil>"},
		{"half a frame", 0, 0, func(c net.Conn) { io.WriteString(c, "\x00\x00\x00\x09\x82") }, 30 * time.Second, "reading a call"},
		{"slow sender", 3500 * time.Millisecond, 0, func(c net.Conn) { io.WriteString(dribble{c}, ping) }, 4500 * time.Millisecond, "timeout"},
		{"never reads", time.Second, 0, func(c net.Conn) { io.WriteString(c, ping) }, time.Second, "writing the reply"},
		{"no limits", -1, -1, func(c net.Conn) {
			time.Sleep(time.Hour)
			io.WriteString(c, "\x82")
			time.Sleep(time.Hour)
			c.Close()
		}, 2 * time.Hour, "unexpected EOF"},
	} {
		t.Run(test.name, func(t *testing.T) {
			simulate(t, func(t *testing.T) {
				s, start := newServer(nil), time.Now()
				s.Timeout, s.IdleTimeout = test.timeout, test.idle
				conn, served := pipe(t, s)
				go test.peer(conn)
				other, _ := pipe(t, s)
				works(t, rpc.NewClient(other, nil))
				says(t, <-served, test.want)
				took(t, start, test.after)
			})
		})
	}
}

// waiter's Fail waits for a minute, or until its context ends.
func waiter(ended chan<- error) *scripted {
	return &scripted{fail: func(ctx context.Context, _ string) error {
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
		ended <- ctx.Err()
		return ctx.Err()
	}}
}

func TestHandlerContext(t *testing.T) {
	simulate(t, func(t *testing.T) {
		ended := make(chan error, 1)
		s := newServer(waiter(ended))
		s.Timeout, s.IdleTimeout = time.Second, time.Second
		client, _ := dialPipes(t, s, rpc.Options{})
		c := probe.NewProbeClient(client)
		is(t, errors.Join(c.Fail(t.Context(), ""), <-ended), nil) // timeouts do not limit handlers
		is(t, c.Fail(within(t, time.Second), ""), context.DeadlineExceeded)
		is(t, <-ended, context.Canceled)
		is(t, errors.Join(client.Call(t.Context(), "fail", new(base.Refused), nil), client.Close()), nil)
		is(t, <-ended, nil) // a oneway call outlives its client
	})
}

func TestServeConnEndsWithItsContext(t *testing.T) {
	simulate(t, func(t *testing.T) {
		_, far := net.Pipe()
		start := time.Now()
		is(t, newServer(nil).ServeConn(within(t, time.Second), far), context.DeadlineExceeded)
		took(t, start, time.Second)
	})
}

func TestShutdown(t *testing.T) {
	for grace, want := range map[time.Duration]error{time.Hour: nil, time.Second: context.DeadlineExceeded} {
		simulate(t, func(t *testing.T) {
			ended, answered := make(chan error, 1), make(chan error, 1)
			s := newServer(waiter(ended))
			_, idle := pipe(t, s)
			conn, _ := pipe(t, s)
			go func() { answered <- probe.NewProbeClient(rpc.NewClient(conn, nil)).Fail(t.Context(), "") }()
			synctest.Wait()
			start, stopped := time.Now(), make(chan error)
			go func() { stopped <- s.Shutdown(within(t, grace)) }()
			is(t, <-idle, nil)
			took(t, start, 0)
			is(t, <-stopped, want)
			took(t, start, min(grace, time.Minute))
			if handler, call := <-ended, <-answered; (handler == nil) != (want == nil) || (call == nil) != (want == nil) {
				t.Errorf("the handler got %v, and the client %v", handler, call)
			}
			_, late := pipe(t, s)
			is(t, errors.Join(<-late, s.Serve(failing{}), s.Shutdown(t.Context())), nil)
		})
	}
}

func TestShutdownAnswersWhatWasRead(t *testing.T) {
	simulate(t, func(t *testing.T) {
		s := newServer(nil)
		conn, _ := pipe(t, s)
		must(io.WriteString(conn, ping+ping+ping))
		synctest.Wait()
		go s.Shutdown(t.Context())
		synctest.Wait()
		says(t, string(must(io.ReadAll(conn))), pingBack+pingBack+pingBack)
	})
}

// failing is a listener that gives the errors that it is sent.
type failing struct {
	net.Listener
	errs chan error
}

func (f failing) Accept() (net.Conn, error) { return nil, <-f.errs }
func (failing) Close() error                { return nil }

func TestAcceptErrors(t *testing.T) {
	s, l := newServer(nil), failing{errs: make(chan error, 2)}
	l.errs <- syscall.EMFILE
	l.errs <- net.ErrClosed
	is(t, s.Serve(l), net.ErrClosed)
	says(t, logged(s), "trying again")
}

func TestGarbageCostsOneConnection(t *testing.T) {
	address := serve(t, newServer(nil), loopback())
	client, conn := dial(t, address, nil), must(net.Dial("tcp", address.String()))
	defer conn.Close()
	must(io.WriteString(conn, "garbage"))
	if reply, _ := io.ReadAll(conn); len(reply) > 0 {
		t.Errorf("got %q", reply)
	}
	works(t, client)
}

func TestAnErrorThatIsNotUTF8(t *testing.T) {
	s := newServer(&scripted{fail: func(context.Context, string) error { return errors.New("no file caf\xe9") }})
	client, _ := dialPipes(t, s, rpc.Options{Protocol: compact.JSON})
	says(t, probe.NewProbeClient(client).Fail(t.Context(), ""), "no file caf\ufffd")
}
