// Package servers starts real object stores on loopback, each with one empty bucket and made-up keys.
// .ci/run shows how they are installed.
package servers

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Bucket is the name of the bucket or container.
const Bucket = "bucket"

// A Server is a running store.
type Server struct {
	Address string // as host:port
	// Unfinished counts the uploads that have parts, and are neither complete nor aborted. It is nil for HDFS.
	Unfinished func() (int, error)

	cmd    *exec.Cmd
	log    string
	exited chan struct{}
	litter []string // files that it makes outside its folder
}

// start runs a server in dir, and calls setUp until that succeeds. If the program is not
// installed, the error matches exec.ErrNotFound.
func start(dir string, cmd *exec.Cmd, port string, setUp func() error) (*Server, error) {
	s := &Server{Address: "127.0.0.1:" + port, cmd: cmd, log: filepath.Join(dir, "log"), exited: make(chan struct{})}
	log, err := os.Create(s.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Dir = dir
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		cmd.Wait()
		close(s.exited)
	}()
	deadline := time.After(3 * time.Minute)
	for {
		err := setUp()
		if err == nil {
			return s, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-s.exited:
		case <-deadline:
		}
		s.Close()
		text, _ := os.ReadFile(s.log)
		return nil, fmt.Errorf("%s did not start: %w\n%s", cmd.Args[0], err, text[max(0, len(text)-4000):])
	}
}

// Close kills the server.
func (s *Server) Close() {
	s.cmd.Process.Kill()
	<-s.exited
	for _, file := range s.litter {
		os.Remove(file)
	}
}

// freePorts returns n different ports of 127.0.0.1.
func freePorts(n int) (ports []string, err error) {
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

// call makes one unsigned request, which must succeed, and returns the reply's body.
func call(method, url, body string) (string, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/json")
	reply, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if reply.StatusCode/100 != 2 {
		return "", fmt.Errorf("%s: %s", reply.Status, text)
	}
	return string(text), err
}
