package table

import "slices"

// Borrow has Close call giveBack before it closes d's files, unless release has been called. It
// returns a nil release if the files could go away before that, as those of the caller's can.
func (d *Dataset) Borrow(giveBack func()) (release func()) {
	isElsewhere := func(f *File) bool {
		listed, ok := f.source.(*storeFile)
		return !ok || listed.store.fsys != (disk{})
	}
	if len(d.stores) == 0 || slices.ContainsFunc(d.listed, isElsewhere) {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.borrowers = append(d.borrowers, &giveBack)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.borrowers = slices.DeleteFunc(d.borrowers, func(b *func()) bool { return b == &giveBack })
	}
}

// recall returns only when all have given d back, also to a second caller.
func (d *Dataset) recall() {
	d.recalling.Lock()
	defer d.recalling.Unlock()
	d.mu.Lock()
	borrowers := d.borrowers
	d.borrowers = nil
	d.mu.Unlock()
	for _, giveBack := range borrowers {
		(*giveBack)()
	}
}
