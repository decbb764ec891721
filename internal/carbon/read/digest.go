package read

import "github.com/colophon/colophon/internal/kernel/xxhash"

// digest returns a hash of where the chunks lie, of their checksums, and of the bounds.
func (f *File) digest() (hash uint64) {
	add := func(word uint64) { hash = xxhash.Uint64(hash ^ word) }
	for _, b := range f.blocklets {
		add(uint64(b.info.NumRows))
		for _, offset := range b.info.ColumnDataChunksOffsets {
			add(uint64(offset))
		}
		for _, crc := range b.info.ChunkHeaderCRC {
			add(uint64(crc))
		}
		if b.bounds == nil {
			continue
		}
		for _, values := range [][][]byte{b.bounds.MinValues, b.bounds.MaxValues} {
			for _, value := range values {
				add(xxhash.Sum64(value))
			}
		}
	}
	return hash
}
