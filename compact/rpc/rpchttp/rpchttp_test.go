package rpchttp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/rpchttp"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// scripted is the test service with another Fail.
type scripted struct {
	rpctest.Handler
	fail func(ctx context.Context) error
}

func (s *scripted) Fail(ctx context.Context, _ string) error { return s.fail(ctx) }

func newServer(h probe.Probe) *rpc.Server {
	return &rpc.Server{Processor: probe.NewProbeProcessor(h), ErrorLog: log.New(io.Discard, "", 0)}
}

func serve(t *testing.T, h http.Handler) string {
	web := httptest.NewServer(h)
	t.Cleanup(web.Close)
	return web.URL
}

func says(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("got %q, want %q in it", fmt.Sprint(got), want)
	}
}

func TestCalls(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		s := newServer(nil)
		s.Processor = rpc.Multiplex(map[string]rpc.Processor{"P": probe.NewProbeProcessor(new(rpctest.Handler))})
		web := httptest.NewUnstartedServer(rpchttp.Handler(s))
		var conns atomic.Int32
		web.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
			conns.Add(1)
			return ctx
		}
		web.EnableHTTP2 = http2
		web.StartTLS()
		defer web.Close()
		for _, o := range []rpc.Options{{}, {Binary: true}, {Protocol: compact.JSON}, {Header: true}, {Zlib: true}} {
			rpctest.CheckWith(t, (&rpchttp.Client{URL: web.URL, HTTP: web.Client(), Options: o}).Service("P"), 500)
		}
		if conns.Load() != 1 {
			t.Errorf("%d connections, want 1", conns.Load())
		}
	}
}

func TestStatuses(t *testing.T) {
	const ping = `[1,"ping",1,1,{}]`
	s := newServer(new(rpctest.Handler))
	s.MaxFrame = 100
	check := func(method, body, want string) {
		t.Helper()
		w := httptest.NewRecorder()
		rpchttp.Handler(s).ServeHTTP(w, httptest.NewRequest(method, "/", strings.NewReader(body)))
		says(t, fmt.Sprint(w.Code, " ", w.Body), want)
	}
	check("POST", ping+"\n", `200 [1,"ping",2,1,{}]`)
	check("POST", ping+ping, `200 [1,"ping",2,1,{}][1,"ping",2,1,{}]`)
	check("GET", "", "405 ")
	check("POST", "", "400 the request has no Thrift call")
	check("POST", ping[:10], "400 rpc: reading a call: unexpected EOF")
	check("POST", `{"a":1}`, "400 rpc: reading a call: the peer speaks plain JSON")
	check("POST", `[1,"ping",1,1,{`+strings.Repeat(" ", 100), "413 ")
	check("POST", strings.Repeat(ping, 100), "413 ")
	s.Shutdown(t.Context())
	check("POST", ping, "503 ")
}

func TestBasicAuthentication(t *testing.T) {
	type key struct{}
	s := newServer(&scripted{fail: func(ctx context.Context) error {
		return fmt.Errorf("%s with %v at %v", rpc.PeerOf(ctx).User, ctx.Value(key{}), rpc.PeerOf(ctx).Addr)
	}})
	s.SASL = []sasl.Server{sasl.PlainServer(func(_ context.Context, user, password string) bool { return user == "ann" && password == "sesame" })}
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rpchttp.Handler(s).ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), key{}, r.Header.Get("X-Trace"))))
	}))
	for credentials, want := range map[string]string{
		"ann:sesame@": "ann with 7 at 127.0.0.1:", "": "401 Unauthorized", "bob:sesame@": "401 Unauthorized", "ann:@": "401 Unauthorized",
		"ann:sesame%@": "the URL is malformed",
	} {
		client := &rpchttp.Client{URL: strings.Replace(url, "//", "//"+credentials, 1), Header: http.Header{"X-Trace": {"7"}}}
		err := probe.NewProbeClient(client).Fail(t.Context(), "")
		says(t, err, want)
		if strings.Contains(err.Error(), "sesame") {
			t.Error(err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	s := newServer(&scripted{fail: func(ctx context.Context) error {
		cancel()
		<-ctx.Done()
		ended <- ctx.Err()
		return nil
	}})
	err := probe.NewProbeClient(&rpchttp.Client{URL: serve(t, rpchttp.Handler(s))}).Fail(ctx, "")
	if !errors.Is(err, context.Canceled) || <-ended == nil {
		t.Errorf("got %v", err)
	}
}

func TestOtherServers(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<html>Please log in") })
	mux.Handle("/moved", http.RedirectHandler("/page", http.StatusFound))
	url := serve(t, mux)
	client := func(path string) *probe.ProbeClient { return probe.NewProbeClient(&rpchttp.Client{URL: url + path}) }
	says(t, client("/page").Ping(t.Context()), "speaks HTML")
	says(t, client("/moved").Note(t.Context(), ""), "drops the call")
	err := client("/absent").Note(t.Context(), "")
	if e, ok := errors.AsType[*rpchttp.StatusError](err); !ok || e.Code != http.StatusNotFound {
		t.Errorf("got %v", err)
	}
}

func TestShutdownWaitsForABodyThatIsOnItsWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := new(rpctest.Handler)
		s, w := newServer(h), httptest.NewRecorder()
		body, sender := io.Pipe()
		go rpchttp.Handler(s).ServeHTTP(w, httptest.NewRequest("POST", "/", body))
		synctest.Wait()
		go s.Shutdown(t.Context())
		synctest.Wait()
		io.WriteString(sender, `[1,"note",4,1,{"1":{"str":"late"}}]`)
		sender.Close()
		synctest.Wait()
		notes, _ := h.Notes(t.Context())
		says(t, fmt.Sprint(w.Code, notes), "200 [late]")
	})
}

func TestAURLWithNoHostShowsNoPassword(t *testing.T) {
	for _, url := range []string{"ann:sesame@127.0.0.1:1", "http:/ann:sesame@127.0.0.1:1", "http:ann:sesame@127.0.0.1:1"} {
		err := probe.NewProbeClient(&rpchttp.Client{URL: url}).Ping(t.Context())
		says(t, err, "the URL is malformed")
		if strings.Contains(err.Error(), "sesame") {
			t.Error(err)
		}
	}
}
