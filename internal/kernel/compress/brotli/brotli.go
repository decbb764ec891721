// Package brotli decodes Brotli streams (RFC 7932), whole buffers at a time.
// The output buffer is the window. Large windows and shared dictionaries, which
// are extensions, are not supported.
//
// Section numbers in comments are the RFC's.
package brotli

import (
	"errors"
	"sync"
)

var (
	errTruncated  = errors.New("brotli: input ends early")
	errTrailing   = errors.New("brotli: input goes on after the stream")
	errWindow     = errors.New("brotli: invalid window size")
	errHeader     = errors.New("brotli: corrupt meta-block header")
	errPadding    = errors.New("brotli: padding is not zero")
	errCode       = errors.New("brotli: corrupt prefix code")
	errContextMap = errors.New("brotli: corrupt context map")
	errCommand    = errors.New("brotli: command overruns its meta-block")
	errDistance   = errors.New("brotli: invalid distance")
	errTooLong    = errors.New("brotli: data is longer than expected")
	errTooShort   = errors.New("brotli: data is shorter than expected")
)

type decoder struct {
	bitReader
	window    int
	distances [4]int // the last first

	// The current meta-block's header.
	literalBlocks, commandBlocks, distanceBlocks blocks
	literalCodes, commandCodes, distanceCodes    []code
	literalMap, distanceMap                      []uint8
	modes                                        [256]uint8
	postfix                                      uint
	direct                                       int

	// Scratch space.
	lengths             [maxAlphabet]uint8
	lengthCode, mapCode code
	word                []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode fills dst, which must have the stream's decoded length.
func Decode(dst, src []byte) error {
	d := decoders.Get().(*decoder)
	d.bitReader = bitReader{src: src}
	err := d.stream(dst)
	if d.overrun() {
		err = errTruncated
	}
	d.src = nil
	decoders.Put(d)
	return err
}

func (d *decoder) stream(dst []byte) (err error) {
	d.window, err = d.readWindow()
	if err != nil {
		return err
	}
	d.distances = [4]int{4, 11, 15, 16}
	at := 0
	for last := false; !last; {
		last = d.read(1) == 1
		if last && d.read(1) == 1 {
			break
		}
		at, err = d.metaBlock(dst, at, last)
		if err != nil {
			return err
		}
	}
	switch _, err := d.bytes(0); {
	case err != nil:
		return err
	case d.offset() < len(d.src):
		return errTrailing
	case at < len(dst):
		return errTooShort
	}
	return nil
}

// readWindow reads the stream's header (9.1).
func (d *decoder) readWindow() (int, error) {
	log := 16
	if d.read(1) == 1 {
		log = 17 + d.read(3)
		if log == 17 {
			if n := d.read(3); n == 1 {
				return 0, errWindow
			} else if n > 1 {
				log = 8 + n
			}
		}
	}
	return 1<<log - 16, nil
}

// metaBlock decodes a meta-block to dst[at:] and returns where it ends (9.2).
func (d *decoder) metaBlock(dst []byte, at int, last bool) (end int, err error) {
	nibbles := uint(4 + d.read(2))
	if nibbles == 7 {
		return at, d.skipMetadata()
	}
	size := d.read(4 * nibbles)
	if nibbles > 4 && size>>(4*nibbles-4) == 0 {
		return 0, errHeader
	}
	size++
	if size > len(dst)-at {
		return 0, errTooLong
	}
	if !last && d.read(1) == 1 {
		stored, err := d.bytes(size)
		return at + copy(dst[at:], stored), err
	}
	if err := d.readHeader(); err != nil {
		return 0, err
	}
	return at + size, d.commands(dst[:at+size], at)
}

func (d *decoder) skipMetadata() error {
	reserved, width := d.read(1), uint(8*d.read(2))
	size := d.read(width)
	if reserved != 0 || width > 8 && size>>(width-8) == 0 {
		return errHeader
	}
	if width > 0 {
		size++
	}
	_, err := d.bytes(size)
	return err
}

// readHeader reads the codes of a compressed meta-block (9.2).
func (d *decoder) readHeader() error {
	for _, b := range [...]*blocks{&d.literalBlocks, &d.commandBlocks, &d.distanceBlocks} {
		if err := d.readBlocks(b); err != nil {
			return err
		}
	}
	d.postfix = uint(d.read(2))
	d.direct = d.read(4) << d.postfix
	for i := range d.literalBlocks.types {
		d.modes[i] = uint8(d.read(2))
	}
	literalTrees, err := d.readContextMap(&d.literalMap, literalContexts*d.literalBlocks.types)
	if err != nil {
		return err
	}
	distanceTrees, err := d.readContextMap(&d.distanceMap, distanceContexts*d.distanceBlocks.types)
	if err != nil {
		return err
	}
	if err := d.readCodes(&d.literalCodes, literalTrees, 256); err != nil {
		return err
	}
	if err := d.readCodes(&d.commandCodes, d.commandBlocks.types, maxAlphabet); err != nil {
		return err
	}
	return d.readCodes(&d.distanceCodes, distanceTrees, recentCodes+d.direct+48<<d.postfix)
}
