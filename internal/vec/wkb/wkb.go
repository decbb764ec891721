// Package wkb reads geometries in ISO well-known binary, and prints them as well-known text.
package wkb

import (
	"encoding/binary"
	"math"
)

// The shapes of well-known binary. A type code is a shape plus 1000 if points have
// a z, plus 2000 if they have an m.
const (
	Point = 1 + iota
	LineString
	Polygon
	MultiPoint
	MultiLineString
	MultiPolygon
	GeometryCollection
)

// Axes lists those of a point, among x, y, z and m, by the thousands of its type code.
var Axes = [...][]int{{0, 1}, {0, 1, 2}, {0, 1, 3}, {0, 1, 2, 3}}

// A Reader reads zeros once it has failed.
type Reader struct {
	Rest   []byte
	order  binary.ByteOrder
	Failed bool
}

func (r *Reader) take(n int) []byte {
	if len(r.Rest) < n {
		r.Failed = true
		return make([]byte, n)
	}
	b := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return b
}

// Uint32 reads a count.
func (r *Reader) Uint32() uint32 { return r.order.Uint32(r.take(4)) }

// Float64 reads a coordinate.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.order.Uint64(r.take(8))) }

// Header reads a geometry's byte order, and returns its type code.
func (r *Reader) Header() uint32 {
	order := r.take(1)[0]
	r.order = binary.LittleEndian
	if order == 0 {
		r.order = binary.BigEndian
	}
	code := r.Uint32()
	if order > 1 || code/1000 >= uint32(len(Axes)) || code%1000 < Point || code%1000 > GeometryCollection {
		r.Failed = true
		return Point
	}
	return code
}
