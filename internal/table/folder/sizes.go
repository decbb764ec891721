package folder

import (
	"cmp"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
)

const (
	defaultFileBytes     = 1 << 30
	defaultAppendedBytes = 128 << 20
	defaultGroupBytes    = 64 << 20

	// partitionBytes is a partition, and its entries in the tables, without its name.
	partitionBytes = 400
	// leastShare lets a small limit mean more spilling, and no more than that.
	leastShare = 8 << 20
)

// sizes are the limits that follow from the options. None depends on the number of workers, so
// neither do the files. Bytes are those of rows in memory, unless they say otherwise.
type sizes struct {
	file   int64 // as it is stored
	group  int64
	useful int64 // a group's least, when memory is short
	step   int64 // the most that a partition gets before it is seen to be due
	block  int64

	// The memory limit is divided among these. The groups that are being encoded take the rest.
	held    int64 // blocks
	staged  int64
	index   int64 // partitions, and the places of their spilled blocks
	writers int64 // of files, between groups

	fileMemory  int64 // the limit of one writer
	filesAtOnce int   // that are encoded
	leaves      int64
	emptyBlock  int64
}

func newSizes(o *Options, l *Layout) sizes {
	limit := o.MemoryLimit
	s := sizes{
		file: cmp.Or(o.FileBytes, defaultFileBytes), fileMemory: limit, filesAtOnce: int(max(1, min(limit/(32<<20), 1024))),
		held: max(limit/8*3, leastShare), staged: min(max(limit, leastShare)/16, 64<<20), index: max(limit/8, 2*leastShare), writers: max(limit/8, leastShare),
		leaves: int64(format.Leaves(&column.Type{Kind: column.Struct, Fields: l.Stored.Fields})),
	}
	if o.Append && o.FileBytes == 0 {
		s.file = defaultAppendedBytes
	}
	s.file = min(s.file, 1<<56)
	// A group ends after the step that fills it, which must be before the format would end it.
	wanted := min(cmp.Or(o.RowGroupBytes, defaultGroupBytes), limit/4)
	s.step = max(min(wanted/8, s.file/8, 4<<20), 256)
	s.group = max(wanted-s.step-wanted/32, 1)
	s.useful = s.group / 4
	s.block = max(min(s.group/4, 256<<10), 1<<10)
	const vectorBytes = 256
	s.emptyBlock = 2 * vectorBytes * s.leaves // as many vectors again may be lists and structs
	return s
}

// room returns the bytes of rows that should fill a file that has stored so many, if they shrink
// by that ratio. It is capped, in case the next rows do not.
func (s *sizes) room(stored int64, ratio float64) int64 {
	return int64(min(float64(s.file-s.file/16-stored)/ratio, 8*float64(s.file)))
}

// isFull reports whether a file is close enough to its size.
func (s *sizes) isFull(stored int64) bool { return stored >= s.file-s.file/8 }

// writerBytes returns about what the writer of a file holds after so many groups.
func (s *sizes) writerBytes(groups int64) int64 { return 96<<10 + s.leaves*(4<<10+groups<<10) }
