// Package read reads CarbonData files and tables for the scan engine.
package read

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// A File is the metadata of one data file, and a [format.File].
type File struct {
	*layout
	blocklets []blocklet
	sorted    bool
	footerAt  int64
	indexed   bool // the metadata came from an index file
	metadata  func() []format.KeyValue
	room      *cacheRoom
}

// A blocklet is what the footer or the index says of one.
type blocklet struct {
	info   *carbondata.BlockletInfo3
	bounds *carbondata.BlockletMinMaxIndex // nil if there are none
	exact  bool                            // see exactKey
	cached []atomic.Pointer[chunk]
}

// StartsWithHeader reports whether head could be the first bytes of a data file.
func StartsWithHeader(head []byte) bool { return len(head) >= 3 && head[0] == 0x15 && head[2] == 0x19 }

// Open reads the header and footer of one data file.
func Open(env *format.Env) (*File, error) { return open(env, newCacheRoom(env.Budget)) }

func open(env *format.Env, room *cacheRoom) (*File, error) {
	header, footer, footerAt, err := ReadHeaderAndFooter(env)
	if err != nil {
		return nil, err
	}
	l, err := newLayout(header.ColumnSchema)
	if err != nil {
		return nil, err
	}
	metadata := userMetadata(footer.ExtraInfo)
	f := &File{layout: l, sorted: footer.IsSort.Value, footerAt: footerAt, room: room, metadata: func() []format.KeyValue { return metadata }}
	if len(footer.BlockletIndexList) != len(footer.BlockletInfoList3) {
		err = fault.Corrupt("the footer describes %d blocklets and indexes %d", len(footer.BlockletInfoList3), len(footer.BlockletIndexList))
	}
	for i := 0; err == nil && i < len(footer.BlockletInfoList3); i++ {
		err = f.addBlocklet(&footer.BlockletInfoList3[i], &footer.BlockletIndexList[i])
	}
	if err == nil {
		err = f.checkRows(footer.NumRows)
	}
	if err != nil {
		return nil, fault.AtOffset(err, footerAt)
	}
	return f, nil
}

func userMetadata(extraInfo []compact.Entry[string, string]) (all []format.KeyValue) {
	// Only the first pair of ours is the writer's own. Java adds its version anywhere.
	ours := len(extraInfo) > 0 && extraInfo[0].Key == encoding.WrittenByKey && strings.HasPrefix(extraInfo[0].Value, encoding.OurName)
	for i, e := range extraInfo {
		if ours && i > 0 || e.Key != encoding.WrittenByKey && e.Key != encoding.VersionKey {
			all = append(all, format.KeyValue{Key: e.Key, Value: e.Value})
		}
	}
	return all
}

// readOwned returns n bytes of the file in new memory.
func readOwned(env *format.Env, offset, n int64) ([]byte, error) {
	if err := env.Fits(n); err != nil {
		return nil, fault.AtOffset(err, offset)
	}
	data := make([]byte, n)
	return data, env.ReadAt(data, offset)
}

var errShort = errors.New("ends early")

// decodeOwned reads one struct, which borrows from data alone.
func decodeOwned(b *memory.Budget, data []byte, v compact.Struct, what string) (int, error) {
	return decodeWith(new(compact.Decoder), b, data, v, what)
}

func decodeWith(d *compact.Decoder, b *memory.Budget, data []byte, v compact.Struct, what string) (int, error) {
	d.MaxMemory = min(b.Limit(), wire.DenseMemory(len(data)))
	n, err := d.Decode(data, v)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, compact.ErrLimit):
		return 0, fault.Limit("the %s: %v", what, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return 0, fault.Corrupt("the %s %w: %v", what, errShort, err)
	}
	return 0, fault.Corrupt("the %s: %v", what, err)
}

// addBlocklet checks that a blocklet's chunks follow the one before, in order.
func (f *File) addBlocklet(info *carbondata.BlockletInfo3, index *carbondata.BlockletIndex) error {
	fail := func(format string, args ...any) error {
		return fault.InPart(fault.Corrupt(format, args...), blockletName(len(f.blocklets)))
	}
	chunks, pages := len(f.entries), int64(info.NumberNumberOfPages)
	if len(info.ColumnDataChunksOffsets) != chunks || len(info.ColumnDataChunksLength) != chunks {
		return fail("%d chunk offsets and %d lengths for %d columns", len(info.ColumnDataChunksOffsets), len(info.ColumnDataChunksLength), chunks)
	}
	if n := len(info.ChunkHeaderCRC); n > 0 && n != chunks {
		return fail("%d checksums for %d columns", n, chunks)
	}
	if info.NumRows < 0 || int64(info.NumRows) > pages*encoding.MaxPageRows || pages > int64(info.ColumnDataChunksLength[0]) {
		return fail("%d rows in %d pages", info.NumRows, pages)
	}
	if len(info.RowCountInPage) > 0 && int64(len(info.RowCountInPage)) != pages {
		return fail("%d row counts for %d pages", len(info.RowCountInPage), pages)
	}
	end := int64(0)
	if n := len(f.blocklets); n > 0 {
		end = f.blocklets[n-1].info.MeasureOffsets
	}
	for i, offset := range info.ColumnDataChunksOffsets {
		if offset < end || offset > f.footerAt || info.ColumnDataChunksLength[i] < 0 {
			return fault.InColumn(fail("a chunk at offset %d is out of place", offset), f.entries[i].ColumnName)
		}
		end = offset + int64(info.ColumnDataChunksLength[i])
	}
	if info.MeasureOffsets < end || info.MeasureOffsets > f.footerAt {
		return fail("its end, at offset %d, is out of place", info.MeasureOffsets)
	}
	b := blocklet{info: info, bounds: index.MinMaxIndex, cached: make([]atomic.Pointer[chunk], chunks)}
	b.exact = index.BTreeIndex != nil && string(index.BTreeIndex.StartKey) == encoding.ExactKey
	if b.bounds != nil && (len(b.bounds.MinValues) != chunks || len(b.bounds.MaxValues) != chunks) {
		b.bounds = nil
	}
	f.blocklets = append(f.blocklets, b)
	return nil
}

func (f *File) checkRows(stated int64) error {
	var rows int64
	for i := range f.blocklets {
		rows += f.Rows(i)
	}
	if rows != stated {
		return fault.Corrupt("the blocklets have %d rows, and the file says %d", rows, stated)
	}
	return nil
}

// extent returns where chunk i lies, header and pages.
func (b *blocklet) extent(i int) format.Extent {
	offsets, end := b.info.ColumnDataChunksOffsets, b.info.MeasureOffsets
	if i+1 < len(offsets) {
		end = offsets[i+1]
	}
	return format.Extent{Offset: offsets[i], Length: end - offsets[i]}
}

// checkChunkHeader compares the stored header of chunk i with its checksum.
func (b *blocklet) checkChunkHeader(env *format.Env, i int, data []byte) error {
	if len(b.info.ChunkHeaderCRC) == 0 {
		return nil
	}
	return encoding.CheckChecksum(env, data, compact.Some(b.info.ChunkHeaderCRC[i]), "chunk's header")
}

func blockletName(i int) string { return "blocklet " + strconv.Itoa(i) }

// Schema returns the columns in the order that the user declared them.
func (f *File) Schema() column.Schema { return f.schema }

// Metadata returns the footer's entries, apart from those that name the writer.
func (f *File) Metadata() []format.KeyValue { return f.metadata() }

// Groups returns the number of blocklets.
func (f *File) Groups() int { return len(f.blocklets) }

// Rows returns the number of rows in a blocklet.
func (f *File) Rows(i int) int64 { return int64(f.blocklets[i].info.NumRows) }

// Open starts reading a blocklet.
func (f *File) Open(i int, env *format.Env) (format.Group, error) {
	return &group{blocklet: &f.blocklets[i], file: f, index: i, env: env}, nil
}
