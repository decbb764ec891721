package main

import (
	"github.com/cloudwego/gopkg/protocol/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/ours"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
)

// This is the binary protocol as one would write it by hand on gopkg, with every
// advantage: its cache for strings is on, structs lie in slices by value, the writer
// trusts its buffer to be long enough, and the reader checks no required field.

func init() { thrift.SetSpanCache(true) }

var binary thrift.BinaryProtocol

func writeNumbers(b []byte, v *ours.Numbers) int {
	p := binary.WriteFieldBegin(b, thrift.LIST, 1)
	p += binary.WriteListBegin(b[p:], thrift.I64, len(v.Values))
	for _, x := range v.Values {
		p += binary.WriteI64(b[p:], x)
	}
	return p + binary.WriteFieldStop(b[p:])
}

func writeSpans(b []byte, v *ours.Spans) int {
	p := binary.WriteFieldBegin(b, thrift.STRING, 1)
	p += binary.WriteString(b[p:], v.Process)
	p += binary.WriteFieldBegin(b[p:], thrift.LIST, 2)
	p += binary.WriteListBegin(b[p:], thrift.STRUCT, len(v.Spans))
	for i := range v.Spans {
		p += writeSpan(b[p:], &v.Spans[i])
	}
	return p + binary.WriteFieldStop(b[p:])
}

func writeSpan(b []byte, v *ours.Span) int {
	p := binary.WriteFieldBegin(b, thrift.I64, 1)
	p += binary.WriteI64(b[p:], v.Trace)
	p += binary.WriteFieldBegin(b[p:], thrift.I64, 2)
	p += binary.WriteI64(b[p:], v.ID)
	p += binary.WriteFieldBegin(b[p:], thrift.I64, 3)
	p += binary.WriteI64(b[p:], v.Parent)
	p += binary.WriteFieldBegin(b[p:], thrift.STRING, 4)
	p += binary.WriteString(b[p:], v.Operation)
	p += binary.WriteFieldBegin(b[p:], thrift.I32, 5)
	p += binary.WriteI32(b[p:], v.Flags)
	p += binary.WriteFieldBegin(b[p:], thrift.I64, 6)
	p += binary.WriteI64(b[p:], v.Start)
	p += binary.WriteFieldBegin(b[p:], thrift.I64, 7)
	p += binary.WriteI64(b[p:], v.Duration)
	if v.Tags != nil {
		p += binary.WriteFieldBegin(b[p:], thrift.LIST, 8)
		p += binary.WriteListBegin(b[p:], thrift.STRUCT, len(v.Tags))
		for i := range v.Tags {
			p += writeTag(b[p:], &v.Tags[i])
		}
	}
	return p + binary.WriteFieldStop(b[p:])
}

func writeTag(b []byte, v *ours.Tag) int {
	p := binary.WriteFieldBegin(b, thrift.STRING, 1)
	p += binary.WriteString(b[p:], v.Key)
	p += binary.WriteFieldBegin(b[p:], thrift.I32, 2)
	p += binary.WriteI32(b[p:], int32(v.Kind))
	if v.Text.Valid {
		p += binary.WriteFieldBegin(b[p:], thrift.STRING, 3)
		p += binary.WriteString(b[p:], v.Text.Value)
	}
	if v.Real.Valid {
		p += binary.WriteFieldBegin(b[p:], thrift.DOUBLE, 4)
		p += binary.WriteDouble(b[p:], v.Real.Value)
	}
	if v.Flag.Valid {
		p += binary.WriteFieldBegin(b[p:], thrift.BOOL, 5)
		p += binary.WriteBool(b[p:], v.Flag.Value)
	}
	if v.Number.Valid {
		p += binary.WriteFieldBegin(b[p:], thrift.I64, 6)
		p += binary.WriteI64(b[p:], v.Number.Value)
	}
	return p + binary.WriteFieldStop(b[p:])
}

func readNumbers(b []byte) compact.Struct {
	v := new(ours.Numbers)
	for p := 0; ; {
		typ, id, n, err := binary.ReadFieldBegin(b[p:])
		p += n
		switch {
		case err != nil:
		case typ == thrift.STOP:
			return v
		case id == 1 && typ == thrift.LIST:
			var size int
			_, size, n, err = binary.ReadListBegin(b[p:])
			values := make([]int64, size)
			for i := 0; i < len(values) && err == nil; i++ {
				p += n
				values[i], n, err = binary.ReadI64(b[p:])
			}
			v.Values = values
		default:
			n, err = binary.Skip(b[p:], typ)
		}
		measure.Check(err)
		p += n
	}
}

func readSpans(b []byte) compact.Struct {
	v := new(ours.Spans)
	for p := 0; ; {
		typ, id, n, err := binary.ReadFieldBegin(b[p:])
		p += n
		switch {
		case err != nil:
		case typ == thrift.STOP:
			return v
		case id == 1 && typ == thrift.STRING:
			v.Process, n, err = binary.ReadString(b[p:])
		case id == 2 && typ == thrift.LIST:
			var size int
			_, size, n, err = binary.ReadListBegin(b[p:])
			v.Spans = make([]ours.Span, size)
			for i := range v.Spans {
				n += readSpan(b[p+n:], &v.Spans[i])
			}
		default:
			n, err = binary.Skip(b[p:], typ)
		}
		measure.Check(err)
		p += n
	}
}

func readSpan(b []byte, v *ours.Span) int {
	for p := 0; ; {
		typ, id, n, err := binary.ReadFieldBegin(b[p:])
		measure.Check(err)
		p += n
		if typ == thrift.STOP {
			return p
		}
		switch int(id)<<8 | int(typ) {
		case 1<<8 | int(thrift.I64):
			v.Trace, n, err = binary.ReadI64(b[p:])
		case 2<<8 | int(thrift.I64):
			v.ID, n, err = binary.ReadI64(b[p:])
		case 3<<8 | int(thrift.I64):
			v.Parent, n, err = binary.ReadI64(b[p:])
		case 4<<8 | int(thrift.STRING):
			v.Operation, n, err = binary.ReadString(b[p:])
		case 5<<8 | int(thrift.I32):
			v.Flags, n, err = binary.ReadI32(b[p:])
		case 6<<8 | int(thrift.I64):
			v.Start, n, err = binary.ReadI64(b[p:])
		case 7<<8 | int(thrift.I64):
			v.Duration, n, err = binary.ReadI64(b[p:])
		case 8<<8 | int(thrift.LIST):
			var size int
			_, size, n, err = binary.ReadListBegin(b[p:])
			v.Tags = make([]ours.Tag, size)
			for i := range v.Tags {
				n += readTag(b[p+n:], &v.Tags[i])
			}
		default:
			n, err = binary.Skip(b[p:], typ)
		}
		measure.Check(err)
		p += n
	}
}

func readTag(b []byte, v *ours.Tag) int {
	for p := 0; ; {
		typ, id, n, err := binary.ReadFieldBegin(b[p:])
		measure.Check(err)
		p += n
		if typ == thrift.STOP {
			return p
		}
		switch int(id)<<8 | int(typ) {
		case 1<<8 | int(thrift.STRING):
			v.Key, n, err = binary.ReadString(b[p:])
		case 2<<8 | int(thrift.I32):
			*(*int32)(&v.Kind), n, err = binary.ReadI32(b[p:])
		case 3<<8 | int(thrift.STRING):
			v.Text.Value, n, err = binary.ReadString(b[p:])
			v.Text.Valid = true
		case 4<<8 | int(thrift.DOUBLE):
			v.Real.Value, n, err = binary.ReadDouble(b[p:])
			v.Real.Valid = true
		case 5<<8 | int(thrift.BOOL):
			v.Flag.Value, n, err = binary.ReadBool(b[p:])
			v.Flag.Valid = true
		case 6<<8 | int(thrift.I64):
			v.Number.Value, n, err = binary.ReadI64(b[p:])
			v.Number.Valid = true
		default:
			n, err = binary.Skip(b[p:], typ)
		}
		measure.Check(err)
		p += n
	}
}
