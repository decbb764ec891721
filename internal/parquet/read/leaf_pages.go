package read

import (
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
)

// This file moves a leafReader from page to page, in order or by the offset index.

// begin chooses how pages are found, before the first is read.
func (l *leafReader) begin() (err error) {
	if l.begun {
		return nil
	}
	c := l.chunk
	l.begun = true
	switch {
	case l.adjacent != nil:
		err = l.adjacent.fill(&l.window, c)
	case l.wanted.Count() < c.rows:
		l.index, err = c.usableOffsetIndex(l.env)
	}
	switch {
	case err != nil:
	case l.index != nil:
		l.dictionaryEnd = l.index.offsets[0]
		if c.wantsFew(l.wanted) {
			l.expected = int(min(l.wanted.Count(), allEntries))
		}
	case c.end-c.start <= smallAhead:
		_, err = l.window.read(c.start, c.end-c.start, 0)
	}
	return err
}

// nextHeader moves to the header of the next data page.
func (l *leafReader) nextHeader() (err error) {
	if l.index != nil {
		return l.nextIndexed()
	}
	for {
		if err := l.advance(); err != nil {
			return err
		}
		switch {
		case l.isData():
			l.levels += int64(l.values())
			if l.levels > l.chunk.values {
				return fault.Corrupt("the pages hold more than the chunk's %d values", l.chunk.values)
			}
			return nil
		case l.header.Type != parquet.PageTypeDictionaryPage:
		case l.at != l.chunk.start:
			return fault.Corrupt("a dictionary page is not the chunk's first")
		default:
			l.useDictionary()
			l.dict, err = l.chunk.readDictionary(&l.pages, allEntries)
			if err != nil {
				return err
			}
		}
	}
}

var (
	errIndexLies = fault.Corrupt("the offset index does not agree with the page")
	errMidRow    = fault.Corrupt("a page starts in the middle of a row")
)

func (l *leafReader) nextIndexed() error {
	x, page := l.index, l.seen
	if page == len(x.ends) || l.row != x.firstRow(page) {
		return errIndexLies
	}
	l.next, l.limit = x.offsets[page], x.offsets[page]+int64(x.sizes[page])
	l.at = l.next
	if _, err := l.window.read(l.next, l.limit-l.next, 0); err != nil {
		return err
	}
	if err := l.advance(); err != nil {
		return err
	}
	if !l.isData() || l.chunk.maxRep == 0 && int64(l.values()) != x.ends[page]-l.row {
		return errIndexLies
	}
	return nil
}

// nextPage loads the next data page that is not empty.
func (l *leafReader) nextPage() error {
	for {
		if err := l.nextHeader(); err != nil {
			return err
		}
		if l.values() > 0 {
			return l.load()
		}
	}
}
