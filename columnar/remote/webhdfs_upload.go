package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path"

	"github.com/colophon/colophon/internal/sys/objects"
	"github.com/colophon/colophon/internal/sys/publish"
)

// An hdfsUpload appends its parts to a hidden file, and renames that.
type hdfsUpload struct {
	*cluster
	key, temp string
	exclusive bool
	isBegun   bool
	size      int64
}

func (c *cluster) Upload(key string, exclusive bool) objects.Upload {
	return &hdfsUpload{cluster: c, key: key, temp: path.Join(path.Dir(key), publish.TemporaryName()), exclusive: exclusive}
}

func (u *hdfsUpload) Put(ctx context.Context, data []byte) error {
	if err := u.Part(ctx, 0, data); err != nil {
		return err
	}
	return u.Complete(ctx, 1)
}

func (u *hdfsUpload) Start(context.Context) error { return nil }

func (u *hdfsUpload) Part(ctx context.Context, index int, data []byte) error {
	u.isBegun = true
	q := operation(http.MethodPost, u.temp, "APPEND")
	if index == 0 {
		q = operation(http.MethodPut, u.temp, "CREATE", "overwrite", "true")
		old, err := u.status(ctx, u.key)
		if unlessAbsent(err) != nil {
			return err
		}
		if err == nil && old.Permission != "" { // what is replaced stays as private
			q.query.Set("permission", old.Permission)
		}
	}
	start, isRetry := u.size, false
	u.size += int64(len(data))
	return u.retry(ctx, func() (bool, error) {
		rest := data
		if isRetry && index > 0 { // some of it may have been appended
			now, err := u.status(ctx, u.temp)
			if err != nil {
				return false, err
			}
			rest = data[min(max(now.Length-start, 0), int64(len(data))):]
		}
		isRetry = true
		return false, u.store(ctx, q, rest)
	})
}

// store asks the name node where data is to go, and sends it there.
func (u *hdfsUpload) store(ctx context.Context, q *request, data []byte) error {
	_, err := u.attempt(ctx, q, nil)
	to, ok := errors.AsType[redirect](err)
	if !ok {
		return cmp.Or(err, errNotUnderstood.error)
	}
	header := http.Header{"Content-Type": {"application/octet-stream"}, "X-Xsrf-Header": {"1"}}
	if to.Host == u.endpoint.Host { // a gateway
		maps.Copy(header, u.Header)
	}
	_, err = u.attempt(ctx, &request{method: q.method, url: to.URL, header: header, body: data}, nil)
	return err
}

func (u *hdfsUpload) Complete(ctx context.Context, _ int) error {
	ours, err := u.status(ctx, u.temp)
	if err != nil {
		return err
	}
	if ours.Length != u.size {
		return fmt.Errorf("the cluster has stored %d bytes of the %d that were sent", ours.Length, u.size)
	}
	// With no option at all, a folder of that name would take the file in.
	option := "OVERWRITE"
	if u.exclusive {
		option = "NONE"
	}
	ctx, cancel := withGrace(ctx, commitGrace)
	defer cancel(nil)
	// The reply says little: it is empty, or false, or an error if an earlier attempt took effect.
	_, err = u.call(ctx, operation(http.MethodPut, u.temp, "RENAME", "destination", "/"+u.key, "renameoptions", option), nil)
	now, statusErr := u.status(ctx, u.key)
	if statusErr == nil && now.info("") == ours.info("") {
		return nil
	}
	_, tempErr := u.status(ctx, u.temp)
	switch {
	case errors.Is(tempErr, fs.ErrNotExist) && err == nil:
		return nil // though another writer may have replaced it already
	case tempErr != nil:
		return inDoubt(cmp.Or(err, tempErr))
	case u.exclusive && statusErr == nil:
		return fs.ErrExist
	}
	return cmp.Or(err, errors.New("the server does not replace a file by renaming; delete the old one first"))
}

func (u *hdfsUpload) Abort(ctx context.Context) error {
	if !u.isBegun {
		return nil
	}
	return u.Delete(ctx, u.temp)
}
