package read

import "github.com/colophon/colophon/internal/format"

// minAheadBytes is the least size of a page that is worth another worker's while.
const minAheadBytes = 32 << 10

// A loadedPage is a data page that any worker reads, checks and decompresses.
type loadedPage struct {
	pages
	body   body
	start  int64
	loaded bool
}

// Load implements [format.Page]. It keeps no error: the reader meets that again.
func (p *loadedPage) Load() {
	if p.advance() != nil {
		return
	}
	err := p.startBody(&p.body)
	if err == nil {
		err = p.decompress(&p.body, p.body.size)
	}
	p.loaded = err == nil
}

func (p *loadedPage) close() {
	p.pages.close()
	p.body.close(p.env.Budget)
}

// A lookahead has other workers load the pages that follow a reader's.
type lookahead struct {
	format.Lookahead
	weights *format.Weights // nil unless all of the chunk is wanted
	scout   *pages          // at the header after the last page that was offered
	seen    int             // data pages, when the reader last loaded one
}

// loadBody is startBody for the reader's page. If the chunk is being read from front to
// back and is much of its group's work, the page may be loaded already.
func (d *dataPage) loadBody() error {
	a := &d.lookahead
	a.seen++
	if a.seen != d.seen { // pages have been skipped, and more may be
		a.stop()
	}
	isOffered := a.Len() > 0
	a.offer(&d.pages)
	if isOffered {
		p := a.Take().(*loadedPage)
		defer p.close()
		if p.start == d.at && p.loaded {
			d.window, p.window = p.window, d.window
			d.body, p.body = p.body, d.body
			return nil
		}
	}
	return d.startBody(&d.body)
}

// offer offers data pages that follow the current one, which they are taken to resemble.
func (a *lookahead) offer(current *pages) {
	c, env, size := current.chunk, current.env, int64(current.header.UncompressedPageSize)
	if a.weights == nil || env.Helpers == nil || size < minAheadBytes {
		return
	}
	for range a.Wanted(env.Helpers, a.weights.Share(c.end-c.start), size+current.next-current.at) {
		if a.scout == nil {
			a.scout = new(pages)
			a.scout.open(c, env)
		}
		s := a.scout
		if a.Len() == 0 {
			s.next, s.seen = current.next, current.seen
		}
		if s.next >= s.limit || s.advance() != nil || !s.isData() {
			a.weights = nil
			return
		}
		p := &loadedPage{start: s.at}
		p.open(c, env)
		p.next, p.seen = s.at, s.seen-1
		a.Add(env.Helpers, p)
	}
}

func (a *lookahead) stop() {
	for a.Len() > 0 {
		a.Withdraw().(*loadedPage).close()
	}
	if a.scout != nil {
		a.scout.close()
	}
	*a = lookahead{}
}
