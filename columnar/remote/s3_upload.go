package remote

import (
	"context"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/colophon/colophon/internal/sys/objects"
)

// An upload is what those of S3 and Azure share.
type upload struct {
	*client
	key       string
	exclusive bool
	// The object gets this pair of metadata, by which a writer whose reply was lost knows it.
	ownerHeader, owner string
}

func newUpload(c *client, key string, exclusive bool, prefix string) upload {
	return upload{c, key, exclusive, prefix + "meta-colophon", rand.Text()}
}

func (u *upload) request(method string, query url.Values, body []byte) *request {
	return &request{method: method, key: u.key, query: query, header: http.Header{}, body: body}
}

// look returns the header of the object that has the key now.
func (u *upload) look(ctx context.Context) (http.Header, error) {
	return u.call(ctx, u.request(http.MethodHead, nil, nil), nil)
}

// commit makes the request that has the object appear. A retry of one that took effect is refused.
func (u *upload) commit(ctx context.Context, q *request, decode func([]byte) error) error {
	ctx, cancel := withGrace(ctx, commitGrace)
	defer cancel(nil)
	allRefused := true
	err := u.retry(ctx, func() (bool, error) {
		_, err := u.attempt(ctx, q, decode)
		allRefused = allRefused && hadNoEffect(err)
		return false, err
	})
	if err == nil {
		return nil
	}
	now, lookErr := u.look(ctx)
	s, _ := errors.AsType[statusError](err)
	switch {
	case lookErr == nil && now.Get(u.ownerHeader) == u.owner:
		return nil
	case !allRefused && unlessAbsent(lookErr) != nil:
		return inDoubt(err)
	case u.exclusive && (s.code == http.StatusPreconditionFailed || s.reason == "PreconditionFailed" || s.reason == "BlobAlreadyExists"):
		return fs.ErrExist
	}
	return err
}

// hadNoEffect reports whether err is a refusal of a request. A failure of the server is not: it
// may come after the work is done, also from a gateway or inside a reply of 200.
func hadNoEffect(err error) bool {
	s, ok := errors.AsType[statusError](err)
	return ok && (s.code/100 == 3 || s.code/100 == 4 || !s.mayPass())
}

func inDoubt(err error) error { return fmt.Errorf("%w: %w", objects.ErrInDoubt, err) }

// An s3Upload is one PUT, or a multipart upload.
type s3Upload struct {
	upload
	dialect dialect
	id      string
	etags   sync.Map // by the part's index
}

func (s *s3Bucket) Upload(key string, exclusive bool) objects.Upload {
	return &s3Upload{upload: newUpload(s.client, key, exclusive, s.header), dialect: s.dialect}
}

func (u *s3Upload) Put(ctx context.Context, data []byte) error {
	q := u.request(http.MethodPut, nil, data)
	q.header.Set(u.ownerHeader, u.owner)
	switch {
	case u.exclusive && u.dialect == google:
		q.header.Set("x-goog-if-generation-match", "0")
	case u.exclusive:
		q.header.Set("If-None-Match", "*")
	}
	return u.commit(ctx, q, nil)
}

func (u *s3Upload) Start(ctx context.Context) error {
	var reply struct {
		XMLName xml.Name `xml:"InitiateMultipartUploadResult"`
		ID      string   `xml:"UploadId"`
	}
	q := u.request(http.MethodPost, url.Values{"uploads": {""}}, nil)
	q.header.Set(u.ownerHeader, u.owner)
	_, err := u.call(ctx, q, xmlInto(&reply))
	u.id = reply.ID
	if err == nil && u.id == "" {
		return errNotUnderstood.error
	}
	return err
}

func (u *s3Upload) Part(ctx context.Context, index int, data []byte) error {
	header, err := u.call(ctx, u.request(http.MethodPut, url.Values{"uploadId": {u.id}, "partNumber": {strconv.Itoa(index + 1)}}, data), nil)
	if err == nil && header.Get("ETag") == "" {
		return errNotUnderstood.error
	}
	u.etags.Store(index, header.Get("ETag"))
	return err
}

func (u *s3Upload) Complete(ctx context.Context, parts int) error {
	type part struct {
		PartNumber int
		ETag       string
	}
	var list struct {
		XMLName xml.Name `xml:"CompleteMultipartUpload"`
		Part    []part
	}
	for i := range parts {
		etag, _ := u.etags.Load(i)
		list.Part = append(list.Part, part{i + 1, etag.(string)})
	}
	body, err := xml.Marshal(list)
	if err != nil {
		return err
	}
	q := u.request(http.MethodPost, url.Values{"uploadId": {u.id}}, body)
	q.header.Set("Content-Type", "application/xml")
	switch {
	case u.exclusive && u.dialect == google: // GCS has no condition for this request
		if _, err := u.look(ctx); err == nil {
			return fs.ErrExist
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	case u.exclusive:
		q.header.Set("If-None-Match", "*")
	}
	var reply struct {
		XMLName xml.Name `xml:"CompleteMultipartUploadResult"`
	}
	return u.commit(ctx, q, xmlInto(&reply))
}

func (u *s3Upload) Abort(ctx context.Context) error {
	if u.id == "" {
		return nil
	}
	_, err := u.call(ctx, u.request(http.MethodDelete, url.Values{"uploadId": {u.id}}, nil), nil)
	return unlessAbsent(err)
}
