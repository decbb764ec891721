package rpctest

import (
	"errors"
	"reflect"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest/base"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// Check makes every kind of call to a server that does what [Handler] does.
func Check(t *testing.T, caller rpc.Caller) { CheckWith(t, caller, 3000) }

// CheckWith is Check whose largest call has n orders.
func CheckWith(t *testing.T, caller rpc.Caller, n int) {
	ctx, c := t.Context(), probe.NewProbeClient(caller)
	expect := func(got any, err error, want any, wantErr error) {
		t.Helper()
		if !reflect.DeepEqual(err, wantErr) || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %.300v, %v; want %.300v, %v", got, err, want, wantErr)
		}
	}
	expect(nil, c.Ping(ctx), nil, nil)
	product, err := c.Multiply(ctx, -6, 7)
	expect(product, err, int32(-42), nil)
	product, err = c.Multiply(ctx, 0, 7)
	expect(product, err, int32(0), nil)
	value, err := c.Echo(ctx, Everything())
	expect(value, err, Everything(), nil)
	orders, err := c.Relay(ctx, Orders(n))
	expect(orders, err, Orders(n), nil)
	none, err := c.Relay(ctx, nil)
	expect(none, err, []probe.Order{}, nil)

	product, err = c.Multiply(ctx, 1<<20, 1<<20)
	expect(product, err, int32(0), &probe.Overflow{Product: 1 << 40})
	expect(nil, c.Fail(ctx, "refuse"), nil, &base.Refused{Reason: "closed", Code: 7})
	expect(nil, c.Fail(ctx, "overflow"), nil, &probe.Overflow{Product: -1})
	expect(Kind(c.Fail(ctx, "oops")), nil, rpc.InternalError, nil)
	expect(nil, c.Fail(ctx, ""), nil, nil)
	expect(Kind(caller.Call(ctx, "absent", &Orders(1)[0], new(base.Refused))), nil, rpc.UnknownMethod, nil)

	expect(nil, errors.Join(c.Note(ctx, "one"), c.Note(ctx, "two")), nil, nil)
	notes, err := c.Notes(ctx)
	expect(notes, err, []string{"one", "two"}, nil)

	// Results are the caller's to keep.
	expect(value, nil, Everything(), nil)
	expect(orders, nil, Orders(n), nil)
}

// Kind returns the kind of an application error, and any other error itself.
func Kind(err error) any {
	if e, ok := errors.AsType[*rpc.ApplicationError](err); ok {
		return e.Kind
	}
	return err
}

// Protocols are those that a client can choose.
var Protocols = []compact.Protocol{compact.Compact, compact.Binary, compact.JSON}

// Transports are those that a server needs no setting for.
var Transports = map[string]rpc.Options{
	"framed":         {},
	"unframed":       {Unframed: true},
	"zlib":           {Zlib: true, Unframed: true},
	"zlib in frames": {Zlib: true},
	"header":         {Header: true},
	"framed header":  {FramedHeader: true},
	"zlib in header": {Header: true, Zlib: true},
	"header in zlib": {Header: true, Zlib: true, Unframed: true},
}
