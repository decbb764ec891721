package rpc_test

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

func TestForeignPeersAreNamed(t *testing.T) {
	for _, test := range []struct{ input, want string }{
		{"GET / HTTP/1.1\r\n", "speaks HTTP,"},
		{"POST /cliservice HTTP/1.1\r\n", "speaks HTTP,"},
		{"HTTP/1.1 400 Bad Request\r\n", "speaks HTTP,"},
		{"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "speaks HTTP/2"},
		{"\x00\x00\x00\x04\x00\x00\x00\x00\x00", "speaks HTTP/2"},
		{"\x00\x00\x06\x04\x00\x00\x00\x00\x00\x00\x05\x00\x00\x40\x00", "speaks HTTP/2"},
		{"\x16\x03\x01\x02\x80\x01\x00", "speaks TLS"},
		{"\x15\x03\x03\x00\x02\x02\x46", "speaks TLS"},
		{"\x01\x00\x00\x00\x05PLAIN\x02\x00\x00\x00\x04\x00u\x00p", "speaks SASL"},
		{"\x04\x00\x00\x00\x10Invalid status 0", "speaks SASL"},
		{"SSH-2.0-OpenSSH\r\n", "speaks SSH"},
		{"hrpc\x09\x00\x00", "speaks Hadoop RPC"},
		{`{"method":"ping"}`, "speaks plain JSON"},
		{"\x00\x00\x10\x00garbage", "neither the compact nor the binary nor the JSON"},
	} {
		// With a high limit, these all look like the start of a frame.
		for _, maxFrame := range []int{0, 1<<31 - 1} {
			if strings.HasPrefix(test.input, "\x16") && maxFrame > 0 {
				test.input = "\x16\x03\x01\x02\x00\x01\x00" // 80 01 would be the binary protocol
			}
			simulate(t, func(t *testing.T) {
				s, start := newServer(nil), time.Now()
				s.MaxFrame = maxFrame
				conn, served := pipe(t, s)
				go io.WriteString(conn, test.input)
				go io.Copy(io.Discard, conn)
				says(t, <-served, test.want)

				near, far := net.Pipe()
				defer far.Close()
				go io.WriteString(far, test.input)
				go io.Copy(io.Discard, far)
				says(t, probe.NewProbeClient(rpc.NewClient(near, &rpc.Options{MaxFrame: maxFrame})).Ping(t.Context()), test.want)
				took(t, start, 0)
			})
		}
	}
}

// The length 16 MiB is also how SASL starts.
func TestFrameThatLooksForeign(t *testing.T) {
	for _, start := range []string{ping, binaryCall, jsonCall, oldCall, "\x00\xff\xff\xfc\x0f\xff"} {
		is(t, newServer(nil).ServeConn(t.Context(), duplex{strings.NewReader("\x01\x00\x00\x00" + start), io.Discard}), io.ErrUnexpectedEOF)
	}
}

func TestForeignClientsAreTold(t *testing.T) {
	s := newServer(nil)
	address := serve(t, s, loopback()).String()

	response := must(http.Post("http://"+address, "", strings.NewReader(strings.Repeat("x", 100_000))))
	defer response.Body.Close()
	says(t, response.Status+string(must(io.ReadAll(response.Body))), "400 Bad Requestthis port serves Thrift")

	h2 := &http.Transport{Protocols: new(http.Protocols)}
	h2.Protocols.SetUnencryptedHTTP2(true)
	_, err := (&http.Client{Transport: h2}).Post("http://"+address, "", struct{ io.Reader }{strings.NewReader("x")})
	if err == nil {
		t.Error("HTTP/2 was served")
	}

	l, o := secure()
	_, err = rpc.Dial(t.Context(), "tcp", address, o)
	says(t, err, "does not look like a TLS handshake")

	_, err = rpc.Dial(t.Context(), "tcp", address, &rpc.Options{SASL: sasl.PlainClient("ann", password)})
	says(t, err, "this server does not use SASL")

	withTLS := serve(t, newServer(nil), l)
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		says(t, probe.NewProbeClient(dial(t, withTLS, o)).Ping(t.Context()), "speaks TLS")
	})
}

func TestForeignServers(t *testing.T) {
	web := httptest.NewUnstartedServer(nil)
	web.Config.ErrorLog = log.New(io.Discard, "", 0)
	web.Start()
	defer web.Close()
	c := probe.NewProbeClient(dial(t, web.Listener.Addr(), nil))
	says(t, c.Fail(t.Context(), "a line\n"), "speaks HTTP")

	// Without the end of a line, an HTTP server says nothing.
	err := c.Ping(within(t, 100*time.Millisecond))
	is(t, err, context.DeadlineExceeded)
	says(t, err, "does not accept framed compact messages")
}
