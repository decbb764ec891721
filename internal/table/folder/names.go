package folder

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/format"
)

// A tagger makes the part of a file's name that tells it from the others. Tags sort in the order
// of writing, and have only digits and small letters, which CarbonData's names can hold.
type tagger struct {
	start, writer string // empty unless other writers may share the folder
	first         int64  // the number of a new partition's first file
}

func newTagger(isShared bool) tagger {
	if !isShared {
		return tagger{}
	}
	start := strings.Replace(time.Now().UTC().Format("20060102t150405.000n"), ".", "", 1)
	return tagger{start: start, writer: fmt.Sprintf("w%016x", rand.Uint64())}
}

func (t *tagger) tag(file int64) string { return fmt.Sprintf("%s%08d%s", t.start, file, t.writer) }

var appendedTag = regexp.MustCompile(`\d{8}t\d{9}n\d{8,}w[0-9a-f]{16}`)

// AppendedTag returns what is unique in the name of a file that was appended, which its index
// has too. For any other name it returns "".
func AppendedTag(name string) string { return appendedTag.FindString(name) }

func isPartition(name string) bool { return strings.Index(name, "=") > 0 }

// isOf returns a test for the files of a format, and for the markers that engines leave beside them.
func isOf(d format.Driver) func(name string) bool {
	return func(name string) bool {
		isChecksum := strings.HasPrefix(name, ".") && path.Ext(name) == ".crc"
		return path.Ext(name) == d.Extension() || isChecksum || name == "_SUCCESS" || name == "_metadata" || name == "_common_metadata"
	}
}
