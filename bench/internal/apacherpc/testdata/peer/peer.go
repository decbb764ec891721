// Package peer is the test service on Apache's Go library and generated code.
package peer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/base"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/probe"
	"github.com/colophon/colophon/internal/testkit/rpctest"
)

// A Setup is how a client or a server speaks.
type Setup struct {
	Binary, Unframed bool
	Service          string // a multiplexed name, or ""
}

func (s Setup) factories() (thrift.TTransportFactory, thrift.TProtocolFactory) {
	conf := new(thrift.TConfiguration)
	// Buffers under the frames make a message one write, and a large one few reads.
	var transport thrift.TTransportFactory = thrift.NewTBufferedTransportFactory(64 << 10)
	if !s.Unframed {
		transport = thrift.NewTFramedTransportFactoryConf(transport, conf)
	}
	if s.Binary {
		return transport, thrift.NewTBinaryProtocolFactoryConf(conf)
	}
	return transport, thrift.NewTCompactProtocolFactoryConf(conf)
}

// Serve starts a server on loopback, and returns its address.
func (s Setup) Serve() (string, error) {
	socket, err := thrift.NewTServerSocket("127.0.0.1:0")
	if err != nil {
		return "", err
	}
	var processor thrift.TProcessor = probe.NewProbeProcessor(new(handler))
	if s.Service != "" {
		multiplexed := thrift.NewTMultiplexedProcessor()
		multiplexed.RegisterProcessor(s.Service, processor)
		processor = multiplexed
	}
	transport, protocol := s.factories()
	server := thrift.NewTSimpleServer4(processor, socket, transport, protocol)
	if err := server.Listen(); err != nil {
		return "", err
	}
	go server.AcceptLoop()
	return socket.Addr().String(), nil
}

// Dial returns a client on a new connection.
func (s Setup) Dial(address string) (*probe.ProbeClient, error) {
	transports, protocols := s.factories()
	transport, err := transports.GetTransport(thrift.NewTSocketConf(address, nil))
	if err != nil {
		return nil, err
	}
	protocol := protocols.GetProtocol(transport)
	if s.Service != "" {
		protocol = thrift.NewTMultiplexedProtocol(protocol, s.Service)
	}
	return probe.NewProbeClient(thrift.NewTStandardClient(protocol, protocol)), transport.Open()
}

// Orders is [rpctest.Orders] in Apache's types.
func Orders(n int) (orders []*probe.Order) {
	for _, o := range rpctest.Orders(n) {
		order := &probe.Order{ID: o.ID, Symbol: o.Symbol, Side: probe.Side(o.Side), Price: o.Price, Quantity: o.Quantity, Open: o.Open, Placed: o.Placed}
		if o.Account.Valid {
			order.Account = &o.Account.Value
		}
		orders = append(orders, order)
	}
	return orders
}

// Everything is [rpctest.Everything] in Apache's types.
func Everything() *probe.Everything {
	return &probe.Everything{
		Yes: true, Tiny: -1 << 7, Small: -1 << 15, Medium: 1<<31 - 1, Large: -1 << 63, Real: -1.5e-300,
		Text: "naïve 世界", Blob: []byte("\x00\xff\x80"), Key: thrift.Must(thrift.ParseTuuid("00010203-0405-0607-0809-0a0b0c0d0eff")),
		Side: probe.Side_SELL, Flags: []bool{true, false, true}, Members: []int16{1<<15 - 1},
		Series: map[string][]int64{"s": {0, -1, 1<<63 - 1}}, Empty: map[int32]float64{},
		Orders: Orders(16), Choice: &probe.Choice{Text: new("")},
		Nested: []map[bool][]int8{{false: {-1}}, {}, {true: {}}},
		Why:    &base.Refused{Reason: "data", Code: -1}, Far: []float64{math.Inf(1), 0.1},
	}
}

type handler struct {
	mu    sync.Mutex
	notes []string
}

func (*handler) Ping(context.Context) error { return nil }

func (h *handler) Note(_ context.Context, text string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes = append(h.notes, text)
	return nil
}

func (h *handler) Notes(context.Context) ([]string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	notes := append([]string{}, h.notes...)
	h.notes = nil
	return notes, nil
}

func (*handler) Multiply(_ context.Context, a, b probe.Int) (probe.Int, error) {
	if product := int64(a) * int64(b); product != int64(a*b) {
		return 0, &probe.Overflow{Product: product}
	}
	return a * b, nil
}

// Echo checks its argument, so that a mistake made in both directions shows.
func (*handler) Echo(_ context.Context, v *probe.Everything) (*probe.Everything, error) {
	if !reflect.DeepEqual(v, Everything()) {
		return nil, fmt.Errorf("got %v", v)
	}
	return v, nil
}

func (*handler) Relay(_ context.Context, v []*probe.Order) ([]*probe.Order, error) { return v, nil }

func (*handler) Fail(_ context.Context, how string) error {
	if how == "" {
		return nil
	}
	declared := map[string]error{"refuse": &base.Refused{Reason: "closed", Code: 7}, "overflow": &probe.Overflow{Product: -1}}
	if err := declared[how]; err != nil {
		return err
	}
	return errors.New(how)
}
