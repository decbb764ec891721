package read

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// hasBounds reports whether a leaf's stored bounds can ever be believed. Java
// writes text or worse for those of complex columns and of byte-sized dimensions.
func (n *node) hasBounds() bool {
	return !n.inner && !(n.dimension && (n.typ.Kind == column.Bool || n.typ.Kind == column.Int8))
}

func (n *node) isFloat() bool { return n.typ.Kind == column.Float32 || n.typ.Kind == column.Float64 }

func newBounds(t *column.Type, parts int) *format.Bounds {
	b := &format.Bounds{Nulls: make([]format.Nulls, 0, parts)}
	b.Min.Reset(t)
	b.Max.Reset(t)
	return b
}

// Bounds returns those of a leaf in each blocklet.
func (f *File) Bounds(leaf int) (*format.Bounds, error) {
	return f.boundsOf(f.leaves[leaf], f.blocklets), nil
}

func (f *File) boundsOf(n *node, blocklets []blocklet) *format.Bounds {
	if !n.hasBounds() {
		return nil
	}
	b := newBounds(n.typ, len(blocklets))
	for i := range blocklets {
		// Java's floating encodings can move a value outside its bounds.
		if m := blocklets[i].bounds; m != nil && isPresent(m.MinMaxPresence, n.chunk) && (blocklets[i].exact || !n.isFloat()) {
			n.appendBounds(b, m.MinValues[n.chunk], m.MaxValues[n.chunk])
		} else {
			appendUnknown(b)
		}
	}
	return b
}

func isPresent(flags []bool, i int) bool { return len(flags) == 0 || i < len(flags) && flags[i] }

// pageBounds returns those of n in each page of its chunk c, which has that header.
func (g *group) pageBounds(n *node, c *chunk, header *carbondata.DataChunk3) *format.Bounds {
	b := newBounds(n.typ, len(c.pages))
	for k := range c.pages {
		p, m := &c.pages[k], header.DataChunkList[k].MinMax
		stored := m != nil && len(m.MinValues) == n.members() && len(m.MaxValues) == n.members() && isPresent(m.MinMaxPresence, n.member)
		if stored && n.hasBounds() && (g.exact || p.form != formScaled) {
			n.appendBounds(b, m.MinValues[n.member], m.MaxValues[n.member])
		} else {
			appendUnknown(b)
		}
		if p.form <= formDecimal && p.nulls == nil {
			b.Nulls[k] = format.NoNulls
		}
	}
	return b
}

func appendUnknown(b *format.Bounds) {
	b.Min.AppendNull()
	b.Max.AppendNull()
	b.Nulls = append(b.Nulls, format.MaybeNulls)
}

// appendBounds adds a stored pair to b. In bytes and dates a null counts as the
// value that stands for it, so bounds that leave that out show there are none.
func (n *node) appendBounds(b *format.Bounds, low, high []byte) {
	nulls, isBytes := format.MaybeNulls, n.typ.Kind == column.String || n.typ.Kind == column.Binary
	switch {
	case isBytes && string(low) > string(high):
		appendUnknown(b)
		return
	case isBytes && (string(low) > encoding.NullMarker || string(high) < encoding.NullMarker),
		n.typ.Kind == column.Date && len(low) == 4 && vec.SignedInt64(low) > encoding.NullDate:
		nulls = format.NoNulls
	}
	b.Nulls = append(b.Nulls, nulls)
	if !n.appendBound(&b.Min, low) {
		b.Min.AppendNull()
	}
	if !n.appendBound(&b.Max, high) {
		b.Max.AppendNull()
	}
}

// appendBound appends one bound to v, unless it is absent or malformed.
func (n *node) appendBound(v *column.Vector, b []byte) bool {
	switch n.typ.Kind {
	case column.String, column.Binary:
		v.AppendBytes(b)
		return true
	case column.Decimal:
		return !n.dimension && encoding.AppendScaled(v, b) == nil
	case column.Date:
		if len(b) == 4 {
			column.Append(v, int32(vec.SignedInt64(b))-encoding.DateOffset)
		}
		return len(b) == 4
	case column.Bool:
		if len(b) == 1 {
			column.Append(v, b[0] != 0)
		}
		return len(b) == 1
	case column.Float32:
		return len(b) == 8 && !n.dimension && appendUnlessNaN(v, math.Float32frombits(binary.BigEndian.Uint32(b)))
	case column.Float64:
		return len(b) == 8 && !n.dimension && appendUnlessNaN(v, math.Float64frombits(binary.BigEndian.Uint64(b)))
	}
	width := encoding.IntegerBoundWidth(n.stored, n.dimension)
	if len(b) != width {
		return false
	}
	x := vec.SignedInt64(b)
	if n.dimension {
		x ^= -1 << (8*width - 1) // the sign bit is stored flipped
	}
	switch vec.StorageOf(n.typ) {
	case vec.Int8:
		return appendIfFits[int8](v, x)
	case vec.Int16:
		return appendIfFits[int16](v, x)
	case vec.Int32:
		return appendIfFits[int32](v, x)
	}
	return appendIfFits[int64](v, x)
}

func appendIfFits[T encoding.Integer](v *column.Vector, x int64) bool {
	if int64(T(x)) == x {
		column.Append(v, T(x))
	}
	return int64(T(x)) == x
}

func appendUnlessNaN[T float32 | float64](v *column.Vector, x T) bool {
	if math.IsNaN(float64(x)) {
		return false
	}
	column.Append(v, x)
	return true
}
