package write

import (
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/vec/wkb"
)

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
		r := wkb.Reader{Rest: values.at(i)}
		g.addValue(&r)
		g.malformed = r.Failed || len(r.Rest) > 0
	}
}

// addValue needs no recursion, since a collection's members simply follow it.
func (g *geospatial) addValue(r *wkb.Reader) {
	for read, left := 0, uint64(1); left > 0 && !r.Failed; read, left = read+1, left-1 {
		code := r.Header()
		if read == 0 && !slices.Contains(g.types, int32(code)) {
			g.types = append(g.types, int32(code))
		}
		switch code % 1000 {
		case wkb.Point:
			g.addPoints(r, code, 1)
		case wkb.LineString:
			g.addPoints(r, code, r.Uint32())
		case wkb.Polygon:
			for rings := r.Uint32(); rings > 0 && !r.Failed; rings-- {
				g.addPoints(r, code, r.Uint32())
			}
		default:
			left += uint64(r.Uint32())
		}
	}
}

// addPoints passes over NaNs, which is what an empty point has.
func (g *geospatial) addPoints(r *wkb.Reader, code, n uint32) {
	for ; n > 0 && !r.Failed; n-- {
		for _, axis := range wkb.Axes[code/1000] {
			x := r.Float64()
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
