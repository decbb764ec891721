package read

import (
	"path"
	"slices"
	"strings"

	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// readIndexFile adds what a plain or merged index file says to described.
func (t *tableOpener) readIndexFile(name string, described map[string]*part) error {
	return t.dir.Read(t.ctx, name, func(env *format.Env) error {
		data, err := readOwned(env, 0, env.Size())
		plain := [][]byte{data}
		if err == nil && path.Ext(name) == encoding.MergedSuffix {
			_, plain, err = splitMerged(env.Budget, data)
		}
		for i := 0; err == nil && i < len(plain); i++ {
			err = t.parseIndex(env, name, plain[i], described)
		}
		return err
	})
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
func (t *tableOpener) parseIndex(env *format.Env, name string, data []byte, described map[string]*part) error {
	var header carbondata.IndexHeader
	at, err := decodeIndexHeader(env, data, &header)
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
	rows, parts := map[string]int64{}, map[string]*part{}
	for at < len(data) {
		block := new(carbondata.BlockIndex)
		n, err := decodeOwned(t.dir.Budget(), data[at:], block, "index")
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
			p = &part{Name: path.Base(name), Size: block.FileSize.Value, File: f}
			parts[file] = p
			described[file] = p
			rows[file] = block.NumRows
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
