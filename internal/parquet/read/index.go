package read

import (
	"errors"
	"slices"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// maxCachedIndexes is the bytes of page indexes that a file keeps between scans.
const maxCachedIndexes = 32 << 20

// An indexCache holds what has been read of a file's page indexes.
type indexCache struct {
	mu      sync.Mutex
	entries map[indexKey]any
	size    int64
	refuted map[indexKey]bool // offset indexes that a scan has found to be wrong
}

type indexKey struct {
	group, leaf int
	module      crypt.Module
}

// cached returns the chunk's index of that kind, from load the first time.
func cached[T any](c *chunk, m crypt.Module, load func() (*T, int64, error)) (*T, error) {
	cache, key := &c.file.indexes, indexKey{c.group, c.index, m}
	cache.mu.Lock()
	entry, ok := cache.entries[key].(*T)
	cache.mu.Unlock()
	if ok {
		return entry, nil
	}
	entry, size, err := load()
	if err != nil {
		return nil, err
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	const overhead = 256
	cache.size += size + overhead
	if cache.entries == nil || cache.size > maxCachedIndexes {
		cache.entries, cache.size = map[indexKey]any{}, size+overhead
	}
	cache.entries[key] = entry
	return entry, nil
}

// withIndex decodes the struct at e into v, and lends it to use.
func (c *chunk) withIndex(env *format.Env, e format.Extent, m crypt.Module, v compact.Struct, use func() error) error {
	d, w := metaDecoders.Get().(*metaDecoder), window{env: env}
	defer metaDecoders.Put(d)
	defer w.close()
	_, err := w.read(e.Offset, e.Length, 0)
	if err == nil {
		_, err = w.decode(&d.Decoder, v, e.Offset, e.Offset+e.Length, c.cipher(), m, 0)
	}
	if err == nil {
		err = use()
	}
	return fault.AtOffset(err, e.Offset)
}

// An offsetIndex says where the data pages of a chunk lie.
type offsetIndex struct {
	offsets []int64
	sizes   []int32
	ends    []int64 // the row after each page
	// mayContinue says that some page of a list starts no row. Only that page can tell
	// whether it is empty, as pyarrow's may be, or continues a row, which is not allowed.
	mayContinue bool
}

func (x *offsetIndex) firstRow(page int) int64 {
	if page == 0 {
		return 0
	}
	return x.ends[page-1]
}

func (x *offsetIndex) pageOf(row int64) int {
	page, _ := slices.BinarySearch(x.ends, row+1)
	return page
}

// optional passes over the error of an index that is malformed, since a scan can do
// without one. In an encrypted chunk that error shows tampering.
func (c *chunk) optional(err error) error {
	if errors.Is(err, fault.ErrCorrupt) && c.key == nil {
		return nil
	}
	return err
}

// usableOffsetIndex returns nil if the chunk has none, or one that is or may be wrong.
func (c *chunk) usableOffsetIndex(env *format.Env) (*offsetIndex, error) {
	cache := &c.file.indexes
	cache.mu.Lock()
	refuted := cache.refuted[indexKey{c.group, c.index, crypt.OffsetIndex}]
	cache.mu.Unlock()
	if refuted {
		return nil, nil
	}
	x, err := c.readOffsetIndex(env)
	if x != nil && x.mayContinue {
		return nil, nil
	}
	return x, c.optional(err)
}

// blameIndex returns the error for pages that seem corrupt where the offset index has
// led. If they are, reading them without it says so.
func (c *chunk) blameIndex(err error) error {
	if err == nil || c.optional(err) != nil {
		return err
	}
	cache := &c.file.indexes
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.refuted == nil {
		cache.refuted = map[indexKey]bool{}
	}
	cache.refuted[indexKey{c.group, c.index, crypt.OffsetIndex}] = true
	return format.ErrWrongIndex
}

// readOffsetIndex returns nil if the chunk has none.
func (c *chunk) readOffsetIndex(env *format.Env) (*offsetIndex, error) {
	if c.offsetIndex.Offset <= 0 || c.offsetIndex.Length <= 0 || c.rows == 0 || c.file.has(offsetIndexes, c.leaf) {
		return nil, nil
	}
	return cached(c, crypt.OffsetIndex, func() (x *offsetIndex, size int64, err error) {
		var stored parquet.OffsetIndex
		err = c.withIndex(env, c.offsetIndex, crypt.OffsetIndex, &stored, func() error {
			x, err = c.checkOffsetIndex(stored.PageLocations)
			return err
		})
		return x, 20 * int64(len(stored.PageLocations)), err
	})
}

func (c *chunk) checkOffsetIndex(pages []parquet.PageLocation) (*offsetIndex, error) {
	n := len(pages)
	if n == 0 {
		return nil, nil
	}
	if c.hasDictionary && pages[0].Offset == c.start {
		return nil, fault.Corrupt("the offset index lists the dictionary as a data page")
	}
	both := make([]int64, 2*n)
	x := &offsetIndex{offsets: both[:n], ends: both[n:], sizes: make([]int32, n)}
	row, free := c.rows, c.end
	for i, p := range slices.Backward(pages) {
		if p.FirstRowIndex > row || p.FirstRowIndex < 0 || i == 0 && p.FirstRowIndex != 0 ||
			p.Offset < c.start || p.CompressedPageSize <= 0 || p.Offset > free-int64(p.CompressedPageSize) {
			return nil, fault.Corrupt("page %d of the offset index is out of order, or outside its chunk", i)
		}
		x.mayContinue = x.mayContinue || p.FirstRowIndex == row && c.maxRep > 0
		x.offsets[i] = p.Offset
		x.sizes[i] = p.CompressedPageSize
		x.ends[i] = row
		row, free = p.FirstRowIndex, p.Offset
	}
	return x, nil
}

// wantsFew reports whether rows are a small part of the chunk.
func (c *chunk) wantsFew(rows format.Ranges) bool { return rows.Count() <= c.rows/8 }

// needsDictionary reports whether the first page of rows is likely to be coded.
func (c *chunk) needsDictionary(x *offsetIndex, rows format.Ranges) bool {
	return x.offsets[0] > c.start && len(rows) > 0 && (c.codedPages < 0 || x.pageOf(rows[0].Start) < c.codedPages)
}

// readColumnIndex returns the bounds of the pages in x, or nil if there are none.
func (c *chunk) readColumnIndex(env *format.Env, x *offsetIndex) (*format.Bounds, error) {
	if x == nil || c.columnIndex.Offset <= 0 || c.columnIndex.Length <= 0 {
		return nil, nil
	}
	return cached(c, crypt.ColumnIndex, func() (b *format.Bounds, size int64, err error) {
		var stored parquet.ColumnIndex
		err = c.withIndex(env, c.columnIndex, crypt.ColumnIndex, &stored, func() error {
			n := len(x.ends)
			if len(stored.NullPages) != n || len(stored.MinValues) != n || len(stored.MaxValues) != n {
				return fault.Corrupt("the column index does not have the offset index's %d pages", n)
			}
			b = c.file.boundsOfPages(c.index, &stored, x)
			size = vec.Size(&b.Min) + vec.Size(&b.Max)
			return nil
		})
		return b, size, err
	})
}
