package read

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// The files of a transactional table, which is how Spark keeps one.
const (
	metadataFolder = "Metadata"
	schemaFile     = metadataFolder + "/schema"
	statusFile     = metadataFolder + "/tablestatus"
	segmentsFolder = metadataFolder + "/segments/"
	segmentPrefix  = "Fact/Part0/Segment_"
)

// A segment is one load of a table, as its status file describes it.
type segment struct {
	LoadName, LoadStatus string
	SegmentFile          string
	FileFormat, Path     string
	UpdateStatusFileName string
}

// A segmentFile lists the folders and the index files of a segment.
type segmentFile struct {
	LocationMap map[string]struct {
		Files         []string
		MergeFileName string
		Status        string
		IsRelative    bool
	}
}

// IsSparkTable reports whether a folder is the root of a transactional table.
func IsSparkTable(fsys fs.FS) bool {
	_, err := fs.Stat(fsys, schemaFile)
	return err == nil
}

// addSparkTable adds the files of the live segments, under the current schema.
func (t *tableOpener) addSparkTable() error {
	data, err := t.readFile(schemaFile)
	if err != nil {
		return err
	}
	var info carbondata.TableInfo
	if _, err := decodeOwned(t.dir.Budget(), data, &info, "table's schema"); err != nil {
		return fault.InFile(err, schemaFile)
	}
	visible := slices.DeleteFunc(info.FactTable.TableColumns, func(c carbondata.ColumnSchema) bool { return c.Invisible.Value })
	current, err := newLayout(visible)
	if err != nil {
		return fault.InFile(err, schemaFile)
	}
	status, err := t.statusFileName(info.FactTable.TableProperties)
	if err != nil {
		return err
	}
	var segments []segment
	if err := t.readJSON(status, &segments); err != nil && (!errors.Is(err, fs.ErrNotExist) || t.hasLoads()) {
		return err
	}
	if err := t.readUpdates(segments); err != nil {
		return err
	}
	for _, s := range segments {
		t.segment = s.LoadName
		if err := t.addSegment(s); err != nil {
			return fault.InFile(err, status)
		}
	}
	if len(t.parts) == 0 { // the schema's file stands for a table with no rows
		empty := &File{layout: current, metadata: func() []format.KeyValue { return nil }}
		t.parts = []part{{Name: schemaFile, File: empty}}
	}
	return t.evolve(current)
}

// hasLoads reports whether the table has more than its metadata. Until its first
// load it has no status file.
func (t *tableOpener) hasLoads() bool {
	data, _ := fs.Glob(t.dir, "*/*")
	return slices.ContainsFunc(data, func(name string) bool {
		dir, base := path.Split(name)
		return dir != "LockFiles/" && (dir != metadataFolder+"/" || base == "segments")
	})
}

// statusFileName returns the status file's path. A table that keeps several
// versions of it names the current one in a property.
func (t *tableOpener) statusFileName(properties []compact.Entry[string, string]) (string, error) {
	if version, _ := compact.Lookup(properties, "latestversion"); version != "" {
		return statusFile + "_" + version, nil
	}
	versions, err := fs.Glob(t.dir, statusFile+"_[0-9]*")
	if len(versions) > 0 {
		return slices.MaxFunc(versions, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }), nil
	}
	return statusFile, err
}

func (t *tableOpener) readJSON(name string, v any) error {
	data, err := t.readFile(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fault.InFile(fault.Corrupt("%v", err), name)
	}
	return nil
}

func (t *tableOpener) addSegment(s segment) error {
	switch s.LoadStatus {
	case "Success", "Partial Success", "Marked for Update":
	case "Compacted", "Marked for Delete", "Failure", "In Progress", "Overwrite In Progress":
		return nil
	case "Streaming", "Streaming Finish":
		return fault.Unsupported("segment %q is a streaming segment, which has rows in place of columns", s.LoadName)
	default:
		return fault.Unsupported("segment %q has the unknown status %q", s.LoadName, s.LoadStatus)
	}
	switch {
	case s.FileFormat != "" && !slices.Contains([]string{"columnar_v3", "carbondata", "carbon"}, strings.ToLower(s.FileFormat)):
		return fault.Unsupported("segment %q is in the format %q", s.LoadName, s.FileFormat)
	case s.Path != "":
		return fault.Unsupported("segment %q lies outside the table, in %q", s.LoadName, s.Path)
	case s.SegmentFile == "":
		return t.addFolder(segmentPrefix+s.LoadName, nil)
	}
	var file segmentFile
	if err := t.readJSON(segmentsFolder+s.SegmentFile, &file); err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(file.LocationMap)) {
		location := file.LocationMap[dir]
		if location.Status != "" && location.Status != "Success" {
			continue // a dropped partition
		}
		inside := path.Clean(strings.TrimPrefix(dir, "/"))
		if !location.IsRelative || !fs.ValidPath(inside) {
			return fault.Unsupported("segment %q lies outside the table, in %q", s.LoadName, dir)
		}
		indexes := []string{}
		if location.MergeFileName != "" {
			indexes = append(indexes, location.MergeFileName)
		}
		for _, name := range location.Files {
			// Index files that have been merged may still be listed.
			if _, err := fs.Stat(t.dir, path.Join(inside, name)); err == nil || location.MergeFileName == "" {
				indexes = append(indexes, name)
			}
		}
		if err := t.addFolder(inside, indexes); err != nil {
			return err
		}
	}
	return nil
}
