package main

import (
	"maps"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table"
)

// knownSchema returns the schema from --schema or else from the tables among the
// inputs, if there is one.
func (c *conversion) knownSchema() (column.Schema, error) {
	stored, conflict := c.tables().Schema()
	if c.schemaPath == "" && c.columns != nil && conflict != nil { // it may be in a column that is left out
		return column.Schema{}, nil
	}
	if c.schemaPath == "" {
		stored = c.withIndexColumns(stored)
		for _, t := range c.tables() {
			if conflict == nil && !c.writer.Lossy {
				conflict = t.CheckIndexColumns(stored, c.columns)
			}
		}
		return stored, conflict
	}
	declared, err := c.declaredSchema()
	table.CopyOrigins(declared, stored)
	return declared, err
}

func (c *conversion) tables() (tables table.Union) {
	for _, in := range c.inputs {
		if in.table != nil {
			tables = append(tables, filesOf(in.table))
		}
	}
	return tables
}

// withIndexColumns adds a column for each named pandas index that is only a range,
// unless OUT is going to have the very rows of one file.
func (c *conversion) withIndexColumns(schema column.Schema) column.Schema {
	tables := c.tables()
	if len(tables) == 0 || len(c.inputs) == 1 && !c.selects() && !c.writesText() && len(tables[0].Files) == 1 && len(c.writer.SortBy) == 0 && !c.splitsOutput() && c.writer.Format == columnar.Parquet {
		return schema
	}
	if c.columns != nil { // which says whether they are stored
		return tables.WithIndexColumns(schema, func(string) {})
	}
	return tables.WithIndexColumns(schema, c.notices.Add)
}

// inheritMetadata takes over the pairs that the tables agree on. The writer makes
// those that describe the data true of OUT.
func (c *conversion) inheritMetadata() {
	common := c.tables().Metadata()
	maps.Copy(common, c.writer.Metadata)
	c.writer.Metadata = common
}
