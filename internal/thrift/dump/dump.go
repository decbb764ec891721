// Package dump shows compact-protocol bytes as an annotated hex dump.
package dump

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/internal/thrift/idl"
)

// hexBytes is how many bytes a line shows. A longer item goes on over more lines.
const hexBytes = 8

// shownBytes is how much of a binary is spelled as a value. The hex has it all.
const shownBytes = 64

// A frame is a struct or container whose parts are being shown.
type frame struct {
	item  compact.Item
	typ   *idl.Type // or nil
	parts int       // so far
}

// Struct prints the struct at data[offset:], and returns the offset after it. root
// gives names to its fields, and may be nil. With an error it has printed all that
// comes before the fault.
func Struct(w io.Writer, data []byte, offset int, root *idl.Type) (next int, err error) {
	out := bufio.NewWriter(w)
	stack := []frame{{item: compact.Item{Type: "struct"}, typ: root}}
	for it, fault := range compact.Walk(data[offset:]) {
		if fault != nil {
			err = fault
			err.(*compact.Error).Offset += offset
			break
		}
		stack = stack[:it.Depth+1]
		label, typ := stack[it.Depth].next(it)
		stack = append(stack, frame{item: it, typ: typ})
		next = offset + it.Offset + len(it.Raw)
		text := strings.Repeat("  ", it.Depth) + label + describe(it, typ)
		err = printItem(out, offset+it.Offset, it.Raw, text)
		if err != nil {
			break
		}
	}
	if flushed := out.Flush(); err == nil {
		err = flushed
	}
	return next, err
}

func printItem(w io.Writer, offset int, raw []byte, text string) error {
	_, err := fmt.Fprintf(w, "%6d  % -*x  %s\n", offset, 3*hexBytes-1, raw[:min(len(raw), hexBytes)], text)
	for i := hexBytes; i < len(raw) && err == nil; i += hexBytes {
		_, err = fmt.Fprintf(w, "%6d  % x\n", offset+i, raw[i:min(len(raw), i+hexBytes)])
	}
	return err
}

// next returns the label of f's next part, and its type if the IDL has one that
// fits the bytes.
func (f *frame) next(it compact.Item) (label string, typ *idl.Type) {
	var known idl.Type
	if f.typ != nil {
		known = *f.typ
	}
	i := f.parts
	f.parts++
	switch {
	case it.Type == "stop":
	case f.item.Type == "map" && i%2 == 0:
		label, typ = fmt.Sprintf("key %d: ", i/2), known.Key
	case f.item.Type == "map":
		label, typ = fmt.Sprintf("value %d: ", i/2), known.Elem
	case f.item.Type != "struct":
		label, typ = fmt.Sprintf("[%d]: ", i), known.Elem
	case known.Struct == nil:
		label = fmt.Sprintf("%d: ", it.ID)
	case known.Struct.ByID(it.ID) == nil:
		label = fmt.Sprintf("%d (not in the IDL): ", it.ID)
	default:
		field := known.Struct.ByID(it.ID)
		label, typ = fmt.Sprintf("%d %s: ", it.ID, field.Name), field.Type
	}
	if typ != nil && typ.Kind.Wire().String() != it.Type {
		return fmt.Sprintf("%s(the IDL has %s) ", label, typ), nil
	}
	return label, typ
}

// describe spells an item's type and value.
func describe(it compact.Item, typ *idl.Type) string {
	name := it.Type
	switch {
	case it.Key != "":
		name += "<" + it.Key + "," + it.Elem + ">"
	case it.Elem != "":
		name += "<" + it.Elem + ">"
	case typ != nil && !typ.IsContainer():
		name = typ.String()
	}
	switch v := it.Value.(type) {
	case nil:
		if it.Type != "struct" && it.Type != "stop" {
			name += " of " + strconv.Itoa(it.Len)
		}
		return name
	case []byte:
		text := wire.Text(func(p *wire.Printer) { p.Binary(v[:min(len(v), shownBytes)]) })
		if len(v) > shownBytes {
			text += fmt.Sprintf("... (%d bytes)", len(v))
		}
		return name + " = " + text
	case int64:
		if typ != nil && typ.Enum != nil && typ.Enum.ByValue(v) != nil {
			return fmt.Sprintf("%s = %s (%d)", name, typ.Enum.ByValue(v).Name, v)
		}
	}
	return fmt.Sprint(name, " = ", it.Value)
}
