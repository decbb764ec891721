package read

import "github.com/colophon/colophon/internal/format"

// minAheadBytes is the least size of a page that is worth another worker's while.
const minAheadBytes = 32 << 10

// A loadedPage is a data page that any worker reads, checks and decompresses.
type loadedPage struct {
	pages
	body   body
	start  int64
	stored []byte // nil unless it has been loaded
}

// Load implements [format.Page]. It keeps no error: the reader meets that again.
func (p *loadedPage) Load() {
	if p.advance() != nil {
		return
	}
	stored, err := p.startBody(&p.body)
	if err == nil && p.body.reach(p.body.size, p.env.Budget) == nil {
		p.stored = stored
	}
}

func (p *loadedPage) close() {
	p.pages.close()
	p.body.close(p.env.Budget)
}

// A lookahead has other workers load the pages that follow a reader's.
type lookahead struct {
	format.Lookahead
	scout pages // at the header after the last that was offered
	seen  int   // of the reader, at its last page
}

// loadBody is startBody for the reader's page. If the chunk is being read from front to
// back and is much of its group's work, the page may be loaded already.
func (d *dataPage) loadBody() ([]byte, error) {
	if d.ahead == nil {
		if d.depth() == 0 || d.header.UncompressedPageSize < minAheadBytes || d.next == d.limit {
			return d.startBody(&d.body)
		}
		d.ahead = &lookahead{seen: d.seen - 1}
		d.ahead.scout.openAt(&d.pages, d.next, d.seen)
	}
	a := d.ahead
	a.seen++
	if a.seen != d.seen { // pages have been skipped, and more may be
		d.stopAhead()
		return d.startBody(&d.body)
	}
	hasPage := a.Len() > 0
	for range d.depth() + 1 - a.Len() {
		a.offerNext()
	}
	if hasPage {
		p := a.Take().(*loadedPage)
		defer p.close()
		if p.start == d.at && p.stored != nil {
			d.window, p.window = p.window, d.window
			d.body, p.body = p.body, d.body
			return p.stored, nil
		}
	}
	return d.startBody(&d.body)
}

func (d *dataPage) depth() int {
	if d.groupBytes == nil {
		return 0
	}
	return format.LookaheadDepth(d.env.Helpers, float64(d.chunk.end-d.chunk.start)/float64(*d.groupBytes))
}

// offerNext offers the next data page, if there is one.
func (a *lookahead) offerNext() {
	s := &a.scout
	if s.next >= s.limit || s.advance() != nil || !s.isData() {
		s.limit = 0
		return
	}
	p := &loadedPage{start: s.at}
	p.openAt(s, s.at, s.seen-1)
	a.Add(s.env.Helpers, p)
}

// openAt opens the chunk of like at a page that follows so many data pages.
func (p *pages) openAt(like *pages, at int64, seen int) {
	p.open(like.chunk, like.env)
	p.next, p.seen = at, seen
}

func (d *dataPage) stopAhead() {
	if a := d.ahead; a != nil {
		for a.Len() > 0 {
			a.Withdraw().(*loadedPage).close()
		}
		a.scout.close()
	}
	d.ahead, d.groupBytes = nil, nil
}
