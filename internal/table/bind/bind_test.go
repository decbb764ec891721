package bind_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

type stop struct {
	Name string    `column:"name"`
	At   time.Time `column:"at"`
}

type trip struct {
	ID     int              `column:"id"`
	Tip    *float32         `column:"tip"`
	Stops  []stop           `column:"stops"`
	Counts map[string]uint8 `column:"counts"`
	Note   string           `column:"-"`
}

const tripSchema = `id: int64 not null
tip: float32
stops: list<struct<name: string not null, at: timestamp(us, utc) not null> not null>
counts: map<string not null, uint8 not null>
`

// collect writes rows, and gives each batch to use.
func collect[T any](s column.Schema, rows []T, use func(*column.Batch) error) error {
	c := bind.NewCollector(s, bind.Options{Emit: use})
	if err := bind.Write(c, rows, 0); err != nil {
		return err
	}
	return c.Flush()
}

// readAll returns the rows of b before the first error.
func readAll[T any](s column.Schema, b *column.Batch) (all []T, err error) {
	r, err := bind.NewReader[T](s, false)
	for err == nil && len(all) < b.Len {
		var rows []T
		rows, err = r.Read(b, len(all))
		all = append(all, rows...)
	}
	return all, err
}

func TestValuesBecomeVectorsAndComeBack(t *testing.T) {
	s, err := bind.Schema(reflect.TypeFor[trip]())
	if err != nil || s.String() != tripSchema {
		t.Fatalf("got the schema\n%v%v", s, err)
	}
	// There are more rows than are moved in one run.
	rows := slices.Repeat([]trip{
		{ID: 1, Tip: new(float32(2.5)), Stops: []stop{{"a", time.UnixMicro(1).UTC()}, {"b", time.Unix(60, 0).UTC()}}, Counts: map[string]uint8{"x": 255}},
		{ID: 2},
		{ID: 3, Stops: []stop{}, Counts: map[string]uint8{}},
	}, 200)
	want := strings.Repeat(`{"id":1,"tip":2.5,"stops":[{"name":"a","at":"1970-01-01T00:00:00.000001Z"},{"name":"b","at":"1970-01-01T00:01:00.000000Z"}],"counts":{"x":255}}
{"id":2,"tip":null,"stops":null,"counts":null}
{"id":3,"tip":null,"stops":[],"counts":{}}
`, 200)
	var printed []byte
	var back []trip
	must.Succeed(t, collect(s, rows, func(b *column.Batch) error {
		printed = rowtest.Append(printed, s, b)
		some, err := readAll[trip](s, b)
		back = append(back, some...)
		return err
	}))
	if string(printed) != want {
		t.Errorf("the vectors hold\n%.400s", printed)
	}
	if !reflect.DeepEqual(back, rows) {
		t.Errorf("the rows came back changed: %v", back[:3])
	}
}

func TestAValueThatDoesNotFitNamesItsRow(t *testing.T) {
	type wide struct{ N []int64 }
	type narrow struct{ N []int8 }
	rows := slices.Repeat([]wide{{[]int64{1, 2}}}, 400)
	rows[300] = wide{[]int64{1, 128}}

	var e *fault.Error
	err := collect(tabletest.Schema(t, "N: list<int8>"), rows, func(*column.Batch) error { return nil })
	if !errors.As(err, &e) || !errors.Is(err, fault.ErrSchema) || e.Row != 300 || e.Column != "N" {
		t.Errorf("writing: got %v", err)
	}

	s := tabletest.Schema(t, "N: list<int64>")
	var good []narrow
	err = collect(s, rows, func(b *column.Batch) error {
		some, err := readAll[narrow](s, b)
		good = append(good, some...)
		return err
	})
	if !errors.Is(err, fault.ErrSchema) || len(good) != 300 {
		t.Errorf("reading: got %d rows and %v", len(good), err)
	}
}

func TestAStructChoosesItsColumns(t *testing.T) {
	type names struct {
		ID    int64
		Stops []struct{ Name string }
	}
	got, err := bind.Columns(reflect.TypeFor[names](), tabletest.Schema(t, tripSchema), nil)
	if want := []string{`"id"`, `"stops"."name"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func BenchmarkWrite(b *testing.B) {
	events := tabletest.Events()
	s, err := columnar.SchemaOf[tabletest.Event]()
	must.Succeed(b, err)
	b.ReportAllocs()
	for b.Loop() {
		must.Succeed(b, collect(s, events, func(*column.Batch) error { return nil }))
	}
}

func BenchmarkRead(b *testing.B) {
	table := tabletest.OpenEvents(b, columnar.WriterOptions{})
	batch := tabletest.Load(b, table)
	r, err := bind.NewReader[tabletest.Event](table.Schema(), false)
	must.Succeed(b, err)
	b.ReportAllocs()
	for b.Loop() {
		for done := 0; done < batch.Len; {
			rows, err := r.Read(batch, done)
			must.Succeed(b, err)
			done += len(rows)
		}
	}
}
