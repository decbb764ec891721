// Package version tells which release or commit of Colophon is running, in the
// commands and in other programs that import the library.
package version

import (
	"cmp"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/colophon/colophon"

// release is set by the linker in the archives of a release.
var release string

// unknown is the version of a build that records none, such as that of go run.
const unknown = "v0.0.0-devel"

// A build is a module version, and the commit that it stands for if that is known.
type build struct{ version, commit string }

var running = sync.OnceValue(func() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	b := identify(info)
	b.version = cmp.Or(release, b.version)
	return b
})

// pseudoVersion matches the version that Go makes up for a commit with no tag.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})(\+dirty)?$`)

func identify(info *debug.BuildInfo) build {
	var b build
	if info.Main.Path == module {
		b.version = info.Main.Version
		// In any other program, this is the commit of that program.
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.commit = s.Value
			}
		}
	}
	for _, m := range info.Deps {
		if m.Path == module {
			b.version = cmp.Or(m.Replace, m).Version
		}
	}
	if !strings.HasPrefix(b.version, "v") {
		b.version = unknown
	}
	if m := pseudoVersion.FindStringSubmatch(b.version); m != nil {
		b.commit = cmp.Or(b.commit, m[1])
	}
	return b
}

// String returns the release, such as "v1.2.0". For a development build it
// returns Go's pseudo-version, which ends in the commit.
func String() string { return running().version }

// CreatedBy returns the name of the writer for a Parquet footer, with a mark after the commit.
// It has the form that parquet-java must be able to parse before it trusts statistics.
func CreatedBy(mark string) string {
	b := running()
	b.commit = cmp.Or(b.commit, "unknown") + mark
	return b.createdBy()
}

func (b build) createdBy() string {
	return "colophon version " + strings.TrimPrefix(b.version, "v") + " (build " + cmp.Or(b.commit, "unknown") + ")"
}
