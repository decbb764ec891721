package remote

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A dialect is the names in which Amazon's and Google's versions of one API differ.
type dialect struct{ header, algorithm, service string }

var (
	amazon = dialect{"x-amz-", "AWS4", "s3"}
	google = dialect{"x-goog-", "GOOG4", "storage"}
)

func hmacOf(key []byte, text string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// headersToSign returns the fields whose names start with any of the prefixes, by their names in lower case.
func headersToSign(h http.Header, prefixes ...string) map[string]string {
	fields := map[string]string{}
	for name, values := range h {
		name = strings.ToLower(name)
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			fields[name] = strings.Join(strings.Fields(strings.Join(values, ",")), " ")
		}
	}
	return fields
}

// canonical returns a line of name:value for each field, in order.
func canonical(fields map[string]string) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		lines += name + ":" + fields[name] + "\n"
	}
	return lines
}

// signV4 adds Signature Version 4 to a request whose URL comes from [address], and so is canonical.
func (d dialect) signV4(r *http.Request, body []byte, c *Credentials, region string, now time.Time) {
	stamp := now.UTC().Format("20060102T150405Z")
	payload := hashOf(body)
	r.Header.Set(d.header+"date", stamp)
	r.Header.Set(d.header+"content-sha256", payload)
	if c.SessionToken != "" {
		r.Header.Set(d.header+"security-token", c.SessionToken)
	}
	fields := headersToSign(r.Header, d.header, "range", "date", "content-type")
	fields["host"] = r.URL.Host
	names := strings.Join(slices.Sorted(maps.Keys(fields)), ";")
	request := strings.Join([]string{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, canonical(fields), names, payload}, "\n")

	scope := []string{stamp[:8], region, d.service, strings.ToLower(d.algorithm) + "_request"}
	key := []byte(d.algorithm + c.SecretAccessKey)
	for _, step := range scope {
		key = hmacOf(key, step)
	}
	algorithm := d.algorithm + "-HMAC-SHA256"
	signature := hmacOf(key, strings.Join([]string{algorithm, stamp, strings.Join(scope, "/"), hashOf([]byte(request))}, "\n"))
	r.Header.Set("Authorization", fmt.Sprintf("%s Credential=%s/%s, SignedHeaders=%s, Signature=%x", algorithm, c.AccessKeyID, strings.Join(scope, "/"), names, signature))
}

// sharedKeyText returns what Azure's Shared Key scheme signs of a request.
func sharedKeyText(r *http.Request, account string) string {
	text := r.Method + "\n"
	for _, name := range []string{
		"Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type", "Date",
		"If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range",
	} {
		if name == "Content-Length" && r.ContentLength > 0 {
			text += strconv.FormatInt(r.ContentLength, 10)
		}
		text += r.Header.Get(name) + "\n"
	}
	parameters := map[string]string{}
	for name, values := range r.URL.Query() {
		parameters[name] = strings.Join(slices.Sorted(slices.Values(values)), ",")
	}
	text += canonical(headersToSign(r.Header, "x-ms-")) + "/" + account + r.URL.EscapedPath() + "\n" + canonical(parameters)
	return strings.TrimSuffix(text, "\n")
}

func signSharedKey(r *http.Request, account, accountKey string) error {
	key, err := base64.StdEncoding.DecodeString(accountKey)
	if err != nil {
		return badSetting("the account key is not base64")
	}
	r.Header.Set("Authorization", "SharedKey "+account+":"+base64.StdEncoding.EncodeToString(hmacOf(key, sharedKeyText(r, account))))
	return nil
}
