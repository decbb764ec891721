package wire

import (
	"fmt"
	"reflect"
)

// Show returns the text of v, which points to t's struct. It withholds the value
// of a field that is tagged to be left out of JSON, since text ends up in logs.
//
//go:noinline
func (t *Table) Show(v any) string {
	return Text(func(p *Printer) { p.showStruct(t, reflect.ValueOf(v).Elem()) })
}

func (p *Printer) showStruct(t *Table, v reflect.Value) {
	if !v.IsValid() {
		p.word("<nil>")
		return
	}
	p.Open('{')
	fields := t.Fields()
	for i := range fields {
		m := &fields[i]
		switch value, present := m.Get(v); {
		case !present:
		case m.Go.Tag.Get("json") == "-":
			p.Field(m.Name).word("<hidden>")
		default:
			p.Field(m.Name).show(m.Type, value)
		}
	}
	p.Unknown(t.unknownOf(v))
	p.Close('}')
}

func (p *Printer) show(t *Type, v reflect.Value) {
	switch {
	case t.Enum, t.Code == UUID:
		p.Name(v.Interface().(fmt.Stringer))
	case t.Text:
		p.String(v.String())
	case t.Code == Binary:
		p.Binary(v.Bytes())
	case t.Code == Bool:
		p.Bool(v.Bool())
	case t.Code == Double:
		p.Double(v.Float())
	case t.Code == Struct:
		p.showStruct(t.Table, v)
	case t.Elem == nil:
		p.Int(v.Int())
	default:
		p.Open('[')
		for i := range v.Len() {
			p.Item().showElement(t, v.Index(i))
		}
		p.Close(']')
	}
}

func (p *Printer) showElement(container *Type, v reflect.Value) {
	if container.Key == nil {
		p.show(container.Elem, v)
		return
	}
	p.Open('{')
	p.Field("key").show(container.Key, v.Field(0))
	p.Field("value").show(container.Elem, v.Field(1))
	p.Close('}')
}
