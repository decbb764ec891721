// Package thrift compares each protocol with apache/thrift's, on IDL that has every type.
package thrift

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"testing"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
	"github.com/colophon/colophon/internal/testkit/thrifttest"
	"github.com/colophon/colophon/internal/thrift/idl"
)

var ctx = context.Background()

var protocols = []compact.Protocol{compact.Compact, compact.Binary, compact.JSON}

// protocol returns Apache's protocol p on a buffer that starts with data.
func protocol(p compact.Protocol, data []byte) (apache.TProtocol, *apache.TMemoryBuffer) {
	buffer := &apache.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}
	switch p {
	case compact.Binary:
		return apache.NewTBinaryProtocolConf(buffer, &apache.TConfiguration{}), buffer
	case compact.JSON:
		return apache.NewTJSONProtocol(buffer), buffer
	}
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
		p.WriteListEnd(ctx)
	case idl.Map:
		p.WriteMapBegin(ctx, wireTypes[t.Key.Kind], wireTypes[t.Elem.Kind], v.Len())
		for _, entry := range v.Seq2() {
			write(p, t.Key, entry.Field(0))
			write(p, t.Elem, entry.Field(1))
		}
		p.WriteMapEnd(ctx)
	case idl.StructKind:
		p.WriteStructBegin(ctx, "")
		for _, f := range slices.SortedFunc(slices.Values(t.Struct.Fields), func(a, b *idl.Field) int { return cmp.Compare(a.ID, b.ID) }) {
			field := v.Field(slices.Index(t.Struct.Fields, f))
			if (f.Optional || field.Kind() == reflect.Pointer) && field.IsZero() {
				continue
			}
			if f.Optional && field.Kind() == reflect.Struct {
				field = field.FieldByName("Value")
			}
			p.WriteFieldBegin(ctx, "", wireTypes[f.Type.Kind], f.ID)
			write(p, f.Type, field)
			p.WriteFieldEnd(ctx)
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
		return relay(in.ReadString, out.WriteString) // which leaves JSON's base64 as it is
	case apache.UUID:
		return relay(in.ReadUUID, out.WriteUUID)
	case apache.LIST, apache.SET:
		elem, n, err := in.ReadListBegin(ctx)
		out.WriteListBegin(ctx, elem, n)
		for ; err == nil && n > 0; n-- {
			err = rewrite(in, out, elem)
		}
		return errors.Join(err, in.ReadListEnd(ctx), out.WriteListEnd(ctx))
	case apache.MAP:
		key, elem, n, err := in.ReadMapBegin(ctx)
		out.WriteMapBegin(ctx, key, elem, n)
		for ; err == nil && n > 0; n-- {
			err = errors.Join(rewrite(in, out, key), rewrite(in, out, elem))
		}
		return errors.Join(err, in.ReadMapEnd(ctx), out.WriteMapEnd(ctx))
	}
	in.ReadStructBegin(ctx)
	out.WriteStructBegin(ctx, "")
	for {
		_, typ, id, err := in.ReadFieldBegin(ctx)
		if err != nil || typ == apache.STOP {
			return errors.Join(err, out.WriteFieldStop(ctx), in.ReadStructEnd(ctx), out.WriteStructEnd(ctx))
		}
		out.WriteFieldBegin(ctx, "", typ, id)
		if err := errors.Join(rewrite(in, out, typ), in.ReadFieldEnd(ctx), out.WriteFieldEnd(ctx)); err != nil {
			return err
		}
	}
}

// relayed returns the struct at the front of data as Apache reads and writes it, and
// how many bytes it left unread.
func relayed(p compact.Protocol, data []byte) (again []byte, unread int, err error) {
	in, rest := protocol(p, data)
	out, written := protocol(p, nil)
	err = errors.Join(rewrite(in, out, apache.STRUCT), out.Flush(ctx))
	return written.Bytes(), rest.Len(), err
}

// samples returns random values, after one with the strings and doubles that JSON
// spells in special ways.
func samples(n int) []*every.Every {
	c := &every.Containers{
		Texts: []string{"", "é😀\u2028\u2029\ufffd", `\u0041\`},
		Reals: []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1, 1e20, 1e21, 1e-7, 5e-324, math.MaxFloat64},
	}
	for r := range rune(128) {
		c.Texts = append(c.Texts, "a"+string(r))
	}
	all := []*every.Every{{Containers: c}}
	for seed := range n {
		all = append(all, thrifttest.Random(seed, new(every.Every)).(*every.Every))
	}
	return all
}

func TestBothWriteTheSameBytesAndReadEachOther(t *testing.T) {
	files, err := idl.Load([]string{"../../../internal/testkit/sampleidl/every.thrift"}, idl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range samples(2000) {
		for _, p := range protocols {
			out, theirs := protocol(p, nil)
			write(out, files[0].Type("Every"), reflect.ValueOf(v))
			out.Flush(ctx)
			ours, err := p.Marshal(v)
			if err != nil || !bytes.Equal(ours, theirs.Bytes()) {
				t.Fatalf("%v, sample %d: %v\n  ours %q\ntheirs %q", p, i, err, ours, theirs.Bytes())
			}
			var back every.Every
			if err := p.Unmarshal(theirs.Bytes(), &back); err != nil || !v.Equal(&back) {
				t.Fatalf("%v, sample %d: %v reads as %v, %v", p, i, v, back, err)
			}
			if again, _, err := relayed(p, ours); err != nil || !bytes.Equal(again, ours) {
				t.Fatalf("%v, sample %d: Apache reads other values: %v\n  ours %q\ntheirs %q", p, i, err, ours, again)
			}
		}
	}
}

// TestPython has Apache's Python library read a stream of structs and write it again,
// in JSON with its own spellings.
func TestPython(t *testing.T) {
	if err := exec.Command("python3", "-c", "import thrift").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 cannot import thrift")
	}
	for _, p := range protocols {
		want := samples(100)
		var stream []byte
		for _, v := range want {
			stream = must.Get(p.Append(stream, v))
		}
		cmd := exec.Command("python3", "relay.py", p.String(), strconv.Itoa(len(want)))
		cmd.Stdin, cmd.Stderr = bytes.NewReader(stream), os.Stderr
		r := p.NewReader(bytes.NewReader(must.Get(cmd.Output())))
		for i, v := range want {
			var got every.Every
			if err := r.Read(&got); err != nil || !got.Equal(v) {
				t.Fatalf("%v, sample %d: %v\n got %v\nwant %v", p, i, err, got, v)
			}
		}
	}
}
