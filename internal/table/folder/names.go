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

// A tagger makes the part of a file's name that tells it from all others, so that a reader with an
// old list of files never gets other rows. Tags sort in the order of writing, and have only digits
// and small letters, which CarbonData's names can hold.
type tagger struct {
	clock  time.Time
	writer string
	first  int64 // the number of a new partition's first file
}

func newTagger(appends bool) tagger {
	kind := 'c'
	if appends {
		kind = 'a'
	}
	return tagger{clock: time.Now(), writer: fmt.Sprintf("w%016x%c", rand.Uint64(), kind)}
}

func (t *tagger) tag(file int64) string {
	now := t.clock.Add(time.Since(t.clock)).UTC() // which never goes back
	return fmt.Sprintf("%s%03dn%08d%s", now.Format("20060102t150405"), now.Nanosecond()/1e6, file, t.writer)
}

var appendedTag = regexp.MustCompile(`\d{8}t\d{9}n\d{8,}w[0-9a-f]{16}a`)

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
