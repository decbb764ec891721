package read

import (
	"slices"
	"strconv"
	"strings"
)

// A writerVersion is the program that made a file, for the faults it is known to have.
type writerVersion struct {
	name    string
	version [3]int // zero if it is not a number
}

// parseWriter reads a created_by such as "parquet-mr version 1.8.1 (build 4aba4da)".
func parseWriter(createdBy string) (w writerVersion) {
	name, version, _ := strings.Cut(createdBy, " version ")
	w.name = name
	for i := range w.version {
		rest := strings.TrimLeft(version, "0123456789")
		w.version[i], _ = strconv.Atoi(version[:len(version)-len(rest)])
		version = strings.TrimPrefix(rest, ".")
	}
	return w
}

func (w writerVersion) before(name string, version ...int) bool {
	return w.name == name && slices.Compare(w.version[:len(version)], version) < 0
}

// understatesChunks: the size of a chunk leaves out its dictionary's header.
func (w writerVersion) understatesChunks() bool { return w.before("parquet-mr", 1, 2, 9) }

// ordersAllAsSigned: even the newer fields of statistics compare signed values.
func (w writerVersion) ordersAllAsSigned() bool {
	return w.before("parquet-mr", 1, 10) || w.before("parquet-cpp", 1, 3)
}

// misordersDecimalBytes: decimals stored as bytes were compared a byte at a time.
func (w writerVersion) misordersDecimalBytes() bool {
	return w.name == "parquet-cpp" || w.before("parquet-cpp-arrow", 4) || w.before("parquet-rs", 23)
}

// misordersFloat16: arrow-go's page bounds of half-precision floats are too narrow.
func (w writerVersion) misordersFloat16() bool { return w.name == "parquet-go" }

// isUnreliable: xitongsys/parquet-go, whose version is "latest", miscounts nulls
// and leaves the headers out of the sizes in its offset indexes.
func (w writerVersion) isUnreliable() bool { return w.before("parquet-go", 1) }
