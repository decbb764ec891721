package message

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/internal/protocol"
)

// A message in the JSON protocol is an array: [1,"name",type,sequence,{body}].
const (
	jsonMark    = '['
	jsonVersion = 1
	// maxJSONHeader has room for a name of which every byte is escaped.
	maxJSONHeader = 6*MaxName + 256
)

var errJSONMessage = errors.New(`a message in the JSON protocol is not of the form [1,"name",type,sequence,{...}]`)

func appendJSON(out []byte, h *Header, name string, body compact.Struct) ([]byte, error) {
	quoted, _ := json.Marshal(name) // no string fails
	out = append(append(out, "[1,"...), quoted...)
	out = strconv.AppendInt(append(out, ','), int64(h.Type), 10)
	out = strconv.AppendInt(append(out, ','), int64(h.Seq), 10)
	out, err := compact.JSON.Append(append(out, ','), body)
	return append(out, ']'), err
}

func skipSpace(b []byte, p int) int {
	for p < len(b) && protocol.IsSpace(b[p]) {
		p++
	}
	return p
}

// jsonHeader is header for the JSON protocol.
func (r *parser) jsonHeader(h *Header) (name, int) {
	var fields [4][]byte
	p := 1
	for i := range fields {
		start := p
		for quoted := false; ; p++ {
			if p > maxJSONHeader {
				return name{}, r.fail(errJSONMessage)
			}
			if !r.has(p, 1) {
				return name{}, failed
			}
			c := r.b[p]
			if c == ',' && !quoted {
				break
			}
			switch {
			case c == '"':
				quoted = !quoted
			case quoted && c == '\\':
				p++
			case !quoted && !protocol.IsSpace(c) && c != '-' && (c < '0' || c > '9'):
				return name{}, r.fail(errJSONMessage)
			}
		}
		// The input may move while more of it is read.
		fields[i] = bytes.Clone(bytes.TrimSpace(r.b[start:p]))
		p++
	}
	var text string
	version, versionErr := strconv.Atoi(string(fields[0]))
	nameErr := json.Unmarshal(fields[1], &text)
	typ, typeErr := strconv.ParseUint(string(fields[2]), 10, 8)
	seq, seqErr := strconv.ParseInt(string(fields[3]), 10, 64)
	switch {
	case errors.Join(versionErr, nameErr, typeErr, seqErr) != nil || version != jsonVersion || seq < math.MinInt32 || seq > math.MaxUint32:
		return name{}, r.fail(errJSONMessage)
	case len(text) > MaxName:
		return name{}, r.fail(nameTooLong(int64(len(text))))
	}
	h.Protocol, h.Type, h.Seq = compact.JSON, byte(typ), int32(seq)
	return name{unescaped: []byte(text)}, r.jsonToken(p, '{')
}

// jsonToken returns the offset of c, which must come next but for white space.
func (r *parser) jsonToken(p int, c byte) int {
	for ; p >= 0 && r.has(p, 1); p++ {
		if r.b[p] == c {
			return p
		}
		if !protocol.IsSpace(r.b[p]) {
			return r.fail(errJSONMessage)
		}
	}
	return failed
}

// jsonEnd returns the offset after the message whose body ends at p.
func (r *parser) jsonEnd(p int) int {
	p = r.jsonToken(p, ']')
	if p < 0 {
		return failed
	}
	return p + 1
}

func firstJSONField(body []byte) int16 {
	_, rest, _ := bytes.Cut(body, []byte(`"`))
	digits, _, _ := bytes.Cut(rest, []byte(`"`))
	id, _ := strconv.ParseInt(string(digits), 10, 16)
	return int16(id)
}
