package bind

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A proof shows that a row fits, without encoding it. That lets single rows wait to be encoded
// together, and a huge call go to the format as it is encoded. It is made only for the
// commonest pairs of a Go type and a column, and may fail for a row that does fit: the adders
// then decide, and name the fault.
type proof struct {
	texts  []field // strings that must be UTF-8
	others []claim
	// refers says that the value refers to memory that its owner may change.
	refers bool
}

// A claim is what a proof tests of one field.
type claim struct {
	field
	kind     claimKind
	most     int64   // of anInteger, or of the seconds of aTime, on either side of zero
	content  *proof  // of aPointer or aSlice
	size     uintptr // of the elements of aSlice
	nullable bool    // aPointer may be nil
}

type claimKind uint8

const (
	aString claimKind = iota // of any bytes
	someBytes
	anInteger
	aTime
	aPointer
	aSlice
)

// maxProvenBytes is the size of the largest row that is proven. It is far from any limit.
const maxProvenBytes = batchBytes / 4

// prove returns nil if values of t, which compiles for s, have no proof.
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
	case c.Kind == column.JSON || s.goesAsJSON(t) || s.proxy(t) != nil:
		return false
	case optional:
		return s.Nullable && e.addClaims(p, f.inner(value), s)
	case k == reflect.Pointer:
		return p.addContent(claim{field: f, kind: aPointer, nullable: s.Nullable, content: e.prove(t.Elem(), s)})
	case c.Kind == column.List && k == reflect.Slice:
		return p.addContent(claim{field: f, kind: aSlice, size: t.Elem().Size(), content: e.prove(t.Elem(), s.child(0))})
	case c.Kind == column.Struct && isRecord(t):
		pairs, _ := pairFields(t, s, false)
		return !slices.ContainsFunc(pairs, func(m pair) bool { return !e.addClaims(p, f.inner(m.field), m.site) })
	case isTime(t) && c.Kind == column.Timestamp:
		p.others = append(p.others, claim{field: f, kind: aTime, most: math.MaxInt64/vec.PerSecond(c.Unit) - 1})
	case isTime(t) && c.Kind == column.Date:
		p.others = append(p.others, claim{field: f, kind: aTime, most: (math.MaxInt32 - 2) * secondsPerDay})
	case has(t, marshalerType) && goesAsText(t, c), s.recoding(t) != nil:
		return false
	case goesAsNumber(t, s) && s.storageOf(t) == vec.StorageOf(c):
		if c.Kind == column.Decimal {
			p.others = append(p.others, claim{field: f, kind: anInteger, most: int64(math.Pow10(c.Precision)) - 1})
			return true
		}
		return !vec.DeniesValues(c)
	case !holdsBytes(c):
		return false
	case k == reflect.String && vec.IsText(c) && !e.lossy:
		p.texts = append(p.texts, f)
	case k == reflect.String && vec.FixedLength(c) < 0:
		p.others = append(p.others, claim{field: f, kind: aString})
	case isBytes(t) && k == reflect.Slice && !vec.DeniesValues(c):
		p.others = append(p.others, claim{field: f, kind: someBytes})
		p.refers = true
	default:
		return isBytes(t) && k == reflect.Array && t.Len() == vec.FixedLength(c) && t.Len() <= maxProvenBytes
	}
	return true
}

func (p *proof) addContent(c claim) bool {
	p.others = append(p.others, c)
	p.refers = true
	return c.content != nil
}

// inner returns a field of f's own type as one of the struct that f is in.
func (f field) inner(member *field) field {
	return field{typ: member.typ, index: slices.Concat(f.index, member.index), offset: f.offset + member.offset}
}

// test returns the bytes of the strings and elements of a value, or more than maxProvenBytes
// if it cannot show that the value fits.
func (p *proof) test(r ref) (size int64) {
	const unproven = maxProvenBytes + 1
	for i := range p.texts {
		s := load[string](memberOf(r, &p.texts[i]))
		size += int64(len(s))
		if !isASCII(s) && !utf8.ValidString(s) {
			return unproven
		}
	}
	for i := range p.others {
		c := &p.others[i]
		r := memberOf(r, &c.field)
		switch c.kind {
		case aString:
			size += int64(len(load[string](r)))
		case someBytes:
			size += int64(lengthOf(r))
		case anInteger:
			if n := load[int64](r); n > c.most || n < -c.most {
				return unproven
			}
		case aTime:
			if n := load[time.Time](r).Unix(); n > c.most || n < -c.most {
				return unproven
			}
		case aPointer:
			if content, ok := follow(r); ok {
				size += c.content.test(content)
			} else if !c.nullable {
				return unproven
			}
		case aSlice:
			n := lengthOf(r)
			size += int64(n) * elementBytes
			for i := 0; i < n && size < unproven; i++ {
				size += c.content.test(elementOf(r, i, c.size))
			}
		}
	}
	return size
}

// isASCII tests several bytes at a time, with reads that overlap.
func isASCII(s string) bool {
	var all uint64
	switch n := len(s); {
	case n >= 8:
		all = word(s[n-8:])
		for ; len(s) > 8; s = s[8:] {
			all |= word(s)
		}
	case n > 0:
		last := n - 1
		all = uint64(s[0] | s[min(1, last)] | s[min(2, last)] | s[n/2] | s[max(last-2, 0)] | s[max(last-1, 0)] | s[last])
	}
	return all&0x8080808080808080 == 0
}

func word(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }
