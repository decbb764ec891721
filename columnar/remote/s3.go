package remote

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colophon/colophon/internal/sys/objects"
)

// An s3Bucket speaks S3's REST API, which is also the XML API of GCS.
type s3Bucket struct {
	bucket
	dialect
	keys     *keyring
	name     string
	endpoint *url.URL // nil for AWS's own, which depends on the region
	isHost   bool     // the bucket's name goes into the host, and not the path
	region   atomic.Pointer[string]
}

const regionHeader = "X-Amz-Bucket-Region"

var (
	bucketName = regexp.MustCompile(`^[\w.-]+$`)
	hostLabel  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`) // with a dot, no certificate would match
	regionName = regexp.MustCompile(`^[\w-]{1,63}$`)
	regionIn   = regexp.MustCompile(`<Region>([\w-]+)</Region>`)
)

func newS3(ctx context.Context, at *location, o Options) (objects.Store, error) {
	profile, err := loadAWSProfile()
	if err != nil {
		return nil, err
	}
	if o.Client == nil {
		o.Client, err = profile.client()
		if err != nil {
			return nil, err
		}
	}
	o.Region = cmp.Or(o.Region, profile.region())
	o.Endpoint = cmp.Or(o.Endpoint, profile.endpoint())
	s, err := newS3Bucket(ctx, at, o)
	if err != nil {
		return nil, err
	}
	style := profile.settings["s3.addressing_style"]
	s.isHost = hostLabel.MatchString(s.name) && (style == "virtual" || style != "path" && s.endpoint == nil)
	s.keys, err = newKeyring(o, "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", profile.credentials)
	return s, err
}

func newS3Bucket(ctx context.Context, at *location, o Options) (s *s3Bucket, err error) {
	switch {
	case at.user != "" || at.query != nil || !bucketName.MatchString(at.host):
		return nil, badSetting("the URL takes only a bucket and a path; credentials and the endpoint come from the environment")
	case !regionName.MatchString(o.Region):
		return nil, badSetting("%q is not a region's name", o.Region)
	}
	s = &s3Bucket{dialect: amazon, name: at.host}
	s.region.Store(&o.Region)
	s.bucket = bucket{newClient(ctx, o, s), objects.Traits{URL: at.String(), Requests: o.Requests, PartBytes: o.PartBytes, MostParts: 10_000}, true}
	if o.Endpoint != "" {
		s.endpoint, err = parseEndpoint(o.Endpoint)
	}
	if err == nil && s.endpoint != nil && strings.HasSuffix(s.endpoint.Hostname(), ".googleapis.com") {
		s.dialect = google // which alone has conditional writes there, and cannot be mixed with the other
	}
	return s, err
}

func (s *s3Bucket) prepare(ctx context.Context, q *request, r *http.Request) (err error) {
	q.credentials, err = s.keys.get(ctx)
	if err != nil {
		return err
	}
	q.region = *s.region.Load()
	endpoint := s.endpoint
	if endpoint == nil {
		endpoint = &url.URL{Scheme: "https", Host: "s3." + q.region + ".amazonaws.com"}
		if strings.HasPrefix(q.region, "cn-") {
			endpoint.Host += ".cn"
		}
	}
	if s.isHost {
		r.URL = address(endpoint, q.key, q.query)
		r.URL.Host = s.name + "." + r.URL.Host
	} else {
		r.URL = address(endpoint, s.name+slashed(q.key), q.query)
	}
	switch c := q.credentials; {
	case c.Token != "":
		r.Header.Set("Authorization", "Bearer "+c.Token)
	case c.AccessKeyID != "":
		s.signV4(r, q.body, c, q.region, time.Now())
	}
	return nil
}

// slashed returns what follows a bucket's name in a path.
func slashed(key string) string {
	if key == "" {
		return ""
	}
	return "/" + key
}

// judge moves to the region that a refusal names.
func (s *s3Bucket) judge(status statusError, q *request, r *response) error {
	region := r.header.Get(regionHeader)
	if match := regionIn.FindSubmatch(r.refusal); match != nil {
		region = string(match[1])
	}
	if region != q.region && regionName.MatchString(region) && (status.code/100 == 3 || status.code == http.StatusBadRequest) {
		s.region.Store(&region)
		return transient{error: status}
	}
	if status.code == http.StatusNotImplemented && q.header.Get("If-None-Match") != "" {
		status.advice = "the store may lack conditional writes, which --overwrite does without"
	}
	return s.keys.judge(status, q, r)
}

// List is ListObjectsV2. It asks for escaped keys, since XML cannot hold every character.
func (s *s3Bucket) List(ctx context.Context, q objects.Query) (page objects.Page, err error) {
	query := url.Values{"list-type": {"2"}, "encoding-type": {"url"}, "prefix": {q.Prefix}}
	if !q.Deep {
		query.Set("delimiter", "/")
	}
	if q.Few {
		query.Set("max-keys", "2")
	}
	if q.Marker != "" {
		query.Set("continuation-token", q.Marker)
	}
	var reply struct {
		XMLName                             xml.Name `xml:"ListBucketResult"`
		IsTruncated                         bool
		EncodingType, NextContinuationToken string
		Folders                             []string `xml:"CommonPrefixes>Prefix"`
		Contents                            []struct {
			Key, ETag    string
			Size         int64
			LastModified time.Time
		}
	}
	if _, err := s.call(ctx, &request{method: http.MethodGet, query: query}, xmlInto(&reply)); err != nil {
		return page, err
	}
	if reply.IsTruncated {
		page.Next = reply.NextContinuationToken
		if page.Next == "" {
			return page, errors.New("the store's listing is cut short, with no token to go on from")
		}
	}
	for _, c := range reply.Contents {
		page.Entries = append(page.Entries, objects.Info{Key: c.Key, Bytes: c.Size, Modified: c.LastModified, Version: quoted(c.ETag)})
	}
	for _, prefix := range reply.Folders {
		page.Entries = append(page.Entries, objects.Info{Key: prefix})
	}
	for i := 0; i < len(page.Entries) && reply.EncodingType == "url" && err == nil; i++ {
		page.Entries[i].Key, err = url.QueryUnescape(page.Entries[i].Key)
	}
	return page, cmp.Or(err, settle(page.Entries, q.Prefix))
}

func quoted(etag string) string {
	if etag == "" || strings.Contains(etag, `"`) {
		return etag
	}
	return `"` + etag + `"`
}

// settle sorts a page, and makes a folder of each empty entry whose key ends in a slash.
func settle(entries []objects.Info, prefix string) error {
	slices.SortFunc(entries, func(a, b objects.Info) int { return strings.Compare(a.Key, b.Key) })
	for i, e := range entries {
		if !strings.HasPrefix(e.Key, prefix) {
			return errors.New("the store's listing has keys that were not asked for")
		}
		if key, ok := strings.CutSuffix(e.Key, "/"); ok && e.Bytes == 0 || e.Folder {
			entries[i] = objects.Info{Key: key, Folder: true}
		}
	}
	return nil
}
