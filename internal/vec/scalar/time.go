package scalar

import (
	"math"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
)

const (
	secondsPerDay = 86400
	daysPerEra    = 146097 // 400 years, after which the calendar repeats
	epochDay      = 719468 // days from 0000-03-01 to 1970-01-01
)

// floorDiv divides by a positive d, and rounds down.
func floorDiv(n, d int64) (quotient, remainder int64) {
	quotient, remainder = n/d, n%d
	if remainder < 0 {
		return quotient - 1, remainder + d
	}
	return quotient, remainder
}

// civil returns the proleptic Gregorian date of a day since 1970. It counts
// years from March, which puts the leap day last.
func civil(days int64) (year int64, month, day uint32) {
	era, rest := floorDiv(days+epochDay, daysPerEra)
	d := uint32(rest)
	y := (d - d/1460 + d/36524 - d/(daysPerEra-1)) / 365
	d -= 365*y + y/4 - y/100
	m := (5*d + 2) / 153
	day = d - (153*m+2)/5 + 1
	if m >= 10 {
		return era*400 + int64(y) + 1, m - 9, day
	}
	return era*400 + int64(y), m + 3, day
}

// dayNumber is the inverse of civil. It fails if the month has no such day.
func dayNumber(year int64, month, day uint32) (days int64, ok bool) {
	if month-1 > 11 || day < 1 {
		return 0, false
	}
	if day > uint32([...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]) {
		leap := year%4 == 0 && (year%100 != 0 || year%400 == 0)
		if !leap || month != 2 || day != 29 {
			return 0, false
		}
	}
	if month <= 2 {
		year, month = year-1, month+12
	}
	era, rest := floorDiv(year, 400)
	y := uint32(rest)
	return era*daysPerEra + int64(365*y+y/4-y/100+(153*(month-3)+2)/5+day-1) - epochDay, true
}

// cutDigits reads from least to most digits off the front of s.
func cutDigits(s string, least, most int) (n int64, rest string, ok bool) {
	i := 0
	for ; i < len(s) && i < most && s[i]-'0' <= 9; i++ {
		n = n*10 + int64(s[i]-'0')
	}
	return n, s[i:], i >= least
}

// cutDate reads year, month and day, joined by "-" or "/", off the front of s.
func cutDate(s string) (days int64, rest string, ok bool) {
	if len(s) >= 10 && s[4] == '-' && s[7] == '-' {
		a := s[0] - '0'
		b := s[1] - '0'
		c := s[2] - '0'
		d := s[3] - '0'
		e := s[5] - '0'
		f := s[6] - '0'
		g := s[8] - '0'
		h := s[9] - '0'
		if max(a, b, c, d, e, f, g, h) <= 9 {
			days, ok = dayNumber(int64(a*10+b)*100+int64(c*10+d), uint32(e*10+f), uint32(g*10+h))
			return days, s[10:], ok
		}
	}
	negative, s := cutSign(s)
	year, s, ok := cutDigits(s, 4, 11)
	if !ok || s == "" || s[0] != '-' && s[0] != '/' {
		return 0, "", false
	}
	separator := s[0]
	month, s, ok := cutDigits(s[1:], 1, 2)
	if !ok || s == "" || s[0] != separator {
		return 0, "", false
	}
	day, s, _ := cutDigits(s[1:], 1, 2)
	if negative {
		year = -year
	}
	days, ok = dayNumber(year, uint32(month), uint32(day))
	return days, s, ok
}

// ParseDate returns the days since 1970 of a date such as "2024-02-29".
func ParseDate(s string) (days int32, ok bool) {
	n, rest, ok := cutDate(s)
	return int32(n), ok && rest == "" && n >= math.MinInt32 && n <= math.MaxInt32
}

// A Moment is a timestamp, or a time of day on 1970-01-01, as text gave it.
type Moment struct {
	Seconds int64 // since 1970; in UTC if Zoned, else as the clock read
	Nanos   int32
	Clock   bool // the text had a time of day
	Zoned   bool // the text had "Z" or an offset
}

// Time returns m in UTC, which for a moment with no zone shows the clock reading.
func (m Moment) Time() time.Time { return time.Unix(m.Seconds, int64(m.Nanos)).UTC() }

// Unit returns the coarsest unit that holds m exactly.
func (m Moment) Unit() column.Unit {
	switch {
	case m.Nanos%1e6 == 0:
		return column.Millis
	case m.Nanos%1e3 == 0:
		return column.Micros
	}
	return column.Nanos
}

// ParseTime reads a time of day with no zone, such as "13:05", "13:05:00.25" or "1:05 PM".
func ParseTime(s string) (Moment, bool) {
	m, rest, ok := cutClock(s)
	return m, ok && rest == ""
}

// cutClock reads a time of day off the front of s. The last one is 24:00.
func cutClock(s string) (m Moment, rest string, ok bool) {
	hour, s, ok := cutDigits(s, 1, 2)
	if !ok || s == "" || s[0] != ':' {
		return m, "", false
	}
	minute, s, ok := cutDigits(s[1:], 2, 2)
	var second int64
	if ok && s != "" && s[0] == ':' {
		second, s, ok = cutDigits(s[1:], 2, 2)
		if ok && s != "" && (s[0] == '.' || s[0] == ',') {
			var fraction int64
			fraction, rest, ok = cutDigits(s[1:], 1, 9)
			if ok {
				m.Nanos = int32(fraction * int64(powersOfTen[9-(len(s)-1-len(rest))]))
			}
			s = strings.TrimLeft(rest, "0")
		}
	}
	if len(s) >= len("PM") && s[0] != '+' && s[0] != '-' {
		half := strings.TrimLeft(s, " \u00a0\u202f")
		if len(half) >= 2 && half[1]|0x20 == 'm' && (half[0]|0x20 == 'a' || half[0]|0x20 == 'p') {
			ok = ok && hour >= 1 && hour <= 12
			hour, s = hour%12, half[2:]
			if half[0]|0x20 == 'p' {
				hour += 12
			}
		}
	}
	m.Seconds, m.Clock = hour*3600+minute*60+second, true
	return m, s, ok && minute < 60 && second < 60 && (hour < 24 || m.Seconds == secondsPerDay && m.Nanos == 0)
}

// ParseTimestamp reads a date; then perhaps "T" or a space and a time of day;
// then perhaps "Z", "UTC" or an offset such as "+02", "+0200" or "+02:00".
func ParseTimestamp(s string) (m Moment, ok bool) {
	days, s, ok := cutDate(s)
	if ok && s != "" {
		if s[0] != 'T' && s[0] != 't' && s[0] != ' ' {
			return m, false
		}
		m, s, ok = cutClock(s[1:])
		if ok && s != "" {
			var offset int64
			offset, ok = parseZone(strings.TrimPrefix(s, " "))
			m.Seconds, m.Zoned = m.Seconds-offset, true
		}
	}
	m.Seconds += days * secondsPerDay
	return m, ok
}

// parseZone returns the seconds by which a zone is ahead of UTC.
func parseZone(s string) (seconds int64, ok bool) {
	if s == "Z" || s == "z" || s == "UTC" {
		return 0, true
	}
	negative, rest := cutSign(s)
	hours, rest, ok := cutDigits(rest, 2, 2)
	if !ok || s[0]-'0' <= 9 {
		return 0, false
	}
	var minutes int64
	if rest != "" {
		minutes, rest, ok = cutDigits(strings.TrimPrefix(rest, ":"), 2, 2)
	}
	seconds = hours*3600 + minutes*60
	if negative {
		seconds = -seconds
	}
	return seconds, ok && rest == "" && hours < 24 && minutes < 60
}
