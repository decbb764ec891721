package table

import (
	"context"
	"io/fs"
	"regexp"
	"slices"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// An unreadLog is the catalog of a table format whose log is not read. It refuses the
// folders, in which hive would list dead files as well.
type unreadLog struct {
	name   string
	marker string         // the entry that holds the log, if there is one
	proof  string         // a pattern that something must match as well, if the marker's name is common
	folder *regexp.Regexp // or else the name of a folder of data,
	file   *regexp.Regexp // or of a data file
}

var (
	deltaLake   = unreadLog{name: "Delta Lake", marker: "_delta_log"}
	hudi        = unreadLog{name: "Hudi", marker: ".hoodie"}
	sparkStream = unreadLog{name: "Spark streaming", marker: "_spark_metadata"}
	iceberg     = unreadLog{name: "Iceberg", marker: "metadata", proof: "metadata/*.metadata.json*"}
	paimon      = unreadLog{name: "Paimon", marker: "snapshot", proof: "schema/schema-[0-9]*"}
	hiveACID    = unreadLog{name: "Hive ACID", folder: regexp.MustCompile(`^(base_\d{7}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$`)}
	duckLake    = unreadLog{name: "DuckLake", file: regexp.MustCompile(`^ducklake-[-0-9a-f]{36}(-delete)?\.parquet$`)}
)

func (l unreadLog) Claims(dir format.Folder, entries []fs.DirEntry) bool {
	return l.hasName(dir) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == l.marker && l.isProved(dir) || l.file != nil && l.file.MatchString(e.Name())
	})
}

func (l unreadLog) Encloses(dir format.Folder, entries []fs.DirEntry) bool {
	if l.marker == "" {
		return l.Claims(dir, entries)
	}
	_, err := fs.Stat(dir, l.marker)
	return err == nil && l.isProved(dir)
}

func (l unreadLog) hasName(dir format.Folder) bool {
	return l.folder != nil && l.folder.MatchString(dir.Name())
}

func (l unreadLog) isProved(dir format.Folder) bool {
	if l.proof == "" {
		return true
	}
	found, _ := fs.Glob(dir, l.proof)
	return len(found) > 0
}

func (unreadLog) Role(string) format.Role { return format.Unrelated }

func (l unreadLog) List(context.Context, format.Folder, []fs.DirEntry) ([]format.Entry, error) {
	return nil, fault.Unsupported("the files belong to a table of %s, whose log says which rows are live, and is not read; "+
		"one file can be named, and OpenSources takes those that another library has chosen", l.name)
}
