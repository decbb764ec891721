package storetest

import (
	"encoding/json"
	"fmt"
	"net/http"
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

// webHDFS is its own data node. A folder exists while it has a file.
func (s *Server) webHDFS(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	q := r.URL.Query()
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
		s.listStatus(w, key, below, q.Get("startAfter"))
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
