package arrow

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

const (
	// continuation comes before a message's length, from Arrow 0.15 on.
	continuation = "\xff\xff\xff\xff"
	// schemaHeader is the number of Schema in the union MessageHeader.
	schemaHeader = 1
)

// Decode parses the value that a footer has under [Key].
func Decode(text string) (*Schema, error) {
	framed, err := base64.StdEncoding.DecodeString(text)
	message := strings.TrimPrefix(string(framed), continuation)
	if err != nil || len(message) < 4 {
		return nil, errMalformed
	}
	// Many offsets may lead to one table, so a small message could expand without end.
	const maxExpansion = 16
	d := &decoder{buffer: message[4:], budget: maxExpansion * int64(len(message))}
	root := d.follow(0)
	if d.scalar(root, 1, 1, 0) != schemaHeader {
		return nil, errMalformed
	}
	header := d.child(root, 2)
	s := &Schema{Fields: d.fields(header, 1, 0), Metadata: d.pairs(header, 2)}
	if d.err != nil {
		return nil, d.err
	}
	return s, nil
}

var errMalformed = fault.Corrupt("%s is not an Arrow schema", Key)

// A decoder reads a FlatBuffer. A table, a vector or a string is known by its
// position, and 0 stands for one that is absent. After an error all are absent.
type decoder struct {
	buffer string
	budget int64 // bytes that may yet be decoded
	err    error
}

func (d *decoder) fail(err error) { d.err = cmp.Or(d.err, err) }

// take returns size bytes, or none if they lie outside the buffer.
func (d *decoder) take(at, size int64) string {
	d.budget -= size
	if at < 0 || at+size > int64(len(d.buffer)) || d.budget < 0 {
		d.fail(errMalformed)
	}
	if d.err != nil {
		return ""
	}
	return d.buffer[at : at+size]
}

// uint reads a little-endian number.
func (d *decoder) uint(at int64, size int) (n int64) {
	for i, b := range []byte(d.take(at, int64(size))) {
		n |= int64(b) << (8 * i)
	}
	return n
}

// follow returns where the offset at a position leads.
func (d *decoder) follow(at int64) int64 { return at + d.uint(at, 4) }

// slot returns the position of a table's slot, by the table's vtable.
func (d *decoder) slot(table int64, slot int) int64 {
	if table == 0 {
		return 0
	}
	vtable := table - int64(int32(d.uint(table, 4)))
	entry := int64(4 + 2*slot)
	if entry >= d.uint(vtable, 2) {
		return 0
	}
	offset := d.uint(vtable+entry, 2)
	if offset == 0 {
		return 0
	}
	return table + offset
}

func (d *decoder) scalar(table int64, slot, size int, fallback int32) int32 {
	if at := d.slot(table, slot); at != 0 {
		return int32(d.uint(at, size))
	}
	return fallback
}

func (d *decoder) child(table int64, slot int) int64 {
	if at := d.slot(table, slot); at != 0 {
		return d.follow(at)
	}
	return 0
}

func (d *decoder) string(table int64, slot int) string {
	if at := d.child(table, slot); at != 0 {
		return d.take(at+4, d.uint(at, 4))
	}
	return ""
}

// tables returns the elements of a vector of tables.
func (d *decoder) tables(table int64, slot int) (tables []int64) {
	at := d.child(table, slot)
	if at == 0 {
		return nil
	}
	for i := range int64(len(d.take(at+4, 4*d.uint(at, 4))) / 4) {
		tables = append(tables, d.follow(at+4+4*i))
	}
	return tables
}

func (d *decoder) pairs(table int64, slot int) (pairs []Pair) {
	for _, pair := range d.tables(table, slot) {
		pairs = append(pairs, Pair{d.string(pair, 0), d.string(pair, 1)})
	}
	return pairs
}

func (d *decoder) fields(table int64, slot, depth int) (fields []Field) {
	if depth > 2*vec.MaxDepth+2 { // a map is two fields deep
		d.fail(errMalformed)
	}
	for _, at := range d.tables(table, slot) {
		if d.err != nil {
			return nil
		}
		f := Field{
			Name:     d.string(at, 0),
			Nullable: d.scalar(at, 1, 1, 0) != 0,
			Type:     d.typ(Kind(d.scalar(at, 2, 1, 0)), d.child(at, 3)),
			Children: d.fields(at, 5, depth+1),
			Metadata: d.pairs(at, 6),
		}
		if encoding := d.child(at, 4); encoding != 0 {
			f.Dictionary = &Dictionary{Index: Int32, Ordered: d.scalar(encoding, 2, 1, 0) != 0}
			if index := d.child(encoding, 1); index != 0 {
				f.Dictionary.Index = d.typ(Int, index)
			}
		}
		fields = append(fields, f)
	}
	return fields
}

func (d *decoder) typ(kind Kind, table int64) Type {
	if kind < Null || kind == union || kind > LargeListView {
		d.fail(fault.Unsupported("the Arrow type %d", kind))
	}
	t := Type{Kind: kind}
	for slot, p := range t.parameters() {
		*p.value = d.scalar(table, slot, p.size, p.fallback)
	}
	if kind == Timestamp {
		t.Zone = d.string(table, 1)
	}
	return t
}
