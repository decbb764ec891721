package scalar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestQuickFormatsAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 300_000 {
		n := int64(r.Uint64()) >> r.IntN(64)
		if got := string(appendInt(nil, n)); got != strconv.FormatInt(n, 10) {
			t.Fatalf("%d printed as %s", n, got)
		}
		u, width := r.Uint64()>>r.IntN(65), 1+r.IntN(9)
		if got := string(appendPadded(nil, u, width)); got != fmt.Sprintf("%0*d", width, u) {
			t.Fatalf("%d at width %d printed as %s", u, width, got)
		}
		f := float64(n) / float64(powersOfTen[r.IntN(9)])
		if i%4 == 0 {
			f = math.Nextafter(f, 0)
		}
		want := strconv.FormatFloat(f, 'f', -1, 64)
		if got := string(AppendFloat(nil, f, 64)); strings.TrimSuffix(got, ".0") != want && math.Abs(f) >= 1e-4 && math.Abs(f) < 1e16 {
			t.Fatalf("%s printed as %s", want, got)
		}
		days := int64(r.IntN(3_700_000) - 719_528)
		if got, want := string(appendDate(nil, days)), time.Unix(days*86400, 0).UTC().Format(time.DateOnly); got != want {
			t.Fatalf("%s printed as %s", want, got)
		}
	}
}
