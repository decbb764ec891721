package remote

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/internal/sys/objects"
)

// A container speaks Azure's Blob API, which also serves accounts that have a hierarchical namespace.
type container struct {
	bucket
	keys          *keyring
	account, name string
	endpoint      *url.URL
}

// azureVersion is the first in which a listing escapes the names that XML cannot hold, and was
// out long enough for emulators to know it.
const azureVersion = "2021-02-12"

func (c *container) prepare(ctx context.Context, q *request, r *http.Request) (err error) {
	q.credentials, err = c.keys.get(ctx)
	if err != nil {
		return err
	}
	query, err := url.ParseQuery(strings.TrimPrefix(q.credentials.SAS, "?"))
	if err != nil {
		return badSetting("the shared access signature is not a URL's query string")
	}
	maps.Copy(query, q.query)
	r.URL = address(c.endpoint, c.name+slashed(q.key), query)
	r.Header.Set("x-ms-version", azureVersion)
	r.Header.Set("x-ms-date", time.Now().UTC().Format(http.TimeFormat))
	switch {
	case q.credentials.Token != "":
		r.Header.Set("Authorization", "Bearer "+q.credentials.Token)
	case q.credentials.AccountKey != "":
		return signSharedKey(r, c.account, q.credentials.AccountKey)
	}
	return nil
}

func (c *container) judge(s statusError, q *request, r *response) error {
	if s.reason == "PublicAccessNotPermitted" { // which comes as a 409
		s.code = http.StatusForbidden
	}
	if s.code == http.StatusNotFound { // as a private container is to a stranger
		s.advice = c.keys.missing
	}
	return c.keys.judge(s, q, r)
}

// List is List Blobs.
func (c *container) List(ctx context.Context, q objects.Query) (page objects.Page, err error) {
	query := url.Values{"restype": {"container"}, "comp": {"list"}}
	if q.Prefix != "" {
		query.Set("prefix", q.Prefix)
	}
	if !q.Deep {
		query.Set("delimiter", "/")
	}
	if q.Few {
		query.Set("maxresults", "2")
	}
	if q.Marker != "" {
		query.Set("marker", q.Marker)
	}
	type entry struct {
		Name struct {
			Text    string `xml:",chardata"`
			Encoded bool   `xml:",attr"`
		}
		Size         int64  `xml:"Properties>Content-Length"`
		Modified     string `xml:"Properties>Last-Modified"`
		ETag         string `xml:"Properties>Etag"`
		ResourceType string `xml:"Properties>ResourceType"`
	}
	var reply struct {
		XMLName    xml.Name `xml:"EnumerationResults"`
		Blobs      []entry  `xml:"Blobs>Blob"`
		Folders    []entry  `xml:"Blobs>BlobPrefix"`
		NextMarker string
	}
	if _, err := c.call(ctx, &request{method: http.MethodGet, query: query}, xmlInto(&reply)); err != nil {
		return page, err
	}
	for _, e := range append(reply.Blobs, reply.Folders...) {
		info := objects.Info{Key: e.Name.Text, Bytes: e.Size, Version: quoted(e.ETag), Folder: e.ResourceType == "directory"}
		info.Modified, _ = http.ParseTime(e.Modified)
		if e.Name.Encoded && err == nil {
			info.Key, err = url.PathUnescape(info.Key)
		}
		page.Entries = append(page.Entries, info)
	}
	page.Next = reply.NextMarker
	return page, cmp.Or(err, settle(page.Entries, q.Prefix))
}

// A blockUpload is one Put Blob, or blocks and then their list.
type blockUpload struct {
	upload
	hasBlocks atomic.Bool
}

func (c *container) Upload(key string, exclusive bool) objects.Upload {
	return &blockUpload{upload: newUpload(c.client, key, exclusive, "x-ms-")}
}

func (u *blockUpload) publish(ctx context.Context, q *request) error {
	q.header.Set(u.ownerHeader, u.owner)
	if u.exclusive {
		q.header.Set("If-None-Match", "*")
	}
	return u.commit(ctx, q, nil)
}

func (u *blockUpload) Put(ctx context.Context, data []byte) error {
	q := u.request(http.MethodPut, nil, data)
	q.header.Set("x-ms-blob-type", "BlockBlob")
	err := u.publish(ctx, q)
	if err != fs.ErrExist {
		return err
	}
	if _, lookErr := u.look(ctx); !errors.Is(lookErr, fs.ErrNotExist) {
		return err
	}
	// Azurite takes the blocks of a killed upload for a blob, but not when it is given a list of blocks.
	if err := u.Part(ctx, 0, data); err != nil {
		return err
	}
	return u.Complete(ctx, 1)
}

func (u *blockUpload) Start(context.Context) error { return nil }

// blockID is unlike any other writer's. All of a blob's must have one length, so it has that of Azure's own libraries.
func (u *blockUpload) blockID(index int) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%.26s%022d", u.owner, index))
}

func (u *blockUpload) Part(ctx context.Context, index int, data []byte) error {
	u.hasBlocks.Store(true)
	_, err := u.call(ctx, u.request(http.MethodPut, url.Values{"comp": {"block"}, "blockid": {u.blockID(index)}}, data), nil)
	return err
}

func (u *blockUpload) Complete(ctx context.Context, parts int) error {
	var list struct {
		XMLName xml.Name `xml:"BlockList"`
		Latest  []string
	}
	for i := range parts {
		list.Latest = append(list.Latest, u.blockID(i))
	}
	body, err := xml.Marshal(list)
	if err != nil {
		return err
	}
	return u.publish(ctx, u.request(http.MethodPut, url.Values{"comp": {"blocklist"}}, append([]byte(xml.Header), body...)))
}

// Abort drops the blocks by deleting their blob, if that has never been committed. Otherwise
// there is no way, and the service drops them after a week.
func (u *blockUpload) Abort(ctx context.Context) error {
	if !u.hasBlocks.Load() {
		return nil
	}
	if _, err := u.look(ctx); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	q := u.request(http.MethodDelete, nil, nil)
	q.header.Set("If-Unmodified-Since", time.Unix(1, 0).UTC().Format(http.TimeFormat)) // which spares one that is committed meanwhile
	_, err := u.call(ctx, q, nil)
	if hasStatus(err, http.StatusPreconditionFailed) {
		return nil
	}
	return unlessAbsent(err)
}
