package storetest

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// ownerPart keeps an upload's metadata among its parts.
const ownerPart = "owner"

func (s *Server) s3(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	const ownerHeader = "X-Amz-Meta-Colophon"
	q := r.URL.Query()
	id := q.Get("uploadId")
	switch {
	case q.Has("list-type"):
		s.listS3(w, q)
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
		s.get(w, r, key, ownerHeader)
	case q.Has("uploads"):
		s.versions++
		id = fmt.Sprint("upload+/", s.versions)
		s.parts[id] = map[string][]byte{ownerPart: []byte(r.Header.Get(ownerHeader))}
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", id)
	case id != "" && s.parts[id] == nil:
		Refuse(w, http.StatusNotFound, "NoSuchUpload")
	case r.Method == http.MethodDelete && id != "":
		delete(s.parts, id)
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
	case q.Has("partNumber"):
		s.parts[id][q.Get("partNumber")] = body
		w.Header().Set("ETag", `"part"`)
	case r.Header.Get("If-None-Match") == "*" && s.objects[key] != nil:
		Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	case id == "":
		s.put(key, body, r.Header.Get(ownerHeader))
	default:
		var list struct {
			Numbers []string `xml:"Part>PartNumber"`
		}
		_ = xml.Unmarshal(body, &list) // join refuses an empty list
		if s.join(w, key, id, list.Numbers, string(s.parts[id][ownerPart])) {
			fmt.Fprint(w, "  \n<CompleteMultipartUploadResult/>")
		}
	}
}

// join makes an object of an upload's parts.
func (s *Server) join(w http.ResponseWriter, key, id string, names []string, owner string) bool {
	var data []byte
	for _, name := range names {
		if s.parts[id][name] == nil {
			data = nil
			break
		}
		data = append(data, s.parts[id][name]...)
	}
	if data == nil {
		Refuse(w, http.StatusBadRequest, "InvalidPart")
		return false
	}
	s.put(key, data, owner)
	delete(s.parts, id)
	return true
}

func (s *Server) listS3(w http.ResponseWriter, q url.Values) {
	after, _ := url.QueryUnescape(q.Get("continuation-token"))
	keys, next := s.list(q.Get("prefix"), after, !q.Has("delimiter"))
	fmt.Fprintf(w, "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%v</IsTruncated>", next != "")
	fmt.Fprintf(w, "<NextContinuationToken>%s</NextContinuationToken>", url.QueryEscape(next))
	for _, key := range keys {
		if o := s.objects[key]; o == nil {
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(key))
		} else {
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>%s</LastModified></Contents>",
				url.QueryEscape(key), len(o.data), o.etag(), o.modified().Format(time.RFC3339))
		}
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
