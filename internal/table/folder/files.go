package folder

import (
	"io"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/table/spill"
	"github.com/colophon/colophon/internal/vec"
)

// An output is the files of one partition.
type output struct {
	out       format.FileWriter // nil between files
	part      publish.Part      // the last that out has made
	fileBytes int64             // that out has stored
	groups    int64             // that it has ended
	nextFile  int64
	ratio     float64 // of stored bytes to those of rows, in the last group
}

// An ending is how far a partition's rows are taken.
type ending bool

const (
	endGroup ending = false // and the file, if that is full
	endFile  ending = true
)

// A loader is one worker's memory for spilled blocks.
type loader struct {
	spill.Reader
	block *column.Batch
}

// isDue reports whether p has the rows for a group, or for the rest of its file.
func (w *Writer) isDue(p *partition) bool {
	return p.pending >= min(w.sizes.group, w.sizes.room(p.fileBytes, p.ratio))
}

// stream gives some rows straight to the file of a table that has no partitions.
func (w *Writer) stream(b *column.Batch, from, to int, bytes int64) error {
	if to-from < b.Len {
		s := &w.scatter
		if s.piece == nil {
			s.piece = column.NewBatch(w.Stored)
		}
		s.piece.Reset()
		s.piece.Len = to - from
		for c := range b.Columns {
			vec.AppendRange(&s.piece.Columns[c], &b.Columns[c], from, to, vec.Share)
		}
		b = s.piece
	}
	p := w.partitionAt("")
	p.pending += bytes
	w.total.pending += bytes
	err := w.startFile(p)
	if err == nil {
		err = p.out.Write(b)
	}
	if err != nil || !w.isDue(p) {
		return err
	}
	return w.drain(w.partitions, endGroup)
}

// drain encodes all the rows of some partitions. It takes few enough at a time that their
// writers fit in memory.
func (w *Writer) drain(partitions []*partition, end ending) error {
	atOnce := int(max(1, w.sizes.writers/2/w.sizes.writerBytes(1)))
	for some := range slices.Chunk(partitions, atOnce) {
		if err := w.drainAtOnce(some, end); err != nil {
			return err
		}
		if err := w.endIdleFiles(); err != nil {
			return err
		}
	}
	if w.spill != nil && w.total.spilledBytes == 0 {
		w.spill.Remove()
		w.spill = nil
	}
	return nil
}

func (w *Writer) drainAtOnce(partitions []*partition, end ending) error {
	partitions = slices.DeleteFunc(slices.Clone(partitions), func(p *partition) bool { return p.pending == 0 && (p.out == nil || end == endGroup) })
	for _, p := range partitions {
		w.total.add(p.usage, -1)
	}
	err := w.workers.Each(len(partitions), true, func(i int, l *loader) error {
		if w.Stop != nil && w.Stop() != nil {
			return w.Stop()
		}
		p := partitions[i]
		err := w.encode(p, l, max(1, w.Concurrency/len(partitions)))
		if err == nil {
			err = w.end(p, end)
		}
		return fault.InPart(err, p.label())
	})
	if err != nil {
		return err
	}
	w.open = slices.DeleteFunc(w.open, func(p *partition) bool { return slices.Contains(partitions, p) })
	for _, p := range partitions {
		w.dropBlocks(p)
		p.index -= offsetBytes * int64(len(p.spilled))
		p.spilled = nil
		p.spilledBytes = 0
		w.total.add(p.usage, 1)
		w.ratio = p.ratio
		if p.out != nil {
			w.open = append(w.open, p)
		}
	}
	return nil
}

func (p *partition) label() string {
	if p.folder == "" {
		return ""
	}
	return "partition " + p.folder[:len(p.folder)-1]
}

// endIdleFiles ends the files that have waited longest, until the rest are within their memory.
func (w *Writer) endIdleFiles() error {
	n := 0
	for left := w.total.writers; left > w.sizes.writers/2; n++ {
		left -= w.open[n].writers
	}
	return w.drainAtOnce(w.open[:n], endFile)
}

// encode gives p's blocks to its file.
func (w *Writer) encode(p *partition, l *loader, workers int) error {
	if len(p.spilled)+len(p.blocks) == 0 {
		return nil
	}
	if err := w.startFile(p); err != nil {
		return err
	}
	p.out.SetConcurrency(workers)
	if l.block == nil && len(p.spilled) > 0 {
		l.block = column.NewBatch(w.Stored)
	}
	for _, offset := range p.spilled {
		if _, err := l.Read(w.spill, l.block, offset); err != nil {
			return err
		}
		if err := p.out.Write(l.block); err != nil {
			return err
		}
	}
	for _, b := range p.blocks {
		if err := p.out.Write(b); err != nil {
			return err
		}
	}
	return nil
}

// startFile does nothing if p has a file.
func (w *Writer) startFile(p *partition) (err error) {
	if p.out != nil {
		return nil
	}
	create := func(name string) (_ io.WriteCloser, err error) {
		p.part, err = w.place.Create(p.folder + name)
		return p.part, err
	}
	p.out, err = w.Model.Another(create, w.tags.tag(p.nextFile))
	p.nextFile++
	return err
}

// end ends p's group, and its file if that is asked for or it is full.
func (w *Writer) end(p *partition, end ending) error {
	if err := p.out.Flush(); err != nil {
		return err
	}
	stored, _ := p.out.Size()
	if p.pending > 0 {
		p.ratio = float64(max(stored-p.fileBytes, 1)) / float64(p.pending)
	}
	p.stored += stored - p.fileBytes
	p.fileBytes = stored
	p.pending = 0
	p.groups++
	p.writers = w.sizes.writerBytes(p.groups)
	if end == endGroup && !w.sizes.isFull(stored) {
		if len(w.keys) > 0 {
			p.out.SetConcurrency(1)
			p.writers += p.part.Release()
		}
		return nil
	}
	out := p.out
	if w.Append {
		p.stored = 0
	}
	p.writers = 0
	p.output = output{nextFile: p.nextFile, ratio: p.ratio}
	return out.Close()
}
