package brotli

import (
	"hash/crc32"
	"testing"
)

func TestTablesHaveTheStandardsChecksums(t *testing.T) {
	var listed []byte
	for _, t := range transforms {
		listed = append(append(listed, t.prefix...), 0, byte(t.kind))
		listed = append(append(listed, t.suffix...), 0)
	}
	for _, c := range []struct {
		name string
		data []byte
		size int
		crc  uint32
	}{
		{"dictionary", []byte(dictionary), 122784, 0x5136cb04},
		{"words", []byte(dictionary[:wordStart[len(wordBits)]]), 122784, 0x5136cb04},
		{"transforms", listed, 648, 0x3d965f81},
		{"Lut0", contexts[modeUTF8][0][:], 256, 0x8e91efb7},
		{"Lut1", contexts[modeUTF8][1][:], 256, 0xd01a32f4},
		{"Lut2", contexts[modeSigned][1][:], 256, 0x0dd7a0d6},
	} {
		if crc := crc32.ChecksumIEEE(c.data); len(c.data) != c.size || crc != c.crc {
			t.Errorf("%s: %d bytes with CRC %#x, want %d with %#x", c.name, len(c.data), crc, c.size, c.crc)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		name, src, want string
		err             error
	}{
		{"empty", "\x06", "", nil},
		{"stored", "\x0b\x01\x80abc\x03", "abc", nil},
		{"metadata", "\x2c\x01xyz\x03", "", nil},
		{"no input", "", "", errTruncated},
		{"no last block", "\x0b\x01\x80abc", "abc", errTruncated},
		{"large window", "\x11\x16\x03", "", errWindow},
		{"padding", "\x86", "", errPadding},
		{"trailing byte", "\x06\x00", "", errTrailing},
		{"longer", "\x0b\x01\x80abc\x03", "ab", errTooLong},
		{"shorter", "\x0b\x01\x80abc\x03", "abcd", errTooShort},
	} {
		got := make([]byte, len(c.want))
		if err := Decode(got, []byte(c.src)); err != c.err || err == nil && string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q, %v", c.name, got, err, c.want, c.err)
		}
	}
}
