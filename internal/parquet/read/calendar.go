package read

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A legacyCalendar is how Spark 2 counts time, and later releases if asked to: days
// before 15 October 1582 are Julian, and before 1900 a zone has today's standard offset.
// Rebasing keeps what a calendar and a clock in that zone would show, as Spark's
// RebaseDateTime does.
type legacyCalendar struct {
	dates, int96 bool // dates covers timestamps too
	zone         func() (*legacyZone, error)
}

const (
	firstGregorianDay = -141427     // 1582-10-15
	firstModernSecond = -2208988800 // 1900-01-01T00:00:00Z
	secondsPerDay     = 86400
)

// findCalendar follows Spark's DataSourceUtils, which heeds the markers only beside a
// version. Before 2.4.1 Spark wrote none, and is known by its schema.
func (f *File) findCalendar() {
	marked := func(key string) bool {
		_, found := f.lookUp("org.apache.spark." + key)
		return found
	}
	release, _ := f.lookUp("org.apache.spark.version")
	isEarly := marked("sql.parquet.row.metadata") && f.writer.name == "parquet-mr" && f.writer.version.before("1.10.1")
	if release == "" && !isEarly {
		return
	}
	spark := parseVersion(release)
	f.calendar.dates = spark.before("3.0") || marked("legacyDateTime")
	f.calendar.int96 = spark.before("3.1") || marked("legacyINT96")
	zone, _ := f.lookUp("org.apache.spark.timeZone")
	zone = strings.Clone(cmp.Or(zone, "UTC"))
	f.calendar.zone = sync.OnceValues(func() (*legacyZone, error) { return loadZone(zone) })
}

// rebases reports whether values of t are in the legacy calendar.
func (c *legacyCalendar) rebases(t *column.Type) bool {
	return c.dates && (t.Kind == column.Date || t.Kind == column.Timestamp && t.UTC && t.Unit != column.Nanos) ||
		c.int96 && t.Kind == column.WideTimestamp
}

// converter returns that of a type which c rebases.
func (c *legacyCalendar) converter(t *column.Type) converter {
	switch t.Kind {
	case column.Date:
		return rebaseDates
	case column.Timestamp:
		return c.rebaseTimestamps
	}
	return c.rebaseInt96
}

func rebaseDates(dst, src *column.Vector) error {
	out := column.Extend[int32](dst, src.Len)
	for i, day := range column.Values[int32](*src) {
		out[i] = int32(rebaseDay(int64(day)))
	}
	return nil
}

// rebaseDay returns the Gregorian day that has the date of a Julian one. A 29 February
// that only the Julian calendar has becomes 1 March.
func rebaseDay(day int64) int64 {
	if day >= firstGregorianDay {
		return day
	}
	const julianMarch = -719470                   // 1 March of the year 0
	year := floorDiv(4*(day-julianMarch)+3, 1461) // that starts in March
	return day + 2 - floorDiv(year, 100) + floorDiv(year, 400)
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// shift returns the seconds that rebasing adds to an instant before 1900.
func (c *legacyCalendar) shift(second int64) (int64, error) {
	zone, err := c.zone()
	if err != nil {
		return 0, err
	}
	clock := second + zone.standard
	day := floorDiv(clock, secondsPerDay)
	clock += (rebaseDay(day) - day) * secondsPerDay
	return zone.instant(clock) - second, nil
}

func (c *legacyCalendar) rebaseTimestamps(dst, src *column.Vector) error {
	perSecond := vec.PerSecond(dst.Type.Unit)
	out := column.Extend[int64](dst, src.Len)
	copy(out, column.Values[int64](*src))
	for i, ticks := range out {
		if ticks < firstModernSecond*perSecond {
			shift, err := c.shift(floorDiv(ticks, perSecond))
			if err != nil {
				return err
			}
			out[i] += shift * perSecond
			if out[i] > 0 {
				return fault.Corrupt("a timestamp in Spark's legacy calendar is too early for its type")
			}
		}
	}
	return nil
}

func (c *legacyCalendar) rebaseInt96(dst, src *column.Vector) error {
	first := dst.Len
	if err := fromInt96(dst, src); err != nil {
		return err
	}
	for i := first; i < dst.Len; i++ {
		stored := dst.Bytes(i)
		if second := int64(binary.BigEndian.Uint64(stored)); second < firstModernSecond {
			shift, err := c.shift(second)
			if err != nil {
				return err
			}
			binary.BigEndian.PutUint64(stored, uint64(second+shift))
		}
	}
	return nil
}

// loosen widens a minimum and a maximum that have been rebased. The two days that become
// one 1 March overlap, so the order of timestamps holds only to a day.
func loosen(pair *column.Vector) {
	if pair.Type.Kind != column.Timestamp {
		return
	}
	perSecond := vec.PerSecond(pair.Type.Unit)
	bounds := column.Values[int64](*pair)
	slack := secondsPerDay * perSecond
	for i, sign := range [...]int64{-1, 1} {
		if bounds[i] < (firstModernSecond+secondsPerDay)*perSecond {
			bounds[i] = max(bounds[i], math.MinInt64+slack) + sign*slack
		}
	}
}

// isEarly reports whether a rebased value may differ from the stored one.
func isEarly(v *column.Vector, i int) bool { return v.Time(i).Year() <= 1900 }

// A legacyZone is a time zone, and the offset that java.util.TimeZone gives it before 1900.
type legacyZone struct {
	*time.Location
	standard int64
}

func loadZone(name string) (*legacyZone, error) {
	for _, layout := range []string{"Z07:00", "GMT-07:00", "UTC-07:00"} {
		if t, err := time.Parse(layout, name); err == nil {
			_, offset := t.Zone()
			return &legacyZone{time.FixedZone(name, offset), int64(offset)}, nil
		}
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fault.Unsupported("instants before 1900 are in Spark's legacy calendar and the time zone %q, which is not known here; importing time/tzdata adds the zones", name)
	}
	const year = 2100 // by which every zone follows its last rule
	_, winter := time.Date(year, time.January, 1, 0, 0, 0, 0, location).Zone()
	_, summer := time.Date(year, time.July, 1, 0, 0, 0, 0, location).Zone()
	return &legacyZone{location, int64(min(winter, summer))}, nil
}

// instant returns when the zone's clocks showed a time: the later instant if they did twice.
func (z *legacyZone) instant(clock int64) int64 {
	offsetAt := func(second int64) int64 {
		_, offset := time.Unix(second, 0).In(z.Location).Zone()
		return int64(offset)
	}
	after := offsetAt(clock + secondsPerDay)
	if offsetAt(clock-after) == after {
		return clock - after
	}
	return clock - offsetAt(clock-secondsPerDay)
}
