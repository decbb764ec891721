package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/colophon/colophon/bench/internal/measure"
)

//go:embed peer.py
var peerScript string

// A process is a peer in another language, which answers as peer.py says. It starts
// when it is first asked, and ends with its input.
type process struct {
	name  string
	pipes func() (io.Writer, io.Reader)
}

func newProcess(name string, cmd *exec.Cmd) process {
	return process{name, sync.OnceValues(func() (io.Writer, io.Reader) {
		cmd.Stderr = os.Stderr
		in, out := measure.Must(cmd.StdinPipe()), measure.Must(cmd.StdoutPipe())
		measure.Check(cmd.Start())
		return in, bufio.NewReader(out)
	})}
}

func python(name string, threads int) process {
	return newProcess(name, exec.Command("python3", "-c", peerScript, name, fmt.Sprint(threads)))
}

// job returns the case of a scan, if the codec is "-", or else of a write that sets size.
func (p process) job(codec, path string, wall bool, size *int64) measure.Case {
	return measure.Case{Peer: p.name, Self: func() time.Duration {
		in, out := p.pipes()
		measure.Must(fmt.Fprintln(in, codec, path))
		var cpu, elapsed int64
		measure.Must(fmt.Fscanln(out, &cpu, &elapsed, size))
		if wall {
			return time.Duration(elapsed)
		}
		return time.Duration(cpu)
	}}
}
