package write

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
)

// The shapes of well-known binary. A type code is a shape plus 1000 if points have
// a z, plus 2000 if they have an m.
const (
	point = 1 + iota
	lineString
	polygon
	multiPoint
	multiLineString
	multiPolygon
	geometryCollection
)

// axes lists those of a point, among x, y, z and m, by the thousands of its type code.
var axes = [...][]int{{0, 1}, {0, 1, 2}, {0, 1, 3}, {0, 1, 2, 3}}

// A geospatial gathers the statistics of a chunk of geometries or geographies.
type geospatial struct {
	types     []int32
	low, high [4]float64
	malformed bool // some value is not ISO well-known binary, so nothing is claimed
}

func newGeospatial(t *column.Type) *geospatial {
	if t.Kind != column.Geometry && t.Kind != column.Geography {
		return nil
	}
	g := new(geospatial)
	for axis := range g.low {
		g.low[axis], g.high[axis] = math.Inf(1), math.Inf(-1)
	}
	return g
}

func (g *geospatial) add(values *byteArrays) {
	for i := 0; i < values.len() && !g.malformed; i++ {
		r := wkbReader{rest: values.at(i)}
		g.addValue(&r)
		g.malformed = r.failed || len(r.rest) > 0
	}
}

// addValue needs no recursion, since a collection's members simply follow it.
func (g *geospatial) addValue(r *wkbReader) {
	for read, left := 0, uint64(1); left > 0 && !r.failed; read, left = read+1, left-1 {
		code := r.header()
		if read == 0 && !slices.Contains(g.types, int32(code)) {
			g.types = append(g.types, int32(code))
		}
		switch code % 1000 {
		case point:
			g.addPoints(r, code, 1)
		case lineString:
			g.addPoints(r, code, r.uint32())
		case polygon:
			for rings := r.uint32(); rings > 0 && !r.failed; rings-- {
				g.addPoints(r, code, r.uint32())
			}
		default:
			left += uint64(r.uint32())
		}
	}
}

// addPoints passes over NaNs, which is what an empty point has.
func (g *geospatial) addPoints(r *wkbReader, code, n uint32) {
	for ; n > 0 && !r.failed; n-- {
		for _, axis := range axes[code/1000] {
			x := math.Float64frombits(r.order.Uint64(r.take(8)))
			if x < g.low[axis] {
				g.low[axis] = x
			}
			if x > g.high[axis] {
				g.high[axis] = x
			}
		}
	}
}

// statistics gives a geography no box, since its edges curve outside that of its points.
func (g *geospatial) statistics(t *column.Type) *parquet.GeospatialStatistics {
	if g == nil || g.malformed || len(g.types) == 0 {
		return nil
	}
	s := &parquet.GeospatialStatistics{GeospatialTypes: slices.Sorted(slices.Values(g.types))}
	has := func(axis int) bool { return g.low[axis] <= g.high[axis] }
	if t.Kind == column.Geography || !has(0) || !has(1) {
		return s
	}
	s.Bbox = &parquet.BoundingBox{Xmin: g.low[0], Xmax: g.high[0], Ymin: g.low[1], Ymax: g.high[1]}
	if has(2) {
		s.Bbox.Zmin, s.Bbox.Zmax = compact.Some(g.low[2]), compact.Some(g.high[2])
	}
	if has(3) {
		s.Bbox.Mmin, s.Bbox.Mmax = compact.Some(g.low[3]), compact.Some(g.high[3])
	}
	return s
}

// A wkbReader reads zeros once it has failed.
type wkbReader struct {
	rest   []byte
	order  binary.ByteOrder
	failed bool
}

func (r *wkbReader) take(n int) []byte {
	if len(r.rest) < n {
		r.failed = true
		return make([]byte, n)
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *wkbReader) uint32() uint32 { return r.order.Uint32(r.take(4)) }

// header reads a geometry's byte order, and returns its type code.
func (r *wkbReader) header() uint32 {
	order := r.take(1)[0]
	r.order = binary.LittleEndian
	if order == 0 {
		r.order = binary.BigEndian
	}
	code := r.uint32()
	if order > 1 || code/1000 >= uint32(len(axes)) || code%1000 < point || code%1000 > geometryCollection {
		r.failed = true
		return point
	}
	return code
}
