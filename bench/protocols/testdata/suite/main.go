// Suite is the body of bench/protocols.
package main

import (
	"bytes"
	"context"
	"flag"
	"log"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
)

var ctx = context.Background()

func main() {
	flag.Parse()
	defer measure.Finish()
	all := workloads()
	for _, p := range []compact.Protocol{compact.Compact, compact.Binary, compact.JSON} {
		for _, w := range all {
			compare(p, w)
		}
	}
}

func apacheProtocol(p compact.Protocol, buffer *thrift.TMemoryBuffer) thrift.TProtocol {
	switch p {
	case compact.Binary:
		return thrift.NewTBinaryProtocolConf(buffer, &thrift.TConfiguration{})
	case compact.JSON:
		return thrift.NewTJSONProtocol(buffer)
	}
	return thrift.NewTCompactProtocolConf(buffer, &thrift.TConfiguration{})
}

// compare gives Apache's library a protocol and a buffer to reuse, and does not copy its input.
func compare(p compact.Protocol, w workload) {
	data := measure.Must(p.Marshal(w.value))
	in, out := thrift.NewTMemoryBuffer(), thrift.NewTMemoryBuffer()
	reader, writer := apacheProtocol(p, in), apacheProtocol(p, out)
	var theirs thrift.TStruct
	apacheRead := func() {
		*in.Buffer = *bytes.NewBuffer(data)
		theirs = w.theirs()
		measure.Check(theirs.Read(ctx, reader))
	}
	d := compact.Decoder{Protocol: p}
	into := thrifttest.New(w.value)
	decoders := []measure.Case{
		{Peer: "apache/thrift", Run: apacheRead},
		{Peer: "colophon Unmarshal", Run: func() { measure.Check(p.Unmarshal(data, into)) }},
		{Peer: "colophon Decode", Run: func() { measure.Must(d.Decode(data, into)) }},
	}
	room := make([]byte, 2*len(data))
	encoders := []measure.Case{
		{Peer: "apache/thrift", Run: func() {
			if theirs == nil {
				apacheRead()
			}
			out.Reset()
			measure.Check(theirs.Write(ctx, writer))
			measure.Check(writer.Flush(ctx))
		}},
		{Peer: "colophon Append", Run: func() { measure.Must(p.Append(room[:0], w.value)) }},
	}
	if p == compact.Binary && w.read != nil {
		if !bytes.Equal(room[:w.write(room)], data) || !thrifttest.Equal(w.read(data), w.value) {
			log.Fatalf("the code on gopkg gets %s wrong", w.name)
		}
		decoders = append(decoders, measure.Case{Peer: "gopkg, by hand", Run: func() { w.read(data) }})
		encoders = append(encoders, measure.Case{Peer: "gopkg, by hand", Run: func() { w.write(room) }})
	}
	measure.Compare(p.String()+" decode "+w.name, decoders...)
	measure.Compare(p.String()+" encode "+w.name, encoders...)
}
