package bind

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A recoding stands between a column and Go values that are those of another type, such as
// milliseconds for a column of microseconds. It converts exactly, or fails.
type recoding struct {
	held        site // with the type that the Go values have
	read, write cast.Func
}

// recoding returns nil if values of t need none here.
func (s site) recoding(t reflect.Type) *recoding {
	c, d := &s.Type, s.declared
	isRaw := s.raw && (t.Kind() == reflect.String || isBytes(t))
	switch {
	case d != nil && s.needsDeclaredType(t, isRaw):
		held := *d
		held.UTC = c.UTC // a count is taken as it is, on either clock
		return &recoding{s.as(held), cast.New(c, &held), cast.New(&held, c)}
	case isRaw && c.Kind == column.Decimal && d.Kind == column.Decimal:
		return s.byValue(column.Type{Kind: column.Binary}, s.decimalToBytes, bytesToDecimal)
	case isRaw && c.Kind == column.WideTimestamp:
		return s.byValue(column.Type{Kind: column.FixedBinary, Length: 12}, wideToInt96, int96ToWide)
	}
	return nil
}

// needsDeclaredType reports whether values of t have a meaning only as the type that their
// tag names, and the column holds the same thing in another form.
func (s site) needsDeclaredType(t reflect.Type, isRaw bool) bool {
	c, d := &s.Type, s.declared
	isCount := isInteger(storageOf(t)) && t != durationType
	const mostCarbonDigits = 38
	switch {
	case c.Kind == column.String: // as CarbonData stores the types that it lacks
		isUUID := d.Kind == column.UUID && (isRaw || t.Kind() == reflect.Array && !hasText(t))
		isLong := d.Kind == column.Decimal && d.Precision > mostCarbonDigits && (isRaw || isCount)
		return isUUID || isLong || d.Kind == column.Time && isInteger(storageOf(t))
	case !isCount && !isRaw:
		return false
	case d.Kind == column.Decimal:
		return c.Kind == d.Kind && c.Scale != d.Scale
	case d.Kind == column.Time:
		return c.Kind == d.Kind && c.Unit != d.Unit
	}
	isStamp := func(t *column.Type) bool { return holdsInstants(t) && t.Kind != column.Date }
	return isStamp(c) && isStamp(d) && c.Unit != d.Unit
}

// A valueCast appends slot i of src, which is not null, to dst.
type valueCast func(dst, src *column.Vector, i int) error

func (f valueCast) all(dst, src *column.Vector) error {
	for i := range src.Len {
		if src.IsNull(i) {
			dst.AppendNull()
		} else if err := f(dst, src, i); err != nil {
			return err
		}
	}
	return nil
}

func (s site) byValue(held column.Type, read, write valueCast) *recoding {
	s.tag = tag{}
	return &recoding{s.as(held), read.all, write.all}
}

// A caster applies a cast to some slots.
type caster struct {
	cast    cast.Func
	to      *column.Type
	in, out column.Vector
}

// run fills c.out. A mismatch counts its slot from the first that it was given.
func (c *caster) run(v *column.Vector, from, n int, s *site) *mismatch {
	try := func(from, n int) error {
		c.in.Reset(v.Type)
		c.out.Reset(c.to)
		vec.AppendRange(&c.in, v, from, from+n, vec.Share)
		return c.cast(&c.out, &c.in)
	}
	if try(from, n) == nil {
		return nil
	}
	for i := 0; ; i++ { // a cast does not tell where it failed
		if err := try(from+i, 1); err != nil {
			return &mismatch{i, fault.InColumn(err, s.path)}
		}
	}
}

// filler returns nil if fill, which reads the held type, is nil.
func (r *recoding) filler(fill filler, s site) filler {
	if fill == nil {
		return nil
	}
	c := caster{cast: r.read, to: &r.held.Type}
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		m := c.run(v, from, dst.n, &s)
		if m == nil {
			m = fill(dst, &c.out, 0, &c.out)
		}
		return m.after(from)
	}
}

// adder returns nil if add, which writes the held type, is nil.
func (r *recoding) adder(add adder, s site) adder {
	if add == nil {
		return nil
	}
	c := caster{cast: r.write, to: &s.Type}
	var held column.Vector
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		held.Reset(&r.held.Type)
		m := add(&held, src, nulls)
		if m == nil {
			m = c.run(&held, 0, held.Len, &s)
		}
		if m == nil {
			vec.AppendRange(v, &c.out, 0, c.out.Len, vec.Own)
		}
		return m.after(v.Len)
	}
}

// decimalToBytes gives an unscaled value as big-endian two's complement.
func (s site) decimalToBytes(dst, src *column.Vector, i int) error {
	var small [8]byte
	b := small[:]
	if vec.StorageOf(src.Type) == vec.Bytes {
		b = src.Bytes(i)
	} else {
		binary.BigEndian.PutUint64(b, uint64(column.Values[int64](*src)[i]))
	}
	b = vec.TrimSigned(b)
	length := cmp.Or(s.rawLength, len(b))
	if len(b) > length {
		return fault.Schema("%s does not fit %d bytes", scalar.Format(src)(nil, i), length)
	}
	var room [32]byte
	dst.AppendBytes(vec.AppendExtended(room[:0], b, length))
	return nil
}

func bytesToDecimal(dst, src *column.Vector, i int) error {
	b := vec.TrimSigned(src.Bytes(i))
	switch {
	case vec.StorageOf(dst.Type) == vec.Bytes:
		dst.AppendBytes(b)
	case len(b) <= 8:
		column.Append(dst, vec.SignedInt64(b))
	default:
		return fault.Schema("a number of %d bytes has more digits than %v holds", len(b), dst.Type)
	}
	return nil
}

// An INT96 is the nanoseconds since midnight and then the day, both little-endian. Its
// days start with the Julian period, this many before 1970.
const julianDays = 2440588

// julianDay returns the day of t in an INT96, and whether that holds it.
func julianDay(t time.Time) (day int64, fits bool) {
	day = dayOf(t.Unix()) + julianDays
	return day, day == int64(int32(day))
}

func wideToInt96(dst, src *column.Vector, i int) error {
	t := src.Time(i)
	day, fits := julianDay(t)
	if !fits {
		return fault.Schema("%v is outside the range of an INT96", t)
	}
	var b [12]byte
	binary.LittleEndian.PutUint64(b[:], uint64(t.Sub(time.Unix((day-julianDays)*secondsPerDay, 0))))
	binary.LittleEndian.PutUint32(b[8:], uint32(day))
	dst.AppendBytes(b[:])
	return nil
}

func int96ToWide(dst, src *column.Vector, i int) error {
	b := src.Bytes(i)
	day := int64(int32(binary.LittleEndian.Uint32(b[8:])))
	t := time.Unix((day-julianDays)*secondsPerDay, int64(binary.LittleEndian.Uint64(b)))
	if _, fits := julianDay(t); !fits {
		return fault.Schema("%v is outside the range of an INT96", t.UTC())
	}
	var wide [12]byte
	dst.AppendBytes(vec.AppendWideTimestamp(wide[:0], t))
	return nil
}
