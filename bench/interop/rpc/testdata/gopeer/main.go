// Gopeer is the other end of the tests, on Apache's Go library. Each line of its
// input is a setup in JSON, and it answers with a line: the address of a new server
// or, if the setup has an address to call, "ok" once it has checked that server.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/base"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/probe"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/peer"
	"github.com/colophon/colophon/bench/internal/measure"
)

func main() {
	log.SetFlags(log.Lshortfile)
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var request struct {
			peer.Setup
			Call string
		}
		expect(in.Decode(&request), nil)
		if request.Call == "" {
			fmt.Println(measure.Must(request.Serve()))
			continue
		}
		client := measure.Must(request.Dial(request.Call))
		call(client)
		if strings.HasPrefix(request.Protocol, "header") && request.Service == "" {
			ctx := thrift.SetWriteHeaderList(thrift.SetHeader(context.Background(), "ask", "why"), []string{"ask"})
			expect(client.Ping(ctx), nil)
			expect(client.LastResponseMeta_().Headers["answer"], "why")
		}
		fmt.Println("ok")
	}
}

func expect[T any](got, want T) {
	if !reflect.DeepEqual(got, want) {
		log.Output(2, fmt.Sprintf("got %v, want %v", got, want))
		os.Exit(1)
	}
}

func kind(err error) int32 {
	if e, ok := errors.AsType[thrift.TApplicationException](err); ok {
		return e.TypeId()
	}
	return -1
}

func call(c *probe.ProbeClient) {
	ctx := context.Background()
	expect(c.Ping(ctx), nil)
	expect(measure.Must(c.Multiply(ctx, -6, 7)), -42)
	expect(measure.Must(c.Echo(ctx, peer.Everything())), peer.Everything())
	expect(measure.Must(c.Relay(ctx, peer.Orders(3000))), peer.Orders(3000))
	expect(measure.Must(c.Relay(ctx, nil)), []*probe.Order{})

	_, err := c.Multiply(ctx, 1<<20, 1<<20)
	expect[error](err, &probe.Overflow{Product: 1 << 40})
	expect[error](c.Fail(ctx, "refuse"), &base.Refused{Reason: "closed", Code: 7})
	expect[error](c.Fail(ctx, "overflow"), &probe.Overflow{Product: -1})
	expect(kind(c.Fail(ctx, "oops")), thrift.INTERNAL_ERROR)
	expect(c.Fail(ctx, ""), nil)
	_, err = c.Client_().Call(ctx, "absent", &base.HealthPingArgs{}, &base.HealthPingResult{})
	expect(kind(err), thrift.UNKNOWN_METHOD)

	expect(errors.Join(c.Note(ctx, "one"), c.Note(ctx, "two")), nil)
	expect(measure.Must(c.Notes(ctx)), []string{"one", "two"})
}
