package storetest

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

func (s *Server) azure(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	const ownerHeader = "X-Ms-Meta-Colophon"
	q := r.URL.Query()
	switch {
	case q.Get("comp") == "list":
		s.listBlobs(w, q)
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
			r.Header.Del("Range")
		}
		s.get(w, r, key, ownerHeader)
	case r.Method == http.MethodDelete && r.Header.Get("If-Unmodified-Since") != "" && s.objects[key] != nil:
		Refuse(w, http.StatusPreconditionFailed, "ConditionNotMet")
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
		delete(s.parts, key)
	case q.Get("comp") == "block":
		if s.parts[key] == nil {
			s.parts[key] = map[string][]byte{}
		}
		s.parts[key][q.Get("blockid")] = body
	case r.Header.Get("If-None-Match") == "*" && s.objects[key] != nil:
		Refuse(w, http.StatusConflict, "BlobAlreadyExists")
	case r.Header.Get("If-None-Match") == "*" && s.parts[key] != nil && !q.Has("comp"): // as Azurite does
		Refuse(w, http.StatusConflict, "BlobAlreadyExists")
	case q.Get("comp") == "blocklist":
		var list struct{ Latest []string }
		_ = xml.Unmarshal(body, &list) // join refuses an empty list
		s.join(w, key, key, list.Latest, r.Header.Get(ownerHeader))
	default:
		s.put(key, body, r.Header.Get(ownerHeader))
	}
}

func (s *Server) listBlobs(w http.ResponseWriter, q url.Values) {
	after, _ := url.QueryUnescape(q.Get("marker"))
	keys, next := s.list(q.Get("prefix"), after, !q.Has("delimiter"))
	fmt.Fprint(w, "\ufeff"+xml.Header+"<EnumerationResults><Blobs>")
	for _, key := range keys {
		name := `<Name Encoded="true">` + strings.ReplaceAll(url.PathEscape(key), "&", "%26") + "</Name>"
		if o := s.objects[key]; o == nil {
			fmt.Fprintf(w, "<BlobPrefix>%s</BlobPrefix>", name)
		} else {
			fmt.Fprintf(w, "<Blob>%s<Properties><Content-Length>%d</Content-Length><Etag>%s</Etag><Last-Modified>%s</Last-Modified></Properties></Blob>",
				name, len(o.data), strings.Trim(o.etag(), `"`), o.modified().Format(http.TimeFormat))
		}
	}
	fmt.Fprintf(w, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", url.QueryEscape(next))
}
