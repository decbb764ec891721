// Command eventlog shows the life of a service that logs events into hourly partitions. It
// starts the service, kills it, starts its next release, compacts the table, and reads it:
//
//	go run ./examples/eventlog events
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/colophon/colophon/columnar"
)

func main() {
	release := flag.Int("serve", 0, "be that `release` of the service")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: eventlog FOLDER")
	}
	ctx, dir := context.Background(), flag.Arg(0)
	var err error
	switch *release {
	case 0:
		err = tell(ctx, dir)
	case 1:
		err = serve[int32](ctx, dir, 250, 1, waitToBeKilled)
	default:
		err = serve[int64](ctx, dir, 300, 10_000_000, func() {})
	}
	if err != nil {
		log.Fatal(err)
	}
}

func waitToBeKilled() {
	fmt.Println("waiting")
	io.Copy(io.Discard, os.Stdin)
}

func tell(ctx context.Context, dir string) error {
	for _, release := range []string{"1", "2"} {
		if err := run(dir, release); err != nil {
			return err
		}
	}
	hours, err := filepath.Glob(filepath.Join(dir, "hour=*"))
	if err != nil {
		return err
	}
	for _, hour := range hours {
		if err := compact(ctx, hour); err != nil {
			return err
		}
	}
	return report(ctx, dir)
}

// run starts the service as a process of its own, and kills it if it waits.
func run(dir, release string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	service := exec.Command(self, "-serve", release, dir)
	service.Stderr = os.Stderr
	if _, err := service.StdinPipe(); err != nil {
		return err
	}
	output, err := service.StdoutPipe()
	if err != nil {
		return err
	}
	if err := service.Start(); err != nil {
		return err
	}
	lines := bufio.NewScanner(output)
	for lines.Scan() && lines.Text() != "waiting" {
		fmt.Printf("release %s: %s\n", release, strings.ReplaceAll(lines.Text(), dir+": ", ""))
	}
	if lines.Text() != "waiting" {
		return service.Wait()
	}
	fmt.Printf("release %s: killed\n", release)
	err = service.Process.Kill()
	service.Wait()
	return err
}

// compact replaces an hour's files by one, in a single step. If the service has published
// another meanwhile, Close fails and the hour stays as it is.
func compact(ctx context.Context, hour string) error {
	table, err := columnar.Open(ctx, hour, nil)
	if err != nil {
		return err
	}
	defer table.Close()
	w, err := columnar.Create(hour, table.Schema(), &columnar.WriterOptions{FileBytes: 1 << 30, SortBy: []string{"at"}})
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.WriteTable(ctx, table); err != nil {
		return err
	}
	fmt.Printf("compacting %s (rows: %d, row groups: %d)\n", filepath.Base(hour), table.NumRows(), len(table.Splits()))
	return w.Close()
}

// report reads the files of both releases as the later one's events.
func report(ctx context.Context, dir string) error {
	events, err := columnar.ReadFile[Event[int64]](ctx, dir)
	if err != nil {
		return err
	}
	first, last := events[0], events[len(events)-1]
	fmt.Printf("%d events, from %d of %d bytes to %d of %d bytes\n", len(events), first.ID, first.Bytes, last.ID, last.Bytes)
	return nil
}
