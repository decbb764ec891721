package read

import (
	"slices"
	"strconv"
	"strings"
)

// quirks are the faults that the program which made a file is known to have.
type quirks struct {
	name    string
	version [3]int // zero if it is not a number
}

// quirksOf reads a created_by such as "parquet-mr version 1.8.1 (build 4aba4da)".
func quirksOf(createdBy string) (q quirks) {
	name, version, _ := strings.Cut(createdBy, " version ")
	q.name = name
	for i := range q.version {
		rest := strings.TrimLeft(version, "0123456789")
		q.version[i], _ = strconv.Atoi(version[:len(version)-len(rest)])
		version = strings.TrimPrefix(rest, ".")
	}
	return q
}

func (q quirks) before(name string, version ...int) bool {
	return q.name == name && slices.Compare(q.version[:len(version)], version) < 0
}

// understatesChunks: the size of a chunk leaves out its dictionary's header.
func (q quirks) understatesChunks() bool { return q.before("parquet-mr", 1, 2, 9) }

// ordersAllAsSigned: even the newer fields of statistics compare signed values.
func (q quirks) ordersAllAsSigned() bool {
	return q.before("parquet-mr", 1, 10) || q.before("parquet-cpp", 1, 3)
}

// misordersDecimalBytes: decimals stored as bytes were compared a byte at a time.
func (q quirks) misordersDecimalBytes() bool {
	return q.name == "parquet-cpp" || q.before("parquet-cpp-arrow", 4) || q.before("parquet-rs", 23)
}

// misordersFloat16: arrow-go's page bounds of half-precision floats are too narrow.
func (q quirks) misordersFloat16() bool { return q.name == "parquet-go" }

// isUnreliable: xitongsys/parquet-go, whose version is "latest", miscounts nulls
// and leaves the headers out of the sizes in its offset indexes.
func (q quirks) isUnreliable() bool { return q.before("parquet-go", 1) }
