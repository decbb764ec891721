package table

import (
	"github.com/colophon/colophon/internal/carbon"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet"
)

// Drivers are the file formats, in the order in which they are asked about a file. A
// columnar.Format is a position here.
var Drivers = []format.Driver{parquet.Driver{}, carbon.Driver{}}

// catalogs are the kinds of folder. The first to claim a folder lists it, and the last
// claims all.
var catalogs = []format.Catalog{unfinished, deltaLake, iceberg, hudi, hiveACID, sparkStream, paimon, duckLake, carbon.Catalog{}, hive{}}

// contents stand for catalogs in List, which shows what a folder holds, live or not.
var contents = []format.Catalog{carbon.Contents{}, hive{}}
