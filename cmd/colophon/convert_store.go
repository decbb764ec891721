package main

import (
	"cmp"
	"io/fs"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/table"
)

// storeOperands are the inputs that lie in stores, by their place among all. The others are nil.
type storeOperands struct {
	tables, texts []*objects.FS
	// isSeveral says that a table in a store has others beside it. All their folders may then be partitions.
	isSeveral bool
}

// locateAll takes what is in a store for a table, unless its name or --from says that it is text.
func (c *conversion) locateAll(operands []string) (storeOperands, error) {
	all := storeOperands{tables: make([]*objects.FS, len(operands)), texts: make([]*objects.FS, len(operands))}
	stored, local := 0, 0
	for i, url := range operands {
		if !isStoreURL(url) {
			if c.from == "" && !hasTextName(url) && !isURL(url) && !isStream(url) {
				local++
			}
			continue
		}
		store, err := c.store(url)
		switch {
		case err != nil:
			return all, err
		case c.from != "" || hasTextName(store.URL(".")):
			all.texts[i] = store
		default:
			all.tables[i] = store
			stored++
		}
	}
	all.isSeveral = stored > 0 && stored+local > 1
	return all, nil
}

// addStoreInput opens operand i. The first of some neighbouring tables in one store opens them all.
func (c *conversion) addStoreInput(all storeOperands, i int) error {
	first := all.tables[i]
	if first == nil {
		return c.addStoreTexts(all.texts[i])
	}
	isNeighbour := func(at int) bool {
		return at >= 0 && at < len(all.tables) && all.tables[at] != nil && all.tables[at].Store == first.Store
	}
	if isNeighbour(i - 1) {
		return nil
	}
	several := table.Several{FS: &objects.FS{Ctx: c.ctx, Store: first.Store}}
	var urls []string
	for at := i; isNeighbour(at); at++ {
		several.Patterns = append(several.Patterns, cmp.Or(all.tables[at].Root, "."))
		urls = append(urls, all.tables[at].URL("."))
	}
	var fsys fs.FS = several
	if !all.isSeveral {
		fsys = first
	}
	t, err := c.keep(columnar.OpenFS(c.ctx, fsys, ".", &c.options))
	c.inputs = append(c.inputs, input{table: t, urls: urls})
	return err
}

func (c *conversion) addStoreTexts(store *objects.FS) error {
	matches, err := table.Matches(c.ctx, store, ".")
	if err == nil && len(matches) == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fault.InFile(err, store.URL("."))
	}
	c.stores.note(store, matches)
	for _, match := range matches {
		text, src, err := c.openInput(match)
		if err == nil && text == nil {
			text = new(input)
			text.table, err = c.openSources(src)
		}
		if err != nil {
			return err
		}
		c.inputs = append(c.inputs, *text)
	}
	return nil
}
