package remote

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/tempfile"
)

// download keeps the body of r, which is the whole object, unless another
// goroutine has done so. It returns the object's size.
func (f *File) download(ctx context.Context, r *section) (int64, error) {
	select {
	case f.downloading <- struct{}{}:
		defer func() { <-f.downloading }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if f.whole.Load() != nil {
		return f.size, nil
	}
	tooLarge := fault.Limit("the server ignores ranges, and the object is over the download limit of %d bytes", f.client.DownloadLimit)
	if r.size > f.client.DownloadLimit {
		return 0, tooLarge
	}
	file, err := tempfile.Create("")
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, io.LimitReader(r, f.client.DownloadLimit))
	if err == nil {
		if more, _ := io.CopyN(io.Discard, r, 1); more > 0 {
			err = tooLarge
		} else if f.size >= 0 && size != f.size {
			err = ErrChanged
		}
	}
	if err != nil {
		file.Close()
		return 0, err
	}
	f.whole.Store(file)
	if f.closed.Load() {
		return 0, errors.Join(fs.ErrClosed, f.Close())
	}
	return size, nil
}
