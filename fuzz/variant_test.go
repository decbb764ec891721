package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/variant"
	"github.com/colophon/colophon/internal/vec/wkb"
)

var (
	plainVariant    = must.Get(text.ParseSchema("v: variant"))
	shreddedVariant = must.Get(text.ParseSchema(`v: variant<metadata: binary not null, value: binary, typed_value: struct<
		b: struct<value: binary, typed_value: list<struct<value: binary, typed_value: int16> not null>> not null,
		a: struct<value: binary, typed_value: string> not null,
		c: struct<value: binary, typed_value: decimal(9, 2)> not null>>`))
	variantSeeds = []string{
		`{"a":"x","b":[1,70000,null,{"a":[]}],"c":1.25,"d":{"é\n":true}}`, `[0.1234567890123456789012,1e300,-0.0,18446744073709551616]`, `"s"`, `null`,
	}
)

// variantStaysTheSame stores x shredded and not, and reads it back.
func variantStaysTheSame(t *testing.T, x *variant.Value) error {
	for _, s := range []column.Schema{plainVariant, shreddedVariant} {
		b := column.NewBatch(s)
		v := &b.Columns[0]
		if _, err := variant.NewWriter(v.Type).Append(v, x); err != nil {
			return err
		}
		b.Len = 1
		checker := vec.NewChecker(s)
		checker.Lenient = true
		must.Succeed(t, checker.Check(b, 0))
		back, err := variant.NewReader(v.Type).Read(v, 0)
		got, want := text.AppendVariant(nil, back), text.AppendVariant(nil, x)
		if err != nil || !variant.Equal(x, back) || !bytes.Equal(got, want) || !json.Valid(got) {
			t.Fatalf("%s comes back as %s, %v", want, got, err)
		}
	}
	return nil
}

func FuzzVariant(f *testing.F) {
	for _, seed := range variantSeeds {
		v := &column.NewBatch(plainVariant).Columns[0]
		must.Get(variant.NewWriter(v.Type).Append(v, new(must.Get(ingest.ParseVariant(seed)))))
		f.Add(v.Children[0].Bytes(0), v.Children[1].Bytes(0))
	}
	type row struct {
		V struct {
			A [2]byte
			B []*float32
			C uint8
			D map[string]time.Time
		}
	}
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		b := column.NewBatch(plainVariant)
		v := &b.Columns[0]
		v.Children[0].AppendBytes(metadata)
		v.Children[1].AppendBytes(value)
		v.AppendNested()
		b.Len = 1
		x, err := variant.NewReader(v.Type).Read(v, 0)
		if errors.Is(err, columnar.ErrCorrupt) || errors.Is(err, columnar.ErrLimit) {
			return
		}
		must.Succeed(t, err)
		must.Succeed(t, variantStaysTheSame(t, x))
		must.Get(must.Get(bind.NewReader[map[string]any](plainVariant, false)).Read(b, 0))
		_, err = must.Get(bind.NewReader[row](plainVariant, false)).Read(b, 0)
		textRefused(t, err)
	})
}

// sameJSON compares what encoding/json has decoded, with numbers by their exact values.
func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		other, _ := b.(json.Number)
		x, isRead := new(big.Rat).SetString(string(a))
		if !isRead { // zero, with an exponent that is too large
			x = new(big.Rat)
		}
		y, ok := new(big.Rat).SetString(string(other))
		return ok && x.Cmp(y) == 0
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, sameJSON)
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, sameJSON)
	}
	return a == b
}

func decodeJSON(text []byte) (x any) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	if err := d.Decode(&x); err != nil {
		return err
	}
	return x
}

func FuzzVariantJSON(f *testing.F) {
	for _, seed := range variantSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := ingest.ParseVariant(string(data))
		if textRefused(t, err) || textRefused(t, variantStaysTheSame(t, &x)) || !json.Valid(data) {
			return // NaN and Infinity are read, but are not JSON
		}
		if got := text.AppendVariant(nil, &x); !sameJSON(decodeJSON(data), decodeJSON(got)) {
			t.Fatalf("got %s", got)
		}
	})
}

func FuzzWKB(f *testing.F) {
	point := "\x01\xe9\x03\x00\x00" + strings.Repeat("\x00\x00\x00\x00\x00\x00\xf0\x3f", 3)
	f.Add([]byte("\x00\x00\x00\x03\xef\x00\x00\x00\x02" + point + "\x01\xec\x03\x00\x00\x01\x00\x00\x00" + point))
	f.Add([]byte("\x01\x06\x00\x00\x00\x01\x00\x00\x00\x01\x03\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00" + point[5:21]))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, ok := wkb.AppendText(nil, data)
		if ok != (len(got) > 0) || len(got) > 4*len(data) || bytes.Count(got, []byte("(")) != bytes.Count(got, []byte(")")) {
			t.Fatalf("got %s, %v", got, ok)
		}
		if !ok {
			return
		}
		if _, ok := wkb.AppendText(nil, data[:len(data)-1]); ok {
			t.Fatalf("%s needs fewer bytes", got)
		}
	})
}
