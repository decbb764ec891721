package columnar_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// A fragile has methods that fail or panic when asked to.
type fragile struct{ text string }

func (f fragile) MarshalText() ([]byte, error) {
	switch f.text {
	case "panic":
		panic(errThrown)
	case "exit":
		runtime.Goexit()
	case "fail":
		return nil, errThrown
	}
	return []byte(f.text), nil
}

// refusesAndGoesOn checks that a call whose last row is bad adds nothing, whatever its length.
func refusesAndGoesOn[T any](t *testing.T, good, bad T, column string) {
	t.Run(reflect.TypeFor[T]().String(), func(t *testing.T) {
		inBothFormats(t, func(t *testing.T, o *columnar.WriterOptions) {
			var out bytes.Buffer
			w := must.Get(columnar.NewWriter(&out, must.Get(columnar.SchemaOf[T]()), o))
			lengths := []int{0, 1, 300, 5000, 200_000}
			if testing.Short() {
				lengths = lengths[:4]
			}
			for i, n := range lengths {
				must.Succeed(t, columnar.Write(w, good))
				wantMismatch(t, columnar.Write(w, append(slices.Repeat([]T{good}, n), bad)...), column, int64(i+1+n), "")
			}
			must.Succeed(t, columnar.Write(w, good))
			taken := w.NumRows()
			err := w.Close()
			wantRows(t, stored{out.Bytes(), err}.open(t), slices.Repeat([]T{good}, int(taken))...)
			if taken != int64(len(lengths)+1) {
				t.Errorf("NumRows is %d", taken)
			}
		})
	})
}

func TestARefusedCallAddsNothing(t *testing.T) {
	refusesAndGoesOn(t, reading{1, 2, "é"}, reading{Sensor: "caf\xe9"}, "Sensor")
	type nested struct {
		P *string
		L []string
		M map[string]int8
	}
	refusesAndGoesOn(t, nested{L: []string{"a"}}, nested{P: new("p"), L: []string{"a", "\xe9"}}, "L")
	refusesAndGoesOn(t, nested{P: new(strings.Repeat("p", 100))}, nested{M: map[string]int8{"\xe9": 1}}, "M.key")
	type price struct {
		Cents int64 `parquet:"cents,decimal(2:4)"`
	}
	refusesAndGoesOn(t, price{9999}, price{10000}, "cents")
}

func TestAMethodThatFailsAddsNothing(t *testing.T) {
	var out bytes.Buffer
	w := must.Get(columnar.NewWriter(&out, tabletest.Schema(t, "v: string"), nil))
	must.Succeed(t, columnar.Write(w, cell[string]{"first"}))
	for text, want := range map[string]error{"panic": errThrown, "exit": nil} {
		rows := append(slices.Repeat(cellsOf(fragile{"a"}), 10_000), cell[fragile]{fragile{text}})
		if returned, thrown := outcome(func() { t.Log(columnar.Write(w, rows...)) }); returned || thrown != want {
			t.Errorf("%s: returned %v, panicked with %v", text, returned, thrown)
		}
	}
	if err := columnar.Write(w, cellsOf(fragile{"a"}, fragile{"fail"})...); !errors.Is(err, errThrown) || !strings.Contains(err.Error(), "rows[1] of the call, column v, row 2") {
		t.Error(err)
	}
	wantMismatch(t, columnar.Write(w, cell[int]{}), "v", -1, "does not go with")
	must.Succeed(t, columnar.Write(w, cell[fragile]{fragile{"last"}}))
	err := w.Close()
	wantRows(t, stored{out.Bytes(), err}.open(t), cellsOf("first", "last")...)
}

type panickingWriter struct{ isArmed bool }

func (w *panickingWriter) Write(p []byte) (int, error) {
	if w.isArmed {
		w.isArmed = false
		panic(errThrown)
	}
	return len(p), nil
}

func TestAPanicInStoringRowsIsFinal(t *testing.T) {
	var out panickingWriter
	w := must.Get(columnar.NewWriter(&out, must.Get(columnar.SchemaOf[reading]()), &columnar.WriterOptions{RowGroupBytes: 1 << 10}))
	out.isArmed = true
	if _, thrown := outcome(func() { t.Log(columnar.Write(w, readings(10_000)...)) }); thrown != errThrown {
		t.Fatal(thrown)
	}
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "panicked") {
		t.Error(err)
	}
}

func TestOneRowACallAllocatesNothing(t *testing.T) {
	testmode.NeedExactAllocations(t)
	type tagged struct {
		ID   int64
		Tags []string
		At   *time.Time
	}
	type event struct {
		ID     int64
		Sensor string
		At     time.Time
	}
	w := must.Get(columnar.NewWriter(io.Discard, tabletest.Schema(t, "ID: int64, Sensor: string, At: timestamp(us), Tags: list<string>"), nil))
	defer w.Abort()
	now, tags := time.Now(), []string{"a", "b"}
	write := func() {
		for i := range int64(10_000) {
			if columnar.Write(w, event{i, "north", now}) != nil || columnar.Write(w, tagged{i, tags, &now}) != nil {
				t.Fatal("refused")
			}
		}
	}
	write()
	if n := testing.AllocsPerRun(3, write); n > 100 { // the pages of the format
		t.Errorf("%v allocations in 20,000 calls", n)
	}
}
