package fuzz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/compact/rpc/sasl"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// rpcPipe is a connection whose two directions are apart.
type rpcPipe struct {
	io.Reader
	io.Writer
}

var rpcFormats = []rpc.Options{{}, {Unframed: true}, {Binary: true}, {Binary: true, Unframed: true},
	{Protocol: compact.JSON}, {Protocol: compact.JSON, Unframed: true}}

// rpcCalls makes a call of each kind, and returns what came of them.
func rpcCalls(connect func() *rpc.Client) []string {
	ctx, value := rpc.WithMetadata(context.Background(), rpc.Metadata{"key": "value"}), rpctest.Everything()
	value.Orders = value.Orders[:2]
	echo, err := probe.NewProbeClient(connect()).Echo(ctx, value)
	outcomes := []string{fmt.Sprint(echo, err)}
	product, err := probe.NewProbeClient(connect()).Multiply(ctx, 6, 7)
	return append(outcomes, fmt.Sprint(product, err),
		fmt.Sprint(probe.NewProbeClient(connect()).Note(ctx, "n")),
		fmt.Sprint(probe.NewProbeClient(connect()).Fail(ctx, "refuse")),
		fmt.Sprint(probe.NewProbeClient(connect().Service("other")).Ping(ctx)))
}

// rpcSent returns what clients send in each format, if they are given the input.
func rpcSent(input string, formats ...rpc.Options) (seeds [][]byte) {
	var sent []*bytes.Buffer
	for _, o := range formats {
		rpcCalls(func() *rpc.Client {
			sent = append(sent, new(bytes.Buffer))
			return rpc.NewClient(rpcPipe{strings.NewReader(input), sent[len(sent)-1]}, &o)
		})
	}
	for _, b := range sent {
		seeds = append(seeds, b.Bytes())
	}
	return seeds
}

// rpcSeeds returns the bytes of calls in each format.
func rpcSeeds() [][]byte {
	seeds := rpcSent("", rpcFormats...)
	deep := "\x82\x21\x01\x04ping" + strings.Repeat("\x1c", 70) + strings.Repeat("\x00", 71)
	return append(seeds, []byte(deep), []byte("\x00\x00\x00\x04ping\x01\x00\x00\x00\x01\x00"))
}

// rpcServe returns a server's replies to in, its log and its error.
func rpcServe(in io.Reader, mechanisms ...sasl.Server) (replies []byte, logged string, err error) {
	var out, lines bytes.Buffer
	s := &rpc.Server{Processor: probe.NewProbeProcessor(new(rpctest.Handler)), SASL: mechanisms, MaxFrame: 1 << 14, ErrorLog: log.New(&lines, "", 0)}
	err = s.ServeConn(context.Background(), rpcPipe{in, &out})
	return out.Bytes(), lines.String(), err
}

func noPanicLogged(t *testing.T, logged string, in []byte) {
	if strings.Contains(logged, "\ngoroutine ") && !bytes.Contains(in, []byte("goroutine")) {
		t.Fatal(logged)
	}
}

// checkRPCServer gives a server any input. It must not panic, even in a way that
// it recovers from, and its replies must not depend on how the input is cut up.
func checkRPCServer(t *testing.T, in []byte, mechanisms ...sasl.Server) (replies []byte) {
	whole, logged, err := rpcServe(bytes.NewReader(in), mechanisms...)
	noPanicLogged(t, fmt.Sprint(logged, err), in)
	if cut, _, cutErr := rpcServe(iotest.OneByteReader(bytes.NewReader(in)), mechanisms...); !bytes.Equal(cut, whole) || (err == nil) != (cutErr == nil) {
		t.Fatalf("whole: %x, %v\nbyte by byte: %x, %v", whole, err, cut, cutErr)
	}
	return whole
}

func FuzzRPCServer(f *testing.F) {
	for _, seed := range rpcSeeds() {
		f.Add(seed)
		f.Add(bytes.Repeat(seed, 2))
	}
	f.Fuzz(func(t *testing.T, in []byte) { checkRPCServer(t, in) })
}

// FuzzRPCClient gives a client any reply. It must not panic, and what it returns
// must not depend on the format of its own calls.
func FuzzRPCClient(f *testing.F) {
	for _, seed := range rpcSeeds() {
		reply, _, _ := rpcServe(bytes.NewReader(seed))
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply []byte) {
		outcomes := func(o rpc.Options) string {
			all := rpcCalls(func() *rpc.Client { return rpc.NewClient(rpcPipe{bytes.NewReader(reply), io.Discard}, &o) })
			return strings.ReplaceAll(fmt.Sprint(all), "unframed binary", "framed compact")
		}
		if a, b := outcomes(rpcFormats[0]), outcomes(rpcFormats[3]); a != b {
			t.Fatalf("%s\n%s", a, b)
		}
	})
}
