package read

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// ReadHeaderAndFooter returns the two ends of a data file, for the caller to keep,
// and says where the footer starts.
func ReadHeaderAndFooter(env *format.Env) (header *carbondata.FileHeader, footer *carbondata.FileFooter3, footerAt int64, err error) {
	footerAt, hasChecksum, err := findFooter(env)
	if err != nil {
		return nil, nil, 0, err
	}
	if hasChecksum && !env.SkipChecksums {
		// The footer comes first, as it has the header's checksum.
		footer, err = readCheckedFooter(env, footerAt)
		if err == nil {
			header, err = readCheckedHeader(env, footer, footerAt)
		}
		return header, footer, footerAt, err
	}
	header, err = readHeader(env)
	if err != nil {
		return nil, nil, 0, err
	}
	if header.HasChecksums.Value && !env.SkipChecksums {
		return nil, nil, 0, fault.AtOffset(encoding.ChecksumMissing("footer"), env.Size()-encoding.TrailerBytes)
	}
	footer, err = readFooter(env, footerAt)
	return header, footer, footerAt, err
}

// findFooter returns the offset that ends the file, unchecked, and whether a
// checksum comes before that.
func findFooter(in format.Input) (at int64, hasChecksum bool, err error) {
	if in.Size() < encoding.TrailerBytes {
		return 0, false, fault.Corrupt("%d bytes are too few for a CarbonData file", in.Size())
	}
	tail := make([]byte, min(int64(encoding.ChecksumTailBytes+encoding.TrailerBytes), in.Size()))
	if err := in.ReadAt(tail, in.Size()-int64(len(tail))); err != nil {
		return 0, false, err
	}
	end := len(tail) - encoding.TrailerBytes
	return int64(binary.BigEndian.Uint64(tail[end:])), encoding.HasOwnChecksum(tail[:end]), nil
}

// readHeader reads more and more of the file's start, until the header is whole.
func readHeader(env *format.Env) (*carbondata.FileHeader, error) {
	for n := min(4<<10, env.Size()); ; n = min(4*n, env.Size()) {
		data, err := readOwned(env, 0, n)
		if err != nil {
			return nil, err
		}
		header, err := parseHeader(env, data)
		if !errors.Is(err, errShort) || n == env.Size() {
			return header, err
		}
	}
}

// readCheckedHeader reads all that precedes the first chunk, or else the footer.
func readCheckedHeader(env *format.Env, footer *carbondata.FileFooter3, footerAt int64) (*carbondata.FileHeader, error) {
	end := footerAt
	if infos := footer.BlockletInfoList3; len(infos) > 0 && len(infos[0].ColumnDataChunksOffsets) > 0 {
		end = infos[0].ColumnDataChunksOffsets[0]
	}
	if end < 0 || end > footerAt {
		return nil, fault.AtOffset(fault.Corrupt("the first chunk, at offset %d, is out of place", end), footerAt)
	}
	data, err := readOwned(env, 0, end)
	if err != nil {
		return nil, err
	}
	if err := encoding.CheckChecksum(env, data, footer.HeaderCRC, "file's header"); err != nil {
		return nil, fault.AtOffset(err, 0)
	}
	return parseHeader(env, data)
}

// parseHeader decodes the header that data starts with.
func parseHeader(env *format.Env, data []byte) (*carbondata.FileHeader, error) {
	if !StartsWithHeader(data) {
		return nil, cmp.Or(RefuseOld(env), fault.AtOffset(fault.Corrupt("the file does not start with a CarbonData header"), 0))
	}
	header := new(carbondata.FileHeader)
	if _, err := decodeOwned(env.Budget, data, header, "header"); err != nil {
		return nil, fault.AtOffset(err, 0)
	}
	if header.SyncMarker != nil || header.IsFooterPresent.Valid && !header.IsFooterPresent.Value {
		return nil, fault.Unsupported("a CarbonData streaming segment, which has rows in place of columns")
	}
	return header, checkVersion(header.Version)
}

// RefuseOld returns an error that names the version if the file is of V1 or V2.
// These have no header, and a footer that starts with the version.
func RefuseOld(in format.Input) error {
	var b [2]byte
	footerAt, _, err := findFooter(in)
	if err == nil && in.ReadAt(b[:], footerAt) == nil && b[0] == 0x15 && (b[1] == 2 || b[1] == 4) {
		return checkVersion(int32(b[1] / 2))
	}
	return nil
}

func checkVersion(version int32) error {
	if version != encoding.FormatVersion {
		return fault.Unsupported("CarbonData format V%d: only V3 is read", version)
	}
	return nil
}

// readCheckedFooter reads a footer that is known to end with a checksum. A damaged
// offset that stays in range chooses other bytes, which then fail the check.
func readCheckedFooter(env *format.Env, at int64) (*carbondata.FileFooter3, error) {
	end := env.Size() - encoding.TrailerBytes
	if at <= 0 || at > end-int64(encoding.ChecksumTailBytes) {
		return nil, fault.AtOffset(fault.Corrupt("the footer's offset, %d, does not lie between the header and the footer's checksum", at), end)
	}
	return readFooter(env, at)
}

func readFooter(env *format.Env, at int64) (*carbondata.FileFooter3, error) {
	end := env.Size() - encoding.TrailerBytes
	if at <= 0 || at >= end {
		return nil, fault.AtOffset(fault.Corrupt("a CarbonData file with no footer: it is truncated, or still being written"), end)
	}
	data, err := readOwned(env, at, end-at)
	if err != nil {
		return nil, err
	}
	if err := encoding.CheckOwnChecksum(env, data, "footer"); err != nil {
		return nil, fault.AtOffset(err, at)
	}
	footer := new(carbondata.FileFooter3)
	n, err := decodeOwned(env.Budget, data, footer, "footer")
	if err == nil && n != len(data) {
		err = fault.Corrupt("the footer takes %d of its %d bytes", n, len(data))
	}
	return footer, fault.AtOffset(err, at)
}
