package carbondata_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
)

// A CarbonData file starts with its header.
func Example() {
	paths, _ := filepath.Glob("../../testdata/released/v1/plain.carbondata/*.carbondata")
	file, err := os.ReadFile(paths[0])
	if err != nil {
		log.Fatal(err)
	}
	var header carbondata.FileHeader
	if _, err := new(compact.Decoder).Decode(file, &header); err != nil {
		log.Fatal(err)
	}
	first := header.ColumnSchema[0]
	fmt.Println(header.Version, first.ColumnName, first.DataType)
	// Output: 3 city STRING
}
