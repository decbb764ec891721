package bind

import (
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A proof shows that rows fit, without encoding them. That lets single rows wait to be encoded
// together, and a huge call go to the format as it is encoded. Only the commonest types have
// one, and none that refers to memory that its owner may change. It may fail for rows that do
// fit: the adders then decide, and name the fault.
type proof struct{ claims []claim }

// A claim is what a proof tests of one field.
type claim struct {
	field
	kind claimKind
	most int64 // of anInteger, or of the seconds of aTime, on either side of zero
}

type claimKind uint8

const (
	aText   claimKind = iota // a string that must be UTF-8
	aString                  // of any bytes
	anInteger
	aTime
)

// maxProvenBytes is the size of the largest rows that are proven together. It is far from any limit.
const maxProvenBytes = maxRowBytes / 8

// prove returns nil if values of t, which compiles for s and runs no methods, have no proof.
func (e *encoder) prove(t reflect.Type, s site) *proof {
	p := new(proof)
	if !e.addClaims(p, field{typ: t}, s) {
		return nil
	}
	return p
}

func (e *encoder) addClaims(p *proof, f field, s site) bool {
	t, c := f.typ, &s.Type
	k := t.Kind()
	value, _, optional := optionalParts(t)
	switch {
	case c.Kind == column.JSON || s.proxy(t) != nil || s.recoding(t) != nil:
		return false
	case optional:
		return s.Nullable && e.addClaims(p, f.inner(value), s)
	case c.Kind == column.Struct && isRecord(t):
		pairs, _ := pairFields(t, s, false)
		return !slices.ContainsFunc(pairs, func(m pair) bool { return !e.addClaims(p, f.inner(m.field), m.site) })
	case isTime(t) && c.Kind == column.Timestamp:
		p.claims = append(p.claims, claim{f, aTime, math.MaxInt64/vec.PerSecond(c.Unit) - 1})
	case isTime(t) && c.Kind == column.Date:
		p.claims = append(p.claims, claim{f, aTime, math.MaxInt32 / 2 * secondsPerDay}) // in any zone
	case goesAsNumber(t, s) && s.storageOf(t) == vec.StorageOf(c):
		if c.Kind != column.Decimal || k != reflect.Int64 {
			return !vec.DeniesValues(c)
		}
		p.claims = append(p.claims, claim{f, anInteger, int64(math.Pow10(c.Precision)) - 1})
	case !holdsBytes(c):
		return false
	case k == reflect.String && vec.IsText(c) && !e.lossy:
		p.claims = append(p.claims, claim{f, aText, 0})
	case k == reflect.String && vec.FixedLength(c) < 0:
		p.claims = append(p.claims, claim{f, aString, 0})
	default:
		return k == reflect.Array && t.Len() == vec.FixedLength(c) && t.Len() <= batchBytes
	}
	return true
}

// inner returns a field of f's own type as one of the struct that f is in.
func (f field) inner(member *field) field {
	return field{typ: member.typ, index: slices.Concat(f.index, member.index), offset: f.offset + member.offset}
}

// test reports whether all the rows are sure to fit, and returns the bytes of their strings.
func (p *proof) test(rows cells) (size int64, fit bool) {
	for k := range p.claims {
		c := &p.claims[k]
		src := rows.member(&c.field)
		switch c.kind {
		case aText:
			n, isValid := measureText(src)
			if !isValid {
				return 0, false
			}
			size += n
		case aString:
			for i := range src.n {
				size += int64(len(*at[string](src, i)))
			}
		default:
			if !c.bounds(src) {
				return 0, false
			}
		}
	}
	return size, size <= maxProvenBytes
}

// bounds reports whether some integers or times are all within c.most.
func (c *claim) bounds(src cells) bool {
	for i := range src.n {
		var n int64
		if c.kind == aTime {
			n = at[time.Time](src, i).Unix()
		} else {
			n = *at[int64](src, i)
		}
		if n < -c.most || n > c.most {
			return false
		}
	}
	return true
}
