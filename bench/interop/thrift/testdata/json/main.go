// This program fails unless our code reads the JSON of Apache's generated structs.
package main

import (
	"context"
	"encoding/json"
	"log"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/ours"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/theirs"
	"github.com/colophon/colophon/compact"
)

func main() {
	part := &theirs.Part{Name: "<é>", Counts: theirs.Counts{"a": 1, "b": -1 << 63}}
	record := &theirs.Record{
		ID:       1<<63 - 1,
		Ratio:    new(1e-9),
		Blob:     []byte{0, 255},
		Key:      thrift.Tuuid{0: 200, 15: 1},
		Size:     theirs.Size_LARGE,
		Alias:    new(theirs.Alias(theirs.Size_LARGE)),
		Tinies:   []int8{-128, 127},
		Words:    []string{"b", "a"},
		Part:     part,
		Either:   &theirs.Either{Labels: map[string]string{"": ""}},
		ByName:   map[string]*theirs.Part{"key": part, "value": {}},
		ByNumber: map[int64][]float64{-5: {0.5}, 1 << 60: {}},
		BySize:   map[theirs.Size]thrift.Tuuid{theirs.Size_SMALL: {1}, theirs.Size_LARGE: {2}},
		ByAlias:  map[theirs.Alias]theirs.Alias{5: 0},
		ByBlob:   map[string][]byte{"abcd": {1}},
		Nested:   []map[int8]map[string]bool{{-1: {"x": true, "y": false}}, {}},
		Big:      new(int64(1<<53 + 1)),
	}
	// What the record is to us comes through Apache's binary protocol, which writes a nil struct as an empty one.
	stored := *record
	stored.NoPart = new(theirs.Part)
	var want ours.Record
	if err := compact.Binary.Unmarshal(thrift.Must(thrift.NewTSerializer().Write(context.Background(), &stored)), &want); err != nil {
		log.Fatal(err)
	}
	want.NoPart = nil

	text := thrift.Must(json.Marshal(record))
	var direct, wrapped ours.Record
	for got, to := range map[*ours.Record]any{&direct: &direct, &wrapped: compact.PlainJSON(&wrapped)} {
		if err := json.Unmarshal(text, to); err != nil || !got.Equal(&want) {
			log.Fatalf("%s\ninto %T: %v\n got %v\nwant %v", text, to, err, got, want)
		}
	}
}
