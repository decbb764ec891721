// Package remote reaches tables in object stores and on web servers.
//
// [FS] is a file system in S3, GCS, Azure or HDFS, for columnar.OpenFS, CreateFS and AppendFS.
// [Open] is one file at an http or https URL, for columnar.OpenSources.
//
// Failures that may pass are retried, and an object that is replaced while it is open gives
// [ErrChanged]. No name or error shows a credential, or a URL's query string or password.
package remote

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/objects"
)

// ErrChanged means that the object is no longer the one that was opened.
var ErrChanged = errors.New("the object has changed since it was opened")

// errMalformed does not quote the URL, which may be secret.
var errMalformed = fault.New(fs.ErrInvalid, "the URL is malformed")

// Open fetches the end of the object at an http or https URL, where both formats
// keep their metadata. ctx applies only to this call. A status of 404 or 410
// matches fs.ErrNotExist, and 401 or 403 matches fs.ErrPermission.
func Open(ctx context.Context, rawURL string, o *Options) (*File, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.Scheme != "" && u.Host == "" {
		return nil, errMalformed
	}
	name := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.InFile(fault.Unsupported("Open takes http and https URLs, and FS those of stores"), name)
	}
	c := newClient(ctx, o.settled(), webServer{u})
	f, err := c.probe(ctx, "", name, true)
	return f, fault.InFile(err, name)
}

// A webServer has one object.
type webServer struct{ url *url.URL }

func (s webServer) prepare(_ context.Context, _ *request, r *http.Request) error {
	r.URL = new(*s.url)
	return nil
}

func (webServer) judge(s statusError, _ *request, _ *response) error { return s }

// FS returns the file system at a URL, which may name a folder or one object. It makes no request.
//
//	s3://bucket/path
//	gs://bucket/path
//	abfss://container@account.dfs.core.windows.net/path
//	az://container/path
//	webhdfs://host:port/path, or swebhdfs:// for TLS
//
// The path is taken as it is, with no escapes. Credentials are found as each store's own tools find
// them, and without any the requests are anonymous. No instance metadata service is asked.
//
// ctx bounds the methods of fs.FS. Package columnar uses the contexts that it is given instead.
func FS(ctx context.Context, url string, o *Options) (fs.FS, error) {
	at, err := parseLocation(url)
	if err != nil {
		return nil, err
	}
	store, err := stores[at.scheme](ctx, &at, o.settled())
	if err != nil {
		return nil, fault.InFile(err, at.String())
	}
	root := objects.FS{Ctx: ctx, Store: store}
	root.Root = root.Key(at.path)
	return &root, nil
}

// stores has each scheme, with Hadoop's and fsspec's names for it.
var stores = map[string]func(context.Context, *location, Options) (objects.Store, error){
	"s3": newS3, "s3a": newS3,
	"gs": newGCS, "gcs": newGCS,
	"abfss": newAzure, "abfs": newAzure, "az": newAzure, "wasbs": newAzure,
	"webhdfs": newWebHDFS, "swebhdfs": newWebHDFS,
}

// A location is the URL of something in a store.
type location struct {
	scheme, user, host, path string
	query                    url.Values // only what holds a secret; any other ? is a wildcard
}

var (
	storeURL    = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9]*)://(?:([\w$.-]+)@)?((?:\w[\w.-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?)(?:/(.*))?$`)
	secretQuery = regexp.MustCompile(`(?is)\?((?:[\w.-]+=[^&]*&)*(?:sig|delegation|user\.name|[\w-]*(?:secret|signature|token|access_?key)[\w-]*)=.*)$`)
)

func parseLocation(text string) (at location, err error) {
	text = strings.Trim(text, "\r\n")
	if match := secretQuery.FindStringSubmatch(text); match != nil {
		text = strings.TrimSuffix(text, match[0])
		at.query, err = url.ParseQuery(match[1])
	}
	match := storeURL.FindStringSubmatch(text)
	if match == nil || err != nil {
		return at, fault.New(fs.ErrInvalid, "the URL is malformed, or has a password: it should be like s3://bucket/path")
	}
	at.scheme = strings.ToLower(match[1])
	at.user = match[2]
	at.host = match[3]
	at.path = match[4]
	if stores[at.scheme] == nil {
		return at, fault.Unsupported("no store has the scheme %s: there are s3, gs, abfss, az, webhdfs and swebhdfs", at.scheme)
	}
	return at, nil
}

// String leaves out all that may be secret.
func (at location) String() string { return at.scheme + "://" + at.host }

// parseEndpoint takes one with no scheme to be https.
func parseEndpoint(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, fault.New(fs.ErrInvalid, "the endpoint is malformed: it should be like https://host:port")
	}
	return u, nil
}

// escape leaves only what RFC 3986 calls unreserved, which is the form that stores sign.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// address returns the URL of a path below an endpoint.
func address(endpoint *url.URL, path string, query url.Values) *url.URL {
	u := &url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: endpoint.Path + "/" + path}
	u.RawPath = strings.ReplaceAll(escape(u.Path), "%2F", "/")
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return u
}
