package memory

import (
	"errors"
	"math"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/colophon/colophon/internal/sys/fault"
)

func TestBudget(t *testing.T) {
	b := NewBudget(4000)
	var buf Buffer
	for _, c := range []struct{ n, used int64 }{{0, 256}, {192, 256}, {193, 320}, {1000, 1280}, {5, 1280}} {
		if err := b.Alloc(&buf, c.n); err != nil || int64(len(buf.B)) != c.n || cap(buf.B) < len(buf.B)+Slack || b.Used() != c.used {
			t.Errorf("%d bytes: %v, capacity %d, %d in use", c.n, err, cap(buf.B), b.Used())
		}
	}
	for _, n := range []int64{-1, 4001, math.MaxInt64} {
		if err := b.Alloc(&buf, n); !errors.Is(err, fault.ErrLimit) || b.Used() != 0 {
			t.Errorf("%d bytes: %v, %d in use", n, err, b.Used())
		}
	}
	if b.Take(4000) != nil || b.Fits(0) != nil || b.Take(1) == nil || b.Used() != 4000 {
		t.Errorf("at the limit, %d are in use", b.Used())
	}
	if err := NewBudget(1 << 40).Fits(1 << 31); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("2 GiB in one piece: %v", err)
	}
}

func TestTheDefaultLimitFollowsTheFile(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	if small, large := DefaultLimit(40<<10), DefaultLimit(50<<20); small > 1026<<20 || large < 2<<30 && strconv.IntSize == 64 {
		t.Errorf("%d bytes for a small file, and %d for a large one", small, large)
	}
	debug.SetMemoryLimit(400 << 20)
	if got := DefaultLimit(1 << 40); got != 300<<20 {
		t.Errorf("%d bytes under GOMEMLIMIT", got)
	}
}
