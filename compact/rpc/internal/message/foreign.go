package message

import (
	"encoding/binary"
	"io"
	"time"
)

// A Foreign is the error for a peer that speaks something else.
type Foreign struct {
	Name string
	// refusal is what a server answers, in terms that such a client can report.
	refusal string
}

func (f *Foreign) Error() string {
	return "the peer speaks " + f.Name + ", which this end is not set up for"
}

const (
	onlyThrift = "this port serves Thrift on plain connections"
	// An empty SETTINGS, and GOAWAY with PROTOCOL_ERROR: RFC 9113, 3.4 and 6.8.
	goAway = "\x00\x00\x00\x04\x00\x00\x00\x00\x00" +
		"\x00\x00" + string(rune(8+len(onlyThrift))) + "\x07\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x01" + onlyThrift
	// TLSAlert is the fatal alert protocol_version, for a client that began no handshake.
	TLSAlert = "\x15\x03\x01\x00\x02\x02\x46"
)

var (
	foreignHTTP = &Foreign{"HTTP",
		"HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n" + onlyThrift + ", not over HTTP\n"}
	foreignHTTP2 = &Foreign{"HTTP/2 or gRPC", goAway}
	// TLS libraries say that plain text is no handshake. An alert would suggest that the port has TLS.
	foreignTLS  = &Foreign{"TLS", onlyThrift + ", not over TLS\n"}
	foreignSASL = &Foreign{"SASL", string(appendSASL(nil, saslBad, []byte("this server does not use SASL")))}
	foreignZlib = &Foreign{Name: "Thrift through zlib"}
)

// signatures are the first bytes of what is most often sent to the wrong port.
var signatures = map[string]*Foreign{
	"GET ": foreignHTTP, "POST": foreignHTTP, "PUT ": foreignHTTP, "HEAD": foreignHTTP, "OPTI": foreignHTTP,
	"CONN": foreignHTTP, "DELE": foreignHTTP, "PATC": foreignHTTP, "TRAC": foreignHTTP, "HTTP": foreignHTTP,
	"PRI ":     foreignHTTP2,
	"SSH-":     {Name: "SSH"},
	"hrpc":     {Name: "Hadoop RPC"},
	"HBas":     {Name: "HBase RPC"},
	"PROX":     {Name: "the PROXY protocol"},
	"\r\n\r\n": {Name: "the PROXY protocol"},
}

// identify names what starts with the first four bytes of b, or returns nil. As
// a frame's length, all that it knows would be 16 MiB or more.
func identify(b []byte) *Foreign {
	switch {
	case b[0] == 0:
		return nil
	case b[0] <= saslComplete && b[1] == 0 && b[2] == 0 && (b[0] != saslStart || b[3] == 0):
		return foreignSASL
	case (b[0] == 0x15 || b[0] == 0x16) && b[1] == 3 && b[2] <= 4: // an alert or a handshake
		return foreignTLS
	case isZlib(b):
		return foreignZlib
	case binary.BigEndian.Uint16(b) == 0x1f8b:
		return &Foreign{Name: "gzip"}
	case b[0] == '{':
		return &Foreign{Name: "plain JSON rather than Thrift's JSON protocol"}
	case b[0] == '<':
		return &Foreign{Name: "HTML or XML"}
	}
	return signatures[string(b[:frameSize])]
}

// Refuse tells a foreign client that it has the wrong port, if it can be told.
func (s *Stream) Refuse(f *Foreign) {
	if f.refusal != "" && s.deadlines != nil {
		LastWords(s.conn, f.refusal)
	}
}

// lingerTime is how long a refused peer has to take its refusal.
const lingerTime = time.Second

// LastWords writes text to a connection that is about to be closed. To close it
// with input unread would reset it, and the peer might lose the text.
func LastWords(conn io.ReadWriter, text string) {
	d, ok := conn.(deadliner)
	timed := ok && d.SetDeadline(deadline(lingerTime)) == nil
	if text != "" {
		io.WriteString(conn, text)
	}
	if c, ok := conn.(interface{ CloseWrite() error }); ok && timed && c.CloseWrite() == nil {
		io.Copy(io.Discard, conn)
	}
}
