// Package peer is the test service on Apache's Go library and generated code.
package peer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"reflect"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/base"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/probe"
	"github.com/colophon/colophon/internal/testkit/rpctest"
)

// A Setup is how a client or a server speaks, in the words of Apache's cross-language suite.
type Setup struct {
	Protocol  string // binary, compact, json or header; or header-zlib, which is compact inside
	Transport string // buffered, framed, http or zlib; or framed-zlib
	Keys      string // a PEM file with a certificate and its key, or "" for no TLS
	Service   string // a multiplexed name, or ""
}

func (s Setup) factories() (thrift.TTransportFactory, thrift.TProtocolFactory) {
	conf := &thrift.TConfiguration{TLSConfig: s.tls()} // it replaces the socket's own
	// Buffers under the frames make a message one write, and a large one few reads.
	var transport thrift.TTransportFactory = thrift.NewTBufferedTransportFactory(64 << 10)
	if s.Transport == "framed" || s.Transport == "framed-zlib" {
		transport = thrift.NewTFramedTransportFactoryConf(transport, conf)
	}
	if s.Transport == "zlib" || s.Transport == "framed-zlib" {
		transport = thrift.NewTZlibTransportFactoryWithFactory(1, transport)
	}
	switch s.Protocol {
	case "binary":
		return transport, thrift.NewTBinaryProtocolFactoryConf(conf)
	case "json":
		return transport, thrift.NewTJSONProtocolFactory()
	case "header-zlib":
		conf.THeaderProtocolID = thrift.THeaderProtocolIDPtrMust(thrift.THeaderProtocolCompact)
		conf.THeaderTransforms = []thrift.THeaderTransformID{thrift.TransformZlib}
		fallthrough
	case "header":
		return transport, thrift.NewTHeaderProtocolFactoryConf(conf)
	}
	return transport, thrift.NewTCompactProtocolFactoryConf(conf)
}

func (s Setup) tls() *tls.Config {
	if s.Keys == "" {
		return nil
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(thrift.Must(os.ReadFile(s.Keys)))
	return &tls.Config{ServerName: "127.0.0.1", RootCAs: roots, Certificates: []tls.Certificate{thrift.Must(tls.LoadX509KeyPair(s.Keys, s.Keys))}}
}

// A socket is a server's transport on a listener that is open already.
type socket struct{ net.Listener }

func (socket) Listen() error      { return nil }
func (s socket) Interrupt() error { return s.Close() }

func (s socket) Accept() (thrift.TTransport, error) {
	conn, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return thrift.NewTSocketFromConnConf(conn, nil), nil
}

// Serve starts a server on loopback, and returns its address.
func (s Setup) Serve() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	if s.Keys != "" {
		listener = tls.NewListener(listener, s.tls())
	}
	var processor thrift.TProcessor = probe.NewProbeProcessor(new(handler))
	if s.Service != "" {
		multiplexed := thrift.NewTMultiplexedProcessor()
		multiplexed.RegisterProcessor(s.Service, processor)
		processor = multiplexed
	}
	transport, protocol := s.factories()
	if s.Transport == "http" {
		go http.Serve(listener, http.HandlerFunc(thrift.NewThriftHandlerFunc(processor, protocol, protocol)))
	} else {
		go thrift.NewTSimpleServer4(processor, socket{listener}, transport, protocol).AcceptLoop()
	}
	return listener.Addr().String(), nil
}

func (s Setup) connect(address string) (thrift.TTransport, error) {
	transports, _ := s.factories()
	switch {
	case s.Transport == "http":
		url := "http://" + address
		if s.Keys != "" {
			url = "https://" + address
		}
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: s.tls()}}
		return thrift.NewTHttpClientWithOptions(url, thrift.THttpClientOptions{Client: client})
	case s.Keys != "":
		return transports.GetTransport(thrift.NewTSSLSocketConf(address, &thrift.TConfiguration{TLSConfig: s.tls()}))
	}
	return transports.GetTransport(thrift.NewTSocketConf(address, nil))
}

// Dial returns a client on a new connection.
func (s Setup) Dial(address string) (*probe.ProbeClient, error) {
	transport, err := s.connect(address)
	if err != nil {
		return nil, err
	}
	_, protocols := s.factories()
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

// Ping answers the header "ask" with the header "answer".
func (*handler) Ping(ctx context.Context) error {
	if ask, ok := thrift.GetHeader(ctx, "ask"); ok {
		helper, _ := thrift.GetResponseHelper(ctx)
		helper.SetHeader("answer", ask)
	}
	return nil
}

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
