package read

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// An update is what a table's update status says of one data file. UPDATE deletes rows,
// and writes the new ones to another file.
type update struct {
	SegmentName, BlockName, SegmentStatus string
	DeleteDeltaEndTimestamp               string
	DeltaFileStamps                       []string
}

type updateKey struct{ segment, block string }

// readUpdates reads the update status that segment 0 names, live or not.
func (t *tableOpener) readUpdates(segments []segment) error {
	t.updates = map[updateKey]update{}
	// Overwriting a partition puts a bare number there, which names no file.
	at := slices.IndexFunc(segments, func(s segment) bool {
		return s.LoadName == "0" && strings.HasPrefix(s.UpdateStatusFileName, "tableupdatestatus")
	})
	if at < 0 {
		return nil
	}
	var all []update
	err := t.readJSON(path.Join(metadataFolder, segments[at].UpdateStatusFileName), &all)
	for _, u := range all {
		t.updates[updateKey{u.SegmentName, u.BlockName}] = u
	}
	return err
}

// cutStamp splits the name of a data file or a delta into its block's name and its time.
func cutStamp(name string) (block, stamp string) {
	dash := max(0, strings.LastIndexByte(name, '-'))
	stamp, _, _ = strings.Cut(name[dash+1:], ".")
	return name[:dash], stamp
}

// deltaFiles are the names of a folder's deltas, by block.
type deltaFiles map[string][]string

func (d deltaFiles) add(name string) {
	block, _ := cutStamp(name)
	d[block] = append(d[block], name)
}

// deltasOf returns the deltas that count for a data file, or that all of it is deleted.
// In a table of Spark's, one that the status does not name is of a statement that failed.
func (t *tableOpener) deltasOf(name string, present deltaFiles) (deltas []string, isDead bool) {
	block, _ := cutStamp(name)
	if t.updates == nil {
		return present[block], false
	}
	u := t.updates[updateKey{t.segment, block}]
	stamps := u.DeltaFileStamps
	if len(stamps) == 0 && u.DeleteDeltaEndTimestamp != "" {
		stamps = []string{u.DeleteDeltaEndTimestamp}
	}
	for _, stamp := range stamps {
		deltas = append(deltas, block+"-"+stamp+encoding.DeltaSuffix)
	}
	return deltas, u.SegmentStatus == "Marked for Delete"
}

// A delta lists deleted rows, by blocklet and page.
type delta struct {
	BlockletDetailsMap map[string]struct {
		ID          string
		PageID      int
		DeletedRows []int64
	}
}

// applyDeltas notes the rows of p that any of the deltas beside it has.
func (t *tableOpener) applyDeltas(p *part, names []string) error {
	if len(names) == 0 {
		return nil
	}
	rows := make([][]int64, p.File.Groups())
	for _, name := range names {
		name = path.Join(path.Dir(p.Name), name)
		var d delta
		err := t.readJSON(name, &d)
		if errors.Is(err, fs.ErrNotExist) {
			err = fault.New(fs.ErrNotExist, "the update status names this delta, which is missing")
		}
		if err == nil {
			err = p.File.addDeleted(rows, &d)
		}
		if err != nil {
			return fault.InFile(err, name)
		}
	}
	p.deleted = make([]format.Ranges, len(rows))
	for i := range rows {
		slices.Sort(rows[i])
		for _, row := range rows[i] {
			p.deleted[i] = p.deleted[i].Add(row, row+1)
		}
	}
	return nil
}

// addDeleted appends to each blocklet's rows those that d has.
func (f *File) addDeleted(rows [][]int64, d *delta) error {
	if d.BlockletDetailsMap == nil {
		return fault.Corrupt("the delta lists no blocklets")
	}
	for _, key := range slices.Sorted(maps.Keys(d.BlockletDetailsMap)) {
		page := d.BlockletDetailsMap[key]
		i, err := strconv.Atoi(page.ID)
		if err != nil || i < 0 || i >= len(rows) {
			return fault.Corrupt("the delta names blocklet %q, and the data file has %d", page.ID, len(rows))
		}
		start, end := f.blocklets[i].pageRows(page.PageID)
		for _, row := range page.DeletedRows {
			if row < 0 || row >= end-start {
				return fault.Corrupt("the delta names row %d of page %d of blocklet %d, which the data file lacks", row, page.PageID, i)
			}
			rows[i] = append(rows[i], start+row)
		}
	}
	return nil
}

// pageRows returns the rows of page k, which are none if there is no such page. Before
// the footer listed their sizes, all pages but the last were full.
func (b *blocklet) pageRows(k int) (start, end int64) {
	const fullPage = 32000
	counts := b.info.RowCountInPage
	if k < 0 || k >= int(b.info.NumberNumberOfPages) {
		return 0, 0
	}
	start, size := int64(k)*fullPage, int64(fullPage)
	if len(counts) > 0 {
		start, size = 0, int64(counts[k])
		for _, n := range counts[:k] {
			start += int64(max(n, 0))
		}
	}
	return start, min(start+size, int64(b.info.NumRows))
}
