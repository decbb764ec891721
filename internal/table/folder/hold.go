package folder

import (
	"cmp"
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

	spilled   []int64 // offsets of blocks
	blocks    []*column.Batch
	lastBytes int64 // of the last block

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
	like  *column.Batch // if block is new, and follows a full one
}

func (s *scatter) measure(l *Layout, b *column.Batch) []int64 {
	s.sizes = spill.RowSizes(s.sizes, l.project(&s.stored, b))
	return s.sizes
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

// hold adds some rows to the blocks of their partitions, and then writes what is due.
func (w *Writer) hold(b *column.Batch, from, to int) error {
	s := &w.scatter
	w.divide(b, from, to)
	s.moves = s.moves[:0]
	var due []*partition
	for _, p := range s.touched {
		w.total.add(p.usage, -1)
		w.plan(p)
		w.total.add(p.usage, 1)
		if w.isDue(p) {
			due = append(due, p)
		}
	}
	workers := 1
	if (to-from)*len(w.stored) >= 16<<10 {
		workers = w.Concurrency
	}
	_ = parallel.Each(len(w.stored), workers, func(c int) error {
		for _, m := range s.moves {
			if m.like != nil {
				spill.Reserve(&m.block.Columns[c], &m.like.Columns[c])
			}
			vec.Gather(&m.block.Columns[c], &s.stored.Columns[c], m.slots, vec.Own)
		}
		return nil
	})
	clear(s.moves)
	if err := w.drain(due, endGroup); err != nil {
		return err
	}
	return w.relieve()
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

// plan finds room in p's blocks for its slots.
func (w *Writer) plan(p *partition) {
	s := &w.scatter
	for len(p.slots) > 0 {
		var full *column.Batch
		if n := len(p.blocks); n > 0 && (p.blocks[n-1].Len == blockRows || p.lastBytes >= w.sizes.block) {
			full = p.blocks[n-1]
		}
		if full != nil || len(p.blocks) == 0 {
			w.addBlock(p)
		}
		block := p.blocks[len(p.blocks)-1]
		n, bytes := 0, int64(0)
		for n < len(p.slots) && block.Len+n < blockRows && p.lastBytes+bytes < w.sizes.block {
			bytes += s.sizes[p.slots[n]]
			n++
		}
		s.moves = append(s.moves, move{block, p.slots[:n], full})
		block.Len += n
		p.slots = p.slots[n:]
		p.lastBytes += bytes
		p.pending += bytes
		p.memory += bytes + bytes/4 // a vector that has grown has room to spare
	}
	p.slots = nil
}

// addBlock starts a first block small, since most partitions of many never fill one.
func (w *Writer) addBlock(p *partition) {
	p.memory += w.sizes.emptyBlock
	if len(p.blocks) == 1 {
		p.memory += p.lastBytes // from now on the last block has its full size
	}
	p.lastBytes = 0
	n := len(w.spare)
	if n == 0 || len(p.blocks) == 0 {
		p.blocks = append(p.blocks, column.NewBatch(w.Stored))
		return
	}
	w.spare[n-1].Reset()
	p.blocks = append(p.blocks, w.spare[n-1])
	w.spare = slices.Delete(w.spare, n-1, n)
}

// recycle keeps the blocks that were full, as far as there is room for them.
func (w *Writer) recycle(blocks []*column.Batch) {
	for _, b := range blocks[:max(len(blocks)-1, 0)] {
		if int64(len(w.spare)+1)*w.sizes.block <= w.sizes.held/8 && spill.Capacity(b.Columns) <= 2*w.sizes.block {
			w.spare = append(w.spare, b)
		}
	}
}

// relieve brings the memory and the temporary file back within their limits.
func (w *Writer) relieve() error {
	if w.total.index > w.sizes.index {
		return w.endAll()
	}
	if w.total.memory <= w.sizes.held {
		return nil
	}
	// Taking the largest first makes the fewest groups and blocks.
	bySize := slices.Clone(w.partitions)
	slices.SortStableFunc(bySize, func(p, q *partition) int { return cmp.Compare(q.memory, p.memory) })
	var useful []*partition
	left := w.total.memory
	for _, p := range bySize {
		if left <= w.sizes.held/2 {
			break
		}
		left -= p.memory
		if p.pending >= w.sizes.useful {
			useful = append(useful, p)
		} else if err := w.spillBlocks(p); err != nil {
			return err
		}
	}
	// The file only grows, so once most of it has been read the rest is written too.
	if w.spill != nil && w.spill.Size() > 1<<30+4*w.total.spilledBytes {
		useful = w.partitions
	}
	return w.drain(useful, endGroup)
}

func (w *Writer) spillBlocks(p *partition) (err error) {
	if w.spill == nil {
		w.spill, err = spill.Create(cmp.Or(w.TempDir, w.place.Dir()), w.Encryption != nil)
		if err != nil {
			return err
		}
	}
	for _, b := range p.blocks {
		p.spilled = append(p.spilled, w.spill.Size())
		if err := w.spill.Write(b); err != nil {
			return err
		}
	}
	w.total.add(p.usage, -1)
	p.index += offsetBytes * int64(len(p.blocks))
	p.spilledBytes = p.pending
	p.memory = 0
	w.total.add(p.usage, 1)
	w.recycle(p.blocks)
	p.blocks = nil
	return nil
}

// offsetBytes is the place of a spilled block, in a slice that may be half empty.
const offsetBytes = 16
