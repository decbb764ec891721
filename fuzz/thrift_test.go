package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/sampleidl/older"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
	"github.com/colophon/colophon/internal/thrift/compat"
	"github.com/colophon/colophon/internal/thrift/dump"
	"github.com/colophon/colophon/internal/thrift/gogen"
	"github.com/colophon/colophon/internal/thrift/idl"
)

var thriftRoots = []compact.Struct{
	new(every.Every), new(every.Containers), new(every.Optionals), new(every.Tree), new(older.Every),
	new(parquet.FileMetaData), new(parquet.ColumnChunk), new(parquet.PageHeader), new(parquet.ColumnIndex), new(parquet.OffsetIndex),
	new(carbondata.FileFooter3), new(carbondata.DataChunk3),
}

// addThriftSeeds adds a few short messages of each root.
func addThriftSeeds(f *testing.F, p compact.Protocol) {
	for i, root := range thriftRoots {
		for seed, added := 0, 0; added < 3 && seed < 200; seed++ {
			if data, err := p.Marshal(thrifttest.Random(seed, root)); err == nil && len(data) < 600*(1+int(p)) {
				f.Add(uint8(i), data)
				added++
			}
		}
	}
}

// FuzzThriftDecode checks that what decodes encodes, and decodes to the same
// again, and that neither a warm Decoder nor spare input changes the result.
func FuzzThriftDecode(f *testing.F) {
	addThriftSeeds(f, compact.Compact)
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		var d compact.Decoder
		v := thrifttest.New(thriftRoots[int(kind)%len(thriftRoots)])
		n, err := d.Decode(data, v)
		if e, ok := errors.AsType[*compact.Error](err); err != nil && (!ok || e.Offset < 0 || e.Offset > len(data) || e.Path == "") {
			t.Fatalf("the error has no place: %v", err)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, compact.ErrLimit) {
			return
		}
		first := thrifttest.Clone(v)
		m, warm := d.Decode(slices.Concat(data, make([]byte, 300)), v)
		if m != n || fmt.Sprint(warm) != fmt.Sprint(err) || err == nil && !thrifttest.Equal(v, first) {
			t.Fatalf("cold: %d, %v, %v\nwarm: %d, %v, %v", n, err, first, m, warm, v)
		}
		if err != nil {
			return
		}
		encoded, err := compact.Marshal(first)
		if err != nil {
			t.Fatal(err)
		}
		d.MaxMemory = 1 << 30 // the encoding may be shorter than the input
		if n, err := d.Decode(encoded, v); err != nil || n != len(encoded) || !thrifttest.Equal(v, first) {
			t.Fatalf("%v\ncame back as %v, from %d of %d bytes: %v", first, v, n, len(encoded), err)
		}
		if _, err := json.Marshal(compact.PlainJSON(v)); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzThriftSkip checks that skipping, walking and decoding agree on where a
// struct ends. Skipping checks the least, so it must accept what the others do.
func FuzzThriftSkip(f *testing.F) {
	addThriftSeeds(f, compact.Compact)
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		end, skipping := wire.Skip(data, 0, wire.Struct)
		if end < 0 || end > len(data) {
			t.Fatalf("Skip gave offset %d of %d", end, len(data))
		}
		v := thrifttest.New(thriftRoots[int(kind)%len(thriftRoots)])
		if n, err := new(compact.Decoder).Decode(data, v); err == nil && (skipping != nil || n != end) {
			t.Fatalf("Decode took %d bytes; Skip: %d, %v", n, end, skipping)
		}
		if n, err := dump.Struct(io.Discard, data, 0, nil); err == nil && (skipping != nil || n != end) {
			t.Fatalf("Walk took %d bytes; Skip: %d, %v", n, end, skipping)
		}
		if skipping != nil {
			return
		}

		// A Skipper that knows the struct, at every other offset of the input.
		var s wire.Skipper
		data = slices.Concat(data, make([]byte, 32))
		for p := range min(len(data), 2000) {
			want, wantErr := wire.Skip(data, p, wire.Struct)
			if got, err := s.Struct(data, p); got != want || err != wantErr {
				t.Fatalf("at %d: Skipper: %d, %v; Skip: %d, %v", p, got, err, want, wantErr)
			}
		}
	})
}

// FuzzThriftIDL checks that any text gives an error with a place, or else Go that
// parses and holds no directive.
func FuzzThriftIDL(f *testing.F) {
	f.Add(`namespace go a.b /** d */ enum E { A = -0x1, B } typedef map<list<E>, set<binary>> M (a = "b") const M C = {[E.A]: ['x\n']}`)
	f.Add("union U { 1: U & u; 2: uuid id } # c\r\nstruct S { 1: required S s, i8 n = 1, 9: optional list<S> l = [{'n': 2}] }")
	f.Add(`exception X { 1: string error } service A { oneway void f() } service B extends A { double g(1: X type) throws (1: X x) }`)
	f.Add(`struct S { 1: optional i8 n = 255 (go.tag = 'json:"m,omitempty" db:"\\n"'), 2: list<map<i8, S>> l (go.tag = "x") }`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := idl.Parse("f.thrift", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.thrift:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		files := []*idl.File{file}
		if breaks := compat.Breaks(files, files); breaks != nil {
			t.Fatalf("the file breaks itself: %v", breaks)
		}
		out, err := gogen.Generate(files, gogen.Options{KeepUnknown: len(text)%2 == 0})
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), out[0].Path, out[0].Text, parser.ParseComments|parser.DeclarationErrors)
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range parsed.Comments {
			for _, c := range group.List {
				if c.Text != "//" && !strings.HasPrefix(c.Text, "// ") && !strings.HasPrefix(c.Text, "//\t") {
					t.Fatalf("the comment %q may be a directive", c.Text)
				}
			}
		}
	})
}
