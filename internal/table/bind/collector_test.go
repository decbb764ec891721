package bind_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/vec"
)

// A flat row may wait to be encoded, a deep one has a proof, and a loose one has none.
type (
	flat struct {
		ID   int64
		Text string
	}
	deep struct {
		ID   int64
		Text *string
		List []string
	}
	loose struct {
		ID   int32
		Text string
	}
)

const mixedSchema = "ID: int64 not null, Text: string, List: list<string>"

var errVetoed = errors.New("vetoed")

// TestCallsAgainstAModel mixes types, sizes and faults, and compares what is emitted with
// the calls that succeeded.
func TestCallsAgainstAModel(t *testing.T) {
	s := tabletest.Schema(t, mixedSchema)
	long := strings.Repeat("x", 700<<10)
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 16))
		var got, want []string
		checker := vec.NewChecker(s)
		o := bind.Options{Emit: func(b *column.Batch) error {
			for i, id := range column.Values[int64](b.Columns[0]) {
				got = append(got, fmt.Sprint(id, b.Columns[1].IsNull(i), len(b.Columns[1].Bytes(i))))
			}
			return checker.Check(b, 0)
		}}
		faults := []string{"\xff"}
		if seed%2 == 1 {
			faults = append(faults, "veto")
			o.Vet = func(b *column.Batch, from int) (int, error) {
				for i := from; i < b.Len; i++ {
					if string(b.Columns[1].Bytes(i)) == "veto" {
						return i, errVetoed
					}
				}
				return 0, nil
			}
		}
		c := bind.NewCollector(s, o)
		for range 120 {
			texts := make([]string, []int{0, 1, 1, 1, 3, 60, 300, 5000}[r.IntN(8)])
			areLong := len(texts) <= 60 && r.IntN(3) == 0
			for i := range texts {
				texts[i] = "héllo, world"[3*r.IntN(4):]
				if areLong {
					texts[i] = long[r.IntN(9):]
				}
			}
			bad := -1
			if len(texts) > 0 && r.IntN(3) == 0 {
				bad = r.IntN(len(texts))
				texts[bad] = faults[r.IntN(len(faults))]
			}
			first := len(want)
			rows, err := writeAs(c, r.IntN(3), texts, first)
			e, _ := errors.AsType[*fault.Error](err)
			switch {
			case bad < 0 && err == nil:
				want = append(want, rows...)
			case bad < 0 || e == nil || e.Row != int64(first+bad) || c.Failure() != nil:
				t.Fatalf("seed %d: got %v for row %d after %d", seed, err, bad, first)
			}
			if isEmpty := len(got) == len(want); isEmpty != (c.Size() == 0) {
				t.Fatalf("seed %d: %d rows take %d bytes", seed, len(want)-len(got), c.Size())
			}
		}
		if err := c.Flush(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d rows of %d, %v", seed, len(got), len(want), err)
		}
	}
}

// writeAs writes a row for each text, as one of three types, and describes the rows.
func writeAs(c *bind.Collector, kind int, texts []string, first int) (rows []string, err error) {
	var flats []flat
	var deeps []deep
	var looses []loose
	for i, text := range texts {
		id := first + i
		flats = append(flats, flat{int64(id), text})
		looses = append(looses, loose{int32(id), text})
		deeps = append(deeps, deep{int64(id), &text, []string{"a", "b"}[:id%3]})
		isNull := kind == 2 && text == "orld"
		if isNull {
			deeps[i].Text, text = nil, ""
		}
		rows = append(rows, fmt.Sprint(id, isNull, len(text)))
	}
	switch kind {
	case 0:
		return rows, bind.Write(c, flats, int64(first))
	case 1:
		return rows, bind.Write(c, looses, int64(first))
	}
	return rows, bind.Write(c, deeps, int64(first))
}

func TestAHugeCallTakesLittleMemory(t *testing.T) {
	text := strings.Repeat("x", 1000)
	const n = 300_000
	rows, emitted := slices.Repeat([]loose{{1, text}}, n), 0
	c := bind.NewCollector(tabletest.Schema(t, mixedSchema), bind.Options{Emit: func(b *column.Batch) error {
		emitted += b.Len
		return nil
	}})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must.Succeed(t, bind.Write(c, rows, 0), c.Flush())
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; emitted != n || spent > n*1000/2 {
		t.Errorf("%d rows for %d bytes", emitted, spent)
	}
}

func TestAnErrorInEmittingIsFinal(t *testing.T) {
	for kind := range 3 {
		c := bind.NewCollector(tabletest.Schema(t, mixedSchema), bind.Options{Emit: func(*column.Batch) error { return io.ErrShortWrite }})
		if _, err := writeAs(c, kind, make([]string, 9000), 0); err != io.ErrShortWrite || c.Failure() != err {
			t.Errorf("type %d: got %v and %v", kind, err, c.Failure())
		}
	}
}

func TestAByteThatIsNotUTF8IsFoundAnywhere(t *testing.T) {
	c := bind.NewCollector(tabletest.Schema(t, mixedSchema), bind.Options{})
	for length := range 70 {
		for i := range length {
			text := bytes.Repeat([]byte("a"), length)
			text[i] = 0x80
			if bind.Write(c, []flat{{0, string(text)}}, 0) == nil {
				t.Fatalf("took %q", text)
			}
		}
	}
}
