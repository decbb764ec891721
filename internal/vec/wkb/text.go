package wkb

import (
	"bytes"
	"math"

	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

var (
	shapeNames = [...]string{
		Point: "POINT", LineString: "LINESTRING", Polygon: "POLYGON", MultiPoint: "MULTIPOINT",
		MultiLineString: "MULTILINESTRING", MultiPolygon: "MULTIPOLYGON", GeometryCollection: "GEOMETRYCOLLECTION",
	}
	axesNames = [len(Axes)]string{" ", " Z ", " M ", " ZM "}
)

// AppendText appends the well-known text of b. If b is not one geometry, it appends nothing.
func AppendText(dst, b []byte) (_ []byte, ok bool) {
	p := printer{Reader: Reader{Rest: b}, text: dst}
	p.tagged(p.Header(), 0)
	if p.Failed || len(p.Rest) > 0 {
		return dst, false
	}
	return p.text, true
}

type printer struct {
	Reader
	text []byte
}

func (p *printer) tagged(code uint32, depth int) {
	p.text = append(p.text, shapeNames[code%1000]...)
	p.text = append(p.text, axesNames[code/1000]...)
	p.body(code, depth)
}

func (p *printer) body(code uint32, depth int) {
	axes := len(Axes[code/1000])
	line := func() { p.sequence(func() { p.coordinates(axes) }) }
	switch code % 1000 {
	case Point:
		p.point(axes, "(", ")")
	case LineString:
		line()
	case Polygon:
		p.sequence(line)
	case GeometryCollection:
		p.Failed = p.Failed || depth >= vec.MaxDepth
		p.sequence(func() { p.tagged(p.Header(), depth+1) })
	default:
		p.sequence(func() { p.part(code-(MultiPoint-Point), depth) })
	}
}

// part prints a member of a multipoint or the like, which has no tag and must have that code.
func (p *printer) part(code uint32, depth int) {
	switch {
	case p.Header() != code:
		p.Failed = true
	case code%1000 == Point:
		p.point(len(Axes[code/1000]), "", "")
	default:
		p.body(code, depth)
	}
}

// sequence reads a count, and prints so many items.
func (p *printer) sequence(item func()) {
	n := p.Uint32()
	if n == 0 {
		p.text = append(p.text, "EMPTY"...)
		return
	}
	for separator := "("; n > 0 && !p.Failed; n-- {
		p.text = append(p.text, separator...)
		item()
		separator = ", "
	}
	p.text = append(p.text, ')')
}

// point takes one whose coordinates are all NaN as empty, since WKB has no other way to say so.
func (p *printer) point(axes int, open, end string) {
	start := len(p.text)
	p.text = append(p.text, open...)
	isEmpty := p.coordinates(axes)
	p.text = append(p.text, end...)
	if isEmpty {
		p.text = append(p.text[:start], "EMPTY"...)
	}
}

func (p *printer) coordinates(axes int) (allNaN bool) {
	allNaN = true
	for i := range axes {
		if i > 0 {
			p.text = append(p.text, ' ')
		}
		x := p.Float64()
		allNaN = allNaN && math.IsNaN(x)
		p.text = bytes.TrimSuffix(scalar.AppendFloat(p.text, x, 64), []byte(".0"))
	}
	return allNaN
}
