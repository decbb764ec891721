// Codec times the codecs beside the usual Go libraries, on the pages of the
// first row group of the benchmark table and of the flights file.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/colophon/colophon/bench/internal/lineitem"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/internal/kernel/compress"
)

var byColumn = flag.Bool("columns", false, "time each column alone")

func main() {
	flag.Parse()
	defer measure.Finish()
	each("", readPages(lineitem.Parquet("snappy"), compress.Snappy), runLZ)
	each("", readPages(lineitem.Parquet("zstd"), compress.Zstd), runZstd)
	if path, ok := lineitem.Flights(); ok {
		each(", flights", readPages(path, compress.Zstd), runZstd)
	}
}

// each runs a suite on all the pages, or on each column's.
func each(name string, pages []page, run func(suffix string, pages []page)) {
	for len(pages) > 0 {
		n, suffix := len(pages), name
		if *byColumn {
			suffix += ", " + pages[0].column
			if i := slices.IndexFunc(pages, func(p page) bool { return p.column != pages[0].column }); i > 0 {
				n = i
			}
		}
		run(suffix, pages[:n])
		pages = pages[n:]
	}
}

type (
	encoder func(buf, src []byte) []byte
	decoder func(dst, src []byte)
)

// compareDecode times both sides on the stream of each page.
func compareDecode(job string, pages []page, c compress.Codec, peer string, theirs decoder, stream func(page) []byte) {
	if !measure.Selected(job, "colophon") && !measure.Selected(job, peer) {
		return
	}
	var streams [][]byte
	for _, p := range pages {
		streams = append(streams, stream(p))
	}
	ours := func(dst, src []byte) { measure.Check(compress.Decode(c, dst, src)) }
	measure.Compare(job, decodeCase(peer, pages, streams, theirs), decodeCase("colophon", pages, streams, ours))
}

func ours(c compress.Codec, level compress.Level) encoder {
	return func(buf, src []byte) []byte { return compress.Encode(c, level, buf[:0], src) }
}

func runZstd(suffix string, pages []page) {
	r := measure.Must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))
	defer r.Close()
	theirs := func(dst, src []byte) { measure.Must(r.DecodeAll(src, dst[:0])) }
	fast := ours(compress.Zstd, compress.Fast)
	compareDecode("Zstandard decode, the file's pages"+suffix, pages, compress.Zstd, "klauspost", theirs, func(p page) []byte { return p.stored })
	compareDecode("Zstandard decode, our pages"+suffix, pages, compress.Zstd, "klauspost", theirs, func(p page) []byte { return fast(nil, p.plain) })
	level := func(level zstd.EncoderLevel) measure.Case { // with parquet-go's other options
		w := measure.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false)))
		return encodeCase("klauspost "+level.String(), pages, func(buf, src []byte) []byte { return w.EncodeAll(src, buf[:0]) })
	}
	measure.Compare("Zstandard encode"+suffix,
		level(zstd.SpeedDefault), level(zstd.SpeedFastest), level(zstd.SpeedBetterCompression),
		encodeCase("colophon fast", pages, fast), encodeCase("colophon tight", pages, ours(compress.Zstd, compress.Tight)))
}

func runLZ(suffix string, pages []page) {
	decode := func(job string, c compress.Codec, peer string, theirs decoder, stream func(page) []byte) {
		compareDecode(job+suffix, pages, c, peer, theirs, stream)
	}
	theirSnappy := func(dst, src []byte) { measure.Must(snappy.Decode(dst, src)) }
	decode("Snappy decode, pyarrow's pages", compress.Snappy, "klauspost", theirSnappy, func(p page) []byte { return p.stored })
	decode("Snappy decode, our pages", compress.Snappy, "klauspost", theirSnappy, func(p page) []byte { return ours(compress.Snappy, compress.Fast)(nil, p.plain) })
	measure.Compare("Snappy encode"+suffix,
		encodeCase("klauspost snappy", pages, snappy.Encode),
		encodeCase("klauspost s2.EncodeSnappy", pages, s2.EncodeSnappy),
		encodeCase("colophon", pages, ours(compress.Snappy, compress.Fast)))

	var c lz4.Compressor
	theirLZ4 := func(buf, src []byte) []byte { return buf[:measure.Must(c.CompressBlock(src, buf))] }
	decode("LZ4 decode", compress.LZ4, "pierrec",
		func(dst, src []byte) { measure.Must(lz4.UncompressBlock(src, dst)) },
		func(p page) []byte { return theirLZ4(make([]byte, lz4.CompressBlockBound(len(p.plain))), p.plain) })
	measure.Compare("LZ4 encode"+suffix, encodeCase("pierrec", pages, theirLZ4), encodeCase("colophon", pages, ours(compress.LZ4, compress.Fast)))

	var gr gzip.Reader
	gw := gzip.NewWriter(nil)
	theirGzip := func(buf, src []byte) []byte {
		b := bytes.NewBuffer(buf[:0])
		gw.Reset(b)
		measure.Must(gw.Write(src))
		measure.Check(gw.Close())
		return b.Bytes()
	}
	decode("gzip decode", compress.Gzip, "klauspost", func(dst, src []byte) {
		measure.Check(gr.Reset(bytes.NewReader(src)))
		measure.Must(io.ReadFull(&gr, dst))
	}, func(p page) []byte { return theirGzip(nil, p.plain) })
	measure.Compare("gzip encode"+suffix, encodeCase("klauspost", pages, theirGzip), encodeCase("colophon", pages, ours(compress.Gzip, compress.Fast)))

	r := brotli.NewReader(nil)
	decode("Brotli decode", compress.Brotli, "andybalholm", func(dst, src []byte) {
		measure.Check(r.Reset(bytes.NewReader(src)))
		measure.Must(io.ReadFull(r, dst))
	}, brotliStream)
}

func brotliStream(p page) []byte {
	var b bytes.Buffer
	w := brotli.NewWriterLevel(&b, 5)
	measure.Must(w.Write(p.plain))
	measure.Check(w.Close())
	return b.Bytes()
}

// buffer has room for any of the pages, encoded or not.
func buffer(pages []page) []byte {
	return make([]byte, 1024+2*len(slices.MaxFunc(pages, func(a, b page) int { return len(a.plain) - len(b.plain) }).plain))
}

func decodeCase(peer string, pages []page, streams [][]byte, decode decoder) measure.Case {
	buf := buffer(pages)
	for i, p := range pages {
		decode(buf[:len(p.plain)], streams[i])
		if !bytes.HasPrefix(buf, p.plain) {
			log.Fatalf("%s decodes a page of %s wrongly", peer, p.column)
		}
	}
	return measure.Case{Peer: peer, Run: func() {
		for i, p := range pages {
			decode(buf[:len(p.plain)], streams[i])
		}
	}}
}

func encodeCase(peer string, pages []page, encode encoder) measure.Case {
	buf := buffer(pages)
	var in, out int
	return measure.Case{
		Peer: peer,
		Run: func() {
			in, out = 0, 0
			for _, p := range pages {
				in, out = in+len(p.plain), out+len(encode(buf, p.plain))
			}
		},
		Note: func() string { return fmt.Sprintf("%d to %d bytes", in, out) },
	}
}
