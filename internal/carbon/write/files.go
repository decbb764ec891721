package write

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/version"
)

// A fileWriter writes blocklets into one data file after another, and then
// their index.
type fileWriter struct {
	create     format.Creator
	compressor string
	sorted     bool
	metadata   func(format.Storage) ([]format.KeyValue, error)
	entries    []carbondata.ColumnSchema

	task   string // in the files' names, as is
	stamp  int64
	total  int64 // bytes in all the files
	files  int   // that have been started
	file   io.WriteCloser
	buffer *bufio.Writer
	offset int64
	footer carbondata.FileFooter3
	blocks []byte // of the index
	bytes  []byte // for encoding
}

// suffix returns the part of a name that a writer's files share.
func (f *fileWriter) suffix() string {
	return f.task + "_batchno0-0-null-" + strconv.FormatInt(f.stamp, 10)
}

func (f *fileWriter) dataName() string {
	return fmt.Sprintf("part-%d-%s.%s%s", f.files-1, f.suffix(), f.compressor, encoding.DataSuffix)
}

func (f *fileWriter) segmentInfo() carbondata.SegmentInfo {
	return carbondata.SegmentInfo{NumCols: int32(len(f.entries))}
}

func (f *fileWriter) open(name string) (err error) {
	f.file, err = f.create(name)
	if err != nil {
		f.file = nil
		return err
	}
	f.offset = 0
	if f.buffer == nil {
		f.buffer = bufio.NewWriterSize(nil, 64<<10)
	}
	f.buffer.Reset(f.file)
	return nil
}

func (f *fileWriter) write(b []byte) error {
	n, err := f.buffer.Write(b)
	f.offset += int64(n)
	f.total += int64(n)
	return err
}

// writeStruct returns the checksum of what it wrote.
func (f *fileWriter) writeStruct(v compact.Struct) (crc int32, err error) {
	f.bytes, err = compact.Append(f.bytes[:0], v)
	if err != nil {
		return 0, err
	}
	return encoding.Checksum(f.bytes), f.write(f.bytes)
}

// shut ends the open file with some last bytes.
func (f *fileWriter) shut(last []byte) error {
	file := f.file
	f.file = nil
	if err := cmp.Or(f.write(last), f.buffer.Flush()); err != nil {
		return err
	}
	return file.Close()
}

// startData opens the next data file, unless one is open.
func (f *fileWriter) startData() error {
	if f.file != nil {
		return nil
	}
	f.files++
	if err := f.open(f.dataName()); err != nil {
		return err
	}
	f.footer = carbondata.FileFooter3{SegmentInfo: f.segmentInfo(), IsSort: compact.Some(f.sorted), BlockletInfoList3: []carbondata.BlockletInfo3{}}
	crc, err := f.writeStruct(&carbondata.FileHeader{
		Version: encoding.FormatVersion, ColumnSchema: f.entries, IsFooterPresent: compact.Some(true), HasChecksums: compact.Some(true),
	})
	f.footer.HeaderCRC = compact.Some(crc)
	return err
}

// writeBlocklet writes the chunks of the targets, whose pages have those rows.
func (f *fileWriter) writeBlocklet(targets []*target, pageRows []int32) error {
	if err := f.startData(); err != nil {
		return err
	}
	info := carbondata.BlockletInfo3{DimensionOffsets: f.offset, NumberNumberOfPages: int32(len(pageRows)), RowCountInPage: pageRows}
	for _, rows := range pageRows {
		info.NumRows += rows
	}
	bounds := new(carbondata.BlockletMinMaxIndex)
	for _, t := range targets {
		start := f.offset
		var crc int32
		var err error
		if len(t.header.DataChunkList) > 0 { // the first member of a group has its chunk
			crc, err = f.writeStruct(&t.header)
		}
		if err != nil {
			return err
		}
		info.ChunkHeaderCRC = append(info.ChunkHeaderCRC, crc)
		info.ColumnDataChunksOffsets = append(info.ColumnDataChunksOffsets, start)
		info.ColumnDataChunksLength = append(info.ColumnDataChunksLength, int32(f.offset-start))
		if err := f.write(t.data); err != nil {
			return err
		}
		t.addBounds(bounds, t.span)
		if t.dimension() {
			info.DimensionOffsets = f.offset
		}
	}
	info.MeasureOffsets = f.offset
	keys := &carbondata.BlockletBTreeIndex{StartKey: []byte(encoding.ExactKey), EndKey: []byte(encoding.ExactKey)}
	f.footer.NumRows += int64(info.NumRows)
	f.footer.BlockletInfoList3 = append(f.footer.BlockletInfoList3, info)
	f.footer.BlockletIndexList = append(f.footer.BlockletIndexList, carbondata.BlockletIndex{MinMaxIndex: bounds, BTreeIndex: keys})
	return nil
}

// extraInfo returns the pairs of a footer: the writer's name, and then the caller's.
func (f *fileWriter) extraInfo() ([]compact.Entry[string, string], error) {
	entries := []compact.Entry[string, string]{{Key: encoding.WrittenByKey, Value: encoding.OurName + " " + version.String()}}
	if f.metadata == nil {
		return entries, nil
	}
	pairs, err := f.metadata(nil)
	for _, kv := range pairs {
		entries = append(entries, compact.Entry[string, string]{Key: kv.Key, Value: kv.Value})
	}
	return entries, err
}

// endData writes the footer of the open data file, and notes it for the index.
func (f *fileWriter) endData() (err error) {
	if f.file == nil {
		return nil
	}
	f.footer.ExtraInfo, err = f.extraInfo()
	if err != nil {
		return err
	}
	footerAt := f.offset
	footer, err := compact.Append(f.bytes[:0], &f.footer)
	if err != nil {
		return err
	}
	if err := f.shut(binary.BigEndian.AppendUint64(encoding.AppendOwnChecksum(footer), uint64(footerAt))); err != nil {
		return err
	}
	for i := 0; err == nil && i < len(f.footer.BlockletInfoList3); i++ {
		f.blocks, err = compact.Append(f.blocks, &carbondata.BlockIndex{
			NumRows: f.footer.NumRows, FileName: f.dataName(), Offset: footerAt, FileSize: compact.Some(f.offset),
			BlockIndex: f.footer.BlockletIndexList[i], BlockletInfo: &f.footer.BlockletInfoList3[i],
		})
	}
	return err
}

func (f *fileWriter) writeIndex() error {
	if err := f.open(f.suffix() + encoding.IndexSuffix); err != nil {
		return err
	}
	header := &carbondata.IndexHeader{
		Version: encoding.FormatVersion, TableColumns: f.entries, SegmentInfo: f.segmentInfo(), BucketID: compact.Some[int32](0), IsSort: compact.Some(f.sorted),
		HasChecksums: compact.Some(true),
		// File.Metadata cannot report a damaged footer, so it must not depend on one.
		ExtraInfo: f.footer.ExtraInfo,
	}
	index, err := compact.Append(f.bytes[:0], header)
	if err != nil {
		return err
	}
	return f.shut(encoding.AppendOwnChecksum(append(index, f.blocks...)))
}
