package message

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/rpc/sasl"
)

// A message of a SASL negotiation is a status, a length of four bytes and a
// payload, as in Thrift's doc/specs/thrift-sasl-spec.txt.
const (
	saslStart = 1 + iota
	saslOK
	saslBad
	saslError
	saslComplete

	saslPrefix = 5
	// maxSASL bounds what a stranger can make a server hold. Kerberos tickets
	// of users in many groups reach 64 KiB.
	maxSASL = 128 << 10
	// maxMechanism is the length of the longest name: RFC 4422, 3.1.
	maxMechanism = 20
)

var errNotSASL = errors.New("the peer does not speak SASL")

func appendSASL(out []byte, status byte, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(out, status), uint32(len(payload))), payload...)
}

// readSASL returns the next message of a negotiation. It consumes nothing else.
func (s *Stream) readSASL() (status byte, payload []byte, err error) {
	if err := s.need(saslPrefix); err != nil {
		return 0, nil, err
	}
	status = s.in[0]
	if status < saslStart || status > saslComplete {
		if foreign := identify(s.in); foreign != nil && foreign != foreignZlib {
			return 0, nil, foreign
		}
		return 0, nil, errNotSASL
	}
	size := binary.BigEndian.Uint32(s.in[1:])
	if size > maxSASL {
		return 0, nil, fmt.Errorf("a SASL message of %d bytes is over %d: %w", size, maxSASL, compact.ErrLimit)
	}
	end := saslPrefix + int(size)
	if err := s.need(end); err != nil {
		return 0, nil, err
	}
	payload = bytes.Clone(s.in[saslPrefix:end])
	s.consume(end)
	return status, payload, nil
}

// Login is a client's side of a SASL negotiation.
func (s *Stream) Login(ctx context.Context, mechanism sasl.Client) error {
	exchange, err := mechanism.Start(ctx)
	if err != nil {
		return err
	}
	response, done, err := exchange.Respond(nil)
	if err != nil {
		return err
	}
	// A password is the last field of a response, and a server may quote it.
	secret := response[bytes.LastIndexByte(response, 0)+1:]
	for out := appendSASL(nil, saslStart, []byte(mechanism.Name())); ; out = nil {
		status := byte(saslOK)
		if done {
			status = saslComplete
		}
		if _, err := s.rw.Write(appendSASL(out, status, response)); err != nil {
			return err
		}
		status, challenge, err := s.readSASL()
		switch {
		case err != nil:
			return err
		case (status == saslBad || status == saslError) && len(secret) > 0 && bytes.Contains(challenge, secret):
			return sasl.ErrRefused
		case status == saslBad || status == saslError:
			return fmt.Errorf("%w: the server says %.300q", sasl.ErrRefused, challenge)
		case status == saslStart || status == saslOK && done:
			return fmt.Errorf("the server sent status %d out of turn", status)
		case !done:
			response, done, err = exchange.Respond(challenge)
			if err != nil {
				return err
			}
		}
		if status != saslComplete {
			continue
		}
		if !done {
			return errors.New("the server ended the negotiation before the mechanism was satisfied")
		}
		s.UseChunks(layerOf(exchange))
		return nil
	}
}

func layerOf(exchange any) sasl.Layer {
	if p, ok := exchange.(sasl.Protector); ok {
		return p.Layer()
	}
	return nil
}

// Authenticate is a server's side of a SASL negotiation. After an error, of
// which it has told the client if it could, the stream must be closed.
func (s *Stream) Authenticate(ctx context.Context, mechanisms []sasl.Server) (user string, err error) {
	status, name, err := s.readSASL()
	if err == errNotSASL {
		s.refuseCall()
	}
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(mechanisms, func(m sasl.Server) bool { return m.Name() == string(name) })
	switch {
	case status != saslStart || len(name) > maxMechanism || bytes.IndexByte(name, 0) >= 0:
		// The payload may be a password, and so is not quoted.
		return "", s.refuseLogin(saslError, "the negotiation does not start with a mechanism", nil)
	case i < 0:
		return "", s.refuseLogin(saslBad, fmt.Sprintf("the mechanism %q is not supported", name), nil)
	}
	exchange, err := mechanisms[i].Accept(ctx)
	if err != nil {
		return "", s.refuseLogin(saslError, "authentication failed", err)
	}
	for {
		status, response, err := s.readSASL()
		if err != nil {
			return "", err
		}
		if status != saslOK && status != saslComplete {
			return "", fmt.Errorf("the client gave up with status %d", status)
		}
		challenge, done, err := exchange.Challenge(response)
		if err != nil {
			return "", s.refuseLogin(saslBad, "authentication failed", err)
		}
		status = saslOK
		if done {
			status = saslComplete
		}
		if _, err := s.rw.Write(appendSASL(nil, status, challenge)); err != nil {
			return "", err
		}
		if done {
			s.UseChunks(layerOf(exchange))
			return exchange.User(), nil
		}
	}
}

// refuseLogin tells the client the reason. The cause, if any, is for the log alone.
func (s *Stream) refuseLogin(status byte, reason string, cause error) error {
	LastWords(s.conn, string(appendSASL(nil, status, []byte(reason))))
	if cause != nil {
		return cause
	}
	return errors.New(reason)
}

// refuseCall answers a client that skipped the negotiation with an exception,
// which it can show to its user.
func (s *Stream) refuseCall() {
	const reason = "this server requires SASL authentication"
	s.limits.MaxFrame = min(s.limits.MaxFrame, maxSASL)
	var m Message
	if s.Read(&m) == nil && s.EncodeException(m.Header, Bare(string(m.Name)), protocolError, reason) == nil {
		s.Flush()
		LastWords(s.conn, "")
		return
	}
	s.refuseLogin(saslError, reason, nil)
}
