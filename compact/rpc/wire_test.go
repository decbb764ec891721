package rpc_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

func frame(message string) string {
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(message)))) + message
}

// The messages of multiply(6, -7), spelt out from the protocols' specifications.
const (
	compactCall  = "\x82\x21\x01\x08multiply" + "\x15\x0c\x15\x0d\x00"
	compactReply = "\x82\x41\x01\x08multiply" + "\x05\x00\x53\x00"
	binaryArgs   = "\x08\x00\x01\x00\x00\x00\x06" + "\x08\x00\x02\xff\xff\xff\xf9\x00"
	binaryResult = "\x08\x00\x00\xff\xff\xff\xd6\x00"
	binaryCall   = "\x80\x01\x00\x01\x00\x00\x00\x08multiply\x00\x00\x00\x01" + binaryArgs
	binaryReply  = "\x80\x01\x00\x02\x00\x00\x00\x08multiply\x00\x00\x00\x01" + binaryResult
	oldCall      = "\x00\x00\x00\x08multiply\x01\x00\x00\x00\x01" + binaryArgs
	oldReply     = "\x00\x00\x00\x08multiply\x02\x00\x00\x00\x01" + binaryResult
	jsonCall     = `[1,"multiply",1,1,{"1":{"i32":6},"2":{"i32":-7}}]`
	jsonReply    = `[1,"multiply",2,1,{"0":{"i32":-42}}]`

	// The header transport's protocol, no transforms, and padding.
	compactHeader = "\x02\x00\x00\x00"
	binaryHeader  = "\x00\x00\x00\x00"
)

// headerFrame is a frame of the header transport with the sequence number 1.
func headerFrame(header, messages string) string {
	return frame("\x0f\xff\x00\x00\x00\x00\x00\x01\x00" + string(rune(len(header)/4)) + header + messages)
}

func TestClientBytes(t *testing.T) {
	for _, test := range []struct {
		options     rpc.Options
		call, reply string
	}{
		{formats[0], frame(compactCall), frame(compactReply)},
		{formats[1], compactCall, compactReply},
		{formats[2], frame(binaryCall), frame(binaryReply)},
		{formats[3], binaryCall, binaryReply},
		{formats[2], frame(binaryCall), frame(oldReply)},
		{formats[3], binaryCall, oldReply},
		{rpc.Options{Protocol: compact.JSON}, frame(jsonCall), frame(jsonReply)},
		{rpc.Options{Protocol: compact.JSON, Unframed: true}, jsonCall, jsonReply},
		{rpc.Options{Header: true}, headerFrame(compactHeader, compactCall), headerFrame(compactHeader, compactReply)},
		{rpc.Options{Header: true, Binary: true}, headerFrame(binaryHeader, binaryCall), headerFrame(binaryHeader, binaryReply)},
		{rpc.Options{FramedHeader: true}, frame(headerFrame(compactHeader, compactCall)), frame(headerFrame(compactHeader, compactReply))},
	} {
		var sent bytes.Buffer
		c := probe.NewProbeClient(rpc.NewClient(duplex{strings.NewReader(test.reply), &sent}, &test.options))
		if got, err := c.Multiply(t.Context(), 6, -7); got != -42 || sent.String() != test.call {
			t.Errorf("sent %q and got %d, %v; want %q and -42", &sent, got, err, test.call)
		}
	}
}

func TestServerBytes(t *testing.T) {
	var calls, want string
	for _, pair := range [][2]string{
		{compactCall, compactReply}, {binaryCall, binaryReply}, {oldCall, binaryReply}, {jsonCall, jsonReply},
		{"[ 1 , \"p\\u0069ng\" , 1 , -1 , { } ]\r\n", `[1,"ping",2,-1,{}]`},
		{headerFrame(compactHeader, compactCall), headerFrame(compactHeader, compactReply)},
		{"\x82\x21\xff\xff\xff\xff\x0f\x04ping\x00", "\x82\x41\xff\xff\xff\xff\x0f\x04ping\x00"},
		{"\x82\x21\x07\x01x\x00", "\x82\x61\x07\x01x\x18\x16there is no method \"x\"\x15\x02\x00"},
	} {
		calls += pair[0] + frame(pair[0]) + "\x82\x21\x01\x04note\x00" // oneway, sent as a call
		want += pair[1] + frame(pair[1])
	}
	for _, cut := range []func(io.Reader) io.Reader{iotest.DataErrReader, iotest.OneByteReader, iotest.HalfReader} {
		var got bytes.Buffer
		if err := newServer(nil).ServeConn(t.Context(), duplex{cut(strings.NewReader(calls)), &got}); err != nil || got.String() != want {
			t.Errorf("got %q, %v\nwant %q", &got, err, want)
		}
	}
}

func TestSeveralCallsInOneFrame(t *testing.T) {
	notes := map[string][3]string{
		"compact": {"\x82\x81\x01\x04note\x18\x01a\x00", "\x82\x81\x01\x01x\x15\x02\x00", "\x82\x81\x01\x04note\x18\x01b\x00"},
		"binary":  {binaryNote + "a\x00", strings.Replace(binaryNote, "note", "none", 1) + "x\x00", binaryNote + "b\x00"},
		"JSON":    {`[1,"note",4,1,{"1":{"str":"a"}}]`, `[1,"x",4,1,{}] `, `[1,"note",4,1,{"1":{"str":"b"}}]`},
	}
	for protocol, calls := range notes {
		all := calls[0] + calls[1] + calls[2] // the second is of an unknown method
		for _, input := range []string{frame(all), frame(calls[1] + all), headerFrame(compactHeader, all), headerFrame("\x02\x01\x01\x00", deflate(all))} {
			for _, maxDepth := range []int{0, 10} {
				h := new(rpctest.Handler)
				s := newServer(h)
				s.MaxDepth = maxDepth
				is(t, s.ServeConn(t.Context(), duplex{strings.NewReader(input + input), io.Discard}), nil)
				if got := must(h.Notes(t.Context())); !slices.Equal(got, []string{"a", "b", "a", "b"}) {
					t.Errorf("%s, %q: the notes are %q", protocol, input, got)
				}
			}
		}
	}
}

const binaryNote = "\x80\x01\x00\x04\x00\x00\x00\x04note\x00\x00\x00\x01\x0b\x00\x01\x00\x00\x00\x01"

func deflate(text string) string {
	var b strings.Builder
	w := zlib.NewWriter(&b)
	io.WriteString(w, text)
	w.Close()
	return b.String()
}

func TestEveryCut(t *testing.T) {
	eachTransport(t, func(t *testing.T, o *rpc.Options) {
		var call, reply bytes.Buffer
		echo := func(replies io.Reader, calls io.Writer) (*probe.Everything, error) {
			return probe.NewProbeClient(rpc.NewClient(duplex{replies, calls}, o)).Echo(t.Context(), rpctest.Everything())
		}
		echo(strings.NewReader(""), &call)
		for n := 1; n < call.Len(); n++ {
			is(t, newServer(nil).ServeConn(t.Context(), duplex{bytes.NewReader(call.Bytes()[:n]), &reply}), io.ErrUnexpectedEOF)
		}
		is(t, newServer(nil).ServeConn(t.Context(), duplex{iotest.OneByteReader(&call), &reply}), nil)
		if got, err := echo(iotest.OneByteReader(&reply), io.Discard); err != nil || !got.Equal(rpctest.Everything()) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
