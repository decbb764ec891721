package write

import (
	"cmp"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// The memory limit is divided so. The open row group may take half, and its dictionaries and
// Bloom filters a quarter; either ends the group when it is reached. The rest is for what stays
// until the file ends, and only that can fail. It is counted from the rows alone, so success does
// not depend on the workers. Their number follows the limit, which keeps their scratch small beside it.
const (
	// columnBytes is the state of a leaf and its chunk, and their part of the last groupRecord.
	columnBytes = 2 << 10
	// recordBytes is a groupRecord, in a slice that may be half empty.
	recordBytes = 160
	// entryBytes is what a table takes at most for an entry of a dictionary, besides its value.
	entryBytes = 48
	// hashBytes is a key for a Bloom filter, in a slice with room to spare, and its part of the filter.
	hashBytes = 12
	// leastShare lets a small limit mean small row groups, and no more than that.
	leastShare = 2 << 20

	// limitPerWorker is how much of the limit each worker needs to be there.
	limitPerWorker = 16 << 20
	// backlogPerWorker is the bytes of pages that may wait for each worker.
	backlogPerWorker = 2 << 20
)

// withinMemory lowers RowGroupBytes to what MemoryLimit allows. If that is enough, a
// size that is left open stays so, which lets row groups be copied.
func withinMemory(o format.WriteOptions) format.WriteOptions {
	o.MemoryLimit = memory.NewBudget(o.MemoryLimit).Limit()
	most := max(o.MemoryLimit/2, 1)
	if cmp.Or(o.RowGroupBytes, defaultRowGroupBytes) > most {
		o.RowGroupBytes = most
	}
	return o
}

// workersWithin returns how many of the wanted workers a memory limit allows.
func workersWithin(wanted int, limit int64) int {
	return int(max(1, min(int64(wanted), 1024, limit/limitPerWorker)))
}

// keep counts bytes that stay until the file ends.
func (w *Writer) keep(n int64) error {
	o := &w.options
	w.kept += n
	if w.kept > max(o.MemoryLimit-o.MemoryLimit/4-o.RowGroupBytes, leastShare) {
		return fault.Limit("%d columns in %d row groups need %d bytes for their state and the footer, too much of the memory limit of %d; raise MemoryLimit (--memory-limit)",
			len(w.layout.leaves), max(len(w.groups), 1), w.kept, o.MemoryLimit)
	}
	return nil
}

// dictionariesAreFull reports whether the row group should end, because of one dictionary, or
// of all together with the keys that wait for Bloom filters.
func (w *Writer) dictionariesAreFull() bool {
	var size int64
	for _, c := range w.chunks {
		if c.outgrown() {
			return true
		}
		size += int64(len(c.hashes)) * hashBytes
		if n := c.entries.len(); n > 0 && !w.KeptCategories(c.leaf.number) { // a new group would start with those again
			size += int64(n)*entryBytes + int64(c.dictionaryBytes())
		}
	}
	return size > max(w.options.MemoryLimit/4, leastShare)
}
