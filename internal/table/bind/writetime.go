package bind

import (
	"math"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

const secondsPerDay = 86400

// timeAdder rounds each time down to what is stored of it.
func (e *encoder) timeAdder(s site) adder {
	var add func(v *column.Vector, t time.Time) (fits bool)
	switch s.Type.Kind {
	case column.Timestamp:
		return e.timestampAdder(s)
	case column.Date:
		add = func(v *column.Vector, t time.Time) bool {
			days := dateOf(t)
			column.Extend[int32](v, 1)[0] = int32(days)
			return days >= math.MinInt32 && days <= math.MaxInt32
		}
	default:
		add = func(v *column.Vector, t time.Time) bool {
			var wide [12]byte
			v.AppendBytes(vec.AppendWideTimestamp(wide[:0], e.roundDown(t)))
			_, fits := julianDay(t)
			return fits
		}
	}
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
			t := *at[time.Time](src, i)
			if isNull(nulls, i) {
				v.AppendNull()
			} else if s.Type.Kind == column.Date && hasTwoDays(t) {
				return s.mismatch(v.Len, "%s is midnight in UTC, as time.Unix gives a date, so it may mean either of two days; call UTC, or make the date with time.Date", t.Format(time.RFC3339))
			} else if !add(v, t) {
				return s.badTime(v.Len-1, t)
			}
		}
		return nil
	}
}

// roundDown drops what is finer than the format stores of any timestamp.
func (e *encoder) roundDown(t time.Time) time.Time {
	if !e.milliseconds {
		return t
	}
	return t.Add(-time.Duration(t.Nanosecond() % 1e6))
}

// dateOf returns the day that t is in, in its own zone.
func dateOf(t time.Time) (days int64) {
	_, offset := t.Zone()
	return dayOf(t.Unix() + int64(offset))
}

// hasTwoDays reports whether t may be an evening in time.Local, or what time.Unix makes of the next day.
func hasTwoDays(t time.Time) bool {
	return t.Location() == time.Local && t.Unix()%secondsPerDay == 0 && t.Nanosecond() == 0 && dateOf(t) != dayOf(t.Unix())
}

// dayOf returns the days since 1970 of the seconds since then, rounded down.
func dayOf(seconds int64) int64 { return seconds/secondsPerDay + seconds%secondsPerDay>>63 }

func (e *encoder) timestampAdder(s site) adder {
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		start := v.Len
		values := column.Extend[int64](v, src.n)
		for i := range values {
			t := at[time.Time](src, i)
			ticks, _, fits := vec.Ticks(e.roundDown(*t), s.Type.Unit)
			if isNull(nulls, i) {
				ticks = 0
			} else if !fits {
				return s.badTime(start+i, *t)
			}
			values[i] = ticks
		}
		markNulls(v, nulls)
		return nil
	}
}

func (s site) badTime(slot int, t time.Time) *mismatch {
	if t.IsZero() {
		return s.mismatch(slot, "the zero time.Time is outside the range of %v; to write null, use a pointer or the parquet option optional", s.Type)
	}
	return s.mismatch(slot, "%s is outside the range of %v", t.Format(time.RFC3339Nano), s.Type)
}

// durationAdder drops what is finer than the column's unit, as Duration.Truncate does.
func durationAdder(s site) adder {
	nanos := 1e9 / ticksPerSecond(&s.Type)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		start := v.Len
		values := column.Extend[int64](v, src.n)
		for i := range values {
			d := *at[int64](src, i)
			if s.Type.Kind == column.Time && (d < 0 || d > secondsPerDay*1e9) {
				return s.mismatch(start+i, "%v is not a time of day", time.Duration(d))
			}
			values[i] = d / nanos
		}
		markNulls(v, nulls)
		return nil
	}
}
