package compact_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sampleidl/every"
)

func Example() {
	header := &parquet.PageHeader{Type: parquet.PageTypeIndexPage, CompressedPageSize: 100, CRC: compact.Some[int32](0)}
	data, err := compact.Marshal(header)
	if err != nil {
		log.Fatal(err)
	}
	var back parquet.PageHeader
	if err := compact.Unmarshal(data, &back); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n%v\n", data, back)
	// Output:
	// 15 02 15 00 15 c8 01 15 00 00
	// {type: INDEX_PAGE, uncompressed_page_size: 0, compressed_page_size: 100, crc: 0}
}

// A field's name stays in the IDL, here struct Key { 1: optional i32 key }. Only
// its number is sent, in the same byte as its type.
func Example_size() {
	v := &every.Key{Key: compact.Some[int32](123)}
	asJSON, _ := json.Marshal(v)
	// A map of one entry, a string of three bytes, and a small integer.
	asMessagePack := []byte{0x80 | 1, 0xa0 | 3, 'k', 'e', 'y', byte(v.Key.Value)}
	asCompact, _ := compact.Marshal(v)

	fmt.Printf("JSON        %2d bytes: %s\n", len(asJSON), asJSON)
	fmt.Printf("MessagePack %2d bytes: % x\n", len(asMessagePack), asMessagePack)
	fmt.Printf("compact     %2d bytes: % x\n", len(asCompact), asCompact)
	// Output:
	// JSON        11 bytes: {"key":123}
	// MessagePack  6 bytes: 81 a3 6b 65 79 7b
	// compact      4 bytes: 15 f6 01 00
}

func ExampleDecoder() {
	var data []byte
	for _, key := range []string{"writer", "owner"} {
		data, _ = compact.Append(data, &parquet.KeyValue{Key: key})
	}

	var d compact.Decoder
	var kv parquet.KeyValue
	var kept []*parquet.KeyValue
	for len(data) > 0 {
		n, err := d.Decode(data, &kv) // kv is lent until the next call
		if err != nil {
			log.Fatal(err)
		}
		kept, data = append(kept, kv.Clone()), data[n:]
	}
	fmt.Println(kept)
	// Output: [{key: "writer"} {key: "owner"}]
}

func ExampleProtocol() {
	v := &every.Key{Key: compact.Some[int32](5)}
	binary, _ := compact.Binary.Marshal(v)
	text, _ := compact.JSON.Marshal(v)
	fmt.Printf("% x\n%s\n", binary, text)
	fmt.Println(compact.Unmarshal(binary, v))
	// Output:
	// 08 00 01 00 00 00 05 00
	// {"1":{"i32":5}}
	// compact: offset 5: bytes are left over (3 of 8); the input seems to be in the binary protocol
}

func ExampleReader() {
	file := strings.NewReader("\x0b\x00\x01\x00\x00\x00\x01a\x00\x0b\x00\x01\x00\x00\x00\x01b\x00")

	r := compact.Binary.NewReader(file)
	for {
		var kv parquet.KeyValue
		err := r.Read(&kv)
		if err == io.EOF {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(kv)
	}
	// Output:
	// {key: "a"}
	// {key: "b"}
}

func ExampleError() {
	data := []byte{0x19, 0x1c, 0x16, 0x08, 0x15}
	err := compact.Unmarshal(data, new(parquet.OffsetIndex))
	fmt.Println(err)
	fmt.Println("more input could help:", errors.Is(err, io.ErrUnexpectedEOF))
	// Output:
	// compact: OffsetIndex.page_locations[0].compressed_page_size, offset 5: unexpected EOF
	// more input could help: true
}

func ExampleLookup() {
	switches := []compact.Entry[string, bool]{{Key: "audit", Value: true}}
	fmt.Println(compact.Lookup(switches, "audit"))
	fmt.Println(compact.Lookup(switches, "trace"))
	// Output:
	// true true
	// false false
}

func ExampleWalk() {
	data := []byte{0x15, 0xf6, 0x01, 0x29, 0x21, 0x01, 0x02, 0x00}
	for it, err := range compact.Walk(data) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(it.Offset, it.Depth, it.ID, it.Type, it.Value)
	}
	// Output:
	// 0 0 1 i32 123
	// 3 0 3 list <nil>
	// 5 1 0 bool true
	// 6 1 0 bool false
	// 7 0 0 stop <nil>
}
