// Package rpc tests our client against Apache's Go and Python servers, and their
// clients against our server, on loopback.
package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/bench/internal/apacherpc"
	"github.com/colophon/colophon/compact/rpc"
	"github.com/colophon/colophon/internal/testkit/rpctest"
	"github.com/colophon/colophon/internal/testkit/rpctest/probe"
)

// setups are the flags that both peers take.
var setups = []string{"", "--unframed", "--binary", "--binary --unframed", "--service Probe", "--binary --unframed --service Probe"}

func TestGo(t *testing.T) {
	program, err := apacherpc.Build(t.TempDir(), "interop/rpc/testdata/gopeer")
	need(t, err, errors.Is(err, apacherpc.ErrNoCompiler))
	bothWays(t, []string{program}, setups)
}

func TestPython(t *testing.T) {
	if err := exec.Command("python3", "-c", "import thrift").Run(); err != nil {
		need(t, fmt.Errorf("importing thrift in python3: %w", err), true)
	}
	dir := t.TempDir()
	err := apacherpc.Generate(dir, "py")
	need(t, err, errors.Is(err, apacherpc.ErrNoCompiler))
	t.Setenv("PYTHONPATH", dir+string(os.PathListSeparator)+os.Getenv("PYTHONPATH"))
	bothWays(t, []string{"python3", "peer.py"}, slices.Concat(setups,
		[]string{"--accelerated", "--accelerated --binary --unframed", "--binary --old", "--binary --old --unframed"}))
}

func need(t *testing.T, err error, missing bool) {
	t.Helper()
	if missing && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func bothWays(t *testing.T, peer, setups []string) {
	for _, setup := range setups {
		flags := strings.Fields(setup)
		command := func(t *testing.T, more ...string) *exec.Cmd {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			t.Cleanup(cancel)
			return exec.CommandContext(ctx, peer[0], slices.Concat(peer[1:], flags, more)...)
		}
		service := ""
		if slices.Contains(flags, "--service") {
			service = "Probe"
		}
		t.Run("their server "+setup, func(t *testing.T) {
			o := &rpc.Options{Binary: slices.Contains(flags, "--binary"), Unframed: slices.Contains(flags, "--unframed")}
			client, err := rpc.Dial(t.Context(), "tcp", start(t, command(t)), o)
			need(t, err, false)
			defer client.Close()
			rpctest.Check(t, client.Service(service))
			// Apache's servers answer a oneway call that they do not know.
			need(t, client.Service(service).Call(t.Context(), "absent", new(probe.Overflow), nil), false)
			if product, err := probe.NewProbeClient(client.Service(service)).Multiply(t.Context(), 2, 3); product != 6 {
				t.Errorf("after an unknown oneway call: %d, %v", product, err)
			}
		})
		t.Run("their client "+setup, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			need(t, err, false)
			server := &rpc.Server{Processor: rpc.Multiplex(map[string]rpc.Processor{service: probe.NewProbeProcessor(new(strict))})}
			go server.Serve(listener)
			defer server.Shutdown(t.Context())
			if out, err := command(t, "--call", listener.Addr().String()).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%.3000s", err, out)
			}
		})
	}
}

// start runs a peer's server until the test ends, and returns its address.
func start(t *testing.T, cmd *exec.Cmd) string {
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
			t.Logf("the server ended with %v:\n%.5000s", err, &stderr)
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	need(t, err, false)
	return strings.TrimSpace(address)
}

// strict checks what it echoes, so that a mistake made in both directions shows.
type strict struct{ rpctest.Handler }

func (*strict) Echo(_ context.Context, v *probe.Everything) (*probe.Everything, error) {
	if !reflect.DeepEqual(v, rpctest.Everything()) {
		return nil, fmt.Errorf("got %v", v)
	}
	return v, nil
}
