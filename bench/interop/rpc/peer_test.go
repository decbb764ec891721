package rpc

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A peer is one process of Apache's, which plays every setup.
type peer struct {
	in  *json.Encoder
	out *bufio.Reader

	keys     string // the file of the certificate that both ends use
	tls      *tls.Config
	orders   int  // in the largest call
	metadata bool // its handlers see the header transport's
}

// startPeer runs a peer until the test ends.
func startPeer(t *testing.T, command ...string) *peer {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	need(t, err, false)
	stdout, err := cmd.StdoutPipe()
	need(t, err, false)
	need(t, cmd.Start(), false)
	t.Cleanup(func() {
		stdin.Close()
		if err := cmd.Wait(); t.Failed() {
			t.Logf("the peer ended with %v:\n%s", err, stderr.Bytes()[max(stderr.Len()-5000, 0):])
		}
	})
	p := &peer{in: json.NewEncoder(stdin), out: bufio.NewReader(stdout)}
	p.makeKeys(t)
	return p
}

func (p *peer) makeKeys(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate, which is for loopback
	web.Close()
	p.tls = &tls.Config{Certificates: web.TLS.Certificates, RootCAs: x509.NewCertPool()}
	p.tls.RootCAs.AddCert(web.Certificate())
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	need(t, err, false)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	p.keys = filepath.Join(t.TempDir(), "keys.pem")
	need(t, os.WriteFile(p.keys, text, 0o600), false)
}

// ask has the peer start a server and returns its address, or has it call ours and returns "ok".
func (p *peer) ask(t *testing.T, s setup) string {
	need(t, p.in.Encode(s), false)
	answer, err := p.out.ReadString('\n')
	need(t, err, false)
	return strings.TrimSpace(answer)
}
