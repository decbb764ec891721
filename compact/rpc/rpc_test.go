package rpc_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

var formats = []rpc.Options{{}, {Unframed: true}, {Binary: true}, {Binary: true, Unframed: true}}

func eachFormat(t *testing.T, f func(*testing.T, *rpc.Options)) {
	for _, o := range formats {
		t.Run(fmt.Sprintf("binary=%v,unframed=%v", o.Binary, o.Unframed), func(t *testing.T) { f(t, &o) })
	}
}

// eachTransport is eachFormat for every protocol on every transport but SASL.
func eachTransport(t *testing.T, f func(*testing.T, *rpc.Options)) {
	for name, o := range rpctest.Transports {
		for _, o.Protocol = range rpctest.Protocols {
			t.Run(fmt.Sprint(name, ",", o.Protocol), func(t *testing.T) { f(t, new(o)) })
		}
	}
}

// duplex is a stream whose two directions are apart.
type duplex struct {
	io.Reader
	io.Writer
}

// scripted is the test service with another Fail.
type scripted struct {
	rpctest.Handler
	fail func(ctx context.Context, how string) error
}

func (s *scripted) Fail(ctx context.Context, how string) error { return s.fail(ctx, how) }

// A logbook is a log that a test may read while a server writes it.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

func logged(s *rpc.Server) string {
	l := s.ErrorLog.Writer().(*logbook)
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newServer(h probe.Probe) *rpc.Server {
	if h == nil {
		h = new(rpctest.Handler)
	}
	return &rpc.Server{Processor: probe.NewProbeProcessor(h), ErrorLog: log.New(new(logbook), "", 0)}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func loopback() net.Listener { return must(net.Listen("tcp", "127.0.0.1:0")) }

// serve runs s until the test ends, and returns its address.
func serve(t *testing.T, s *rpc.Server, l net.Listener) net.Addr {
	served := make(chan error)
	go func() { served <- s.Serve(l) }()
	t.Cleanup(func() {
		if err := errors.Join(s.Shutdown(context.Background()), <-served); err != nil {
			t.Error(err)
		}
	})
	return l.Addr()
}

func dial(t *testing.T, a net.Addr, o *rpc.Options) *rpc.Client {
	c := must(rpc.Dial(t.Context(), a.Network(), a.String(), o))
	t.Cleanup(func() { c.Close() })
	return c
}

// pipe returns a connection in memory to s, and the result of serving it.
func pipe(t *testing.T, s *rpc.Server) (net.Conn, <-chan error) {
	near, far := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- s.ServeConn(context.Background(), far) }()
	t.Cleanup(func() { near.Close() })
	return near, served
}

// dialPipes returns a client that dials s in memory, and counts its connections.
func dialPipes(t *testing.T, s *rpc.Server, o rpc.Options) (*rpc.Client, func() int) {
	dials := make(chan bool, 1000)
	o.DialContext = func(context.Context, string, string) (net.Conn, error) {
		dials <- true
		conn, _ := pipe(t, s)
		return conn, nil
	}
	c := must(rpc.Dial(t.Context(), "pipe", "", &o))
	t.Cleanup(func() { c.Close() })
	return c, func() int { return len(dials) }
}

func works(t *testing.T, c rpc.Caller) {
	t.Helper()
	if got, err := probe.NewProbeClient(c).Multiply(t.Context(), 6, 7); got != 42 || err != nil {
		t.Fatalf("6 x 7 = %d, %v", got, err)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("got %q, want %q in it", fmt.Sprint(got), want)
	}
}

func TestTransports(t *testing.T) {
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		s := newServer(nil)
		rpctest.CheckWith(t, dial(t, serve(t, s, loopback()), o), 500)
		if text := logged(s); text != "" {
			t.Error(text)
		}
	})
}

func TestStreams(t *testing.T) {
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		s := newServer(nil)
		dir := must(os.MkdirTemp("", "rpc")) // t.TempDir is too long for a socket's name
		defer os.RemoveAll(dir)
		rpctest.Check(t, dial(t, serve(t, s, must(net.Listen("unix", filepath.Join(dir, "s")))), o))

		conn, _ := pipe(t, s)
		rpctest.Check(t, rpc.NewClient(conn, o))

		callsIn, callsOut := io.Pipe()
		repliesIn, repliesOut := io.Pipe()
		defer callsOut.Close()
		go s.ServeConn(context.Background(), duplex{callsIn, repliesOut})
		rpctest.Check(t, rpc.NewClient(duplex{repliesIn, callsOut}, o))
		if text := logged(s); text != "" {
			t.Error(text)
		}
	})
}

// secure returns a listener with TLS, and the options of a client that trusts it.
func secure() (net.Listener, *rpc.Options) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())
	return tls.NewListener(loopback(), web.TLS), &rpc.Options{DialContext: (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext}
}

func TestTLS(t *testing.T) {
	listener, o := secure()
	c := dial(t, serve(t, newServer(nil), listener), o)
	rpctest.Check(t, c)
	time.Sleep(50 * time.Millisecond) // the client begins to watch its idle connection
	works(t, c)
}

func TestNoHTTPIsImported(t *testing.T) {
	imports := strings.Fields(string(must(exec.Command("go", "list", "-deps", ".").Output())))
	if !slices.Contains(imports, "net") || slices.Contains(imports, "net/http") {
		t.Errorf("rpc imports %v", imports)
	}
}

func TestMultiplex(t *testing.T) {
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		s := newServer(nil)
		s.Processor = rpc.Multiplex(map[string]rpc.Processor{"P": s.Processor, "": base.NewHealthProcessor(new(rpctest.Handler))})
		c, _ := dialPipes(t, s, *o)
		is(t, base.NewHealthClient(c).Note(t.Context(), "for the default service"), nil)
		rpctest.Check(t, c.Service("P"))
		says(t, must(base.NewHealthClient(c).Notes(t.Context())), "[for the default service]")
		says(t, probe.NewProbeClient(c).Fail(t.Context(), ""), `(unknown method): there is no method "fail"`)
		says(t, probe.NewProbeClient(c.Service("Q")).Ping(t.Context()), `no method "Q:ping"`)
	})
}

func TestOnewayThroughBuffer(t *testing.T) {
	eachFormat(t, func(t *testing.T, o *rpc.Options) {
		var b bytes.Buffer
		var want []string
		c, h := probe.NewProbeClient(rpc.NewClient(&b, o)), new(rpctest.Handler)
		for i := range 300 {
			want = append(want, fmt.Sprint(i, strings.Repeat("x", i)))
			is(t, c.Note(t.Context(), want[i]), nil)
		}
		cut := bytes.NewBuffer(bytes.Clone(b.Bytes()[:b.Len()-1]))
		is(t, newServer(h).ServeConn(t.Context(), &b), nil)
		says(t, must(h.Notes(t.Context())), fmt.Sprint(want))
		is(t, newServer(h).ServeConn(t.Context(), cut), io.ErrUnexpectedEOF)
		says(t, must(h.Notes(t.Context())), fmt.Sprint(want[:299]))

		// Neither side mistakes its own output for an answer.
		says(t, c.Ping(t.Context()), "no reply")
		probe.NewProbeClient(rpc.NewClient(duplex{strings.NewReader(""), &b}, o)).Ping(t.Context())
		says(t, newServer(h).ServeConn(t.Context(), &b), "no call")
	})
}

func Test200Clients(t *testing.T) {
	h := new(rpctest.Handler)
	address := serve(t, newServer(h), loopback())
	one, _ := pipe(t, newServer(h))
	shared := []*rpc.Client{dial(t, address, &rpc.Options{MaxConns: 8}), rpc.NewClient(one, nil)}
	const clients, calls = 200, 15
	var wg sync.WaitGroup
	for i := range int32(clients) {
		own := dial(t, address, &formats[i%4])
		wg.Go(func() {
			for j := range int32(calls) {
				c := probe.NewProbeClient([]*rpc.Client{own, shared[0], shared[1]}[j%3])
				if got, err := c.Multiply(t.Context(), i*calls+j, 3); got != (i*calls+j)*3 || err != nil {
					t.Errorf("client %d, call %d: %d, %v", i, j, got, err)
				}
			}
			c := probe.NewProbeClient(own)
			if err := errors.Join(c.Note(t.Context(), "n"), c.Ping(t.Context())); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if n := len(must(h.Notes(t.Context()))); n != clients {
		t.Errorf("%d of %d oneway calls arrived", n, clients)
	}
}
