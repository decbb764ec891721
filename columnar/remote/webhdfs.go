package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"os/user"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
)

// A cluster speaks WebHDFS, to a name node or to a gateway such as HttpFS or Knox.
type cluster struct {
	*client
	traits   objects.Traits
	keys     *keyring
	user     string
	endpoint *url.URL
}

func newWebHDFS(ctx context.Context, at *location, o Options) (_ objects.Store, err error) {
	scheme, port := "http", "9870"
	if at.scheme == "swebhdfs" {
		scheme, port = "https", "9871"
	}
	host := at.host
	if (&url.URL{Host: host}).Port() == "" {
		host += ":" + port
	}
	c := &cluster{user: cmp.Or(at.user, at.query.Get("user.name"), env("HADOOP_USER_NAME"))}
	if me, err := user.Current(); c.user == "" && err == nil {
		c.user = me.Username
	}
	if o.Anonymous {
		c.user = ""
	}
	c.endpoint, err = parseEndpoint(cmp.Or(o.Endpoint, scheme+"://"+host))
	if err != nil {
		return nil, err
	}
	c.client = newClient(ctx, o, c)
	c.traits = objects.Traits{URL: at.String(), Requests: o.Requests, RealFolders: true, PartBytes: o.PartBytes, MostParts: 1 << 30}
	c.keys, err = newKeyring(o, "", func() (source, error) { return fixed(Credentials{Token: at.query.Get("delegation")}), nil })
	return c, err
}

func (c *cluster) Traits() objects.Traits { return c.traits }

func (c *cluster) prepare(ctx context.Context, q *request, r *http.Request) (err error) {
	q.credentials, err = c.keys.get(ctx)
	if err != nil {
		return err
	}
	query := maps.Clone(q.query)
	switch {
	case q.credentials.Token != "":
		query.Set("delegation", q.credentials.Token)
	case c.user != "":
		query.Set("user.name", c.user)
	}
	r.URL = address(c.endpoint, "webhdfs/v1/"+strings.TrimSuffix(q.key, "/"), query)
	r.Header.Set("X-XSRF-Header", "1") // a cluster may want it of all but browsers
	return nil
}

// A redirect is where a write's data is to go.
type redirect struct{ *url.URL }

func (redirect) Error() string { return "the server has redirected a request that it should serve" }

// judge tells apart the exceptions, nearly all of which come as 403.
func (c *cluster) judge(s statusError, q *request, r *response) error {
	if s.code == http.StatusTemporaryRedirect {
		to, err := c.endpoint.Parse(r.header.Get("Location"))
		if err != nil {
			return errNotUnderstood
		}
		return cmp.Or[error](checkRedirect(c.endpoint, to), redirect{to})
	}
	switch s.reason {
	case "RetriableException", "SafeModeException", "AlreadyBeingCreatedException", "RecoveryInProgressException", "IOException":
		s.code = http.StatusServiceUnavailable
	case "StandbyException":
		return fault.Unsupported("the name node is on standby; name the active one")
	case "ParentNotDirectoryException":
		s.code = http.StatusNotFound
	}
	if s.code == http.StatusUnauthorized && strings.HasPrefix(r.header.Get("WWW-Authenticate"), "Negotiate") {
		s.advice = "the cluster wants Kerberos, which is not supported; end the URL with ?delegation=TOKEN"
		return s
	}
	return c.keys.judge(s, q, r)
}

func operation(method, key, op string, pairs ...string) *request {
	q := &request{method: method, key: key, query: url.Values{"op": {op}}}
	for i := 0; i < len(pairs); i += 2 {
		q.query.Set(pairs[i], pairs[i+1])
	}
	return q
}

// jsonInto returns what decodes a reply into v, which must then be complete.
func jsonInto(v any, isComplete func() bool) func([]byte) error {
	return func(body []byte) error {
		if json.Unmarshal(body, v) != nil || !isComplete() {
			return errNotUnderstood
		}
		return nil
	}
}

type fileStatus struct {
	PathSuffix, Type, Permission     string
	Length, ModificationTime, FileID int64
}

// info has no entity tag to give. A file can only be added to, so its number and its size are as good.
func (s *fileStatus) info(key string) objects.Info {
	if s.Type == "DIRECTORY" {
		return objects.Info{Key: key, Folder: true}
	}
	return objects.Info{Key: key, Bytes: s.Length, Modified: time.UnixMilli(s.ModificationTime), Version: strconv.FormatInt(s.FileID, 10)}
}

func (c *cluster) status(ctx context.Context, key string) (*fileStatus, error) {
	var reply struct{ FileStatus *fileStatus }
	_, err := c.call(ctx, operation(http.MethodGet, key, "GETFILESTATUS"), jsonInto(&reply, func() bool { return reply.FileStatus != nil }))
	return reply.FileStatus, err
}

// List gives only what is in one folder.
func (c *cluster) List(ctx context.Context, q objects.Query) (page objects.Page, err error) {
	type statuses struct{ FileStatus []fileStatus }
	var reply struct {
		DirectoryListing *struct {
			PartialListing   struct{ FileStatuses statuses }
			RemainingEntries int
		}
	}
	folder, start := path.Split(q.Prefix)
	list := operation(http.MethodGet, folder, "LISTSTATUS_BATCH")
	if q.Marker != "" {
		// The manual has startAfter. But if any name has a capital, Hadoop decodes the values twice.
		list.query.Set("startafter", q.Marker)
	}
	if _, err := c.call(ctx, list, jsonInto(&reply, func() bool { return reply.DirectoryListing != nil })); err != nil {
		return page, unlessAbsent(err)
	}
	all := reply.DirectoryListing.PartialListing.FileStatuses.FileStatus
	if len(all) == 0 && q.Marker == "" && start == "" { // it is there, if empty
		page.Entries = []objects.Info{{Key: strings.TrimSuffix(folder, "/"), Folder: true}}
	}
	for _, s := range all {
		if s.PathSuffix != "" && strings.HasPrefix(s.PathSuffix, start) { // a file lists itself, with no name
			page.Entries = append(page.Entries, s.info(folder+s.PathSuffix))
		}
		if reply.DirectoryListing.RemainingEntries > 0 {
			page.Next = s.PathSuffix
		}
	}
	return page, nil
}

func (c *cluster) Probe(ctx context.Context, key string) (info objects.Info, _ objects.File, _ error) {
	s, err := c.status(ctx, key)
	if err != nil {
		return info, nil, err
	}
	info = s.info(key)
	if info.Folder {
		return info, nil, nil
	}
	return info, c.Open(info), nil
}

func (c *cluster) Delete(ctx context.Context, key string) error {
	_, err := c.call(ctx, operation(http.MethodDelete, key, "DELETE", "recursive", "false"), nil)
	return unlessAbsent(err)
}

type hdfsFile struct {
	*cluster
	listed objects.Info
}

func (c *cluster) Open(listed objects.Info) objects.File { return hdfsFile{c, listed} }

func (hdfsFile) Close() error { return nil }

// ReadAtContext asks afterwards whether the name still has the same file, since OPEN takes no condition.
func (f hdfsFile) ReadAtContext(ctx context.Context, p []byte, off int64) (int, error) {
	return readWithin(ctx, p, off, f.listed.Bytes, func(p []byte) (int, error) {
		_, err := f.fill(ctx, p, off, f.readSome)
		now, statusErr := f.status(ctx, f.listed.Key)
		if statusErr == nil && now.info(f.listed.Key) != f.listed {
			err = ErrChanged
		}
		return 0, fault.InFile(cmp.Or(err, statusErr), f.traits.URL+"/"+f.listed.Key)
	})
}

func (f hdfsFile) readSome(ctx context.Context, p []byte, off int64) (int, error) {
	r, err := f.send(ctx, operation(http.MethodGet, f.listed.Key, "OPEN", "offset", strconv.FormatInt(off, 10), "length", strconv.Itoa(len(p))))
	if err != nil {
		return 0, err
	}
	defer r.close()
	return r.fill(p)
}
