package rpc_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

func listenUDP(t *testing.T) *net.UDPConn {
	conn := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { conn.Close() })
	return conn
}

// A listener passes on each note, with the address that it came from.
type listener struct {
	rpctest.Handler
	notes chan string
}

func (l *listener) Note(ctx context.Context, text string) error {
	l.notes <- fmt.Sprint(text, " from ", rpc.PeerOf(ctx).Addr)
	return nil
}

func (l *listener) next(t *testing.T) string {
	select {
	case note := <-l.notes:
		return note
	case <-time.After(time.Minute):
		t.Fatal("no call was run")
		return ""
	}
}

func TestDatagrams(t *testing.T) {
	h := &listener{notes: make(chan string, 10)}
	s, conn, served := newServer(h), listenUDP(t), make(chan error)
	go func() { served <- s.ServeConn(t.Context(), conn) }()
	large := strings.Repeat("x", 50_000)
	for _, o := range []rpc.Options{{}, {Binary: true}, {Protocol: compact.JSON}, {Header: true, Zlib: true}} {
		c := probe.NewProbeClient(dial(t, conn.LocalAddr(), &o))
		says(t, c.Ping(t.Context()), "only oneway calls")
		is(t, c.Note(t.Context(), large+large), compact.ErrLimit)
		is(t, c.Note(t.Context(), large), nil)
		says(t, h.next(t), large+" from 127.0.0.1:")
	}

	raw := must(net.Dial("udp", conn.LocalAddr().String()))
	defer raw.Close()
	for _, datagram := range []string{binaryNote, "", "garbage", ping, binaryNote + "a\x00" + frame(binaryNote+"b\x00")} {
		must(io.WriteString(raw, datagram))
	}
	says(t, h.next(t), "a from "+raw.LocalAddr().String())
	says(t, h.next(t), "b from "+raw.LocalAddr().String())
	says(t, logged(s), "unexpected EOF; dropped the rest of a datagram from "+raw.LocalAddr().String())
	says(t, logged(s), `the call of "ping" is not oneway`)
	is(t, s.Shutdown(t.Context()), nil)
	is(t, <-served, nil)

	_, err := rpc.Dial(t.Context(), "udp", conn.LocalAddr().String(), &rpc.Options{Zlib: true})
	says(t, err, "need a stream")
}

func TestDatagramsBehindAWrapper(t *testing.T) {
	h := &listener{notes: make(chan string, 1)}
	conn := listenUDP(t)
	go newServer(h).ServeConn(t.Context(), duplex{conn, io.Discard})
	large := strings.Repeat("x", 50_000)
	is(t, probe.NewProbeClient(dial(t, conn.LocalAddr(), nil)).Note(t.Context(), large), nil)
	says(t, h.next(t), large)
}
