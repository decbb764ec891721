package folder

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// A partition is the rows of one folder that are yet to be encoded, and its file.
type partition struct {
	folder string // empty, or ending in a slash
	usage

	spilled    []int64 // offsets of blocks
	blocks     []*column.Batch
	blockBytes int64 // that the last block is meant to take
	room       int64 // what is left of those
	lastUse    int64 // the writer's epoch when it got rows
	wasIdle    bool  // drainIdle has taken it for finished

	slots []int32 // its rows in the step in hand

	output
}

// usage is what partitions take, in bytes.
type usage struct {
	pending      int64 // rows that are in no group that has ended
	spilledBytes int64 // those of them that are in the temporary file
	memory       int64 // blocks
	index        int64 // the partition itself
	stored       int64 // files that are not published
	writers      int64 // the state of files
}

func (u *usage) add(v usage, sign int64) {
	u.pending += sign * v.pending
	u.spilledBytes += sign * v.spilledBytes
	u.memory += sign * v.memory
	u.index += sign * v.index
	u.stored += sign * v.stored
	u.writers += sign * v.writers
}

// A scatter is the memory for dividing rows among partitions.
type scatter struct {
	stored  column.Batch
	piece   *column.Batch
	sizes   []int64 // of each row of the batch
	data    []byte
	offsets []int32
	codes   []uint32
	slots   []int32
	touched []*partition
	moves   []move
}

// A move is some rows on their way into a block.
type move struct {
	block *column.Batch
	slots []int32
	like  *column.Batch // if block is new, the full one before it
	times int           // that block is as large as like
}

func (w *Writer) partitionAt(folder string) *partition {
	p := w.byFolder[folder]
	if p == nil {
		p = &partition{folder: folder, output: output{nextFile: w.tags.first, ratio: w.ratio}}
		p.index = partitionBytes + 2*int64(len(folder))
		w.total.index += p.index
		w.byFolder[folder] = p
		w.partitions = append(w.partitions, p)
	}
	return p
}

// hold adds some rows of b, whose rows have those sizes, to the blocks of their partitions, and
// writes what is due.
func (w *Writer) hold(b *column.Batch, from, to int, sizes []int64) error {
	s := &w.scatter
	s.sizes = sizes
	w.project(&s.stored, b)
	w.divide(b, from, to)
	w.stage.isWanted = len(s.touched) > manyPartitions
	for len(s.touched) > 0 {
		if err := w.drain(w.holdStep(), endGroup); err != nil {
			return err
		}
		if err := w.freeBlocks(); err != nil {
			return err
		}
	}
	if w.total.index > w.sizes.index {
		return w.endAll()
	}
	if w.epochBytes > w.sizes.held/16 {
		return w.drainIdle()
	}
	return nil
}

// holdStep moves up to a step of each partition's slots into its blocks, as far as memory
// allows, and returns the partitions that are then due.
func (w *Writer) holdStep() (due []*partition) {
	s := &w.scatter
	rows := 0
	for _, p := range s.touched {
		if rows > 0 && w.total.memory > w.sizes.held {
			break
		}
		w.total.add(p.usage, -1)
		rows += w.plan(p)
		w.total.add(p.usage, 1)
		p.lastUse = w.epoch
		w.revisits = w.revisits || p.wasIdle
		if w.isDue(p) {
			due = append(due, p)
		}
	}
	s.touched = slices.DeleteFunc(s.touched, func(p *partition) bool { return p.slots == nil })
	workers := 1
	if rows*len(w.stored) >= 16<<10 {
		workers = w.Concurrency
	}
	_ = parallel.Each(len(w.stored), workers, func(c int) error {
		for i := range s.moves {
			s.moves[i].copy(c, &s.stored.Columns[c])
		}
		return nil
	})
	s.moves = slices.Delete(s.moves, 0, len(s.moves))
	return due
}

// copy moves column c.
func (m *move) copy(c int, src *column.Vector) {
	dst := &m.block.Columns[c]
	if m.like != nil {
		spill.Reserve(dst, &m.like.Columns[c], m.times)
	}
	first, n := int(m.slots[0]), len(m.slots)
	if src.Dict == nil && int(m.slots[n-1]) == first+n-1 {
		vec.AppendRange(dst, src, first, first+n, vec.Own)
	} else {
		vec.Gather(dst, src, m.slots, vec.Own)
	}
}

// divide lists the partitions of some rows, and gives each its slots.
func (w *Writer) divide(b *column.Batch, from, to int) {
	s := &w.scatter
	s.data, s.offsets = w.spellKeys(s.data[:0], append(s.offsets[:0], 0), b, from, to)
	s.codes = vec.Resize(s.codes, to-from)
	w.spelled.Encode(s.codes, s.data, s.offsets)
	s.touched = s.touched[:0]
	s.slots = vec.Resize(s.slots, to-from)
	// A counting sort. At first only the length of a partition's slots means anything.
	for i, code := range s.codes {
		if int(code) == len(w.byCode) {
			w.byCode = append(w.byCode, w.partitionAt(w.folderOf(b, from+i)))
		}
		p := w.byCode[code]
		if p.slots == nil {
			s.touched = append(s.touched, p)
		}
		p.slots = s.slots[:len(p.slots)+1]
	}
	rest := s.slots
	for _, p := range s.touched {
		n := len(p.slots)
		p.slots, rest = rest[:0], rest[n:]
	}
	for i, code := range s.codes {
		p := w.byCode[code]
		p.slots = append(p.slots, int32(from+i))
	}
}

// plan finds room in p's blocks for a step of its slots, and returns how many those are.
func (w *Writer) plan(p *partition) (rows int) {
	s := &w.scatter
	end := p.pending + w.sizes.step
	for len(p.slots) > 0 && p.pending < end {
		var m move
		if p.room <= 0 {
			m = w.addBlock(p)
		}
		n, bytes := 0, int64(0)
		for n < len(p.slots) && bytes < min(p.room, end-p.pending) {
			bytes += s.sizes[p.slots[n]]
			n++
		}
		m.block = p.blocks[len(p.blocks)-1]
		m.block.Len += n
		m.slots, p.slots = p.slots[:n], p.slots[n:]
		s.moves = append(s.moves, m)
		p.room -= bytes
		p.pending += bytes
		w.epochBytes += bytes
		rows += n
		switch {
		case len(p.blocks) == 1:
			p.memory += 2 * bytes // it grows by doubling
		case p.room < 0:
			p.memory -= p.room
		}
	}
	if len(p.slots) == 0 {
		p.slots = nil
	}
	return rows
}

// smallBlocks is how many of a partition's first blocks have less than the full size.
const smallBlocks = 4

// addBlock starts a first block small, since most partitions of many never fill one. Each other
// is twice as large as the last, up to the full size, and gets all its memory at once.
func (w *Writer) addBlock(p *partition) (m move) {
	p.memory += w.sizes.emptyBlock
	if len(p.blocks) == 0 {
		p.blockBytes = w.sizes.block >> smallBlocks
	} else {
		filled := p.blockBytes - p.room
		p.blockBytes = min(2*p.blockBytes, w.sizes.block)
		p.memory += p.blockBytes + p.blockBytes/16
		m.like = p.blocks[len(p.blocks)-1]
		m.times = int((p.blockBytes + p.blockBytes/16) / filled) // none, after a huge row
	}
	p.room = p.blockBytes
	n := len(w.spare)
	if n == 0 || p.blockBytes < w.sizes.block {
		p.blocks = append(p.blocks, column.NewBatch(w.Stored))
		return m
	}
	w.spare[n-1].Reset()
	p.blocks = append(p.blocks, w.spare[n-1])
	w.spare = slices.Delete(w.spare, n-1, n)
	return m
}

// dropBlocks keeps those of full size for other rows, as far as there is room for them.
func (w *Writer) dropBlocks(p *partition) {
	for _, b := range p.blocks[min(smallBlocks, len(p.blocks)):] {
		if int64(len(w.spare)+1)*w.sizes.block <= w.sizes.held/8 && spill.Capacity(b.Columns) <= 2*w.sizes.block {
			w.spare = append(w.spare, b)
		}
	}
	p.blocks = nil
	p.room = 0
	p.memory = 0
}
