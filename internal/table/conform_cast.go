package table

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
)

// castValues returns v as values of another type, or nil if that does not hold them all.
func castValues(v *column.Vector, from, to *column.Type) *column.Vector {
	out := new(column.Vector)
	out.Reset(to)
	if convert := cast.New(from, to); convert == nil || convert(out, v) != nil {
		return nil
	}
	return out
}

// castBounds returns the stored bounds in the link's type, or nil if it does not hold them.
func (l *link) castBounds(b *format.Bounds) *format.Bounds {
	if b == nil || !l.casts {
		return b
	}
	low, high := castValues(&b.Min, l.stored.Type, l.typ), castValues(&b.Max, l.stored.Type, l.typ)
	if low == nil || high == nil {
		return nil
	}
	return &format.Bounds{Min: *low, Max: *high, Nulls: b.Nulls}
}

// A castPredicate lets a file apply a predicate on the link's type to the stored values.
// What cannot be cast may match, so that the scan reaches it and says so.
type castPredicate struct {
	format.Predicate
	*link
	stored, bounds *format.Bounds // the last that were asked about, before and after the cast
}

func (p *castPredicate) cast(v *column.Vector) *column.Vector {
	return castValues(v, p.link.stored.Type, p.typ)
}

func (p *castPredicate) MayMatch(b *format.Bounds, i int) bool {
	if p.stored != b {
		p.stored, p.bounds = b, p.castBounds(b)
	}
	return p.bounds == nil || p.Predicate.MayMatch(p.bounds, i)
}

// Points leaves out those that the stored type does not hold, since no value equals them.
func (p *castPredicate) Points() *column.Vector {
	from, wanted := p.link.stored.Type, p.Predicate.Points()
	back := cast.New(p.typ, from)
	if wanted == nil || back == nil || vec.IsFloat(from) && !vec.IsFloat(p.typ) { // which has one zero
		return nil
	}
	var points, one, stored column.Vector
	points.Reset(from)
	for i := range wanted.Len {
		one.Reset(p.typ)
		stored.Reset(from)
		vec.AppendRange(&one, wanted, i, i+1, vec.Own)
		if back(&stored, &one) == nil {
			vec.AppendRange(&points, &stored, 0, 1, vec.Own)
		} else if vec.IsText(from) {
			return nil // a file may have text that is not UTF-8
		}
	}
	return &points
}

func (p *castPredicate) MayMatchAny(dict *column.Vector) bool {
	entries := p.cast(dict)
	return entries == nil || p.Predicate.MayMatchAny(entries)
}

func (p *castPredicate) Match(out []uint64, v *column.Vector) {
	if values := p.cast(v); values != nil {
		p.Predicate.Match(out, values)
	} else {
		vec.Fill(out, v.Len)
	}
}

func (p *castPredicate) Search(sorted *column.Vector) format.Ranges {
	if values := p.cast(sorted); values != nil {
		return p.Predicate.Search(values)
	}
	return format.Ranges{}.Add(0, int64(sorted.Len))
}
