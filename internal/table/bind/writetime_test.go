package bind

import (
	"testing"
	"time"
)

func TestOnlyMidnightInUTCHasTwoDays(t *testing.T) {
	defer func(saved *time.Location) { time.Local = saved }(time.Local)
	const midnight = 20_000 * secondsPerDay
	for hours, want := range map[int]bool{-5: true, 0: false, 9: false} {
		time.Local = time.FixedZone("", hours*3600)
		at := time.Unix(midnight, 0)
		if hasTwoDays(at) != want {
			t.Errorf("%v: want %v", at, want)
		}
		for _, plain := range []time.Time{at.UTC(), at.Add(time.Second), at.Add(1), at.In(time.FixedZone("EST", -5*3600))} {
			if hasTwoDays(plain) {
				t.Errorf("%v has two days", plain)
			}
		}
	}
}
