package storetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

type fields = map[string]any

func except(w http.ResponseWriter, status int, exception string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"RemoteException": {"exception": %q}}`, exception)
}

// hadoopQuery puts the names into lower case. If that changes any, a name node decodes the values again.
func hadoopQuery(q url.Values) url.Values {
	lower, hasCapitals := url.Values{}, false
	for name, values := range q {
		lower[strings.ToLower(name)] = values
		hasCapitals = hasCapitals || name != strings.ToLower(name)
	}
	for _, values := range lower {
		if again, err := url.PathUnescape(values[0]); hasCapitals && err == nil {
			values[0] = again
		}
	}
	return lower
}

// webHDFS is its own data node. A folder exists while it has a file.
func (s *Server) webHDFS(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	q := hadoopQuery(r.URL.Query())
	o, op := s.objects[key], q.Get("op")
	below := strings.TrimPrefix(key+"/", "/")
	children, _ := s.list(below, "", false)
	switch {
	case op == "DELETE":
		delete(s.objects, key)
	case op != "CREATE" && o == nil && len(children) == 0 && key != "":
		except(w, http.StatusNotFound, "FileNotFoundException")
	case op == "GETFILESTATUS":
		json.NewEncoder(w).Encode(fields{"FileStatus": s.fileStatus(key, "")})
	case op == "LISTSTATUS_BATCH":
		s.listStatus(w, key, below, q.Get("startafter"))
	case op == "RENAME" && q.Get("renameoptions") == "NONE" && s.objects[q.Get("destination")[1:]] != nil:
		except(w, http.StatusForbidden, "FileAlreadyExistsException")
	case op == "RENAME":
		s.objects[q.Get("destination")[1:]] = o
		delete(s.objects, key)
	case !q.Has("datanode"):
		w.Header().Set("Location", s.Endpoint+r.RequestURI+"&datanode=1")
		w.WriteHeader(http.StatusTemporaryRedirect)
	case op == "CREATE":
		s.put(key, body, "")
	case op == "APPEND":
		o.data = append(slices.Clip(o.data), body...)
	case op == "OPEN":
		offset, _ := strconv.Atoi(q.Get("offset"))
		length, _ := strconv.Atoi(q.Get("length"))
		w.Write(o.data[min(offset, len(o.data)):min(offset+length, len(o.data))])
	}
}

func (s *Server) fileStatus(key, suffix string) fields {
	o := s.objects[key]
	if o == nil || strings.HasSuffix(key, "/") {
		return fields{"pathSuffix": suffix, "type": "DIRECTORY"}
	}
	return fields{"pathSuffix": suffix, "type": "FILE", "length": len(o.data), "fileId": o.version, "modificationTime": o.modified().UnixMilli()}
}

func (s *Server) listStatus(w http.ResponseWriter, key, below, after string) {
	if after != "" {
		after = below + after
		if s.objects[after] == nil {
			after += "/"
		}
	}
	keys, next := s.list(below, after, false)
	var statuses []fields
	if s.objects[key] != nil {
		statuses = append(statuses, s.fileStatus(key, ""))
	}
	for _, child := range keys {
		if child != below {
			statuses = append(statuses, s.fileStatus(child, path.Base(child)))
		}
	}
	listing := fields{"partialListing": fields{"FileStatuses": fields{"FileStatus": statuses}}, "remainingEntries": len(next)}
	json.NewEncoder(w).Encode(fields{"DirectoryListing": listing})
}
