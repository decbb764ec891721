package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

// An Event counts its bytes in an int32 in the first release, and in an int64 in the second.
type Event[Count int32 | int64] struct {
	ID    int64     `column:"id"`
	At    time.Time `column:"at"`
	Hour  string    `column:"hour"`
	User  string    `column:"user"`
	Bytes Count     `column:"bytes"`
}

// receive stands for a queue that can be read again from any id.
func receive[Count int32 | int64](id int64, scale Count) Event[Count] {
	at := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(id) * 24 * time.Second)
	e := Event[Count]{ID: id, At: at, Hour: at.Format("2006-01-02T15"), User: fmt.Sprint("user ", id%7), Bytes: Count(id) * scale}
	if id == 42 {
		e.User = "Ren\xe9" // Latin-1
	}
	return e
}

// serve logs events up to an id. A real service would also call Flush from a time.Ticker.
func serve[Count int32 | int64](ctx context.Context, dir string, until int64, scale Count, beforeClose func()) error {
	last, err := lastPublished(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Println("starting after event", last)
	schema, err := columnar.SchemaOf[Event[Count]]()
	if err != nil {
		return err
	}
	w, err := columnar.Append(dir, schema, &columnar.WriterOptions{PartitionBy: []string{"hour"}, FileBytes: 64 << 20})
	if err != nil {
		return err
	}
	defer w.Abort()
	for id := last + 1; id <= until; id++ {
		err := columnar.Write(w, receive(id, scale))
		if errors.Is(err, columnar.ErrSchema) {
			fmt.Printf("rejected event %d: %v\n", id, err)
		} else if err != nil {
			return err
		}
		if id%100 == 0 {
			if err := w.Flush(); err != nil {
				return err
			}
			fmt.Println("published up to event", id)
		}
	}
	beforeClose()
	return w.Close()
}

// lastPublished returns 0 for a table that has no files yet. A crash during a Flush may have
// published only some of its partitions, so a service that must lose nothing records the id after
// Flush returns, and lets readers drop the few events that then come twice.
func lastPublished(ctx context.Context, dir string) (last int64, _ error) {
	table, err := columnar.Open(ctx, dir, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer table.Close()
	most, err := table.Aggregate(ctx, columnar.Query{}, nil, "max(id)")
	if err != nil {
		return 0, err
	}
	return column.Values[int64](most.Columns[0])[0], nil
}
