package read

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// A Part is one data file of a table.
type Part struct {
	Name string // a slash-separated path in the table's folder
	Size int64
	File *File
}

// IsTable reports whether a folder with these entries is a CarbonData table: it
// has data or index files, or perhaps the Metadata folder of a Spark table.
func IsTable(fsys fs.FS, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		if e.Name() == metadataFolder {
			return isSparkTable(fsys)
		}
		ext := suffix(e)
		return ext == encoding.DataSuffix || ext == encoding.IndexSuffix || ext == encoding.MergedSuffix
	})
}

// suffix returns the extension of a file that is not hidden, and else "".
func suffix(e fs.DirEntry) string {
	if e.IsDir() || e.Name()[0] == '.' || e.Name()[0] == '_' {
		return ""
	}
	return path.Ext(e.Name())
}

// A tableOpener gathers the parts of one table.
type tableOpener struct {
	fsys     fs.FS
	env      format.Env // has no Input
	counters *fetch.Counters
	room     *cacheRoom
	last     *layout // of the last index, which the next is likely to share
	parts    []Part
}

// OpenTable returns the live data files of a table, in reading order. It reads
// the index files, and opens a data file only if they do not describe it. The
// files of fsys must have a ReadAt method, and env needs no Input. An error's
// File is a path in fsys.
func OpenTable(fsys fs.FS, env format.Env, counters *fetch.Counters) ([]Part, error) {
	t := tableOpener{fsys: fsys, env: env, counters: counters, room: newCacheRoom(env.Budget)}
	var err error
	if isSparkTable(fsys) {
		err = t.addSparkTable()
	} else {
		err = t.addFolder(".", nil)
	}
	return t.parts, err
}

// readFile returns a whole file, if the budget allows.
func (t *tableOpener) readFile(name string) (data []byte, err error) {
	err = t.withFile(name, t.counters, func(env *format.Env) error {
		data, err = readOwned(env, 0, env.Size())
		return err
	})
	return data, err
}

func (t *tableOpener) withFile(name string, counters *fetch.Counters, use func(*format.Env) error) error {
	f, err := t.fsys.Open(name)
	if err != nil {
		return inFile(err, name)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return inFile(err, name)
	}
	at, ok := f.(io.ReaderAt)
	if !ok || !info.Mode().IsRegular() {
		return fault.InFile(fault.Unsupported("not a regular file"), name)
	}
	env := t.env
	env.Input = &fetch.Direct{Ctx: context.Background(), Source: io.NewSectionReader(at, 0, info.Size()), Counters: counters}
	return fault.InFile(use(&env), name)
}

// inFile names the file of an I/O error once.
func inFile(err error, name string) error {
	if e, ok := err.(*fs.PathError); ok {
		err = e.Err
	}
	if errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.ENAMETOOLONG) {
		err = fault.Corrupt("a table's file cannot have this name; the index or metadata that gives it may be damaged")
	}
	return fault.InFile(err, name)
}

// addFolder adds the data files that the named index files of dir describe. With
// no names it adds all of dir's data files, described or not.
func (t *tableOpener) addFolder(dir string, indexes []string) error {
	entries, err := fs.ReadDir(t.fsys, dir)
	if err != nil {
		return inFile(err, dir)
	}
	described, all := map[string]*Part{}, indexes == nil
	for _, e := range entries {
		switch ext := suffix(e); {
		case ext == encoding.DeltaSuffix:
			return fault.InFile(fault.Unsupported("a delete delta: rows have been deleted or updated, and that is not applied; compact the table first"), path.Join(dir, e.Name()))
		case ext == encoding.DataSuffix && all:
			described[e.Name()] = nil
		case (ext == encoding.IndexSuffix || ext == encoding.MergedSuffix) && all:
			indexes = append(indexes, e.Name())
		}
	}
	for _, name := range indexes {
		name = path.Join(dir, name)
		if err := t.readIndexFile(name, described); err != nil {
			return fault.InFile(err, name)
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(described), compareDataNames) {
		if err := t.addPart(path.Join(dir, name), described[name]); err != nil {
			return err
		}
	}
	return nil
}

// compareDataNames orders files by name, but part-9 before part-10, which keeps
// one writer's rows in the order that they were written.
func compareDataNames(a, b string) int {
	digits := func(name string) int { return strings.IndexByte(strings.TrimPrefix(name, "part-"), '-') }
	return cmp.Or(cmp.Compare(digits(a), digits(b)), strings.Compare(a, b))
}

// addPart adds a data file. What an index has said of it, if anything, is in p.
func (t *tableOpener) addPart(name string, p *Part) error {
	info, err := fs.Stat(t.fsys, name)
	switch {
	case p != nil && errors.Is(err, fs.ErrNotExist):
		return fault.InFile(fault.New(fs.ErrNotExist, "the index %s names this data file, which is missing", p.Name), name)
	case err != nil:
		return inFile(err, name)
	case p != nil && (p.Size > 0 && p.Size != info.Size() || p.File != nil && p.File.footerAt >= info.Size()-encoding.TrailerBytes):
		return fault.InFile(fault.Corrupt("its %d bytes are not the size that the index %s gives: it is truncated, or has been replaced", info.Size(), p.Name), name)
	}
	part := Part{Name: name, Size: info.Size()}
	if p != nil && p.File != nil {
		part.File = p.File
		if part.File.metadata == nil {
			part.File.metadata = sync.OnceValue(func() []format.KeyValue { return t.readMetadata(name, p.File.footerAt) })
		}
	} else {
		err = t.withFile(name, t.counters, func(env *format.Env) (err error) {
			part.File, err = open(env, t.room)
			return err
		})
	}
	t.parts = append(t.parts, part)
	return err
}

// readMetadata fetches the one thing that a footer has and Java's index lacks.
// A footer that cannot be read has none; Verify reports it.
func (t *tableOpener) readMetadata(name string, footerAt int64) (all []format.KeyValue) {
	_ = t.withFile(name, new(fetch.Counters), func(env *format.Env) error {
		footer, err := readFooter(env, footerAt)
		if err == nil {
			all = userMetadata(footer.ExtraInfo)
		}
		return err
	})
	return all
}

// readIndexFile adds what a plain or merged index file says to described.
func (t *tableOpener) readIndexFile(name string, described map[string]*Part) error {
	data, err := t.readFile(name)
	if err != nil {
		return err
	}
	if path.Ext(name) != encoding.MergedSuffix {
		return t.parseIndex(name, data, described)
	}
	_, plain, err := splitMerged(t.env.Budget, data)
	for i := 0; err == nil && i < len(plain); i++ {
		err = t.parseIndex(name, plain[i], described)
	}
	return err
}

// splitMerged returns the names and the bytes of the index files in a merged one.
func splitMerged(b *memory.Budget, data []byte) ([]string, [][]byte, error) {
	var header carbondata.MergedBlockIndexHeader
	var merged carbondata.MergedBlockIndex
	n, err := decodeOwned(b, data, &header, "merged index's header")
	if err == nil {
		_, err = decodeOwned(b, data[n:], &merged, "merged index")
	}
	if err == nil && len(header.FileNames) != len(merged.FileData) {
		err = fault.Corrupt("the merged index names %d files and holds %d", len(header.FileNames), len(merged.FileData))
	}
	return header.FileNames, merged.FileData, err
}

// decodeIndexHeader checks the whole of one writer's index against its checksum,
// and decodes the header. It returns the header's length.
func decodeIndexHeader(env *format.Env, data []byte, header *carbondata.IndexHeader) (int, error) {
	if err := encoding.CheckOwnChecksum(env, data, "index"); err != nil {
		return 0, err
	}
	n, err := decodeOwned(env.Budget, data, header, "index's header")
	if err == nil && header.HasChecksums.Value && !encoding.HasOwnChecksum(data) && !env.SkipChecksums {
		return 0, encoding.ChecksumMissing("index")
	}
	return n, err
}

// parseIndex reads one writer's index. A part's Name is for now that of the
// index, and its File is nil if the index is too old to stand for the footer.
func (t *tableOpener) parseIndex(name string, data []byte, described map[string]*Part) error {
	var header carbondata.IndexHeader
	at, err := decodeIndexHeader(&t.env, data, &header)
	if err == nil {
		err = checkVersion(header.Version)
	}
	if err == nil && (t.last == nil || !sameEntries(t.last.entries, header.TableColumns)) {
		t.last, err = newLayout(header.TableColumns)
	}
	if err != nil {
		return err
	}
	var metadata func() []format.KeyValue
	if header.ExtraInfo != nil {
		all := userMetadata(header.ExtraInfo)
		metadata = func() []format.KeyValue { return all }
	}
	rows, parts := map[string]int64{}, map[string]*Part{}
	for at < len(data) {
		block := new(carbondata.BlockIndex)
		n, err := decodeOwned(t.env.Budget, data[at:], block, "index")
		if err != nil {
			return fault.AtOffset(err, int64(at))
		}
		// Before version 1.2 the name was the whole path where the file was made.
		file := path.Base(block.FileName)
		if path.Ext(file) != encoding.DataSuffix || strings.Contains(file, `\`) {
			return fault.AtOffset(fault.Corrupt("the index names %q, which is not a data file", block.FileName), int64(at))
		}
		p := parts[file]
		if p == nil {
			f := &File{layout: t.last, sorted: header.IsSort.Value, footerAt: block.Offset, indexed: true, metadata: metadata, room: t.room}
			p = &Part{Name: path.Base(name), Size: block.FileSize.Value, File: f}
			parts[file], described[file], rows[file] = p, p, block.NumRows
		}
		if block.BlockletInfo == nil {
			p.File = nil
		} else if p.File != nil {
			if err := p.File.addBlocklet(block.BlockletInfo, &block.BlockIndex); err != nil {
				return fault.AtOffset(err, int64(at))
			}
		}
		at += n
	}
	for file, p := range parts {
		if p.File != nil {
			if err := p.File.checkRows(rows[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

func sameEntries(a, b []carbondata.ColumnSchema) bool {
	return slices.EqualFunc(a, b, func(x, y carbondata.ColumnSchema) bool { return x.Equal(&y) })
}
