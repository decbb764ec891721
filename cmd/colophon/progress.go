package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A progress is a line on a terminal that is redrawn as work goes on.
type progress struct {
	w io.Writer // nil draws nothing

	mu    sync.Mutex
	timer *time.Timer
	drawn int // characters on the line
}

const (
	progressInterval = 100 * time.Millisecond
	progressCells    = 30
)

// show draws a stage of the work until the next call, or clear. Its measure is
// called from another goroutine, and gives a negative share if that is unknown.
func (p *progress) show(stage string, measure func() (share float64, rows int64)) {
	p.clear()
	if p.w == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(progressInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == timer {
			share, rows := measure()
			line := progressLine(stage, share, rows)
			p.drawn = max(p.drawn, len(line))
			fmt.Fprintf(p.w, "\r%-*s", p.drawn, line)
			timer.Reset(progressInterval)
		}
	})
	p.timer = timer
}

// clear stops the drawing, and wipes the line.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.drawn, "")
	}
	p.timer, p.drawn = nil, 0
}

func progressLine(stage string, share float64, rows int64) string {
	if share >= 0 {
		share = min(share, 1)
		stage += fmt.Sprintf(" [%-*s] %3d%%", progressCells, strings.Repeat("=", int(share*progressCells)), int(share*100))
	}
	if rows > 0 {
		stage += " " + countRows(rows)
	}
	return stage
}
