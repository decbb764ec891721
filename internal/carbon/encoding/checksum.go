package encoding

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// The format has no checksums, so ours are Thrift fields that Java skips. Each
// lies in metadata that has been checked before it is used:
//
//	footer         its own, and those of the file's header and the chunks' headers
//	index file     its own, and those of the chunks' headers
//	chunk header   those of its pages
//
// A footer or an index file ends with its own checksum, so that it can be checked
// before it is decoded:
//
//	08 90 03 0c   field 200 of the last struct: 12 bytes of binary
//	8 bytes       checksumMagic
//	4 bytes       the checksum of all that comes before, big-endian
//	00            the end of the struct
//
// Damage there could pass for a file without checksums, so the header at the
// file's other end has has_checksums set.
const (
	checksumField = "\x08\x90\x03\x0c"
	checksumMagic = "\xffCRC32C\xff" // not UTF-8, since other footers end with text

	ChecksumTailBytes = len(checksumMagic) + crc32.Size + 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of data, as Thrift stores it.
func Checksum(data []byte) int32 { return int32(crc32.Checksum(data, castagnoli)) }

// CheckChecksum compares data with its stored checksum, if it has one.
func CheckChecksum(env *format.Env, data []byte, stored compact.Optional[int32], what string) error {
	if !stored.Valid || env.SkipChecksums {
		return nil
	}
	if got := Checksum(data); got != stored.Value {
		return fault.Corrupt("the checksum of the %s is %08x, and %08x is stored", what, uint32(got), uint32(stored.Value))
	}
	return nil
}

// AppendOwnChecksum adds the checksum of some encoded structs to the last of them.
func AppendOwnChecksum(structs []byte) []byte {
	data := structs[:len(structs)-1] // without the stop byte
	data = append(data, checksumField+checksumMagic...)
	data = binary.BigEndian.AppendUint32(data, uint32(Checksum(data)))
	return append(data, 0)
}

// HasOwnChecksum reports whether data has checksumMagic in its place.
func HasOwnChecksum(data []byte) bool {
	at := len(data) - ChecksumTailBytes
	return at >= 0 && bytes.HasPrefix(data[at:], []byte(checksumMagic))
}

// CheckOwnChecksum checks a footer or an index file, if it ends with a checksum.
func CheckOwnChecksum(env *format.Env, data []byte, what string) error {
	if !HasOwnChecksum(data) || env.SkipChecksums {
		return nil
	}
	if data[len(data)-1] != 0 {
		return fault.Corrupt("the %s does not end after its checksum", what)
	}
	at := len(data) - crc32.Size - 1
	stored := int32(binary.BigEndian.Uint32(data[at:]))
	return CheckChecksum(env, data[:at], compact.Some(stored), what)
}

// ChecksumMissing reports the lack of a checksum that has_checksums promises.
func ChecksumMissing(what string) error {
	return fault.Corrupt("the checksum of the %s is missing: the file is truncated, damaged or still being written", what)
}
