package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/publish"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec/arrow"
)

// otherFormats are the extensions of files that no reader would take for Parquet.
var otherFormats = strings.Fields(`.arrow .arrows .feather .ipc .orc .avro .lance .vortex .h5 .hdf5 .nc .npy .npz .pkl .pickle .rds
	.dta .sav .sas7bdat .xls .xlsx .ods .db .duckdb .sqlite .sqlite3 .sql .geojson .gpkg .shp .txt .xml .html .yaml .yml .md .zip .tar`)

var otherCodecs = strings.Fields(".zst .zstd .bz2 .xz .lz4 .br .snappy")

// settleOutput chooses the format, and checks that the flags suit it.
func (f *convertFlags) settleOutput(flags *flag.FlagSet, out string) error {
	info, err := os.Stat(out)
	isFolder := err == nil && info.IsDir() || os.IsPathSeparator(out[len(out)-1])
	extension := strings.ToLower(filepath.Ext(filepath.Clean(out)))
	switch {
	case isWebURL(out):
		return usagef("OUT must be a local path, or a URL of a store such as s3://bucket/path")
	case hasTextName(out) || f.writesText():
		return f.settleText(flags, out, isFolder)
	case f.to == "" && slices.Contains(otherCodecs, extension) && hasTextName(out[:len(out)-len(extension)]):
		return usagef("OUT ends in %s, but convert compresses text only with gzip: end it in .gz, or write to - and pipe that", extension)
	case f.to == "" && slices.Contains(otherFormats, extension):
		return usagef("OUT ends in %s, but convert writes Parquet, CarbonData, CSV and JSON Lines; to use that name anyway, give --to", extension)
	case f.to == "" && extension == ".carbondata":
		f.to = "carbondata"
	case f.to == "parquet" && extension == ".carbondata":
		return usagef("OUT ends in .carbondata, and --to is parquet")
	case f.to != "carbondata" && isFolder && !f.splitsOutput():
		return usagef("OUT is a folder: name a Parquet file, or give --partition-by, --file-size or --to carbondata")
	}
	if f.splitsOutput() && (out == "-" || publish.IsStream(out)) {
		return usagef("--partition-by and --file-size make a folder, and OUT is a stream")
	}
	f.writer.Compression = compressions[f.compression]
	f.writer.Exclusive = !f.overwrite
	if f.encryptPath == "" {
		if err := refuse(flags, encryptedOnly, "needs --encrypt-keys"); err != nil {
			return err
		}
	}
	if f.to != "carbondata" {
		if f.writer.Tight && f.compression != "zstd" && f.compression != "gzip" {
			return usagef("--tight needs --compression zstd or gzip")
		}
		return refuse(flags, carbonOnly, "is for CarbonData, and OUT is Parquet")
	}
	f.writer.Format = columnar.CarbonData
	if c := f.writer.Compression; c == columnar.LZ4 || c == columnar.Uncompressed {
		return usagef("CarbonData's codecs are snappy, zstd and gzip")
	}
	return refuse(flags, parquetOnly, "is for Parquet, and OUT is CarbonData")
}

// splitsOutput reports whether the rows go into several files.
func (f *convertFlags) splitsOutput() bool {
	return len(f.writer.PartitionBy) > 0 || f.writer.FileBytes > 0
}

// streaming reports whether OUT is written through, so that nothing can be taken back.
func (c *conversion) streaming() bool { return c.out == "-" || publish.IsStream(c.out) }

// checkOutput refuses an OUT that would destroy or double anything.
func (c *conversion) checkOutput(operands []string) error {
	if c.outStore != nil {
		return c.checkStoreOutput()
	}
	if err := c.checkOutsideInputs(operands); err != nil {
		return err
	}
	target, err := os.Stat(c.out)
	if err != nil || c.out == "-" || !target.IsDir() && !target.Mode().IsRegular() {
		return nil // there is nothing to lose
	}
	if c.reads(target, operands) {
		return usagef("%s is also an input; write to another name, and rename that", c.out)
	}
	if !c.overwrite && !c.streaming() {
		return c.errExists()
	}
	return nil
}

func (c *conversion) errExists() error {
	return usagef("%s exists, and is OUT because it comes last: give --overwrite to replace it", c.out)
}

// checkStoreOutput is checkOutput for a store, which itself tells whether OUT exists.
func (c *conversion) checkStoreOutput() error {
	out := c.outStore.URL(".") + "/"
	if slices.ContainsFunc(c.inputFiles(), func(name string) bool { return strings.HasPrefix(name+"/", out) }) {
		return usagef("%s is also an input; write to another name", c.out)
	}
	for _, in := range c.operands {
		if store, ok := in.FS.(*objects.FS); ok && isInMatch(out, store.URL(".")) {
			return usagef("%s lies inside the input folder %s, which would then have each row twice", c.out, store.URL("."))
		}
	}
	return nil
}

// inputFiles returns the names of the text, and of the files of the tables that are open.
func (c *conversion) inputFiles() (names []string) {
	for text := range c.textSizes {
		names = append(names, text.Name)
	}
	for _, t := range c.tables() {
		for _, f := range t.Files {
			names = append(names, f.Name())
		}
	}
	return names
}

// isInMatch reports whether name lies below a folder that a pattern names or matches.
func isInMatch(name, pattern string) bool {
	name = strings.TrimSuffix(name, "/")
	for at := strings.LastIndexByte(name, '/'); at > 0; at = strings.LastIndexByte(name[:at], '/') {
		if matches, _ := path.Match(pattern, name[:at]); matches || pattern == name[:at] {
			return true
		}
	}
	return false
}

// checkOutsideInputs refuses an OUT in an input folder, where it would become part
// of the table.
func (c *conversion) checkOutsideInputs(operands []string) error {
	resolved, err := publish.Resolve(c.out)
	if err != nil || c.streaming() {
		return nil // creating it reports the error
	}
	for _, folder := range c.inputFolders(operands) {
		info, err := os.Stat(folder)
		if err == nil && (isWithin(filepath.Dir(resolved), info) || isWithin(filepath.Dir(filepath.Clean(c.out)), info)) {
			return usagef("%s lies inside the input folder %s, which would then have each row twice", c.out, folder)
		}
	}
	return nil
}

// inputFolders returns the folders that are read whole, and those below them that have
// data, since these may be links to anywhere.
func (c *conversion) inputFolders(operands []string) []string {
	folders := map[string]bool{}
	for _, operand := range operands {
		paths, _ := table.Matches(c.ctx, nil, operand) // opening has reported a bad pattern
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				folders[path] = true
			}
		}
	}
	for _, t := range c.tables() {
		for _, f := range t.Files {
			for dir, below := filepath.Dir(f.Name()), ""; dir != below; dir, below = filepath.Dir(dir), dir {
				if folders[dir] {
					folders[filepath.Dir(f.Name())] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// reads reports whether target is an input, a file of one, or a folder that holds one.
func (c *conversion) reads(target fs.FileInfo, operands []string) bool {
	if f, ok := c.stdin.(*os.File); ok && slices.Contains(operands, "-") {
		if info, err := f.Stat(); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	paths := append(slices.Clip(operands), c.schemaPath, c.encryptPath, c.keysPath)
	paths = append(paths, c.inputFiles()...)
	return slices.ContainsFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil && isWithin(path, target)
	})
}

// isWithin reports whether the file at path is target, or below it.
func isWithin(path string, target fs.FileInfo) bool {
	path, err := publish.Resolve(path)
	for below := ""; err == nil && path != below; below, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}

func (c *conversion) create(schema column.Schema) (*columnar.Writer, error) {
	// The writer learns of other units from the inputs' Arrow schemas.
	hasArrow := slices.ContainsFunc(c.tables(), func(t *table.Dataset) bool {
		return slices.ContainsFunc(t.Files, func(f *table.File) bool { return metadata.ArrowSchema(f.Stored) != "" })
	})
	if _, isGiven := c.writer.Metadata[arrow.Key]; !hasArrow && !isGiven {
		maps.Copy(c.writer.Metadata, metadata.DurationPairs(schema))
	}
	switch {
	case c.outStore != nil:
		w, err := columnar.CreateFS(c.ctx, c.outStore, ".", schema, &c.writer)
		if errors.Is(err, fs.ErrExist) && !c.overwrite {
			return nil, c.errExists()
		}
		return w, err
	case c.out == "-":
		return columnar.NewWriter(c.stdout, schema, &c.writer)
	case !c.streaming() || c.writer.Format == columnar.Parquet:
		return columnar.Create(c.out, schema, &c.writer)
	}
	// A stream takes one CarbonData file, where Create would make a folder.
	f, err := publish.OpenStream(c.out)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.out, err)
	}
	c.cleanup = append(c.cleanup, f.Close)
	return columnar.NewWriter(f, schema, &c.writer)
}
