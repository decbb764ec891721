package ingest

import (
	"regexp"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A cell is one field of a CSV record. The zero cell is a null.
type cell struct {
	text   string
	quoted bool
}

// value returns the text without the space around it, unless it was in quotes.
func (c cell) value() string {
	if c.quoted {
		return c.text
	}
	return strings.TrimSpace(c.text)
}

// records reads the CSV of a chunk, as in RFC 4180. Beyond that, a line may end
// in LF or CR, spaces may stand around a cell's quotes, and a quote that does
// not start a cell is text.
type records struct {
	*chunk
	delimiter string

	cells []cell // of the latest record
	at    int64  // its line
}

// next takes a record off the front of the chunk. A blank line is one empty cell.
func (r *records) next() (ok bool, err error) {
	text := r.text
	if text == "" {
		return false, nil
	}
	r.cells, r.at = r.cells[:0], r.line
	for ; len(r.cells) < MaxColumns; text = text[len(r.delimiter):] {
		if quoted := r.skipSpaces(text); strings.HasPrefix(quoted, `"`) {
			end, escaped := closingQuote(quoted)
			if end == len(quoted) {
				return false, atLine(fault.Corrupt("a cell's quote is not closed"), r.at)
			}
			value := quoted[1:end]
			if escaped {
				value = strings.ReplaceAll(value, `""`, `"`)
			}
			r.cells = append(r.cells, cell{value, true})
			text = r.skipSpaces(quoted[end+1:])
		} else {
			end := scalar.PlainRun(text, r.delimiter[0], '\n')
			for end < len(text) && !isLineEnd(text[end]) && !r.isDelimiter(text[end:]) {
				end += 1 + scalar.PlainRun(text[end+1:], r.delimiter[0], '\n')
			}
			r.cells = append(r.cells, cell{text[:end], false})
			text = text[end:]
		}
		if text == "" || isLineEnd(text[0]) {
			r.advance(len(r.text) - len(text) + lineEndLength(text))
			return true, nil
		}
		if !r.isDelimiter(text) {
			return false, atLine(fault.Corrupt(`a cell's quote is not closed, or text follows it; inside quotes, a quote is written ""`), r.at)
		}
	}
	return false, atLine(errColumns(), r.at)
}

// isDelimiter is strings.HasPrefix, without a call for a delimiter of one byte.
func (r *records) isDelimiter(text string) bool {
	return text[0] == r.delimiter[0] && (len(r.delimiter) == 1 || strings.HasPrefix(text, r.delimiter))
}

func (r *records) skipSpaces(text string) string {
	for text != "" && text[0] == ' ' && r.delimiter != " " {
		text = text[1:]
	}
	return text
}

// closingQuote returns the index of the quote that closes the one at the front
// of text, or else len(text), and whether a doubled quote comes before it.
func closingQuote(text string) (end int, escaped bool) {
	for end = 1; ; end += 2 {
		i := strings.IndexByte(text[end:], '"')
		if i < 0 {
			return len(text), escaped
		}
		end += i
		if !strings.HasPrefix(text[end:], `""`) {
			return end, escaped
		}
		escaped = true
	}
}

// loneQuote matches a quote that closes a cell or else is text. Either way, what
// follows it is outside quotes, whatever came before.
var loneQuote = regexp.MustCompile(`\w"[^"]`)

// cutRecords is a stream's cut for CSV. It runs on one thread, so it tries the tail first.
func (l *layout) cutRecords(text string) int {
	text = text[:cutLines(text)]
	tail := max(len(text)-1024, 0)
	if m := loneQuote.FindStringIndex(text[tail:]); m != nil && text[tail+m[0]] != l.delimiter[0] {
		if end := l.lastRecordEnd(text, tail+m[0]+2); end > 0 {
			return end
		}
	}
	return l.lastRecordEnd(text, 0)
}

// lastRecordEnd finds quoted cells as records does, from a place outside quotes.
func (l *layout) lastRecordEnd(text string, at int) (end int) {
	for ; at < len(text); at++ {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return len(text)
		}
		if n := strings.LastIndexAny(text[at:at+i], "\r\n"); n >= 0 {
			end = at + n + 1
		}
		at += i
		before := strings.TrimRight(text[:at], " ")
		if before == "" || isLineEnd(before[len(before)-1]) || strings.HasSuffix(before, l.delimiter) || strings.HasSuffix(text[:at], l.delimiter) {
			n, _ := closingQuote(text[at:])
			at += n
		}
	}
	return end
}

// cutLines is a cut that ignores quotes. A CR at the very end may be the start of a longer line end.
func cutLines(text string) int {
	return strings.LastIndexAny(strings.TrimSuffix(strings.TrimSuffix(text, "\r"), "\r"), "\r\n") + 1
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// lineEndLength measures the line end at the front of text. CR CR LF is what
// comes of writing CRLF to a file in Windows' text mode.
func lineEndLength(text string) int {
	switch {
	case strings.HasPrefix(text, "\r\n"):
		return 2
	case strings.HasPrefix(text, "\r\r\n"):
		return 3
	}
	return min(len(text), 1)
}

// firstLine returns text up to and including its first line end.
func firstLine(text string) string {
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		return text[:i+lineEndLength(text[i:])]
	}
	return text
}
