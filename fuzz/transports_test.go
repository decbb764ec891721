package fuzz

import (
	"bytes"
	"compress/zlib"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/rpchttp"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// addCallsAndReplies seeds f with the calls, and with what a server replies to them.
func addCallsAndReplies(f *testing.F, calls [][]byte, mechanisms ...sasl.Server) {
	for _, call := range calls {
		reply, _, _ := rpcServe(bytes.NewReader(call), mechanisms...)
		f.Add(call)
		f.Add(reply)
	}
}

// checkRPCClient gives a client any reply. It must not panic.
func checkRPCClient(reply []byte, o rpc.Options) {
	o.MaxFrame = 1 << 14
	rpcCalls(func() *rpc.Client { return rpc.NewClient(rpcPipe{bytes.NewReader(reply), io.Discard}, &o) })
}

func FuzzRPCHeader(f *testing.F) {
	addCallsAndReplies(f, rpcSent("", rpc.Options{Header: true}, rpc.Options{FramedHeader: true, Binary: true}, rpc.Options{Header: true, Zlib: true}))
	f.Fuzz(func(t *testing.T, in []byte) {
		checkRPCServer(t, in)
		checkRPCClient(in, rpc.Options{Header: true})
	})
}

// FuzzRPCZlib also compresses its input, to which the replies must be the same.
func FuzzRPCZlib(f *testing.F) {
	addCallsAndReplies(f, rpcSent("", rpc.Options{Zlib: true}, rpc.Options{Zlib: true, Unframed: true}, rpc.Options{}))
	var compressed bytes.Buffer
	w := zlib.NewWriter(nil)
	f.Fuzz(func(t *testing.T, in []byte) {
		want := checkRPCServer(t, in)
		checkRPCClient(in, rpc.Options{Zlib: true, Unframed: len(in)%2 == 0})
		if bytes.Contains(in[:min(len(in), 5)], []byte{0x78}) {
			return // it may be compressed already
		}
		compressed.Reset()
		w.Reset(&compressed)
		w.Write(in)
		w.Flush()
		replies, _, _ := rpcServe(&compressed)
		var got []byte
		if r, err := zlib.NewReader(bytes.NewReader(replies)); err == nil {
			got, _ = io.ReadAll(r) // the stream has no end
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("through zlib: %x\nwithout: %x", got, want)
		}
	})
}

// FuzzRPCSASL also checks that no call is run before the password has been accepted.
func FuzzRPCSASL(f *testing.F) {
	var accepted bool
	plain := sasl.PlainServer(func(_ context.Context, user, password string) bool {
		accepted = user == "ann" && password == "sesame"
		return accepted
	})
	login := rpc.Options{SASL: sasl.PlainClient("ann", "sesame")}
	addCallsAndReplies(f, slices.Concat(rpcSent("\x05\x00\x00\x00\x00", login), rpcSent("", rpc.Options{})), plain)
	f.Fuzz(func(t *testing.T, in []byte) {
		checkRPCServer(t, in, plain)
		checkRPCClient(in, login)
		accepted = false
		processor := probe.NewProbeProcessor(new(rpctest.Handler)).Wrap(func(method string, next rpc.Handler) rpc.Handler {
			return func(ctx context.Context, args compact.Struct) (compact.Struct, error) {
				if !accepted || rpc.PeerOf(ctx).User != "ann" {
					t.Errorf("%s ran for %q", method, rpc.PeerOf(ctx).User)
				}
				return next(ctx, args)
			}
		})
		s := &rpc.Server{Processor: processor, SASL: []sasl.Server{plain}, ErrorLog: log.New(io.Discard, "", 0)}
		s.ServeConn(t.Context(), rpcPipe{bytes.NewReader(in), io.Discard})
	})
}

// FuzzRPCHTTP posts any body, which must get what it would get on a stream, or a 4xx.
func FuzzRPCHTTP(f *testing.F) {
	for _, seed := range rpcSeeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		want, _, err := rpcServe(bytes.NewReader(in))
		s := &rpc.Server{Processor: probe.NewProbeProcessor(new(rpctest.Handler)), MaxFrame: 1 << 14, ErrorLog: log.New(io.Discard, "", 0)}
		w := httptest.NewRecorder()
		rpchttp.Handler(s).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(in)))
		served := w.Code == http.StatusOK && err == nil && bytes.Equal(w.Body.Bytes(), want)
		refused := w.Code/100 == 4 && (err != nil || len(in) == 0 || len(want) > s.MaxFrame)
		if !served && !refused {
			t.Fatalf("over HTTP: %d %q\non a stream: %q, %v", w.Code, w.Body, want, err)
		}
	})
}

// datagrams is a socket that has received some, and on which to write is a fault.
type datagrams struct {
	*testing.T
	queue [][]byte
}

func (*datagrams) LocalAddr() net.Addr { return new(net.UDPAddr) }

func (d *datagrams) Write(b []byte) (int, error) {
	d.Errorf("the server sent %q", b)
	return len(b), nil
}

func (d *datagrams) Read(b []byte) (int, error) {
	if len(d.queue) == 0 {
		return 0, io.EOF
	}
	n := copy(b, d.queue[0])
	d.queue = d.queue[1:]
	return n, nil
}

// FuzzRPCDatagram sends any datagram, which must not disturb the next.
func FuzzRPCDatagram(f *testing.F) {
	for _, seed := range rpcSeeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		var logged strings.Builder
		h := new(rpctest.Handler)
		s := &rpc.Server{Processor: probe.NewProbeProcessor(h), MaxFrame: 1 << 14, ErrorLog: log.New(&logged, "", 0)}
		s.ServeConn(t.Context(), &datagrams{t, [][]byte{in, []byte("\x82\x81\x01\x04note\x18\x04last\x00")}})
		noPanicLogged(t, logged.String(), in)
		if notes, _ := h.Notes(t.Context()); len(notes) == 0 || notes[len(notes)-1] != "last" {
			t.Fatalf("the notes are %q; the log has %s", notes, &logged)
		}
	})
}
