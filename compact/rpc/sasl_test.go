package rpc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

const password = "open sesame"

// guarded returns a server that lets in ann, and whose Fail says who called.
func guarded() *rpc.Server {
	s := newServer(&scripted{fail: func(ctx context.Context, how string) error {
		if how == "who" {
			return errors.New("you are " + rpc.PeerOf(ctx).User)
		}
		return new(rpctest.Handler).Fail(ctx, how)
	}})
	s.SASL = []sasl.Server{riddle{}, sasl.PlainServer(func(_ context.Context, user, given string) bool {
		if user == "panic" {
			panic(given)
		}
		return user == "ann" && given == password
	})}
	return s
}

func saslMessage(status byte, payload string) string { return string(rune(status)) + frame(payload) }

var login = saslMessage(1, "PLAIN") + saslMessage(5, "\x00ann\x00"+password)

func TestSASL(t *testing.T) {
	address := serve(t, guarded(), loopback())
	for user, mechanism := range map[string]sasl.Client{"ann": sasl.PlainClient("ann", password), "oedipus": riddle{}} {
		for _, o := range []rpc.Options{{}, {Binary: true}, {Protocol: rpctest.Protocols[2]}, {Header: true}, {Zlib: true}} {
			o.SASL = mechanism
			client := dial(t, address, &o)
			rpctest.CheckWith(t, client, 500)
			time.Sleep(25 * time.Millisecond) // the client begins to watch its idle connection
			says(t, probe.NewProbeClient(client).Fail(t.Context(), "who"), "you are "+user)
		}
	}
}

func TestSASLBytes(t *testing.T) {
	var sent bytes.Buffer
	o := &rpc.Options{Binary: true, SASL: sasl.PlainClient("ann", password)}
	// Impala splits a message into several frames.
	replies := saslMessage(5, "") + frame(binaryReply[:7]) + frame("") + frame(binaryReply[7:])
	got, err := probe.NewProbeClient(rpc.NewClient(duplex{strings.NewReader(replies), &sent}, o)).Multiply(t.Context(), 6, -7)
	if got != -42 || sent.String() != login+frame(binaryCall) {
		t.Errorf("sent %q, and got %d, %v", &sent, got, err)
	}

	sent.Reset()
	calls := saslMessage(1, "PLAIN") + saslMessage(2, "ann\x00ann\x00"+password) + frame(binaryCall[:3]) + frame(binaryCall[3:])
	is(t, guarded().ServeConn(t.Context(), duplex{strings.NewReader(calls), &sent}), nil)
	if sent.String() != saslMessage(5, "")+frame(binaryReply) {
		t.Errorf("the server sent %q", &sent)
	}
}

func TestNoCallRunsUnauthenticated(t *testing.T) {
	note, start := "\x82\x81\x01\x04note\x18\x01a\x00", saslMessage(1, "PLAIN")
	for _, test := range []struct{ input, want string }{
		{"", "does not speak SASL"},
		{note, "does not speak SASL"},
		{deflate(note), "does not speak SASL"},
		{saslMessage(5, "\x00ann\x00"+password), "does not start with a mechanism"},
		{saslMessage(1, "\x00ann\x00"+password), "does not start with a mechanism"},
		{saslMessage(1, "ANONYMOUS") + saslMessage(5, ""), `"ANONYMOUS" is not supported`},
		{start, "does not speak SASL"},
		{start + start, "gave up"},
		{start + saslMessage(5, ""), "three fields"},
		{start + saslMessage(5, password), "three fields"},
		{start + saslMessage(5, "\x00ann\x00"+password+"\x00"), "three fields"},
		{start + saslMessage(5, "\x00ann\x00"), "is empty"},
		{start + saslMessage(5, "\x00bob\x00"+password), `user "bob" is unknown`},
		{start + saslMessage(5, "root\x00ann\x00"+password), "may not act as another"},
		{start + saslMessage(5, "\x00panic\x00"+password), "panicked"},
		{start + "\x02\x7f\xff\xff\xff", "is over 131072"},
		{saslMessage(1, "RIDDLE") + saslMessage(5, "") + saslMessage(5, "a dog"), "wrong answer"},
	} {
		h, s := new(rpctest.Handler), guarded()
		s.Processor = probe.NewProbeProcessor(h)
		var out bytes.Buffer
		err := s.ServeConn(t.Context(), duplex{strings.NewReader(test.input + frame(note) + frame(note)), &out})
		says(t, err, test.want)
		if len(must(h.Notes(t.Context()))) > 0 || strings.Contains(fmt.Sprint(err, &out, logged(s)), password) {
			t.Errorf("%q ran a call or showed the password: %v, %q", test.input, err, &out)
		}
	}
	s := newServer(nil)
	s.SASL = []sasl.Server{}
	says(t, s.ServeConn(t.Context(), duplex{strings.NewReader(login), io.Discard}), "not supported")
	says(t, s.ServeConn(t.Context(), listenUDP(t)), "cannot be authenticated")
}

func TestRefusedClientsAreTold(t *testing.T) {
	address := serve(t, guarded(), loopback())
	o := &rpc.Options{SASL: sasl.PlainClient("bob", password)}
	_, err := rpc.Dial(t.Context(), "tcp", address.String(), o)
	is(t, err, sasl.ErrRefused)
	says(t, err, `SASL PLAIN: authentication refused: the server says "authentication failed"`)

	quoting := duplex{strings.NewReader(saslMessage(3, "no such password as "+password)), io.Discard}
	quoted := probe.NewProbeClient(rpc.NewClient(quoting, o)).Ping(t.Context())
	is(t, quoted, sasl.ErrRefused)
	if text := fmt.Sprintf("%v %v %+v %#v", err, quoted, o, o); strings.Contains(text, password) {
		t.Error(text)
	}

	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		says(t, probe.NewProbeClient(dial(t, address, o)).Ping(t.Context()), "this server requires SASL")
	})
}

func TestServerMustSatisfyTheMechanism(t *testing.T) {
	for replies, want := range map[string]string{
		saslMessage(5, "what walks?"):                           "before the mechanism was satisfied",
		saslMessage(2, "what walks?") + saslMessage(5, "wrong"): "an impostor",
	} {
		client := rpc.NewClient(duplex{strings.NewReader(replies), io.Discard}, &rpc.Options{SASL: riddle{}})
		says(t, probe.NewProbeClient(client).Note(t.Context(), "secret"), want)
		is(t, probe.NewProbeClient(client).Note(t.Context(), "secret"), net.ErrClosed)
	}
}

func TestSASLTimeouts(t *testing.T) {
	simulate(t, func(t *testing.T) {
		start := time.Now()
		_, served := pipe(t, guarded())
		is(t, <-served, nil)
		took(t, start, 30*time.Second)

		// A client that has been let in may idle.
		client, dials := dialPipes(t, guarded(), rpc.Options{SASL: riddle{}})
		time.Sleep(time.Hour)
		works(t, client)
		says(t, dials(), "1")

		silent := func(context.Context, string, string) (net.Conn, error) {
			near, _ := net.Pipe()
			return near, nil
		}
		_, err := rpc.Dial(within(t, time.Second), "", "", &rpc.Options{SASL: riddle{}, DialContext: silent})
		is(t, err, context.DeadlineExceeded)
		says(t, err, "may not use SASL")
	})
}

// riddle is a mechanism of two rounds, whose layer marks and inverts each frame.
type riddle struct{}

func (riddle) Name() string                                        { return "RIDDLE" }
func (riddle) Start(context.Context) (sasl.ClientExchange, error)  { return riddle{}, nil }
func (riddle) Accept(context.Context) (sasl.ServerExchange, error) { return riddle{}, nil }
func (riddle) User() string                                        { return "oedipus" }
func (riddle) Layer() sasl.Layer                                   { return riddle{} }

func (riddle) Respond(challenge []byte) ([]byte, bool, error) {
	switch string(challenge) {
	case "":
		return nil, false, nil
	case "what walks?":
		return []byte("man"), false, nil
	case "right":
		return nil, true, nil
	}
	return nil, false, errors.New("an impostor")
}

func (riddle) Challenge(response []byte) ([]byte, bool, error) {
	switch string(response) {
	case "":
		return []byte("what walks?"), false, nil
	case "man":
		return []byte("right"), true, nil
	}
	return nil, true, errors.New("wrong answer")
}

func invert(b []byte) []byte {
	for i := range b {
		b[i] = ^b[i]
	}
	return b
}

func (riddle) Wrap(b []byte) ([]byte, error) { return append([]byte("!"), invert(b)...), nil }

func (riddle) Unwrap(b []byte) ([]byte, error) {
	if b[0] != '!' {
		return nil, errors.New("no mark")
	}
	return invert(b[1:]), nil
}

func TestSASLLayerIsEnforced(t *testing.T) {
	calls := saslMessage(1, "RIDDLE") + saslMessage(2, "") + saslMessage(2, "man") + frame(ping)
	says(t, guarded().ServeConn(t.Context(), duplex{strings.NewReader(calls), io.Discard}), "unwrapping a SASL frame: no mark")
}
