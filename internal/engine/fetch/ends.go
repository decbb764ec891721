package fetch

// How much of a file's end is read at once, in the hope that it holds the footer.
const (
	LocalTail  = 16 << 10
	RemoteTail = 64 << 10
)

// Ends are the first and the last bytes of a file, where the formats keep their
// metadata. Either may be empty.
type Ends struct{ Head, Tail []byte }

// Fill copies into p what the ends have of the bytes at off, which lie inside a file
// of that size. It returns the part of p that is still to be read, and its offset.
func (e *Ends) Fill(p []byte, off, size int64) ([]byte, int64) {
	tailStart := size - int64(len(e.Tail))
	if off+int64(len(p)) > tailStart {
		before := max(0, tailStart-off)
		copy(p[before:], e.Tail[off+before-tailStart:])
		p = p[:before]
	}
	known := copy(p, e.Head[min(off, int64(len(e.Head))):])
	return p[known:], off + int64(known)
}
