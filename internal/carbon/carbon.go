// Package carbon reads and writes Apache CarbonData's V3 format.
//
// A data file is a header with the schema, blocklets, and a footer. A blocklet
// has one chunk for each entry of the schema, and a chunk is a header followed
// by pages. A table is a folder of data files, with index files that repeat
// their footers. "Java" in this package is Apache's own implementation.
package carbon
