//go:build purego

package direct

import "github.com/colophon/colophon/compact/wire"

// Encode gives up.
func Encode(b []byte, t *wire.Table, v any, depth int) ([]byte, int) { return b, -1 }

// A Decoder gives up.
type Decoder struct{}

// Decode gives up.
func (*Decoder) Decode(r *wire.Reader, b []byte, t *wire.Table, v any, depth int) int { return -1 }
