// Package thrift compares the compact codec with apache/thrift's, on IDL that has every type.
package thrift

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
	"github.com/colophon/colophon/internal/thrift/idl"
)

var ctx = context.Background()

func protocol(data []byte) (*apache.TCompactProtocol, *apache.TMemoryBuffer) {
	buffer := &apache.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}
	return apache.NewTCompactProtocolConf(buffer, &apache.TConfiguration{}), buffer
}

var wireTypes = map[idl.Kind]apache.TType{idl.Bool: apache.BOOL, idl.I8: apache.BYTE, idl.I16: apache.I16, idl.I32: apache.I32,
	idl.I64: apache.I64, idl.Double: apache.DOUBLE, idl.String: apache.STRING, idl.Binary: apache.STRING, idl.UUID: apache.UUID,
	idl.List: apache.LIST, idl.Set: apache.SET, idl.Map: apache.MAP, idl.EnumKind: apache.I32, idl.StructKind: apache.STRUCT}

// write encodes v with Apache's protocol, as the IDL says. Apache's generated
// code cannot stand in for it, as it has no maps with lists for keys.
func write(p apache.TProtocol, t *idl.Type, v reflect.Value) {
	v = reflect.Indirect(v)
	switch t.Kind {
	case idl.Bool:
		p.WriteBool(ctx, v.Bool())
	case idl.I8:
		p.WriteByte(ctx, int8(v.Int()))
	case idl.I16:
		p.WriteI16(ctx, int16(v.Int()))
	case idl.I32, idl.EnumKind:
		p.WriteI32(ctx, int32(v.Int()))
	case idl.I64:
		p.WriteI64(ctx, v.Int())
	case idl.Double:
		p.WriteDouble(ctx, v.Float())
	case idl.String:
		p.WriteString(ctx, v.String())
	case idl.Binary:
		p.WriteBinary(ctx, v.Bytes())
	case idl.UUID:
		p.WriteUUID(ctx, apache.Tuuid(v.Interface().(compact.UUID)))
	case idl.List, idl.Set:
		p.WriteListBegin(ctx, wireTypes[t.Elem.Kind], v.Len())
		for _, elem := range v.Seq2() {
			write(p, t.Elem, elem)
		}
	case idl.Map:
		p.WriteMapBegin(ctx, wireTypes[t.Key.Kind], wireTypes[t.Elem.Kind], v.Len())
		for _, entry := range v.Seq2() {
			write(p, t.Key, entry.Field(0))
			write(p, t.Elem, entry.Field(1))
		}
	case idl.StructKind:
		p.WriteStructBegin(ctx, "")
		for _, f := range slices.SortedFunc(slices.Values(t.Struct.Fields), func(a, b *idl.Field) int { return cmp.Compare(a.ID, b.ID) }) {
			field := v.Field(slices.Index(t.Struct.Fields, f))
			if f.Optional && field.IsZero() {
				continue
			}
			if f.Optional && field.Kind() == reflect.Struct {
				field = field.FieldByName("Value")
			}
			p.WriteFieldBegin(ctx, "", wireTypes[f.Type.Kind], f.ID)
			write(p, f.Type, field)
		}
		p.WriteFieldStop(ctx)
		p.WriteStructEnd(ctx)
	}
}

func relay[T any](read func(context.Context) (T, error), write func(context.Context, T) error) error {
	v, err := read(ctx)
	return errors.Join(err, write(ctx, v))
}

// rewrite reads one value with Apache's protocol, and writes it with the same.
func rewrite(in, out apache.TProtocol, typ apache.TType) error {
	switch typ {
	case apache.BOOL:
		return relay(in.ReadBool, out.WriteBool)
	case apache.BYTE:
		return relay(in.ReadByte, out.WriteByte)
	case apache.I16:
		return relay(in.ReadI16, out.WriteI16)
	case apache.I32:
		return relay(in.ReadI32, out.WriteI32)
	case apache.I64:
		return relay(in.ReadI64, out.WriteI64)
	case apache.DOUBLE:
		return relay(in.ReadDouble, out.WriteDouble)
	case apache.STRING:
		return relay(in.ReadBinary, out.WriteBinary)
	case apache.UUID:
		return relay(in.ReadUUID, out.WriteUUID)
	case apache.LIST, apache.SET:
		elem, n, err := in.ReadListBegin(ctx)
		out.WriteListBegin(ctx, elem, n)
		for ; err == nil && n > 0; n-- {
			err = rewrite(in, out, elem)
		}
		return err
	case apache.MAP:
		key, elem, n, err := in.ReadMapBegin(ctx)
		out.WriteMapBegin(ctx, key, elem, n)
		for ; err == nil && n > 0; n-- {
			err = errors.Join(rewrite(in, out, key), rewrite(in, out, elem))
		}
		return err
	}
	in.ReadStructBegin(ctx)
	out.WriteStructBegin(ctx, "")
	for {
		_, typ, id, err := in.ReadFieldBegin(ctx)
		if err != nil || typ == apache.STOP {
			return errors.Join(err, out.WriteFieldStop(ctx), in.ReadStructEnd(ctx), out.WriteStructEnd(ctx))
		}
		out.WriteFieldBegin(ctx, "", typ, id)
		if err := rewrite(in, out, typ); err != nil {
			return err
		}
	}
}

func TestBothWriteTheSameBytesAndReadEachOther(t *testing.T) {
	files, err := idl.Load([]string{"../../../internal/testkit/sampleidl/every.thrift"}, idl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range 2000 {
		v := thrifttest.Random(seed, new(every.Every))
		p, theirs := protocol(nil)
		write(p, files[0].Type("Every"), reflect.ValueOf(v))
		ours, err := compact.Marshal(v)
		if err != nil || !bytes.Equal(ours, theirs.Bytes()) {
			t.Fatalf("seed %d: %v\n  ours % x\ntheirs % x", seed, err, ours, theirs.Bytes())
		}
		var back every.Every
		if err := compact.Unmarshal(theirs.Bytes(), &back); err != nil || !thrifttest.Equal(v, &back) {
			t.Fatalf("seed %d: %v reads as %v, %v", seed, v, back, err)
		}
		in, _ := protocol(ours)
		out, again := protocol(nil)
		if err := rewrite(in, out, apache.STRUCT); err != nil || !bytes.Equal(again.Bytes(), ours) {
			t.Fatalf("seed %d: Apache reads other values: %v", seed, err)
		}
	}
}

// FuzzAgainstApache checks that whatever both libraries accept has one length and one meaning.
func FuzzAgainstApache(f *testing.F) {
	for seed := range 20 {
		data, _ := compact.Marshal(thrifttest.Random(seed, new(every.Every)))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var direct, relayed every.Every
		n, err := new(compact.Decoder).Decode(data, &direct)
		if err != nil {
			return
		}
		in, rest := protocol(data)
		out, again := protocol(nil)
		if rewrite(in, out, apache.STRUCT) != nil {
			return
		}
		if rest.Len() != len(data)-n {
			t.Fatalf("we read %d bytes, and Apache %d", n, len(data)-rest.Len())
		}
		if err := compact.Unmarshal(again.Bytes(), &relayed); err != nil || respelt(t, &direct) != respelt(t, &relayed) {
			t.Fatalf("%v\n  we read %v\nApache read %v", err, direct, relayed)
		}
	})
}

// respelt returns the bytes of v as Apache spells them. Ours keep the input's
// spelling of a union's unknown member, such as a long header on a short list.
func respelt(t *testing.T, v *every.Every) string {
	ours, err := compact.Marshal(v)
	in, _ := protocol(ours)
	out, theirs := protocol(nil)
	if err == nil {
		err = rewrite(in, out, apache.STRUCT)
	}
	if err != nil {
		t.Fatalf("%v: %v", v, err)
	}
	return theirs.String()
}
