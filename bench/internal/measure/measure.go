// Package measure times competing cases in interleaved rounds and prints the
// result as a Markdown table. Every suite shares its flags.
package measure

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var (
	only    = flag.String("only", "", "run only the cases whose \"job peer\" matches this `regexp`")
	rounds  = flag.Int("rounds", 3, "interleaved rounds; the best counts")
	atLeast = flag.Duration("t", 400*time.Millisecond, "least time for a case in each round")
	profile = flag.String("cpuprofile", "", "write a CPU profile of the timed cases to this `file`")
)

// A Case is one library doing a job.
type Case struct {
	Peer string
	// Run does the job once.
	Run func()
	// Per is how many jobs one Run does; 0 means 1.
	Per int
	// Self stands in for Run when the peer is another process: it does the job
	// once and returns the time that the peer measured.
	Self func() time.Duration
	// Threads is GOMAXPROCS during the case; 0 means 1.
	Threads int
	// Wall measures elapsed time in place of the process's CPU time.
	Wall bool
	// Note, if set, is called after the last round and fills the last column.
	Note func() string
}

// A Result is a case's best round, for one Run.
type Result struct {
	Peer          string
	Time          time.Duration
	Allocs, Bytes float64
}

// Selected reports whether -only chooses the peer for the job. Suites use it
// to avoid costly set-up.
func Selected(job, peer string) bool {
	return regexp.MustCompile(*only).MatchString(job + " " + peer)
}

var start = sync.OnceFunc(func() {
	if *profile != "" {
		Check(pprof.StartCPUProfile(Must(os.Create(*profile))))
	}
	fmt.Println("| job | library | time | speed-up | allocations | bytes | note |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | --- |")
})

// Finish completes the profile. A suite defers it in main.
func Finish() { pprof.StopCPUProfile() }

// Compare times the selected cases and prints a row for each. Speed-ups are
// over the first of them.
func Compare(job string, all ...Case) []Result {
	var cases []Case
	for _, c := range all {
		if Selected(job, c.Peer) {
			cases = append(cases, c)
		}
	}
	start()
	best := make([]Result, len(cases))
	for round := range *rounds {
		for i, c := range cases {
			if r := c.sample(round == 0); round == 0 || r.Time < best[i].Time {
				best[i] = r
			}
		}
	}
	for i, r := range best {
		memory, note := " | ", ""
		if cases[i].Self == nil {
			memory = fmt.Sprintf("%.0f | %.0f", r.Allocs, r.Bytes)
		}
		if cases[i].Note != nil {
			note = cases[i].Note()
		}
		fmt.Printf("| %s | %s | %s | %.2fx | %s | %s |\n", job, r.Peer, short(r.Time),
			float64(best[0].Time)/float64(r.Time), memory, note)
	}
	return best
}

func (c Case) sample(cold bool) Result {
	if c.Self != nil {
		return Result{Peer: c.Peer, Time: c.selfTimed()}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(c.Threads, 1)))
	clock := CPU
	if c.Wall {
		epoch := time.Now()
		clock = func() time.Duration { return time.Since(epoch) }
	}
	if cold {
		c.Run()
	}
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	n := 0
	begin := clock()
	spent := time.Duration(0)
	for batch := 1; n == 0 || spent < *atLeast; batch = max(1, n/2) {
		for range batch {
			c.Run()
		}
		n += batch
		spent = clock() - begin
	}
	runtime.ReadMemStats(&after)
	n *= max(c.Per, 1)
	return Result{
		Peer:   c.Peer,
		Time:   spent / time.Duration(n),
		Allocs: float64(after.Mallocs-before.Mallocs) / float64(n),
		Bytes:  float64(after.TotalAlloc-before.TotalAlloc) / float64(n),
	}
}

// selfTimed returns the mean time of a peer in another process. Its first run after a
// pause finds its memory given back to the system, and counts only if it is long.
func (c Case) selfTimed() time.Duration {
	begin := time.Now()
	first := c.Self()
	if time.Since(begin) >= *atLeast {
		return first
	}
	var spent, n time.Duration
	for begin = time.Now(); n == 0 || time.Since(begin) < *atLeast; n++ {
		spent += c.Self()
	}
	return spent / n
}

// short prints d with four significant digits.
func short(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 10000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must returns v, or ends the program on an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}
