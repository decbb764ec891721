// Package rpc tests our client against Apache's Go and Python servers, and their
// clients against our server, on loopback.
package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/colophon/colophon/bench/internal/apacherpc"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/rpchttp"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// A setup is how both ends speak, in the words of Apache's cross-language suite.
type setup struct {
	Protocol, Transport string
	Keys                string // a PEM file with a certificate and its key, for TLS
	Service             string // a multiplexed name
	Call                string // the address of our server, if the peer is the client
}

func (s setup) String() string {
	name := s.Protocol + "," + s.Transport
	if s.Keys != "" {
		name += ",ssl"
	}
	if s.Service != "" {
		name += ",multi"
	}
	return name
}

// matrix returns the 32 setups that the suite has for Apache's Go library, each of
// which is played both ways, and then some that it lacks.
func matrix(keys string) (all []setup) {
	for _, protocol := range []string{"binary", "compact", "json", "header"} {
		for _, transport := range []string{"buffered", "framed", "http", "zlib"} {
			all = append(all, setup{Protocol: protocol, Transport: transport}, setup{Protocol: protocol, Transport: transport, Keys: keys})
		}
		all = append(all, setup{Protocol: protocol, Transport: "buffered", Service: "Probe"})
	}
	return append(all, setup{Protocol: "compact", Transport: "framed", Service: "Probe"}, setup{Protocol: "binary", Transport: "http", Service: "Probe"})
}

func TestGo(t *testing.T) {
	program, err := apacherpc.Build(t.TempDir(), "interop/rpc/testdata/gopeer")
	need(t, err, errors.Is(err, apacherpc.ErrNoCompiler))
	p := startPeer(t, program)
	p.orders = 1000
	p.metadata = true
	for _, s := range append(matrix(p.keys), setup{Protocol: "header-zlib", Transport: "buffered"}, setup{Protocol: "binary", Transport: "framed-zlib"}) {
		p.bothWays(t, s)
	}
}

func TestPython(t *testing.T) {
	if err := exec.Command("python3", "-c", "import thrift, puresasl").Run(); err != nil {
		need(t, fmt.Errorf("importing thrift and puresasl in python3: %w", err), true)
	}
	dir := t.TempDir()
	err := apacherpc.Generate(dir, "py")
	need(t, err, errors.Is(err, apacherpc.ErrNoCompiler))
	t.Setenv("PYTHONPATH", dir+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"))
	p := startPeer(t, "python3", "peer.py")
	p.orders = 100
	for _, s := range append(matrix(p.keys),
		setup{Protocol: "accelc", Transport: "framed"}, setup{Protocol: "accel", Transport: "buffered"},
		setup{Protocol: "old", Transport: "framed"}, setup{Protocol: "old", Transport: "buffered"},
		setup{Protocol: "compact", Transport: "framed-zlib"}) {
		p.bothWays(t, s)
	}
	// Apache's Python library has no server for SASL.
	t.Run("their client binary,sasl", func(t *testing.T) { p.theirClient(t, setup{Protocol: "binary", Transport: "sasl"}) })
}

func need(t *testing.T, err error, missing bool) {
	t.Helper()
	if missing && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (p *peer) bothWays(t *testing.T, s setup) {
	t.Run("their server "+s.String(), func(t *testing.T) { p.theirServer(t, s) })
	t.Run("their client "+s.String(), func(t *testing.T) { p.theirClient(t, s) })
}

func (s setup) options() rpc.Options {
	o := rpc.Options{Protocol: compact.Binary, Unframed: !strings.HasPrefix(s.Transport, "framed"), Zlib: strings.HasSuffix(s.Transport, "zlib")}
	switch s.Protocol {
	case "compact", "accelc":
		o.Protocol = compact.Compact
	case "json":
		o.Protocol = compact.JSON
	case "header":
		o.Header, o.FramedHeader = true, !o.Unframed
	case "header-zlib":
		o = rpc.Options{Header: true, Zlib: true}
	}
	return o
}

// dial returns our client of the server at address.
func (p *peer) dial(t *testing.T, s setup, address string) rpc.Caller {
	o := s.options()
	if s.Transport == "http" {
		client := &rpchttp.Client{URL: "http://" + address, Options: o, HTTP: &http.Client{Transport: &http.Transport{TLSClientConfig: p.tls}}}
		if s.Keys != "" {
			client.URL = "https://" + address
		}
		t.Cleanup(client.HTTP.CloseIdleConnections)
		return client.Service(s.Service)
	}
	if s.Keys != "" {
		o.DialContext = (&tls.Dialer{Config: p.tls}).DialContext
	}
	client, err := rpc.Dial(t.Context(), "tcp", address, &o)
	need(t, err, false)
	t.Cleanup(func() { client.Close() })
	return client.Service(s.Service)
}

func (p *peer) theirServer(t *testing.T, s setup) {
	caller := p.dial(t, s, p.ask(t, s))
	rpctest.CheckWith(t, caller, p.orders)
	// Apache's servers answer a oneway call that they do not know.
	need(t, caller.Call(t.Context(), "absent", new(probe.Overflow), nil), false)
	if product, err := probe.NewProbeClient(caller).Multiply(t.Context(), 2, 3); product != 6 {
		t.Errorf("after an unknown oneway call: %d, %v", product, err)
	}
	// Apache's HTTP handler does not put headers into the context.
	if p.metadata && s.options().Header && s.Transport != "http" {
		var reply rpc.Metadata
		ctx := rpc.CaptureMetadata(rpc.WithMetadata(t.Context(), rpc.Metadata{"ask": "why"}), &reply)
		if err := probe.NewProbeClient(caller).Ping(ctx); reply["answer"] != "why" {
			t.Errorf("the reply's metadata is %v, %v", reply, err)
		}
	}
}

func (p *peer) theirClient(t *testing.T, s setup) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	need(t, err, false)
	if s.Keys != "" {
		listener = tls.NewListener(listener, p.tls)
	}
	server := &rpc.Server{Processor: rpc.Multiplex(map[string]rpc.Processor{s.Service: probe.NewProbeProcessor(new(strict))})}
	if s.Transport == "sasl" {
		server.SASL = []sasl.Server{sasl.PlainServer(func(_ context.Context, user, password string) bool { return user == "ann" && password == "sesame" })}
	}
	if s.Transport == "http" {
		web := &http.Server{Handler: rpchttp.Handler(server)}
		go web.Serve(listener)
		defer web.Close()
	} else {
		go server.Serve(listener)
		defer server.Shutdown(t.Context())
	}
	s.Call = listener.Addr().String()
	if answer := p.ask(t, s); answer != "ok" {
		t.Fatal(strings.ReplaceAll(answer, `\n`, "\n"))
	}
}

// strict checks what it echoes, so that a mistake made in both directions shows.
type strict struct{ rpctest.Handler }

func (*strict) Echo(_ context.Context, v *probe.Everything) (*probe.Everything, error) {
	if !reflect.DeepEqual(v, rpctest.Everything()) {
		return nil, fmt.Errorf("got %v", v)
	}
	return v, nil
}

func (*strict) Ping(ctx context.Context) error {
	rpc.SetReplyMetadata(ctx, "answer", rpc.MetadataOf(ctx)["ask"])
	return nil
}
