package thrift

import (
	"bytes"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
)

func FuzzAgainstApache(f *testing.F) { fuzzAgainstApache(f, compact.Compact) }

func FuzzBinaryAgainstApache(f *testing.F) { fuzzAgainstApache(f, compact.Binary) }

func FuzzJSONAgainstApache(f *testing.F) { fuzzAgainstApache(f, compact.JSON) }

// fuzzAgainstApache checks that whatever both libraries accept has one length and one meaning.
func fuzzAgainstApache(f *testing.F, p compact.Protocol) {
	for _, v := range samples(20) {
		f.Add(must.Get(p.Marshal(v)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var direct, indirect every.Every
		d := compact.Decoder{Protocol: p}
		n, err := d.Decode(data, &direct)
		if err != nil {
			return
		}
		if p == compact.JSON && bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' }) {
			return // Apache reads a string that has a bare control character as empty
		}
		again, unread, err := relayed(p, data)
		if err != nil {
			return
		}
		if unread != len(data)-n && p != compact.JSON { // which Apache reads ahead
			t.Fatalf("we read %d bytes, and Apache %d", n, len(data)-unread)
		}
		if err := p.Unmarshal(again, &indirect); err != nil || !bytes.Equal(respelt(t, &direct), respelt(t, &indirect)) {
			t.Fatalf("%v\n  we read %v\nApache read %v", err, direct, indirect)
		}
	})
}

// respelt returns the bytes of v as Apache spells them. Ours keep the input's
// spelling of a union's unknown member, such as a long header on a short list.
func respelt(t *testing.T, v *every.Every) []byte {
	theirs, _, err := relayed(compact.Compact, must.Get(compact.Marshal(v)))
	if err != nil {
		t.Fatalf("%v: %v", v, err)
	}
	return theirs
}
