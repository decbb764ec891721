package remote

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/colophon/colophon/internal/sys/fault"
)

// A download is a temporary copy of an object whose server ignores ranges.
type download struct {
	*os.File
	removed bool
}

func (d *download) close() error {
	err := d.Close()
	if !d.removed {
		err = errors.Join(err, os.Remove(d.Name()))
	}
	return err
}

// download keeps the body of r, which is the whole object, unless another
// goroutine has done so. It returns the object's size.
func (f *File) download(ctx context.Context, r *response) (int64, error) {
	select {
	case f.downloading <- struct{}{}:
		defer func() { <-f.downloading }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if f.whole.Load() != nil {
		return f.size, nil
	}
	tooLarge := fault.Limit("the server ignores ranges, and the object is over the download limit of %d bytes", f.o.DownloadLimit)
	if r.size > f.o.DownloadLimit {
		return 0, tooLarge
	}
	file, err := os.CreateTemp("", "colophon-")
	if err != nil {
		return 0, err
	}
	d := &download{file, os.Remove(file.Name()) == nil} // Windows removes only closed files
	size, err := io.Copy(file, io.LimitReader(r, f.o.DownloadLimit))
	if err == nil {
		if more, _ := io.CopyN(io.Discard, r, 1); more > 0 {
			err = tooLarge
		} else if f.size >= 0 && size != f.size {
			err = ErrChanged
		}
	}
	if err != nil {
		d.close()
		return 0, err
	}
	if f.whole.Store(d); f.closed.Load() {
		return 0, errors.Join(fs.ErrClosed, f.Close())
	}
	return size, nil
}
