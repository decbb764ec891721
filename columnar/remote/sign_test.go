package remote

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/internal/testkit/must"
)

// The requests and their signatures are the examples of Amazon's "Signature Calculations for the Authorization Header".
func TestSignaturesOfAmazonsExamples(t *testing.T) {
	keys := &Credentials{AccessKeyID: "AKIAIOSFODNN7EXAMPLE", SecretAccessKey: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}
	endpoint := &url.URL{Scheme: "https", Host: "examplebucket.s3.amazonaws.com"}
	for signature, q := range map[string]request{
		"f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41": {method: "GET", key: "test.txt", header: http.Header{"Range": {"bytes=0-9"}}},
		"34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7": {method: "GET", query: url.Values{"max-keys": {"2"}, "prefix": {"J"}}, header: http.Header{}},
		"98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd": {
			method: "PUT", key: "test$file.text", body: []byte("Welcome to Amazon S3."),
			header: http.Header{"Date": {"Fri, 24 May 2013 00:00:00 GMT"}, "X-Amz-Storage-Class": {"REDUCED_REDUNDANCY"}},
		},
	} {
		r := &http.Request{Method: q.method, URL: address(endpoint, q.key, q.query), Header: q.header}
		amazon.signV4(r, q.body, keys, "us-east-1", time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC))
		got := r.Header.Get("Authorization")
		if !strings.HasPrefix(got, "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request,") || !strings.HasSuffix(got, "Signature="+signature) {
			t.Errorf("%s %s: %s", q.method, r.URL, got)
		}
	}
}

// The request is the example of Microsoft's "Authorize with Shared Key".
func TestTextOfAzuresExample(t *testing.T) {
	r := must.Get(http.NewRequest("GET", "https://myaccount.blob.core.windows.net/mycontainer?restype=container&comp=metadata&timeout=20", nil))
	r.Header.Set("x-ms-date", "Fri, 26 Jun 2015 23:39:12 GMT")
	r.Header.Set("x-ms-version", "2015-02-21")
	want := "GET" + strings.Repeat("\n", 12) + "x-ms-date:Fri, 26 Jun 2015 23:39:12 GMT\nx-ms-version:2015-02-21\n" +
		"/myaccount/mycontainer\ncomp:metadata\nrestype:container\ntimeout:20"
	if got := sharedKeyText(r, "myaccount"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestKeysAreEscapedAsStoresSignThem(t *testing.T) {
	got := address(&url.URL{Scheme: "https", Host: "h"}, "a b+c%/é~*=", url.Values{"prefix": {"a b+/"}, "uploads": {""}}).String()
	if want := "https://h/a%20b%2Bc%25/%C3%A9~%2A%3D?prefix=a%20b%2B%2F&uploads="; got != want {
		t.Errorf("got %s", got)
	}
}
