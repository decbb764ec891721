package beamio

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table"
)

// The runner passes on the output of only one attempt of a bundle. So the staged files that reach
// claimFn have each row once, and the rest is to publish just those:
//
//	claimFn    put the marker, which names this set of files, and check that the folder has no others
//	moveFn     move the data files, on all the workers
//	finishFn   move the indexes, delete the staging folder, put _SUCCESS, delete the marker
//
// Each step may be repeated at any time, even after the last: none replaces anything, and each
// takes its own result for success.
const (
	staging = "_colophon_staging"
	marker  = objects.Marker
	success = "_SUCCESS"
)

var errExists = fault.New(fs.ErrExist, "the output exists, or another run is publishing it; a pipeline replaces nothing")

// A stagedFile is one that an attempt has finished.
type stagedFile struct {
	Attempt string // the staging folder
	Name    string // in that and in the table, and unique to it
	HasRows bool   // its shard has any
}

func (f stagedFile) moveIn(out output) error {
	return fault.InPart(out.move(path.Join(f.Attempt, f.Name), f.Name), "publishing "+f.Name)
}

func (f stagedFile) isIndex() bool { return table.IsIndex(f.Name) }

// A target is where Write publishes.
type target struct {
	Path       string
	HasSuccess bool // CarbonData has its indexes instead
}

func targetOf(path string, o columnar.WriterOptions) target {
	return target{Path: path, HasSuccess: o.Format != columnar.CarbonData}
}

// namesOf returns the sorted names of files, and the text of the marker that claims a folder for them.
func namesOf(files []stagedFile) (names []string, claim string) {
	for _, f := range files {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return names, fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "\x00"))))
}

// survey reports whether the folder has all the names, which are sorted, and whether it is whole.
// It fails if the folder has other files.
func (t target) survey(out output, names []string) (hasAll, isWhole bool, err error) {
	found, err := out.files(".")
	if err != nil {
		return false, false, err
	}
	ours := 0
	for _, name := range found {
		_, isOurs := slices.BinarySearch(names, name)
		switch {
		case isOurs:
			ours++
		case name != marker && name != success && !isHiddenUpload(name):
			return false, false, errExists
		}
	}
	hasAll = ours == len(names)
	return hasAll, hasAll && slices.Contains(found, success) == t.HasSuccess, nil
}

func init() {
	beam.RegisterType(reflect.TypeFor[stagedFile]())
	beam.RegisterDoFn(new(claimFn))
	beam.RegisterDoFn(new(moveFn))
	beam.RegisterDoFn(new(finishFn))
}

type claimFn struct{ Target target }

func (f *claimFn) ProcessElement(ctx context.Context, _ int, staged func(*stagedFile) bool, emit func(stagedFile)) error {
	files := slices.Collect(values(staged))
	if slices.ContainsFunc(files, func(f stagedFile) bool { return f.HasRows }) {
		files = slices.DeleteFunc(files, func(f stagedFile) bool { return !f.HasRows })
	}
	out, err := openOutput(ctx, f.Target.Path)
	if err == nil {
		err = f.claim(out, files)
	}
	if errors.Is(err, errExists) {
		discard(out, files)
	}
	if err != nil {
		return fault.InFile(err, f.Target.Path)
	}
	for _, file := range files {
		emit(file)
	}
	return nil
}

func (f *claimFn) claim(out output, files []stagedFile) error {
	names, claim := namesOf(files)
	_, isWhole, err := f.Target.survey(out, names)
	if err == nil && !isWhole {
		if err := out.mark(claim); err != nil {
			return err
		}
		// Another run, or another attempt of this one, may have finished just before the marker was put.
		_, isWhole, err = f.Target.survey(out, names)
	}
	if isWhole || errors.Is(err, errExists) {
		return errors.Join(err, out.unmark(claim))
	}
	return err
}

// discard removes what a run that has been refused has staged, as far as it can.
func discard(out output, files []stagedFile) {
	seen := map[string]bool{}
	for _, f := range files {
		if !seen[f.Attempt] {
			_ = out.removeAll(f.Attempt)
		}
		seen[f.Attempt] = true
	}
	_ = out.remove(staging + "/")
}

type moveFn struct {
	Path string
	out  output
}

// StartBundle finds the credentials once for all the bundle's files.
func (f *moveFn) StartBundle(ctx context.Context) (err error) {
	f.out, err = openOutput(ctx, f.Path)
	return err
}

func (f *moveFn) ProcessElement(file stagedFile) (int, stagedFile, error) {
	if file.isIndex() {
		return 0, file, nil
	}
	return 0, file, fault.InFile(file.moveIn(f.out), f.Path)
}

type finishFn struct{ Target target }

func (f *finishFn) ProcessElement(ctx context.Context, _ int, moved func(*stagedFile) bool, emit func(string)) error {
	files := slices.Collect(values(moved))
	names, claim := namesOf(files)
	out, err := openOutput(ctx, f.Target.Path)
	if err == nil {
		err = f.finish(out, files, names, claim)
	}
	if err != nil {
		return fault.InFile(err, f.Target.Path)
	}
	for _, name := range names {
		emit(name)
	}
	return nil
}

func (f *finishFn) finish(out output, files []stagedFile, names []string, claim string) error {
	indexes := slices.DeleteFunc(files, func(f stagedFile) bool { return !f.isIndex() })
	if err := parallel.Each(len(indexes), requestsAtOnce, func(i int) error { return indexes[i].moveIn(out) }); err != nil {
		return err
	}
	hasAll, _, err := f.Target.survey(out, names)
	if err != nil {
		return err
	}
	if !hasAll {
		return fault.New(fs.ErrNotExist, "a file that was published is gone, or the workers do not share this folder")
	}
	// Some readers look into hidden folders, so the second copy goes before they are told to read.
	if err := out.removeAll(staging); err != nil {
		return err
	}
	if f.Target.HasSuccess {
		if err := out.put(success, strings.NewReader("")); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return out.unmark(claim)
}
